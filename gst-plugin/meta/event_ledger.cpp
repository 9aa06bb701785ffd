#include "meta/event_ledger.h"

#include <limits>

namespace fctf::gst {

void EventLedger::announce(FrameReport report) {
    // Its poses have missed any scaling on the way.
    report.cats.clear();
    report.fresh = false;
    announced_.push_back(std::move(report));
}

std::vector<FrameReport> EventLedger::arrive(FrameReport report) {
    if (last_ && last_->frame == report.frame && last_->source == report.source) {
        report.events.clear();
    }
    last_ = report;
    std::vector<FrameReport> reports = takeBefore(report.frame);
    std::erase_if(announced_, [&](const FrameReport& other) {
        return other.frame == report.frame && other.events == report.events;
    });
    reports.push_back(std::move(report));
    return reports;
}

std::vector<FrameReport> EventLedger::takeRest() {
    return takeBefore(std::numeric_limits<std::uint64_t>::max());
}

std::vector<FrameReport> EventLedger::takeBefore(std::uint64_t frame) {
    std::vector<FrameReport> reports;
    for (; !announced_.empty() && announced_.front().frame < frame; announced_.pop_front()) {
        FrameReport& report = reports.emplace_back(std::move(announced_.front()));
        if (last_) {
            report.width = last_->width;
            report.height = last_->height;
        }
    }
    return reports;
}

} // namespace fctf::gst
