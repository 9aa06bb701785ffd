#include "body/body_level.h"

#include <cmath>
#include <numeric>

#include "grouping.h"
#include "sigmoid.h"

namespace fctf {
namespace {

// The network's input, for the whole picture and for a closer look.
constexpr double kSearchPixels = 288 * 224;
constexpr double kCloserPixels = 128 * 128;
// A closer look's window over the body's size, as in training.
constexpr double kContext = 1.7;

// In log odds. Cells under the floor are dropped; a body between the next two gets a closer look.
constexpr double kFloor = -3.2;
constexpr double kWorthALook = -1.6;
constexpr double kSureBody = 0.4;
// The most that the search of the whole picture is taken to have given a cat that it missed.
constexpr double kMissed = -1;
// Of the cells that see a head: the least that counts in a body, and the least that is a hint without one.
constexpr double kHeadFloor = -3.5;
constexpr double kLeastHint = -2.5;

constexpr std::size_t kMostBodies = 64;
// Of the network's input, in blocks.
constexpr double kShortestSide = 2;
constexpr double kLongestSide = 24;

// Cells whose boxes overlap by more are averaged; and by more than the second, they are one cat.
constexpr double kSameBox = 0.6;
constexpr double kSameCat = 0.45;
constexpr double kPartOf = 0.8;
constexpr Tolerance kSameHead{.ratio = 1.4, .head = 0.6};

// In the network's pixels: a cat with a smaller head is often missed.
constexpr double kCoveredRadius = 6;
constexpr std::size_t kCrowd = 24;

struct Cell {
    Cat pose;
    double otherAnimal = 0;
};

struct HeadVote {
    Circle head;
    double score = 0;
};

Circle mixOf(const Circle& a, const Circle& b, double share) {
    return {{std::lerp(a.centre.x, b.centre.x, share), std::lerp(a.centre.y, b.centre.y, share)},
            std::lerp(a.radius, b.radius, share)};
}

Cat mixOf(const Cat& a, const Cat& b, double share) {
    const auto mix = [&](double from, double to) { return from + share * (to - from); };
    Cat cat = a;
    cat.body = {mix(a.body.left, b.body.left), mix(a.body.top, b.body.top), mix(a.body.right, b.body.right),
                mix(a.body.bottom, b.body.bottom)};
    cat.belly = {mix(a.belly.x, b.belly.x), mix(a.belly.y, b.belly.y)};
    return cat;
}

// One for each cat, best first: the mean of the cells that agree with its best.
std::vector<Cell> merged(std::vector<Cell> cells) {
    std::ranges::stable_sort(cells, std::greater(), [](const Cell& cell) { return cell.pose.score; });
    std::vector<Cell> cats;
    while (!cells.empty() && cats.size() < kMostBodies) {
        Cell& cat = cats.emplace_back(cells.front());
        const Box best = cat.pose.body;
        double total = 0;
        for (const Cell& cell : cells) {
            if (overlapOf(best, cell.pose.body) > kSameBox) {
                const double weight = sigmoid(cell.pose.score) * sigmoid(cell.pose.score);
                total += weight;
                cat.pose = mixOf(cat.pose, cell.pose, weight / total);
            }
        }
        // A part of a cat passes for a smaller one, and would take its head.
        std::erase_if(cells, [&](const Cell& cell) {
            const Box& body = cell.pose.body;
            return overlapOf(best, body) > kSameCat || areaOf(intersectionOf(best, body)) > kPartOf * areaOf(body);
        });
    }
    return cats;
}

// A body's own guess lies between the places where its head may be, so the cells that see one decide, if any do.
// Returns the votes that no body takes.
std::vector<HeadVote> placeHeads(std::vector<HeadVote> heads, std::vector<Cell>& cats) {
    for (Cell& cat : cats) {
        const Cat& pose = cat.pose;
        const auto merit = [&](const HeadVote& cell) {
            const double misfit = distance(cell.head.centre, pose.head.centre) / sizeOf(pose.body) +
                                  std::log(radiusRatio(cell.head, pose.head));
            return contains(pose.body, cell.head.centre) ? cell.score - misfit : kHeadFloor;
        };
        const auto best = std::ranges::max_element(heads, {}, merit);
        if (best == heads.end() || merit(*best) <= kHeadFloor) {
            continue;
        }
        const Circle found = best->head;
        double total = 0;
        for (const HeadVote& cell : heads) {
            if (kSameHead.heads(found, cell.head)) {
                total += sigmoid(cell.score);
                cat.pose.head = mixOf(cat.pose.head, cell.head, sigmoid(cell.score) / total);
            }
        }
        std::erase_if(heads, [&](const HeadVote& cell) { return Tolerance().heads(found, cell.head); });
    }
    return heads;
}

std::vector<Circle> hintsOf(std::vector<HeadVote> votes) {
    std::erase_if(votes, [](const HeadVote& vote) { return vote.score < kLeastHint; });
    std::ranges::stable_sort(votes, std::greater(), &HeadVote::score);
    votes = withoutRepeats(votes, kHeadExtent,
                           [](const HeadVote& a, const HeadVote& b) { return Tolerance().heads(a.head, b.head); });
    std::vector<Circle> hints(votes.size());
    std::ranges::transform(votes, hints.begin(), &HeadVote::head);
    return hints;
}

// Each clue is 0 at the floor, as it is for a candidate that has no body.
Candidate candidateOf(const Cell& cell) {
    Candidate candidate{cell.pose};
    candidate.evidence.add("body", cell.pose.score - kFloor);
    candidate.evidence.add("other-animal", std::max(cell.otherAnimal - kFloor, 0.0));
    return candidate;
}

// Without a closer look, each is 0.
void addLook(const Candidate* closer, double first, Candidate& candidate) {
    const bool looked = closer != nullptr;
    candidate.evidence.add("looked", looked ? 1 : 0, 1);
    candidate.evidence.add("closer", looked ? closer->pose.score - first : 0, 4);
    candidate.evidence.add("closer-other-animal", looked ? closer->evidence["other-animal"].value_or(0) : 0, 4);
}

// A window of that size about the centre, moved and then cut to lie in the picture.
Box windowIn(const Pyramid& picture, const Point& centre, const Point& size) {
    const auto place = [](double middle, double wanted, double room) {
        const double length = std::clamp(wanted, 1.0, room);
        const double start = std::clamp(middle - length / 2, 0.0, room - length);
        return std::pair(start, start + length);
    };
    const auto [left, right] = place(centre.x, size.x, picture.width());
    const auto [top, bottom] = place(centre.y, size.y, picture.height());
    return {left, top, right, bottom};
}

Box closerWindow(const Pyramid& picture, const Box& box) {
    const double side = std::max(kContext * sizeOf(box), 1.25 * std::max(box.right - box.left, box.bottom - box.top));
    return windowIn(picture, centreOf(box), {side, side});
}

// The network's pixels to one of the picture's.
double scaleOf(const Box& window, double pixels) {
    return std::sqrt(pixels) / sizeOf(window);
}

} // namespace

/// What the network made of a window.
struct BodySearch::Look {
    Box window;
    std::vector<Cell> cats;
    std::vector<HeadVote> otherHeads;
    FeatureMap features;

