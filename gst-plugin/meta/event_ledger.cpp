#include "meta/event_ledger.h"

#include <algorithm>
#include <limits>

namespace fctf::gst {

void EventLedger::announce(FrameReport report) {
    // Its poses have missed any scaling on the way.
    report.cats.clear();
    report.fresh = false;
    const auto later = std::ranges::upper_bound(announced_, report.frame, {}, &FrameReport::frame);
    announced_.insert(later, std::move(report));
}

std::vector<FrameReport> EventLedger::arrive(FrameReport report) {
    last_ = report;
    std::vector<FrameReport> reports = takeBefore(report.frame);
    if (!report.events.empty() && !isNews(report)) {
        report.events.clear();
    }
    reports.push_back(std::move(report));
    return reports;
}

bool EventLedger::isNews(const FrameReport& report) {
    const auto same = [&](const FrameReport& told) {
        return told.frame == report.frame && told.events == report.events && told.source == report.source;
    };
    if (std::ranges::any_of(told_, same)) {
        return false;
    }
    told_.push_back(report);
    if (told_.size() > 2 * kReportsRepeated) {
        told_.pop_front();
    }
    return true;
}

std::vector<FrameReport> EventLedger::takeRest() {
    return takeBefore(std::numeric_limits<std::uint64_t>::max());
}

std::vector<FrameReport> EventLedger::takeBefore(std::uint64_t frame) {
    std::vector<FrameReport> reports;
    for (; !announced_.empty() && announced_.front().frame < frame; announced_.pop_front()) {
        if (!isNews(announced_.front())) {
            continue;
        }
        FrameReport& report = reports.emplace_back(std::move(announced_.front()));
        if (last_) {
            report.width = last_->width;
            report.height = last_->height;
        }
    }
    return reports;
}

} // namespace fctf::gst
