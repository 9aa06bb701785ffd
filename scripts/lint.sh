#!/usr/bin/env bash
# Checks the style of all C++, shell and Python. It needs the build folder that scripts/test.sh leaves.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh lint
files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.c' '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
files '*.py' | xargs -0 /usr/bin/flake8 --max-line-length 120
files '*.py' ':!tests' | xargs -0 /usr/bin/mypy --strict --ignore-missing-imports --cache-dir build/mypy
# Debian 12's default clang-tidy also walks the system's headers, and takes four times as long.
files '*.c' '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet 2>&1 | { grep -v 'warnings\? generated\.$' || true; }
echo "lint: clean"
