#include <memory>

#include <webp/demux.h>

#include "pictures/codec.h"
#include "pictures/exif.h"

namespace fctf {

// Of an animation, the first frame.
StoredPicture decodeWebP(std::string_view file) {
    const WebPData data{bytesOf(file), file.size()};
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> parts(WebPDemuxPartial(&data, &state),
                                                                         WebPDemuxDelete);
    if (state != WEBP_DEMUX_DONE && state != WEBP_DEMUX_PARSE_ERROR) {
        rejectCutShort();
    }
    if (!parts) {
        rejectDamaged("bad WebP chunks");
    }
    cv::Mat pixels =
        roomFor(WebPDemuxGetI(parts.get(), WEBP_FF_CANVAS_WIDTH), WebPDemuxGetI(parts.get(), WEBP_FF_CANVAS_HEIGHT), 4);
    const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> frames(WebPAnimDecoderNew(&data, nullptr),
                                                                                    WebPAnimDecoderDelete);
    std::uint8_t* canvas = nullptr;
    int time = 0;
    if (!frames || WebPAnimDecoderGetNext(frames.get(), &canvas, &time) == 0) {
        rejectDamaged("bad WebP data");
    }
    std::copy_n(canvas, pixels.total() * pixels.elemSize(), pixels.data);
    WebPChunkIterator exif{};
    WebPDemuxGetChunk(parts.get(), "EXIF", 1, &exif);
    return {pixels, orientationInExif({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size})};
}

} // namespace fctf
