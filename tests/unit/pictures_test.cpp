// OpenCV's codecs write the files, and are the reference for reading them.

#include <opencv2/imgcodecs.hpp>
#include <sys/stat.h>
#include <vips/vips8>

#include "archive.h"
#include "files.h"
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
            EXPECT_LE(cv::norm(decodePicture(file, colours), byOpenCv(file, colours), cv::NORM_INF),
                      kind.ends_with("JPEG") ? 0 : 2)
                << kind;
        }
    }
}

TEST(Pictures, ThatAreCutShortAreRefusedByName) {
    const TempFolder folder;
    for (const auto& [kind, file] : everyKindOfPicture(kSize)) {
        for (const std::size_t size : {file.size() / 2, file.size() - 30, std::size_t{12}}) {
            writeFile(folder / "a.jpg", file.substr(0, size));
            EXPECT_THAT([&] { readPicture(folder / "a.jpg", Colours::Grey); }, failsWith("a.jpg: "))
                << kind << " of " << size << " bytes";
        }
        EXPECT_EQ(decodePicture(file + "a motion photo's video", Colours::Grey).size(), kSize) << kind;
    }
}

TEST(Pictures, AJpegThatHasLostPixelsIsRefusedButAnUntidyOneIsNot) {
    const std::string whole = encoded(".jpg", colourful({200, 200}));
    const std::string untidy = std::string(whole).insert(whole.find("\xFF\xDB"), "ab");
    EXPECT_EQ(cv::norm(decodePicture(untidy, Colours::Bgr), decodePicture(whole, Colours::Bgr)), 0);
    const std::string endless = whole.substr(0, whole.size() - 2);
    EXPECT_EQ(cv::norm(decodePicture(endless, Colours::Bgr), decodePicture(whole, Colours::Bgr)), 0);
    const std::string half = whole.substr(0, whole.size() / 2);
    for (const std::string& file :
         {half + "\xFF\xD9", half + whole, std::string(untidy).replace(untidy.find("\xFF\xDB"), 2, "\xFF\xFE")}) {
        EXPECT_THAT([&] { decodePicture(file, Colours::Grey); }, failsWith("damaged"));
    }
}

