#include "labels/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include <fctf/error.h>
#include <fctf/image.h>

#include "files.h"
#include "geometry.h"
#include "labels/csv.h"
#include "words.h"

namespace fctf {
namespace {

constexpr std::size_t kMaxLabelsBytes = std::size_t{256} << 20;

struct Sheet {
    std::vector<std::string> header;
    std::vector<CsvRow> rows;
    bool decimalCommas = false;
};

// The header is the first row that names the columns, under whichever delimiter makes it do so.
Sheet readSheet(std::string_view text) {
    text = withoutByteOrderMark(text);
    for (const char delimiter : {',', ';', '\t'}) {
        std::vector<CsvRow> rows = parseCsv(text, delimiter);
        for (auto row = rows.begin(); row != rows.end(); ++row) {
            std::vector<std::string> header(row->fields.size());
            std::ranges::transform(row->fields, header.begin(), asWord);
            if (header.size() > 1 && std::ranges::count(header, "image") > 0) {
                rows.erase(rows.begin(), row + 1);
                return {std::move(header), std::move(rows), delimiter != ','};
            }
        }
    }
    throw Error("no header row that names the columns image, head_x, head_y and head_radius; add one, and save the "
                "file as UTF-8 CSV");
}

void checkHeader(const std::vector<std::string>& header) {
    for (const std::string name :
         {"image", "head_x", "head_y", "head_radius", "belly_x", "belly_y", "tilt", "ignore", "sequence"}) {
        const auto count = std::ranges::count(header, name);
        if (count > 1) {
            throw Error("the header names the column " + name + " twice");
        }
        if (count == 0 && name.starts_with("head")) {
            throw Error("the header has no column " + name);
        }
    }
}

class RowReader {
public:
    RowReader(const Sheet& sheet, const CsvRow& row) : sheet_(sheet), row_(row) {}

    [[nodiscard]] std::string text(std::string_view name) const {
        const auto column = std::ranges::find(sheet_.header, name) - sheet_.header.begin();
        return column < std::min(std::ssize(sheet_.header), std::ssize(row_.fields)) ? trimmed(row_.fields[column])
                                                                                     : "";
    }

    [[nodiscard]] bool blankFrom(std::size_t column) const {
        return std::ranges::all_of(std::span(row_.fields).subspan(std::min(column, row_.fields.size())),
                                   [](const std::string& field) { return trimmed(field).empty(); });
    }

    void addTo(LabelledPicture& picture) const {
        if (const std::optional<Label> cat = label()) {
            picture.cats.push_back(*cat);
            picture.lines.push_back(row_.line);
        }
        const std::string sequence = text("sequence");
        if (picture.sequence.empty()) {
            picture.sequence = sequence;
        } else if (!sequence.empty() && sequence != picture.sequence) {
            throw Error("an earlier row puts this picture in the sequence \"" + picture.sequence +
                        "\"; give it only one");
        }
    }

private:
    [[nodiscard]] std::optional<Label> label() const {
        if (!blankFrom(sheet_.header.size())) {
            throw Error("the row has more fields than the header; quote those that hold a delimiter");
        }
        const bool hasBelly = !(text("belly_x") + text("belly_y")).empty();
        if (!hasBelly && (text("head_x") + text("head_y") + text("head_radius")).empty()) {
            if (flag("ignore")) {
                throw Error(
                    "ignore is set, but there is no head to ignore; give its circle, or remove the picture's rows");
            }
            return std::nullopt;
        }
        Label label{.head = {{number("head_x"), number("head_y")}, number("head_radius")}, .ignore = flag("ignore")};
        if (label.head.radius < 1) {
            throw Error("head_radius is " + text("head_radius") + "; give it in pixels, at least 1");
        }
        if (hasBelly) {
            label.belly = Point{number("belly_x"), number("belly_y")};
        }
        if (!text("tilt").empty()) {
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
    const CsvRow& row_;
};

std::vector<LabelledPicture> picturesOf(const Sheet& sheet, const std::filesystem::path& folder) {
    std::vector<LabelledPicture> pictures;
    std::map<std::filesystem::path, std::size_t> known;
    for (const CsvRow& row : sheet.rows) {
        const RowReader reader(sheet, row);
        if (reader.blankFrom(0)) {
            continue;
        }
        withErrorPrefix("line " + std::to_string(row.line), [&] {
            std::string name = reader.text("image");
            if (name.empty()) {
                throw Error("the image column is empty; name the picture on each of its rows");
            }
            std::ranges::replace(name, '\\', '/');
            const auto [entry, isNew] =
                known.try_emplace(std::filesystem::path(name).lexically_normal(), pictures.size());
            if (isNew) {
                pictures.push_back({folder / entry->first, {}, {}, {row.line}});
            }
            reader.addTo(pictures[entry->second]);
        });
    }
    if (pictures.empty()) {
        throw Error("no pictures are listed");
    }
    return pictures;
}

} // namespace

std::vector<LabelledPicture> parseLabels(std::string_view text, const std::filesystem::path& file) {
    return withErrorPrefix(file.string(), [&] {
        const Sheet sheet = readSheet(text);
        checkHeader(sheet.header);
        return picturesOf(sheet, file.parent_path());
    });
}

std::vector<LabelledPicture> readLabels(const std::filesystem::path& file) {
    return parseLabels(readFile(file, kMaxLabelsBytes), file);
}

} // namespace fctf
