// Writes a copy of a labelled set with each cat's photo pasted off-centre on one of the set's cat-free scenes,
// so that the frame says nothing of where the belly is.

#include <iostream>
#include <sstream>

#include "dataset/pictures.h"
#include "files/write_file.h"
#include "scenes/views.h"

namespace fctf {
namespace {

void writeRows(const std::string& name, const Scene& scene, std::ostream& labels) {
    for (const Label& cat : scene.cats) {
        labels << name << ',' << cat.head.centre.x << ',' << cat.head.centre.y << ',' << cat.head.radius << ','
               << (cat.belly ? cv::format("%g,%g", cat.belly->x, cat.belly->y) : ",") << ',' << cat.ignore << '\n';
    }
}

void pasteAll(const std::filesystem::path& source, const std::filesystem::path& folder, double feather) {
    std::vector<Scene> photos;
    std::vector<Scene> backgrounds;
    for (const LabelledPicture& picture : readLabels(source)) {
        (picture.cats.empty() ? backgrounds : photos)
            .push_back({readPicture(picture.file, Colours::Grey), picture.cats});
    }
    CV_Assert(!backgrounds.empty());
    std::filesystem::create_directories(folder);
    std::ostringstream labels;
    labels << "image,head_x,head_y,head_radius,belly_x,belly_y,ignore\n";
    for (std::size_t i = 0; i < photos.size(); ++i) {
        Random random(Seed(1) / i);
        const Scene scene = pasteOffCentre(photos[i], random.among(backgrounds), feather, random);
        const std::string name = std::to_string(i) + ".jpg";
        writePicture(folder / name, scene.grey);
        writeRows(name, scene, labels);
    }
    writeFile(folder / "labels.csv", labels.str());
}

} // namespace
} // namespace fctf

int main(int argc, char** argv) try {
    if (argc != 4) {
        throw std::invalid_argument("usage: paste-scenes LABELS.csv FOLDER FEATHER_PIXELS");
    }
    fctf::pasteAll(argv[1], argv[2], std::stod(argv[3]));
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
