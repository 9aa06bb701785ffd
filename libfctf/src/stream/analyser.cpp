#include "analyser.h"

#include "geometry.h"
#include "parallel.h"
#include "suppression.h"

namespace fctf {
namespace {

// In seconds. It finds a cat whose coming was too faint for the gate, or was missed once.
constexpr double kFullLookPeriod = 5;

Box wholeOf(const Layout& layout) {
    return boxOf({}, layout.uprightSize());
}

Box headBoxOf(const Cat& cat) {
    return boxAround(cat.head.centre, cat.head.radius / 2);
}

} // namespace

Analyser::Analyser(Model model, const StreamOptions& options) : model_(model) {
    configure(std::move(model), options);
}

void Analyser::configure(Model model, const StreamOptions& options) {
    if (!options.track) {
        tracker_.endAll();
    }
    model_ = std::move(model);
    options_ = options;
    arena_ = std::make_unique<tbb::task_arena>(arenaOf(options.search.threads));
    search_.reset();
}

std::vector<Event> Analyser::endVisits() {
    search_.reset();
    tracker_.endAll();
    return tracker_.takeEvents();
}

void Analyser::prepare(const Layout& layout) {
    if (layout != layout_ && layout_ != Layout()) {
        tracker_.remap([&](const Point& before) {
            const Point stored = layout_.toStored(before);
            return layout.toUpright(Point{stored.x * layout.storedWidth() / layout_.storedWidth(),
                                          stored.y * layout.storedHeight() / layout_.storedHeight()});
        });
    }
    layout_ = layout;
    sightings_.clear();
    search_.reset();
    gate_.reset();
    search_ = std::make_unique<FrameSearch>(model_, options_, layout);
    if (options_.motionGate) {
        gate_ = std::make_unique<MotionGate>(layout.storedWidth(), layout.storedHeight(), search_->area(),
                                             search_->smallestRadius());
    }
}

std::vector<Box> Analyser::changesIn(const VideoFrame& frame, double time) {
    if (!gate_) {
        return {wholeOf(layout_)};
    }
    std::vector<Box> changes = gate_->changesIn(frame.image);
    for (Box& box : changes) {
        box = layout_.toUpright(box);
    }
    // A newcomer must be found afresh to enter; one sighting, carried over, is no more evidence.
    for (const Cat& cat : tracker_.newcomers(time)) {
        changes.push_back(headBoxOf(cat));
    }
    return changes;
}

// A sighting stands until its pixels change, even if a full look misses it: that keeps a sleeping cat.
// One under the threshold stands only until then.
void Analyser::updateSightings(std::vector<Box> changes, double time) {
    const bool fullLook = time - lastFullLook_ >= kFullLookPeriod;
    std::vector<Box> disturbed;
    std::erase_if(sightings_, [&](const Cat& cat) {
        const double threshold = options_.search.threshold;
        const bool stands =
            (fullLook ? cat.score >= threshold : isFirm(cat, threshold)) &&
            std::ranges::none_of(changes, [&](const Box& change) { return touch(change, boxAround(cat)); });
        if (!stands) {
            disturbed.push_back(headBoxOf(cat));
        }
        return !stands;
    });
    changes.insert(changes.end(), disturbed.begin(), disturbed.end());
    if (fullLook) {
        changes = {wholeOf(layout_)};
        lastFullLook_ = time;
    }
    if (!changes.empty()) {
        std::ranges::copy(search_->catsAt(changes), std::back_inserter(sightings_));
        sightings_ = suppress(std::move(sightings_));
    }
}

std::vector<Cat> Analyser::track(const Moment& now) {
    return tracker_.update(std::vector(sightings_), options_.search.threshold, now, [&](const Cat& expected) {
        const std::optional<Cat> cat = search_->catNear(expected, sightings_);
        if (cat) {
            sightings_.push_back(*cat);
        }
        return cat;
    });
}

Findings Analyser::analyse(const VideoFrame& frame, const Moment& now) {
    const Layout layout(frame);
    if (!search_ || layout != layout_) {
        prepare(layout);
        lastFullLook_ = now.time;
    }
    search_->show(frame);
    Findings findings{layout};
    arena_->execute([&] {
        updateSightings(changesIn(frame, now.time), now.time);
        findings.cats = options_.track ? track(now) : sightings_;
    });
    for (Cat& cat : findings.cats) {
        cat = layout.toStored(cat);
    }
    // A track may be predicted or smoothed to where no head is searched.
    std::erase_if(findings.cats, [&](const Cat& cat) { return !search_->area().allows(cat.head.centre); });
    findings.events = tracker_.takeEvents();
    findings.searched = search_->hasSearched();
    return findings;
}

} // namespace fctf
