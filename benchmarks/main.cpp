// fctf-benchmark [--benchmark_filter=REGEX] [FOLDER [CLIP...]]
// Times each stage and element on the folder's photos, or on the bundled one, and a stream on each clip.
// Times are for one frame.

#include <iostream>

#include <opencv2/imgproc.hpp>

#include "benchmarks.h"
#include "pictures/pictures.h"

namespace fctf::bench {

Photos resized(const Photos& photos, cv::Size size) {
    constexpr std::size_t kMaxPixels = std::size_t{640} * 480 * 200;
    const std::size_t count = std::min(photos.size(), kMaxPixels / size.area());
    Photos frames(count);
    for (std::size_t i = 0; i < count; ++i) {
        cv::resize(photos[i * photos.size() / count], frames[i], size);
    }
    return frames;
}

} // namespace fctf::bench

int main(int argc, char** argv) try {
    using namespace fctf;
    benchmark::Initialize(&argc, argv);
    cv::setNumThreads(0);
    bench::Photos photos;
    if (argc > 1) {
        for (const std::filesystem::path& file : picturesAt(argv[1])) {
            photos.push_back(readPicture(file, Colours::Bgr));
        }
    } else {
        photos.push_back(readPicture(FCTF_SAMPLE, Colours::Bgr));
    }
    CV_Assert(!photos.empty());
    bench::addStages(photos);
    bench::addElements(photos);
    for (int i = 2; i < argc; ++i) {
        bench::addClip(argv[i]);
    }
    benchmark::RunSpecifiedBenchmarks();
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
