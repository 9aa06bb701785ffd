#include <cctype>

#include <opencv2/core.hpp>

#include "labels/csv.h"
#include "labels/labels.h"
#include "write_file.h"

namespace fctf {
namespace {

// A spreadsheet would take a name that starts with = or - for a formula, and the reader trims spaces.
std::string nameOf(const std::filesystem::path& picture, const std::filesystem::path& folder) {
    const std::string name = (std::filesystem::relative(picture.parent_path(), folder) / picture.filename())
                                 .lexically_normal()
                                 .generic_string();
    return csvField(std::isalnum(static_cast<unsigned char>(name[0])) != 0 || name[0] == '.' ? name : "./" + name);
}

std::string fieldsOf(const Label& cat) {
    return cv::format("%.2f,%.2f,%.2f,", cat.head.centre.x, cat.head.centre.y, cat.head.radius) +
           (cat.belly ? cv::format("%.2f,%.2f,", cat.belly->x, cat.belly->y) : ",,") +
           (cat.tilt ? cv::format("%.1f,", *cat.tilt) : ",") + (cat.ignore ? "1" : "");
}

} // namespace

void writeLabels(const std::filesystem::path& file, std::span<const LabelledPicture> pictures) {
    const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
    std::string text = "image,head_x,head_y,head_radius,belly_x,belly_y,tilt,ignore,sequence\n";
    for (const LabelledPicture& picture : pictures) {
        const std::string name = nameOf(std::filesystem::absolute(picture.file), folder);
        for (std::size_t i = 0; i < std::max<std::size_t>(picture.cats.size(), 1); ++i) {
            text += name + ',';
            text += picture.cats.empty() ? ",,,,,," : fieldsOf(picture.cats[i]);
            text += ',' + csvField(picture.sequence) + '\n';
        }
    }
    writeFile(file, text);
}

} // namespace fctf
