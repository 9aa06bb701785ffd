#!/usr/bin/env python3
"""Writes a C++ function that returns a file's bytes: embed.py FUNCTION INPUT OUTPUT.cpp"""
import sys
from pathlib import Path

BYTES_PER_LINE = 32


def source_for(function: str, data: bytes) -> str:
    lines = ("".join(f"\\{byte:o}" for byte in data[start:start + BYTES_PER_LINE])
             for start in range(0, len(data) + 1, BYTES_PER_LINE))
    literal = "\n".join(f'"{line}"' for line in lines)
    return (f"#include <string_view>\nnamespace fctf {{\n"
            f"std::string_view {function}() {{ return {{\n{literal}, {len(data)}}}; }}\n}}\n")


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(source_for(sys.argv[1], Path(sys.argv[2]).read_bytes()))
