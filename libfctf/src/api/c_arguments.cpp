#include "c_arguments.h"

#include "grey.h"
#include "parallel.h"

namespace fctf::c {
namespace {

struct Packing {
    ColourSpace colourSpace;
    int pixelBytes;
    int depth;
    /// Of the grey, or of the red, green and blue.
    std::array<int, 3> offsets;
};

// In the order of fctf_format.
constexpr std::array<Packing, FCTF_FORMAT_ABGR + 1> kPackings{{{ColourSpace::Grey, 1, 8, {0}},
                                                               {ColourSpace::Grey, 2, 16, {0}},
                                                               {ColourSpace::Grey, 2, 10, {0}},
                                                               {ColourSpace::Grey, 2, 8, {0}},
                                                               {ColourSpace::Grey, 2, 8, {1}},
                                                               {ColourSpace::Rgb, 3, 8, {0, 1, 2}},
                                                               {ColourSpace::Rgb, 3, 8, {2, 1, 0}},
                                                               {ColourSpace::Rgb, 4, 8, {0, 1, 2}},
                                                               {ColourSpace::Rgb, 4, 8, {2, 1, 0}},
                                                               {ColourSpace::Rgb, 4, 8, {1, 2, 3}},
                                                               {ColourSpace::Rgb, 4, 8, {3, 2, 1}}}};

static_assert(FCTF_TRANSVERSE == static_cast<int>(Orientation::Transverse));

std::shared_ptr<const Mask> maskOf(const fctf_image& image) {
    Buffer<std::uint8_t> storage;
    const GreyView grey = arenaOf(1).execute([&] { return toGrey(viewOf(image), storage); });
    const auto mask = std::make_shared<Mask>(Mask{grey.width, grey.height, {}});
    for (int y = 0; y < grey.height; ++y) {
        const std::uint8_t* row = grey.data + y * grey.stride;
        std::transform(row, row + grey.width, std::back_inserter(mask->pixels),
                       [&](int level) { return level > (image.limited_range ? 16 : 0); });
    }
    return mask;
}

} // namespace

ImageView viewOf(const fctf_image& image) {
    if (image.format < 0 || image.format >= std::ssize(kPackings)) {
        throw Error("the image's format is not an fctf_format");
    }
    const Packing& packing = kPackings[image.format];
    const std::uint8_t* data = &given(static_cast<const std::uint8_t*>(image.data), "the image's data");
    ImageView view{image.width, image.height, packing.colourSpace, image.limited_range};
    for (std::size_t i = 0; i < view.components.size(); ++i) {
        view.components[i] = {data + packing.offsets[i], image.stride, packing.pixelBytes, packing.depth};
    }
    return view;
}

VideoFrame frameOf(const fctf_frame& frame) {
    const VideoFrame usual{};
    return {.image = viewOf(frame.image),
            .pts = frame.has_pts ? std::optional(frame.pts) : std::nullopt,
            .duration = frame.duration == 0 ? usual.duration : frame.duration,
            .orientation = static_cast<Orientation>(frame.orientation),
            .pixelAspect = frame.pixel_aspect == 0 ? usual.pixelAspect : frame.pixel_aspect,
            .interlaced = frame.interlaced,
            .live = frame.live};
}

Options optionsOf(const fctf_options* options) {
    return options != nullptr ? Options{options->threshold, options->min_radius, options->max_radius, options->threads}
                              : Options();
}

StreamOptions optionsOf(const fctf_stream_options* options) {
    if (options == nullptr) {
        return {};
    }
    const auto& [search, track, motionGate, interval, x, y, width, height, mask, source, reserved] = *options;
    const bool anywhere = x == 0 && y == 0 && width == 0 && height == 0;
    return {.search = optionsOf(&search),
            .track = track,
            .motionGate = motionGate,
            .interval = interval,
            .region = anywhere ? std::nullopt : std::optional(Box{x, y, x + width, y + height}),
            .mask = mask != nullptr ? maskOf(*mask) : nullptr,
            .source = source != nullptr ? source : ""};
}

} // namespace fctf::c
