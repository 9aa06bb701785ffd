#include "importing/assembly.h"

#include <algorithm>
#include <map>

#include <fctf/error.h>

#include "geometry.h"
#include "words.h"

namespace fctf {
namespace {

// Parts are matched with heads pair by pair.
constexpr std::size_t kMaxCats = 1000;

using Shapes = std::vector<const Shape*>;

Label labelOf(const Shape& head) {
    const Box& box = head.box;
    return {{centreOf(box), (box.right - box.left + box.bottom - box.top) / 4}, std::nullopt, head.doubtful, head.tilt};
}

// For each part, the head that it belongs to. Groups decide first, and then the nearest pairs.
std::vector<std::optional<std::size_t>> ownersOf(const Shapes& parts, const Shapes& heads,
                                                 bool (*fits)(const Shape&, const Circle&)) {
    std::vector<std::tuple<bool, double, std::size_t, std::size_t>> pairs;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (std::size_t head = 0; head < heads.size(); ++head) {
            const Circle circle = labelOf(*heads[head]).head;
            const bool grouped = parts[part]->group && heads[head]->group;
            if (grouped ? parts[part]->group == heads[head]->group : fits(*parts[part], circle)) {
                pairs.emplace_back(!grouped, distance(centreOf(parts[part]->box), circle.centre), part, head);
            }
        }
    }
    std::ranges::sort(pairs);
    std::vector<std::optional<std::size_t>> owners(parts.size());
    std::vector<bool> taken(heads.size());
    for (const auto& [loose, gap, part, head] : pairs) {
        if (!owners[part] && !taken[head]) {
            owners[part] = head;
            taken[head] = true;
        }
    }
    return owners;
}

} // namespace

Part Vocabulary::partOf(const Shape& shape) const {
    static const std::map<std::string, Part> kUsual{
        {"head", Part::Head},       {"cat_head", Part::Head}, {"cat_face", Part::Head}, {"cat", Part::Body},
        {"cats", Part::Body},       {"kitten", Part::Body},   {"cat_body", Part::Body}, {"belly", Part::Belly},
        {"cat_belly", Part::Belly}, {"eyes", Part::Eyes},     {"ignore", Part::Ignore}};
    const std::string name = asWord(shape.name);
    const auto among = [&](const std::vector<std::string>& names) {
        return std::ranges::count(names, name, asWord) > 0;
    };
    const auto usual = kUsual.find(name);
    const Part part = among(heads)            ? Part::Head
                      : among(bodies)         ? Part::Body
                      : usual != kUsual.end() ? usual->second
                                              : Part::Other;
    return part == Part::Body && shape.round ? Part::Head : part;
}

std::optional<std::vector<Label>> assemble(std::span<const Shape> shapes, const Vocabulary& vocabulary,
                                           const HeadFinder& findHead) {
    std::map<Part, Shapes> parts;
    for (const Shape& shape : shapes) {
        const Part part = vocabulary.partOf(shape);
        if (part != Part::Other && !shape.fault.empty()) {
            throw Error(shape.fault);
        }
        Shapes& alike = parts[part == Part::Ignore ? Part::Head : part];
        alike.push_back(&shape);
        if (part != Part::Other && alike.size() > kMaxCats) {
            throw Error("a picture has over the limit of " + std::to_string(kMaxCats) + " cats");
        }
    }
    const Shapes& heads = parts[Part::Head];
    std::vector<Label> cats(heads.size());
    std::ranges::transform(heads, cats.begin(), [&](const Shape* head) {
        Label cat = labelOf(*head);
        cat.ignore = cat.ignore || vocabulary.partOf(*head) == Part::Ignore;
        return cat;
    });

    const Shapes& bodies = parts[Part::Body];
    const auto bodyOwners =
        ownersOf(bodies, heads, [](const Shape& body, const Circle& head) { return contains(body.box, head.centre); });
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        if (!bodyOwners[i]) {
            const std::optional<Label> found = bodies[i]->doubtful ? std::nullopt : findHead(bodies[i]->box);
            if (!found || std::ranges::any_of(cats, [&](const Label& cat) { return nested(cat.head, found->head); })) {
                return std::nullopt;
            }
            cats.push_back(*found);
        }
        Label& cat = cats[bodyOwners[i].value_or(cats.size() - 1)];
        cat.belly = bodies[i]->centre;
        cat.tilt = bodies[i]->tilt ? bodies[i]->tilt : cat.tilt;
    }
    const auto bellyOwners = ownersOf(parts[Part::Belly], heads, [](const Shape&, const Circle&) { return true; });
    for (std::size_t i = 0; i < bellyOwners.size(); ++i) {
        if (!bellyOwners[i]) {
            return std::nullopt;
        }
        cats[*bellyOwners[i]].belly = centreOf(parts[Part::Belly][i]->box);
    }
    const auto eyeOwners = ownersOf(parts[Part::Eyes], heads, [](const Shape& eyes, const Circle& head) {
        return distance(centreOf(eyes.box), head.centre) < head.radius;
    });
    for (std::size_t i = 0; i < eyeOwners.size(); ++i) {
        if (eyeOwners[i]) {
            cats[*eyeOwners[i]].tilt = parts[Part::Eyes][i]->tilt;
        }
    }
    return cats;
}

} // namespace fctf
