#include "video_commands.h"

#include <csignal>

#include "pictures/pictures.h"
#include "recorder.h"

namespace fctf::cli {

using namespace video;

std::atomic<bool>& stopOnSignals() {
    static std::atomic<bool> stopping = false;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, a hang-up stays ignored.
        if (std::signal(signal, [](int) { stopping = true; }) == SIG_IGN && signal == SIGHUP) {
            std::signal(signal, SIG_IGN);
        }
    }
    return stopping;
}

RecorderOptions VisitArguments::load() const {
    RecorderOptions options{search.loadModel(), {.search = search.options, .leaveAfter = leaveAfter}, rate};
    // Threads are best spent on whole streams, and on decoding.
    options.stream.search.threads = 1;
    if (!(rate >= 0 && rate <= kMostRate)) {
        throw Error("the rate must be from 0, for every frame, to " + std::to_string(static_cast<int>(kMostRate)));
    }
    for (const std::string& text : zones) {
        std::ranges::copy(parseZones(text), std::back_inserter(options.stream.zones));
    }
    if (!mask.empty()) {
        const cv::Mat grey = readPicture(mask, Colours::Grey).clone();
        if (cv::countNonZero(grey) == 0) {
            throw Error(mask.string() + ": the mask is all black, which leaves nothing to search");
        }
        options.stream.mask = std::make_shared<Mask>(Mask{grey.cols, grey.rows, {grey.datastart, grey.dataend}});
    }
    const Stream checked(options.model, options.stream);
    return options;
}

} // namespace fctf::cli
