// Writes a changed copy of a labelled set, the same every time: vary-set CHANGE LABELS.csv FOLDER

#include <iostream>
#include <map>

#include <opencv2/imgproc.hpp>

#include "labels/fit.h"
#include "parallel.h"
#include "views/views.h"

namespace fctf {
namespace {

/// `rooms` are the set's pictures without a cat.
using Change = std::function<Scene(const Scene& photo, const std::vector<Scene>& rooms, Random& random)>;

// The frame keeps its size, and grows where a head would leave it.
Scene turned(const Scene& photo, const std::vector<Scene>& /*rooms*/, Random& random) {
    const double side = random.chance(0.5) ? 1 : -1;
    const Similarity turn{.degrees = side * random.between(25, 45)};
    const Point centre = turn(Point{photo.grey.cols / 2.0, photo.grey.rows / 2.0});
    cv::Rect frame =
        photo.bounds() + cv::Point(cvRound(centre.x) - photo.grey.cols / 2, cvRound(centre.y) - photo.grey.rows / 2);
    for (const Label& cat : photo.cats) {
        frame |= squareAround(turn(cat).head, 0.7);
    }
    // A reflection in the corners could show a cat twice.
    return warp(photo, turn, frame, cv::BORDER_REPLICATE);
}

Scene withNoise(const cv::Mat& levels, double deviation, const Scene& photo, Random& random) {
    cv::Mat noise(levels.size(), CV_32F);
    cv::RNG(random.below(1 << 30)).fill(noise, cv::RNG::NORMAL, 0, deviation);
    Scene noisy{{}, photo.cats};
    cv::add(levels, noise, noisy.grey, cv::noArray(), CV_8U);
    return noisy;
}

Scene darkened(const Scene& photo, const std::vector<Scene>& /*rooms*/, Random& random) {
    return withNoise(cv::Mat_<float>(photo.grey) / 20, 1.5, photo, random);
}

Scene dimmed(const Scene& photo, const std::vector<Scene>& /*rooms*/, Random& random) {
    cv::Mat levels;
    photo.grey.convertTo(levels, CV_32F, 0.25, 16);
    cv::GaussianBlur(levels, levels, {}, 1.2);
    return withNoise(levels, 4, photo, random);
}

Change shrunkOnto(cv::Size size, double smallest, double largest) {
    return [=](const Scene& photo, const std::vector<Scene>& rooms, Random& random) {
        Scene room;
        cv::resize(photo.cats.empty() ? photo.grey : random.among(rooms).grey, room.grey, size);
        if (!photo.cats.empty()) {
            const Label& cat = *std::ranges::min_element(photo.cats, {}, &Label::ignore);
            const Similarity shrink{.scale = random.between(smallest, largest) / cat.head.radius};
            const Scene small = warp(
                photo, shrink, shrink.frameOf(photo) & squareAround({shrink(cat.head.centre), size.height / 2.0}, 1));
            paste(small,
                  {random.below(size.width - small.grey.cols + 1), random.below(size.height - small.grey.rows + 1)}, 0,
                  room);
        }
        return room;
    };
}

Change pasted(double feather) {
    return [=](const Scene& photo, const std::vector<Scene>& rooms, Random& random) {
        return photo.cats.empty() ? photo : pasteOffCentre(photo, random.among(rooms), feather, random);
    };
}

void vary(const Change& change, const std::filesystem::path& labels, const std::filesystem::path& folder) {
    std::vector<LabelledPicture> pictures = readLabels(labels);
    std::vector<Scene> rooms;
    for (const LabelledPicture& picture : pictures) {
        if (picture.cats.empty()) {
            rooms.push_back({readPicture(picture.file, Colours::Grey)});
        }
    }
    if (rooms.empty()) {
        throw std::invalid_argument(labels.string() + ": the set needs some pictures without a cat");
    }
    std::filesystem::create_directories(folder);
    parallelFor(pictures.size(), [&](std::size_t i) {
        LabelledPicture& picture = pictures[i];
        Random random(Seed(1) / i);
        Scene scene = change({readPicture(picture.file, Colours::Grey), picture.cats}, rooms, random);
        std::erase_if(scene.cats, [&](const Label& cat) { return !isInside(cat.head, scene.grey.size()); });
        const std::string source = picture.file.parent_path().filename().string();
        picture = {folder / cv::format("%s-%zu.jpg", source.c_str(), i), scene.cats};
        writePicture(picture.file, scene.grey);
    });
    writeLabels(folder / "labels.csv", pictures);
}

} // namespace
} // namespace fctf

int main(int argc, char** argv) try {
    using namespace fctf;
    const std::map<std::string, Change> changes{{"turned", turned},
                                                {"dim", dimmed},
                                                {"dark", darkened},
                                                {"small", shrunkOnto({640, 480}, 17, 24)},
                                                {"small-1080", shrunkOnto({1920, 1080}, 25, 35)},
                                                {"pasted", pasted(0)},
                                                {"faded", pasted(30)}};
    if (argc != 4 || !changes.contains(argv[1])) {
        throw std::invalid_argument("usage: vary-set turned|dim|dark|small|small-1080|pasted|faded LABELS.csv FOLDER");
    }
    vary(changes.at(argv[1]), argv[2], argv[3]);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
