// OpenCV's codecs write the files, and are the reference for reading them.

#include <opencv2/imgcodecs.hpp>

#include "archive.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "write_file.h"

namespace fctf::test {
namespace {

using namespace std::string_literals;

const cv::Size kSize(61, 45);

cv::Mat byOpenCv(const std::string& file, Colours colours) {
    return cv::imdecode(std::vector<std::uint8_t>(file.begin(), file.end()),
                        colours == Colours::Grey ? cv::IMREAD_GRAYSCALE : cv::IMREAD_COLOR);
}

std::string exifWith(int orientation) {
    return "MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + static_cast<char>(orientation) + std::string(6, 0);
}

std::string bytesOfNumber(std::uint32_t number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string pngChunk(const std::string& name, const std::string& data) {
    return bytesOfNumber(__builtin_bswap32(data.size())) + name + data +
           bytesOfNumber(__builtin_bswap32(checksumOf(name + data)));
}

TEST(Pictures, EveryKindReadsAsInOpenCv) {
    for (const auto& [kind, file] : everyKindOfPicture(kSize)) {
        for (const Colours colours : {Colours::Grey, Colours::Bgr}) {
            EXPECT_LE(cv::norm(decodePicture(file, colours), byOpenCv(file, colours), cv::NORM_INF), 2) << kind;
        }
    }
}

TEST(Pictures, ThatAreCutShortAreRefusedByName) {
    const TempFolder folder;
    for (const auto& [kind, file] : everyKindOfPicture(kSize)) {
        for (const std::size_t size : {file.size() / 2, file.size() - 30, std::size_t{12}}) {
            writeFile(folder / "a.jpg", file.substr(0, size));
            EXPECT_THAT([&] { readPicture(folder / "a.jpg", Colours::Grey); }, failsWith("a.jpg: the picture is "))
                << kind << " of " << size << " bytes";
        }
        EXPECT_EQ(decodePicture(file + "a motion photo's video", Colours::Grey).size(), kSize) << kind;
    }
}

TEST(Pictures, AJpegThatHasLostPixelsIsRefusedButAnUntidyOneIsNot) {
    const std::string whole = encoded(".jpg", colourful({200, 200}));
    const std::string untidy = std::string(whole).insert(whole.find("\xFF\xDB"), "ab");
    EXPECT_EQ(cv::norm(decodePicture(untidy, Colours::Bgr), decodePicture(whole, Colours::Bgr)), 0);
    const std::string half = whole.substr(0, whole.size() / 2);
    for (const std::string& file :
         {half + "\xFF\xD9", half + whole, std::string(untidy).replace(untidy.find("\xFF\xDB"), 2, "\xFF\xFE")}) {
        EXPECT_THAT([&] { decodePicture(file, Colours::Grey); }, failsWith("damaged"));
    }
}

TEST(Pictures, ScansAndTextHaveLimitsAboveWhatIsUsual) {
    std::string jpeg = encoded(".jpg", colourful(kSize), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
    const std::size_t first = jpeg.find("\xFF\xDA");
    const std::string scan = jpeg.substr(first, jpeg.find("\xFF\xC4", first) - first);
    std::string png = encoded(".png", colourful(kSize));
    for (int i = 0; i < 900; ++i) {
        jpeg.insert(first, scan);
        png.insert(33, pngChunk("tEXt", "note\0a"s));
    }
    EXPECT_THAT([&] { decodePicture(jpeg, Colours::Grey); }, failsWith("limit of 500 scans"));
    EXPECT_EQ(decodePicture(png, Colours::Grey).size(), kSize);
    png.insert(33, pngChunk("tEXt", "note\0"s + std::string(65 << 20, 'a')));
    EXPECT_THAT([&] { decodePicture(png, Colours::Grey); }, failsWith("limit of 64 MB"));
}

TEST(Pictures, AnAnimationsFirstFrameLiesOnItsCanvas) {
    const std::string frame = "\x0A\0\0\x05\0\0\x03\0\0\x03\0\0\x01\0\0\0"s +
                              encoded(".webp", cv::Mat(4, 4, CV_8UC3, cv::Scalar(1, 2, 3))).substr(12);
    const std::string webp = "WEBPVP8X\x0A\0\0\0\x12\0\0\0\x3B\0\0\x27\0\0"s + "ANIM\x06\0\0\0\0\0\0\0\0\0"s + "ANMF" +
                             bytesOfNumber(frame.size()) + frame;
    const cv::Mat_<cv::Vec3b> shown = decodePicture("RIFF"s + bytesOfNumber(webp.size()) + webp, Colours::Bgr);
    ASSERT_EQ(shown.size(), cv::Size(60, 40));
    EXPECT_EQ(shown(10, 20), cv::Vec3b(1, 2, 3));
    EXPECT_EQ(shown(0, 0), cv::Vec3b(128, 128, 128));
}

TEST(Pictures, APgmHasItsOwnWhite) {
    EXPECT_THAT(cv::Mat_<std::uint8_t>(decodePicture("P5 3 1 1023\n\0\0\x02\0\x03\xFF"s, Colours::Grey)),
                testing::ElementsAre(0, 128, 255));
}

TEST(Pictures, AreTurnedAsTheirExifSays) {
    for (int orientation = 1; orientation <= 8; ++orientation) {
        const std::string file = encoded(".jpg", colourful(kSize))
                                     .insert(2, "\xFF\xE1\0\x22"
                                                "Exif\0\0"s +
                                                    exifWith(orientation));
        const cv::Mat shown = decodePicture(file, Colours::Bgr);
        EXPECT_EQ(shown.cols, orientation < 5 ? 61 : 45);
        EXPECT_EQ(cv::norm(shown, byOpenCv(file, Colours::Bgr)), 0) << orientation;
        const std::string commented = std::string(file).insert(2, "\xFF\xFE\0\x04hi"s);
        EXPECT_EQ(cv::norm(shown, decodePicture(commented, Colours::Bgr)), 0) << orientation;
    }
}

// Red above and blue below, with a green top left corner that is transparent.
TEST(Pictures, PngAndWebPAreTurnedAndTransparentAsDisplayed) {
    cv::Mat stored(40, 60, CV_8UC4, cv::Scalar(0, 0, 255, 255));
    stored.rowRange(20, 40) = cv::Scalar(255, 0, 0, 255);
    stored({0, 0, 10, 10}) = cv::Scalar(0, 255, 0, 0);
    const std::string png = encoded(".png", stored);
    const std::string exif = pngChunk("eXIf", exifWith(6));
    const std::string webp = "WEBPVP8X\x0A\0\0\0\x18\0\0\0\x3B\0\0\x27\0\0"s + encoded(".webp", stored).substr(12) +
                             "EXIF\x1A\0\0\0"s + exifWith(6);
    for (const std::string& file : {std::string(png).insert(33, exif), std::string(png).insert(png.size() - 12, exif),
                                    "RIFF"s + bytesOfNumber(webp.size()) + webp}) {
        const cv::Mat_<cv::Vec3b> shown = decodePicture(file, Colours::Bgr);
        ASSERT_EQ(shown.size(), cv::Size(40, 60)) << file.substr(1, 3);
        EXPECT_EQ(shown(5, 35), cv::Vec3b(128, 128, 128));
        EXPECT_EQ(shown(50, 35), cv::Vec3b(0, 0, 255));
        EXPECT_EQ(decodePicture(file, Colours::Grey).at<std::uint8_t>(5, 5), 29);
    }
}

TEST(Pictures, AreWrittenAsTheirNamesSay) {
    const TempFolder folder;
    const cv::Mat part = colourful(kSize)({3, 3, 50, 40});
    writePicture(folder / "a.PNG", part);
    EXPECT_EQ(cv::norm(cv::imread(folder / "a.PNG"), part), 0);
    writePicture(folder / "a.jpeg", part);
    EXPECT_EQ(cv::norm(cv::imread(folder / "a.jpeg"), byOpenCv(encoded(".jpg", part), Colours::Bgr)), 0);
}

} // namespace
} // namespace fctf::test
