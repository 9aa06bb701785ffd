#include "labels/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include <csv.h>
#include <glib.h>
#include <opencv2/core.hpp>

#include <fctf/error.h>
#include <fctf/image.h>

#include "files.h"
#include "geometry.h"
#include "words.h"
#include "write_file.h"

namespace fctf {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxLabelsBytes = std::size_t{256} << 20;

constexpr std::array kColumns{"image",  "head_x",   "head_y",    "head_radius", "belly_x",    "belly_y",     "tilt",
                              "ignore", "sequence", "body_left", "body_top",    "body_right", "body_bottom", "name"};

struct Row {
    /// From 1; where the row ends, if a quoted field spans lines.
    int line = 1;
    std::vector<std::string> fields;
};

std::vector<Row> parseCsv(std::string_view text, char delimiter) {
    csv_parser parser{};
    csv_init(&parser, 0);
    const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    // The last row is the one being read.
    std::vector<Row> rows(1);
    const auto addField = [](void* field, std::size_t size, void* all) {
        static_cast<std::vector<Row>*>(all)->back().fields.emplace_back(
            std::string_view(static_cast<const char*>(field), size));
    };
    const auto endRow = [](int /*terminator*/, void* all) {
        auto& read = *static_cast<std::vector<Row>*>(all);
        read.push_back({read.back().line, {}});
    };
    // libcsv does not count lines, so it is given one at a time.
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
        const std::size_t length = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
        csv_parse(&parser, text.data(), length, addField, endRow, &rows);
        text.remove_prefix(length);
        rows.back().line += text.empty() ? 0 : 1;
    }
    csv_fini(&parser, addField, endRow, &rows);
    return rows;
}

std::string csvField(const std::string& text) {
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos && text == trimmed(text)) {
        return text;
    }
    std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
    csv_write(quoted.data(), quoted.size(), text.data(), text.size());
    return quoted;
}

