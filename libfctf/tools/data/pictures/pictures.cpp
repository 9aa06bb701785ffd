#include "pictures/pictures.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <mutex>
#include <sstream>

#include <opencv2/imgproc.hpp>
#include <vips/vips8>

#include "files.h"
#include "grey.h"
#include "list_files.h"
#include "pictures/jpeg.h"
#include "write_file.h"

namespace fctf {
namespace {

using vips::VImage;

constexpr std::size_t kMaxPictureBytes = std::size_t{1} << 30;

// No other loader sees a file: libvips would also run those of PDF, SVG and all that ImageMagick knows.
constexpr std::array kLoaders{"jpegload_source", "pngload_source", "webpload_source", "tiffload_source",
                              "heifload_source", "gifload_source", "ppmload_source"};

// Where JPEG and PNG name the program that wrote them. An editor puts its own name there.
constexpr std::array kSoftwareFields{"exif-ifd0-Software", "png-comment-0-Software"};
constexpr const char* kSoftware = "fctf";

void startVips() {
    static std::once_flag once;
    std::call_once(once, [] {
        // Its warnings name no file, and all threads would share one text of errors.
        g_log_set_handler(
            "VIPS", static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_FLAG_FATAL),
            [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
        CV_Assert(VIPS_INIT("fctf") == 0);
        vips_error_freeze();
        // The callers spread pictures over threads. A cached operation would outlive the bytes that it reads.
        vips_concurrency_set(1);
        vips_cache_set_max(0);
    });
}

// libvips leaves BMP to ImageMagick, which decodes a picture before it tells its size.
VImage openBmp(std::string_view file) {
    const auto field = [&]<typename Number>(std::size_t offset, Number value) {
        std::memcpy(&value, file.data() + offset, sizeof value);
        return std::int64_t{value};
    };
    // OS/2's header is short. A picture that is stored from the top down has a negative height.
    if (field(14, std::uint32_t{}) == 12) {
        checkSize(field(18, std::uint16_t{}), field(20, std::uint16_t{}));
    } else {
        checkSize(field(18, std::int32_t{}), std::abs(field(22, std::int32_t{})));
    }
    const std::shared_ptr<VipsArea> bytes(VIPS_AREA(vips_blob_copy(file.data(), file.size())), vips_area_unref);
    // Many programs write a wrong length, which ImageMagick alone refuses.
    const auto length = static_cast<std::uint32_t>(file.size());
    std::memcpy(static_cast<char*>(bytes->data) + 2, &length, sizeof length);
    return VImage::magickload_buffer(reinterpret_cast<VipsBlob*>(bytes.get()));
}

// libvips 8.14 takes a PGM or PPM for one pixel if it cannot read the size, as after two comments in a row.
std::string withPlainHeader(std::string_view file) {
    std::istringstream text{std::string(file)};
    const auto number = [&] {
        while ((text >> std::ws).peek() == '#') {
            text.ignore(std::ssize(file), '\n');
        }
        std::int64_t value = 0;
        text >> value;
        return value;
    };
    text.ignore(2);
    const std::int64_t width = number();
    const std::int64_t height = number();
    checkSize(width, height);
    const std::int64_t white = number();
    if (!text.good()) {
        throw Error("the picture is cut short");
    }
    return cv::format("P%c %" PRId64 " %" PRId64 " %" PRId64, file[1], width, height, white)
        .append(file.substr(text.tellg()));
}

// By its contents, as pictures from the web often have another format's name. Only the header is read yet.
VImage open(std::string_view file) {
    startVips();
    if (file.empty()) {
        throw Error("the file is empty");
    }
    const auto source = vips::VSource::new_from_memory(file.data(), file.size());
    for (const char* loader : kLoaders) {
        if (vips_foreign_is_a_source(loader, source.get_source()) != 0) {
            VImage image;
            VImage::call(loader, VImage::option()
                                     ->set("source", source)
                                     ->set("access", VIPS_ACCESS_SEQUENTIAL)
                                     ->set("fail_on", VIPS_FAIL_ON_ERROR)
                                     ->set("out", &image));
            checkSize(image.width(), image.height());
            return image;
        }
    }
    if (file.starts_with("BM") && file.size() >= 26) {
        return openBmp(file);
    }
    throw Error("not a JPEG, PNG, WebP, TIFF, HEIC, AVIF, GIF, BMP, PGM or PPM picture");
}

// Grey or RGB, of 8 bits. Only inks go through a colour profile: the detector takes other levels as they are.
VImage plain(VImage image) {
    if (image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT) {
        throw Error("the picture's levels are not whole numbers of up to 16 bits; save it with 8");
    }
    const auto space = image.bands() < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
    if (const char* white = "ppm-max-value"; image.get_typeof(white) != 0 && image.get_double(white) > 0) {
        return (image * (255 / image.get_double(white)) + 0.5).cast(VIPS_FORMAT_UCHAR);
    }
    image = image.colourspace(space);
    const int colours = space == VIPS_INTERPRETATION_B_W ? 1 : 3;
    // What lies under transparent pixels is not part of the picture.
    return image.bands() == colours ? image
                                    : image.extract_band(0, VImage::option()->set("n", colours + 1))
                                          .flatten(VImage::option()->set("background", std::vector{128.0}));
}

// Strips are computed on the calling thread, where writing the image to memory would start others.
cv::Mat pixelsOf(const VImage& image, Colours colours) {
    constexpr int kStripRows = 16;
    cv::Mat pixels(image.height(), image.width(), colours == Colours::Grey ? CV_8UC1 : CV_8UC3);
    const vips::VRegion region = image.region();
    for (int y = 0; y < pixels.rows; y += kStripRows) {
        const cv::Mat rows = pixels.rowRange(y, std::min(y + kStripRows, pixels.rows));
        region.prepare(0, y, rows.cols, rows.rows);
        const cv::Mat strip(rows.size(), CV_8UC(image.bands()), region.addr(0, y), region.stride());
        if (image.bands() == 3) {
            cv::cvtColor(strip, rows, colours == Colours::Grey ? cv::COLOR_RGB2GRAY : cv::COLOR_RGB2BGR);
        } else {
            cv::merge(std::vector(rows.channels(), strip), rows);
        }
    }
    return pixels;
}

// EXIF's codes 1 to 4 are upright, mirrored, a half turn and flipped; 5 to 8 are those after swapping the axes.
cv::Mat displayed(cv::Mat picture, int orientation) {
    if (orientation > 4) {
        picture = picture.t();
    }
    if (const int flip = (orientation - 1) % 4; flip > 0) {
        cv::flip(picture, picture, std::array{1, -1, 0}[flip - 1]);
    }
    return picture;
}

bool isNamedJpeg(const std::filesystem::path& file) {
    return extensionOf(file).starts_with(".j") && hasPictureExtension(file);
}

} // namespace

cv::Mat decodePicture(std::string_view bytes, Colours colours) {
    try {
        const bool netpbm =
            bytes.size() > 2 && bytes[0] == 'P' && std::string_view("2356").find(bytes[1]) != std::string::npos;
        const std::string rewritten = netpbm ? withPlainHeader(bytes) : "";
        const VImage image = open(netpbm ? rewritten : bytes);
        const bool jpeg = std::string_view(image.get_string(VIPS_META_LOADER)).starts_with("jpeg");
        return displayed(jpeg ? decodeJpeg(bytes, colours) : pixelsOf(plain(image), colours),
                         vips_image_get_orientation(image.get_image()));
    } catch (const vips::VError&) {
        throw Error("the picture is cut short, damaged, or of a kind that libvips does not read");
    }
}

cv::Mat readPicture(const std::filesystem::path& file, Colours colours) {
    const std::string bytes = readFile(file, kMaxPictureBytes);
    return withErrorPrefix(file.string(), [&] { return decodePicture(bytes, colours); });
}

bool isWritablePicture(const std::filesystem::path& file) {
    return isNamedJpeg(file) || extensionOf(file) == ".png";
}

void writePicture(const std::filesystem::path& file, const cv::Mat& picture) {
    CV_Assert(isWritablePicture(file));
    startVips();
    cv::Mat pixels;
    if (picture.channels() == 3) {
        cv::cvtColor(picture, pixels, cv::COLOR_BGR2RGB);
    } else {
        pixels = picture.clone();
    }
    void* bytes = nullptr;
    std::size_t size = 0;
    try {
        VImage image = VImage::new_from_memory(pixels.data, pixels.total() * pixels.elemSize(), pixels.cols,
                                               pixels.rows, pixels.channels(), VIPS_FORMAT_UCHAR);
        for (const char* field : kSoftwareFields) {
            image.set(field, kSoftware);
        }
        image.write_to_buffer(isNamedJpeg(file) ? ".jpg[Q=95,subsample_mode=on]" : ".png[compression=1,filter=sub]",
                              &bytes, &size);
    } catch (const vips::VError&) {
        throw Error(file.string() + ": libvips cannot encode the picture");
    }
    const std::unique_ptr<void, decltype(&g_free)> owner(bytes, g_free);
    writeFile(file, {static_cast<const char*>(bytes), size});
}

bool isOwnPicture(const std::filesystem::path& file) {
    try {
        const std::string bytes = readFile(file, kMaxPictureBytes);
        const VImage image = open(bytes);
        return std::ranges::any_of(kSoftwareFields, [&](const char* field) {
            return image.get_typeof(field) != 0 && std::string_view(image.get_string(field)).starts_with(kSoftware);
        });
    } catch (const std::exception&) {
        return false;
    }
}

bool hasPictureExtension(const std::filesystem::path& file) {
    return std::ranges::count(kPictureExtensions, extensionOf(file)) > 0;
}

std::vector<std::filesystem::path> picturesAt(const std::filesystem::path& path) {
    if (!std::filesystem::is_directory(path)) {
        if (!std::filesystem::exists(path)) {
            throw Error(path.string() + ": No such file or directory");
        }
        return {path};
    }
    std::vector<std::filesystem::path> files = filesIn(path, hasPictureExtension);
    if (files.empty()) {
        throw Error(path.string() + ": the folder holds no pictures");
    }
    return files;
}

} // namespace fctf
