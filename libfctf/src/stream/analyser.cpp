#include "analyser.h"

#include "geometry.h"
#include "hierarchy.h"
#include "parallel.h"
#include "suppression.h"

namespace fctf {
namespace {

// In seconds. It finds a cat whose coming was too faint for the gate, or was missed once.
constexpr double kFullLookPeriod = 5;
// While the tracker follows every known cat by closer looks, new ones are sought after this many seconds or frames.
constexpr double kSearchPeriod = 0.3;
constexpr int kMostFramesFollowed = 20;

Box wholeOf(const Layout& layout) {
    return boxOf({}, layout.uprightSize());
}

// A search of this box finds the cat again.
Box spotOf(const Cat& cat) {
    return boxAround(anchorOf(cat), cat.head.radius / 2);
}

bool findTheSame(const StreamOptions& a, const StreamOptions& b) {
    return a.search == b.search && a.track == b.track && a.region == b.region && a.mask == b.mask;
}

} // namespace

Analyser::Analyser(Model model, const StreamOptions& options) : model_(model) {
    configure(std::move(model), options);
}

void Analyser::configure(Model model, const StreamOptions& options) {
    if (!options.track) {
        tracker_.endAll();
    }
    if (&model.hierarchy() != &model_.hierarchy()) {
        forgetPicture();
        tracker_.forgetLooks();
    } else if (!findTheSame(options, options_)) {
        search_.reset();
    }
    model_ = std::move(model);
    options_ = options;
    arena_ = std::make_unique<tbb::task_arena>(arenaOf(options.search.threads));
}

std::vector<Event> Analyser::endVisits() {
    forgetPicture();
    tracker_.endAll();
    return tracker_.takeEvents();
}

void Analyser::forgetPicture() {
    sightings_.clear();
    unsearched_.clear();
    search_.reset();
    gate_ = {};
}

void Analyser::changeLayout(const Layout& layout) {
    tracker_.remap([&](const Point& before) {
        const Point stored = layout_.toStored(before);
        return layout.toUpright(Point{stored.x * layout.storedWidth() / layout_.storedWidth(),
                                      stored.y * layout.storedHeight() / layout_.storedHeight()});
    });
    layout_ = layout;
    forgetPicture();
}

void Analyser::prepareSearch() {
    search_ = std::make_unique<FrameSearch>(model_, options_, layout_);
    gate_.watch(search_->area(), search_->smallestRadius());
    std::erase_if(sightings_, [&](const Cat& cat) { return !search_->wants(cat); });
    nextFullLook_ = 0;
}

std::vector<Box> Analyser::changesIn(const VideoFrame& frame, double time) {
    // Even when it saves no search, the gate tells the cuts.
    auto [changes, cut] = gate_.changesIn(frame.image);
    if (cut) {
        tracker_.cut();
    }
    if (!options_.motionGate) {
        return {wholeOf(layout_)};
    }
    for (Box& box : changes) {
        box = layout_.toUpright(box);
    }
    // A newcomer must be found afresh to enter; one sighting, carried over, is no more evidence.
    std::ranges::transform(tracker_.newcomers(time), std::back_inserter(changes), spotOf);
    return changes;
}

// A sighting stands until its pixels change, even if a full look misses it: that keeps a sleeping cat.
// One under the threshold stands only until then.
void Analyser::updateSightings(std::vector<Box> changes, double time) {
    const bool fullLook = time >= nextFullLook_;
    std::vector<Box> disturbed;
    std::erase_if(sightings_, [&](const Cat& cat) {
        const double threshold = options_.search.threshold;
        const bool stands = (fullLook ? cat.score >= threshold : isFirm(cat, threshold)) &&
                            std::ranges::none_of(changes, [&](const Box& change) { return touch(change, cat.body); });
        if (!stands) {
            disturbed.push_back(spotOf(cat));
        }
        return !stands;
    });
    changes.insert(changes.end(), disturbed.begin(), disturbed.end());
    if (!fullLook && followingIsEnough(time)) {
        std::ranges::for_each(changes, [&](const Box& change) { addApart(unsearched_, change, 0); });
        ++framesFollowed_;
        return;
    }
    std::ranges::copy(std::exchange(unsearched_, {}), std::back_inserter(changes));
    if (fullLook) {
        changes = {wholeOf(layout_)};
        nextFullLook_ = time + kFullLookPeriod;
    }
    if (!changes.empty()) {
        std::ranges::copy(search_->catsAt(changes), std::back_inserter(sightings_));
        sightings_ = suppress(std::move(sightings_));
        lastSearch_ = time;
    }
    framesFollowed_ = 0;
}

// Without a body level, a closer look finds only a face that has hardly moved.
bool Analyser::followingIsEnough(double time) const {
    return options_.motionGate && tracker_.followsAll() && model_.hierarchy().entries.size() > 1 &&
           time - lastSearch_ < kSearchPeriod && framesFollowed_ < kMostFramesFollowed;
}

std::vector<Cat> Analyser::track(const Moment& now) {
    tracker_.configure({options_.search.threshold, options_.leaveAfter, wholeOf(layout_), model_.hierarchy().namer});
    const auto lookCloser = [&](const Cat& expected, const Tracker::Accepts& accepts) -> std::optional<Cat> {
        const std::optional<Cat> cat = search_->catNear(expected, sightings_, framesFollowed_ == 0);
        if (!cat || !accepts(*cat)) {
            return std::nullopt;
        }
        return sightings_.emplace_back(*cat);
    };
    return tracker_.update(std::vector(sightings_), now, lookCloser,
                           [&](const Cat& cat) { return search_->looksOf(cat); });
}

Findings Analyser::analyse(const VideoFrame& frame, const Moment& now) {
    const Layout layout(frame);
    if (layout != layout_) {
        changeLayout(layout);
    }
    if (!search_) {
        prepareSearch();
    }
    search_->show(frame);
    Findings findings{layout};
    arena_->execute([&] {
        updateSightings(changesIn(frame, now.time), now.time);
        if (framesFollowed_ > 0 && tracker_.canPredict(now.time)) {
            findings.cats = tracker_.shown(now.time);
        } else {
            findings.cats = options_.track ? track(now) : sightings_;
        }
    });
    for (Cat& cat : findings.cats) {
        cat = layout.toStored(cat);
    }
    // A track may be predicted or smoothed to where no cat is searched.
    std::erase_if(findings.cats, [&](const Cat& cat) { return !search_->area().allows(anchorOf(cat)); });
    findings.events = tracker_.takeEvents();
    findings.searched = search_->hasSearched();
    return findings;
}

} // namespace fctf
