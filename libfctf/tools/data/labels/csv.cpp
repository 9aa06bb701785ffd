#include "labels/csv.h"

#include <memory>

#include <csv.h>

namespace fctf {
namespace {

struct Table {
    std::vector<CsvRow> rows;
    CsvRow open{1, {}};
};

void addField(void* text, std::size_t size, void* table) {
    static_cast<Table*>(table)->open.fields.emplace_back(std::string_view(static_cast<const char*>(text), size));
}

void endRow(int /*terminator*/, void* data) {
    auto* table = static_cast<Table*>(data);
    table->rows.push_back(table->open);
    table->open.fields.clear();
}

} // namespace

std::vector<CsvRow> parseCsv(std::string_view text, char delimiter) {
    csv_parser parser{};
    csv_init(&parser, 0);
    const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    Table table;
    // libcsv does not count lines, so it is given one at a time.
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
        const std::size_t length = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
        csv_parse(&parser, text.data(), length, addField, endRow, &table);
        text.remove_prefix(length);
        table.open.line += text.empty() ? 0 : 1;
    }
    csv_fini(&parser, addField, endRow, &table);
    return std::move(table.rows);
}

std::string csvField(std::string_view text) {
    if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
        return std::string(text);
    }
    std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
    csv_write(quoted.data(), quoted.size(), text.data(), text.size());
    return quoted;
}

} // namespace fctf
