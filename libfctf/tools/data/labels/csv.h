#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fctf {

struct CsvRow {
    /// From 1; where the row ends, if a quoted field spans lines.
    int line = 0;
    std::vector<std::string> fields;
};

/// Splits text into rows and unquotes their fields. Empty lines give no row.
std::vector<CsvRow> parseCsv(std::string_view text, char delimiter);

/// A field for a file with commas between them, in quotes if it needs them.
std::string csvField(std::string_view text);

} // namespace fctf
