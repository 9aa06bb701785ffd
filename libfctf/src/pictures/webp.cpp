#include <memory>

#include <webp/decode.h>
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
    WebPIterator frame{};
    if (!parts || WebPDemuxGetFrame(parts.get(), 1, &frame) == 0) {
        rejectDamaged("no WebP frame");
    }
    cv::Mat pixels = roomFor(frame.width, frame.height, frame.has_alpha != 0 ? 4 : 3);
    const auto decode = frame.has_alpha != 0 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    if (decode(frame.fragment.bytes, frame.fragment.size, pixels.data, pixels.total() * pixels.elemSize(),
               static_cast<int>(pixels.step)) == nullptr) {
        rejectDamaged("bad WebP data");
    }
    WebPChunkIterator exif{};
    WebPDemuxGetChunk(parts.get(), "EXIF", 1, &exif);
    return {pixels, orientationInExif({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size})};
}

} // namespace fctf
