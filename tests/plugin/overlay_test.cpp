#include "support/checks.h"
#include "support/harness.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

cv::Vec3d colourAt(const cv::Mat& bgr, double x, double y) {
    return bgr.at<cv::Vec3b>(cvFloor(y), cvFloor(x));
}

TEST(Overlay, DrawsTheColourAskedInEveryFormat) {
    const cv::Mat picture = toyFrame({321, 241}, {{{160, 70}, 40}});
    const cv::Mat paint(picture.size(), CV_8UC3, cv::Scalar(200, 40, 240));
    for (const std::string& format : formatsOf("fctfoverlay")) {
        SCOPED_TRACE(format);
        const Frame input = Frame::of(picture, format);
        const cv::Mat before = input.bgr();
        const Frame output = Harness("toydetect ! fctfoverlay color=0xfff028c8 line-width=14").process(input);
        const Cat cat = output.cats().at(0);
        const cv::Mat after = output.bgr();
        const cv::Vec3d wanted = colourAt(Frame::of(paint, format).bgr(), 50, 50);
        EXPECT_LT(cv::norm(colourAt(after, cat.head.centre.x + cat.head.radius, cat.head.centre.y) - wanted), 12);
        EXPECT_LT(cv::norm(colourAt(after, cat.belly.x, cat.belly.y) - wanted), 12);
        EXPECT_EQ(cv::norm(after.colRange(0, 40), before.colRange(0, 40)), 0);
        EXPECT_EQ(cv::norm(input.bgr(), before), 0) << "drew on pixels that another branch shares";
    }
}

TEST(Overlay, LeavesFramesWithoutCatsUnmapped) {
    const Frame input = Frame::of(toyFrame({320, 240}, {}));
    for (const char* chain : {"toydetect ! fctfoverlay", "fctfoverlay"}) {
        const Frame output = Harness(chain).process(input);
        EXPECT_EQ(gst_buffer_peek_memory(output.buffer.get(), 0), gst_buffer_peek_memory(input.buffer.get(), 0));
    }
}

} // namespace
} // namespace fctf::test