    /// The square roots of the features' means over the box, as a vector of length 1.
    [[nodiscard]] std::vector<float> descriptorOf(const Box& box) const {
        std::vector<float> sums(features.channels);
        const Point cell{(window.right - window.left) / features.width, (window.bottom - window.top) / features.height};
        for (int y = 0; y < features.height; ++y) {
            for (int x = 0; x < features.width; ++x) {
                const Point corner{window.left + x * cell.x, window.top + y * cell.y};
                const auto share = static_cast<float>(
                    areaOf(intersectionOf(box, boxOf(corner, {corner.x + cell.x, corner.y + cell.y}))));
                const std::uint8_t* values = features.at(x, y);
                for (std::size_t i = 0; share > 0 && i < sums.size(); ++i) {
                    sums[i] += share * static_cast<float>(values[i]);
                }
            }
        }
        const float total = std::accumulate(sums.begin(), sums.end(), 1e-6F);
        std::ranges::transform(sums, sums.begin(), [&](float sum) { return std::sqrt(sum / total); });
        return sums;
    }
};

bool BodyLevel::valid() const {
    const auto isMap = [&](std::size_t map) { return map >= 1 && map <= layers.size(); };
    return DenseNetwork::isSound(layers) && std::ranges::all_of(gridMaps, isMap) && isMap(descriptorMap) &&
           std::ranges::all_of(ranges,
                               [](const Range& range) { return std::abs(range.low) + std::abs(range.high) < 30; });
}

BodySearch::BodySearch(BodyLevel level)
    : ranges_(level.ranges),
      network_(std::move(level.layers), {level.gridMaps[0], level.gridMaps[1], level.descriptorMap}) {}

std::string BodySearch::describe() const {
    return std::to_string(network_.layers()) + " layers; " + std::to_string(network_.weights()) + " weights";
}

BodySearch::Look BodySearch::lookAt(const Pyramid& picture, const Box& window, double pixels) const {
    const Point size{window.right - window.left, window.bottom - window.top};
    const auto side = [&](double length) {
        constexpr int kBlock = DenseNetwork::kBlock;
        return kBlock * static_cast<int>(std::clamp(std::round(length * scaleOf(window, pixels) / kBlock),
                                                    kShortestSide, kLongestSide));
    };
    const std::vector<FeatureMap> maps = network_.run(picture, window, side(size.x), side(size.y));
    const Box whole = boxOfSize(picture.width(), picture.height());
    std::vector<Cell> cells;
    std::vector<HeadVote> heads;
    for (const FeatureMap& grid : std::span(maps).first(2)) {
        const Point step{size.x / grid.width, size.y / grid.height};
        for (int index = 0; index < grid.width * grid.height; ++index) {
            const auto output = [&](BodyOutput which) {
                const auto [low, high] = ranges_[which];
                return low + grid.at(index, 0)[which] * (double{high} - low) / 255;
            };
            const auto [row, column] = std::div(index, grid.width);
            const Point at{window.left + (column + 0.5) * step.x, window.top + (row + 0.5) * step.y};
            if (output(kOnHead) > kHeadFloor) {
                const double radius =
                    std::clamp(std::exp(output(kHeadRadius)) * std::sqrt(step.x * step.y), 1.0, size.x + size.y);
                heads.push_back(
                    {{{at.x + output(kHeadX) * radius, at.y + output(kHeadY) * radius}, radius}, output(kOnHead)});
            }
            if (output(kCat) <= kFloor) {
                continue;
            }
            const Box box{at.x - std::exp(output(kLeft)) * step.x, at.y - std::exp(output(kTop)) * step.y,
                          at.x + std::exp(output(kRight)) * step.x, at.y + std::exp(output(kBottom)) * step.y};
            const Box body = intersectionOf(box, whole);
            const auto place = [&](BodyOutput x, BodyOutput y) {
                return Point{std::clamp(centreOf(box).x + output(x) * (box.right - box.left), body.left, body.right),
                             std::clamp(centreOf(box).y + output(y) * (box.bottom - box.top), body.top, body.bottom)};
            };
            // A smaller one is a point to every level after this.
            if (std::min(body.right - body.left, body.bottom - body.top) >= 2) {
                const double radius = std::clamp(std::exp(output(kGuessRadius)), 0.02, 2.0) * sizeOf(body);
                cells.push_back({{.head = {place(kGuessX, kGuessY), radius},
                                  .belly = place(kBellyX, kBellyY),
                                  .score = output(kCat),
                                  .body = body,
                                  .headSeen = false},
                                 output(kOtherAnimal)});
            }
        }
    }
    cells = merged(std::move(cells));
    heads = placeHeads(std::move(heads), cells);
    return {window, std::move(cells), std::move(heads), maps.back()};
}

Candidate BodySearch::lookCloser(const Pyramid& picture, const Box& box) const {
    const Look look = lookAt(picture, closerWindow(picture, box), kCloserPixels);
    Cell best{{.head = {}, .belly = {}, .score = kFloor, .headSeen = false}, kFloor};
    double merit = 0;
    for (const Cell& cat : look.cats) {
        const double overlap = overlapOf(box, cat.pose.body);
        if (overlap > 0.15 && overlap * sigmoid(cat.pose.score) > merit) {
            merit = overlap * sigmoid(cat.pose.score);
            best = cat;
        }
    }
    Candidate candidate = candidateOf(best);
    candidate.descriptor = look.descriptorOf(candidate.hasBody() ? best.pose.body : box);
    return candidate;
}

Proposals BodySearch::propose(const Query& query, const Proposals& /*earlier*/) const {
    if (query.expected) {
        const Candidate closer = lookCloser(query.picture, boxAround(*query.expected));
        // A closer look alone is more easily fooled.
        const double first = query.missed ? std::min(closer.pose.score, kMissed) : closer.pose.score;
        Candidate found = closer;
        found.evidence = candidateOf({{.head = {}, .belly = {}, .score = first}, kFloor}).evidence;
        addLook(&closer, first, found);
        return {found.hasBody() ? std::vector{found} : std::vector<Candidate>()};
    }
    // Always the whole picture, as a cat may reach far out of the region.
    const Box whole = boxOfSize(query.picture.width(), query.picture.height());
    Look look = lookAt(query.picture, whole, kSearchPixels);
    const auto wanted = [&](const Box& part) {
        return touch(part, query.bounds) &&
               std::ranges::any_of(query.boxes, [&](const Box& box) { return touch(box, part); });
    };
    Proposals bodies{.hints = hintsOf(std::move(look.otherHeads))};
    std::erase_if(bodies.hints, [&](const Circle& head) { return !wanted(boxAround(head.centre, head.radius)); });
    for (const Cell& cat : look.cats) {
        if (wanted(cat.pose.body)) {
            bodies.candidates.push_back(candidateOf(cat));
        }
    }
    // It vouches neither for a crowd nor for a strip that it had to squash.
    const double aspect = std::max(whole.right / whole.bottom, whole.bottom / whole.right);
    if (look.cats.size() < kCrowd && aspect < kLongestSide / kShortestSide / 2) {
        bodies.coveredFrom = kCoveredRadius / scaleOf(whole, kSearchPixels);
    }
    return bodies;
}

bool BodySearch::judge(const Query& query, Candidate& candidate) const {
    Cat& pose = candidate.pose;
    const bool hadBody = candidate.hasBody();
    // A cat is seldom more than this many radii from its head, and mostly below it.
    const Box box =
        hadBody ? pose.body
                : boxAround(Point{pose.head.centre.x, pose.head.centre.y + pose.head.radius}, 2.2 * pose.head.radius);
    const double gain = scaleOf(closerWindow(query.picture, box), kCloserPixels) /
                        scaleOf(boxOfSize(query.picture.width(), query.picture.height()), kSearchPixels);
    const bool sure = hadBody && (pose.score >= kSureBody || candidate.certainty >= kSure) && gain < 1.5;
    const bool promising = (hadBody && pose.score >= kWorthALook) || (pose.headSeen && candidate.certainty >= 0);
    if (sure || !promising || !candidate.descriptor.empty()) {
        if (candidate.descriptor.empty()) {
            addLook(nullptr, 0, candidate);
        }
        candidate.evidence.add("no-body", 0, 1);
        return true;
    }
    Candidate closer = lookCloser(query.picture, box);
    addLook(&closer, hadBody ? pose.score : kFloor, candidate);
    candidate.descriptor = std::move(closer.descriptor);
    if (closer.hasBody() && (!pose.headSeen || contains(closer.pose.body, pose.head.centre))) {
        // Each look counts by its pixels on the cat, and by how sure it is.
        const double own = hadBody ? sigmoid(pose.score) : 0;
        const double other = gain * gain * sigmoid(closer.pose.score);
        pose = mixOf(pose, closer.pose, other / (own + other));
        pose.head = pose.headSeen || other < own ? pose.head : closer.pose.head;
    }
    // A face on no body is seldom a cat's.
    candidate.evidence.add("no-body", candidate.hasBody() ? 0 : 1, 1);
    return true;
}

} // namespace fctf