// A spreadsheet would run such text, so it is written behind one more apostrophe, which the reader takes off.
bool looksLikeFormula(std::string_view text) {
    const std::size_t first = text.find_first_not_of('\'');
    return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

std::string normalised(const std::string& text, GNormalizeMode form) {
    if (g_utf8_validate(text.c_str(), -1, nullptr) == 0) {
        return text;
    }
    const std::unique_ptr<gchar, decltype(&g_free)> spelling(g_utf8_normalize(text.c_str(), -1, form), g_free);
    return spelling.get();
}

struct Sheet {
    std::vector<std::string> header;
    std::vector<Row> rows;
    bool decimalCommas = false;
};

// The header is the first row that names the columns, under whichever delimiter makes it do so.
Sheet readSheet(std::string_view text) {
    text = withoutByteOrderMark(text);
    for (const char delimiter : {',', ';', '\t'}) {
        std::vector<Row> rows = parseCsv(text, delimiter);
        for (auto row = rows.begin(); row != rows.end(); ++row) {
            std::vector<std::string> header(row->fields.size());
            std::ranges::transform(row->fields, header.begin(), asWord);
            if (header.size() > 1 && std::ranges::count(header, "image") > 0) {
                rows.erase(rows.begin(), row + 1);
                return {std::move(header), std::move(rows), delimiter != ','};
            }
        }
    }
    throw Error("no header row that names the columns, such as image, body_left, body_top, body_right and "
                "body_bottom; add one, and save the file as UTF-8 CSV");
}

// Without the columns of a head or of a body, every picture would pass for cat-free.
void checkHeader(const std::vector<std::string>& header) {
    const auto hasPart = [&](std::string_view part) {
        return std::ranges::any_of(kColumns, [&](std::string_view name) {
            return name.starts_with(part) && std::ranges::count(header, name) > 0;
        });
    };
    for (const std::string name : kColumns) {
        if (std::ranges::count(header, name) > 1) {
            throw Error("the header names the column " + name + " twice");
        }
    }
    for (const std::string name : kColumns) {
        const std::string part = name.substr(0, 4);
        if ((part == "head" || part == "body") && hasPart(part) && std::ranges::count(header, name) == 0) {
            throw Error("the header has no column " + name);
        }
    }
    if (!hasPart("head") && !hasPart("body")) {
        throw Error("the header needs the columns head_x, head_y and head_radius, or body_left, body_top, body_right "
                    "and body_bottom");
    }
}

class RowReader {
public:
    RowReader(const Sheet& sheet, const Row& row) : sheet_(sheet), row_(row) {}

    [[nodiscard]] bool blankFrom(std::size_t column) const {
        return std::ranges::all_of(std::span(row_.fields).subspan(std::min(column, row_.fields.size())),
                                   [](const std::string& field) { return trimmed(field).empty(); });
    }

    // Backslashes are Windows's and spaces at the ends a slip, unless a file has just that name. macOS
    // spells an accent as a character of its own.
    [[nodiscard]] fs::path image(const fs::path& folder) const {
        std::string name = text("image");
        if (name.empty()) {
            throw Error("the image column is empty; name the picture on each of its rows");
        }
        std::ranges::replace(name, '\\', '/');
        const auto place = [&](const std::string& spelling) { return folder / fs::path(spelling).lexically_normal(); };
        if (name == field("image") && g_str_is_ascii(name.c_str()) != 0) {
            return place(name);
        }
        for (const std::string& spelling :
             {field("image"), name, normalised(name, G_NORMALIZE_NFC), normalised(name, G_NORMALIZE_NFD)}) {
            if (std::error_code unreadable; fs::exists(place(spelling), unreadable)) {
                return place(spelling);
            }
        }
        return place(name);
    }

    void addTo(LabelledPicture& picture) const {
        if (const std::optional<Label> cat = label()) {
            picture.cats.push_back(*cat);
            picture.lines.push_back(row_.line);
        }
        const std::string sequence = freeText("sequence");
        if (picture.sequence.empty()) {
            picture.sequence = sequence;
        } else if (!sequence.empty() && sequence != picture.sequence) {
            throw Error("an earlier row puts this picture in the sequence \"" + picture.sequence +
                        "\"; give it only one");
        }
    }

private:
    [[nodiscard]] std::string field(std::string_view name) const {
        const auto column = std::ranges::find(sheet_.header, name) - sheet_.header.begin();
        return column < std::min(std::ssize(sheet_.header), std::ssize(row_.fields)) ? row_.fields[column] : "";
    }

    [[nodiscard]] std::string text(std::string_view name) const { return trimmed(field(name)); }

    [[nodiscard]] std::string freeText(std::string_view name) const {
        const std::string written = text(name);
        return written.substr(written.starts_with('\'') && looksLikeFormula(written) ? 1 : 0);
    }

    [[nodiscard]] bool gives(std::string_view part) const {
        return std::ranges::any_of(
            kColumns, [&](std::string_view name) { return name.starts_with(part) && !text(name).empty(); });
    }

    [[nodiscard]] std::optional<Label> label() const {
        if (!blankFrom(sheet_.header.size())) {
            throw Error("the row has more fields than the header; quote those that hold a delimiter");
        }
        Label label{.head = {}, .ignore = flag("ignore"), .name = freeText("name")};
        if (!gives("head") && !gives("body")) {
            if (label.ignore || gives("belly")) {
                throw Error(std::string(label.ignore ? "ignore is set" : "there is a belly") +
                            ", but the row has neither a head nor a body; give one, or remove the picture's rows");
            }
            return std::nullopt;
        }
        if (gives("head")) {
            label.head = {{number("head_x"), number("head_y")}, number("head_radius")};
            if (label.head.radius < 1) {
                throw Error("head_radius is " + text("head_radius") + "; give it in pixels, at least 1");
            }
        }
        if (gives("body")) {
            const Box body{number("body_left"), number("body_top"), number("body_right"), number("body_bottom")};
            if (body.right - body.left < 1 || body.bottom - body.top < 1) {
                throw Error(cv::format("the body is %g wide and %g high; give the places of its sides in pixels, at "
                                       "least 1 apart",
                                       body.right - body.left, body.bottom - body.top));
            }
            label.body = body;
        }
        if (gives("belly")) {
            label.belly = Point{number("belly_x"), number("belly_y")};
        }
        if (gives("tilt")) {
            label.tilt = wrappedDegrees(number("tilt", "degrees, such as -12.5"));
        }
        return label;
    }

    [[nodiscard]] double number(const std::string& name, const std::string& unit = "pixels, such as 120.5") const {
        std::string digits = text(name);
        if (sheet_.decimalCommas) {
            std::ranges::replace(digits, ',', '.');
        }
        const double value = numberIn(digits).value_or(NAN);
        if (!(std::abs(value) <= 2 * kMaxImageSide)) {
            throw Error(name + " is \"" + text(name) + "\"; give a number of " + unit);
        }
        return value;
    }

    [[nodiscard]] bool flag(const std::string& name) const {
        const std::string word = asWord(text(name));
        const auto among = [&](std::initializer_list<std::string_view> words) {
            return std::ranges::count(words, word) > 0;
        };
        const bool set = among({"1", "1.0", "1,0", "true", "yes"});
        if (!set && !among({"", "0", "0.0", "0,0", "false", "no"})) {
            throw Error(name + " is \"" + text(name) + "\"; give 1, or leave it empty");
        }
        return set;
    }

    const Sheet& sheet_;
    const Row& row_;
};

std::vector<LabelledPicture> picturesOf(const Sheet& sheet, const fs::path& folder) {
    std::vector<LabelledPicture> pictures;
    std::map<fs::path, std::size_t> known;
    for (const Row& row : sheet.rows) {
        const RowReader reader(sheet, row);
        if (reader.blankFrom(0)) {
            continue;
        }
        withErrorPrefix("line " + std::to_string(row.line), [&] {
            const auto [entry, isNew] = known.try_emplace(reader.image(folder), pictures.size());
            if (isNew) {
                pictures.push_back({entry->first, {}, {}, {row.line}});
            }
            reader.addTo(pictures[entry->second]);
        });
    }
    if (pictures.empty()) {
        throw Error("no pictures are listed");
    }
    return pictures;
}

// A spreadsheet would take a name that starts with = or - for a formula.
std::string imageField(const fs::path& picture, const fs::path& folder) {
    const std::string name =
        (fs::relative(picture.parent_path(), folder) / picture.filename()).lexically_normal().generic_string();
    return csvField(std::isalnum(static_cast<unsigned char>(name[0])) != 0 || name[0] == '.' ? name : "./" + name);
}

std::string freeTextField(const std::string& text) {
    const std::string kept = trimmed(text);
    return csvField(looksLikeFormula(kept) ? '\'' + kept : kept);
}

// All of a row but its image.
std::string fieldsOf(const Label& cat, const std::string& sequence) {
    const Box body = cat.body.value_or(Box());
    return (cat.hasHead() ? cv::format("%.2f,%.2f,%.2f,", cat.head.centre.x, cat.head.centre.y, cat.head.radius)
                          : ",,,") +
           (cat.belly ? cv::format("%.2f,%.2f,", cat.belly->x, cat.belly->y) : ",,") +
           (cat.tilt ? cv::format("%.1f,", *cat.tilt) : ",") + (cat.ignore ? "1," : ",") + freeTextField(sequence) +
           (cat.body ? cv::format(",%.2f,%.2f,%.2f,%.2f,", body.left, body.top, body.right, body.bottom) : ",,,,,") +
           freeTextField(cat.name);
}

} // namespace

std::vector<LabelledPicture> parseLabels(std::string_view text, const fs::path& file) {
    return withErrorPrefix(file.string(), [&] {
        const Sheet sheet = readSheet(text);
        checkHeader(sheet.header);
        return picturesOf(sheet, file.parent_path());
    });
}

std::vector<LabelledPicture> readLabels(const fs::path& file) {
    return parseLabels(readFile(file, kMaxLabelsBytes), file);
}

void writeLabels(const fs::path& file, std::span<const LabelledPicture> pictures) {
    const fs::path folder = fs::absolute(file).parent_path();
    std::string text;
    for (const char* column : kColumns) {
        text.append(text.empty() ? "" : ",").append(column);
    }
    for (const LabelledPicture& picture : pictures) {
        const std::string image = imageField(fs::absolute(picture.file), folder);
        for (const Label& cat : picture.cats.empty() ? std::vector<Label>(1) : picture.cats) {
            text += '\n' + image + ',' + fieldsOf(cat, picture.sequence);
        }
    }
    writeFile(file, text + '\n');
}

} // namespace fctf