TEST(Pictures, ScansHaveALimitAndNotesDoNoHarm) {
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
    for (const std::string& file : {std::string(png).insert(33, exif), "RIFF"s + bytesOfNumber(webp.size()) + webp}) {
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

TEST(Pictures, OnlyThoseThatFctfWroteAreItsOwn) {
    const TempFolder folder;
    for (const std::string extension : {".png", ".jpg"}) {
        writePicture(folder / ("a" + extension), clutter(9, 9, 1).grey);
        EXPECT_TRUE(isOwnPicture(folder / ("a" + extension))) << extension;
        writeFile(folder / ("a" + extension), encoded(extension, colourful(kSize)));
        EXPECT_FALSE(isOwnPicture(folder / ("a" + extension))) << extension;
    }
}

// libvips writes what OpenCV cannot. Half of the picture is 200, and half is black.
std::string byVips(const char* suffix, int bands) {
    decodePicture("P5 1 1 255\na", Colours::Grey);
    const vips::VImage image =
        (vips::VImage::black(32, 48, vips::VImage::option()->set("bands", bands)) + 200)
            .cast(VIPS_FORMAT_UCHAR)
            .embed(0, 0, 64, 48)
            .copy(vips::VImage::option()->set("interpretation",
                                              bands < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB));
    void* bytes = nullptr;
    std::size_t size = 0;
    image.write_to_buffer(suffix, &bytes, &size);
    const std::unique_ptr<void, decltype(&g_free)> owner(bytes, g_free);
    return {static_cast<const char*>(bytes), size};
}

TEST(Pictures, PhonesAndTheWebsFormatsAreFoundAndRead) {
    const TempFolder folder;
    for (const std::string suffix : {".heic", ".avif", ".gif"}) {
        writeFile(folder / ("a" + suffix), byVips(suffix.c_str(), 3));
    }
    const std::vector<std::filesystem::path> files = picturesAt(folder / "");
    EXPECT_EQ(files.size(), 3U);
    for (const std::filesystem::path& file : files) {
        const cv::Mat_<std::uint8_t> grey = readPicture(file, Colours::Grey);
        ASSERT_EQ(grey.size(), cv::Size(64, 48)) << file;
        EXPECT_NEAR(grey(20, 10), 200, 3) << file;
        EXPECT_NEAR(grey(20, 50), 0, 3) << file;
        const std::string bytes = readFile(file, 1 << 20);
        EXPECT_THROW(decodePicture(bytes.substr(0, bytes.size() - 20), Colours::Grey), Error) << file;
    }
}

TEST(Pictures, AGreyTiffWithAlphaLiesOnGrey) {
    const cv::Mat_<std::uint8_t> grey = decodePicture(byVips(".tif", 2), Colours::Grey);
    EXPECT_NEAR(grey(20, 10), 128 + 72 * 200 / 255.0, 1);
    EXPECT_EQ(grey(20, 50), 128);
}

TEST(Pictures, BmpsMayBeOs2sOrRunLengthCodedOrGiveAWrongLength) {
    const auto bmp = [](const std::string& header, const std::string& pixels) {
        return "BM" + bytesOfNumber(14 + header.size() + pixels.size()) + bytesOfNumber(0) +
               bytesOfNumber(14 + header.size()) + header + pixels;
    };
    const std::string os2 = bmp("\x0C\0\0\0\x03\0\x01\0\x01\0\x01\0\x10\x10\x10\x90\x90\x90"s, "\x60\0\0\0"s);
    const std::string runs = bmp("\x28\0\0\0\x03\0\0\0\x01\0\0\0\x01\0\x08\0\x01\0\0\0\x06\0\0\0"s + std::string(8, 0) +
                                     "\x02\0\0\0\0\0\0\0\x10\x10\x10\0\x90\x90\x90\0"s,
                                 "\x01\0\x02\x01\0\x01"s);
    for (const std::string& file : {os2, runs, std::string(runs).replace(2, 4, bytesOfNumber(0))}) {
        EXPECT_THAT(cv::Mat_<std::uint8_t>(decodePicture(file, Colours::Grey)), testing::ElementsAre(16, 144, 144));
    }
}

TEST(Pictures, OtherLoadersOfLibvipsSeeNoFile) {
    for (const std::string& file : {R"(<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>)"s, "2 1\n3 4\n"s,
                                    encoded(".ras", colourful(kSize))}) {
        EXPECT_THAT([&] { decodePicture(file, Colours::Grey); }, failsWith("not a JPEG"));
    }
    EXPECT_THAT([&] { decodePicture(encoded(".tif", cv::Mat(9, 9, CV_32F, 0.5)), Colours::Grey); },
                failsWith("not whole numbers"));
}

TEST(Files, KeepTheirPermissionsAndLinks) {
    namespace fs = std::filesystem;
    const TempFolder folder;
    fs::create_symlink("real", folder / "link");
    writeFile(folder / "link", "a longer first text");
    const mode_t usual = umask(077);
    for (const auto permissions : {fs::perms(0600), fs::perms(0664)}) {
        fs::permissions(folder / "real", permissions);
        writeFile(folder / "link", "second");
        EXPECT_EQ(fs::status(folder / "real").permissions(), permissions);
    }
    umask(usual);
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(readFile(folder / "real", 99), "second");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder / ""), {}), 2);
    EXPECT_THAT([&] { writeFile(folder / "no/a", ""); }, failsWith("no/a: cannot write: No such file"));
    EXPECT_THAT([&] { writeFile(folder / "", ""); }, failsWith("not a regular file"));
}

TEST(Pictures, APgmMayHaveCommentsAnywhereInItsHeader) {
    const cv::Mat picture = decodePicture("P5\n#one\n#two 7\n\n3 #three\n1\n#four\n#five\n255\n#a\n", Colours::Grey);
    EXPECT_THAT(std::vector<std::uint8_t>(picture), testing::ElementsAre('#', 'a', '\n'));
    EXPECT_THAT([] { decodePicture("P5\nwide tall\n255\n?", Colours::Grey); }, failsWith("is empty"));
}

} // namespace
} // namespace fctf::test
