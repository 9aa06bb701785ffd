#include "views/views.h"

#include <opencv2/imgproc.hpp>

#include "geometry.h"
#include "views/degrade.h"
#include "window_maps.h"

namespace fctf {
namespace {

constexpr double kCloseUps = 0.06;
constexpr double kHeadViewRadii = 2.4;
constexpr double kBodyViewRadii = 0.5 + static_cast<double>(kBodyCells - kBodyHeadY) / kBodyCellsPerRadius;

// Cameras see cats smaller than photographers do. Nothing is enlarged, as that would add no detail.
Similarity moveFor(const Label& label, double tilt, double largestRadius, Random& random) {
    return {random.chance(0.5), random.normal(tilt),
            std::min(1.0, random.logBetween(12, largestRadius) / label.head.radius)};
}

// Moves each side of `outer`, by chance, some way towards that of `inner`.
cv::Rect trimmed(const cv::Rect& outer, const cv::Rect& inner, double chance, Random& random) {
    const auto side = [&](int from, int to) {
        return random.chance(chance) ? cvRound(from + random.between(0, 1) * (to - from)) : from;
    };
    const cv::Rect kept = inner & outer;
    return {cv::Point{side(outer.x, kept.x), side(outer.y, kept.y)},
            cv::Point{side(outer.br().x, kept.br().x), side(outer.br().y, kept.br().y)}};
}

cv::Rect faceOf(const Circle& head) {
    return squareAround({{head.centre.x, head.centre.y + 0.25 * head.radius}, head.radius}, 0.55);
}

// A head that fills the frame, as at a feeder.
cv::Rect closeUpOf(const Circle& head, const cv::Rect& picture, Random& random) {
    return trimmed(picture & squareAround(head, 1.2), faceOf(head), 0.85, random);
}

View viewOf(const Subject& subject, const Similarity& move, const cv::Rect& area) {
    Scene scene = warp({subject.scene->grey, {subject.label}}, move, area);
    const Label label = scene.cats.front();
    return {std::move(scene), label};
}

cv::Rect likelyBody(const Label& cat) {
    const Box box = boxAround({{cat.head.centre, 1.1 * cat.head.radius}, cat.belly.value_or(cat.head.centre)});
    return {cv::Point(cv::Point2d(box.left, box.top)), cv::Point(cv::Point2d(box.right, box.bottom))};
}

// `area`, which lies around head `from`, in the same place around head `to`.
cv::Rect carried(const cv::Rect& area, const Circle& from, const Circle& to) {
    const auto carry = [&](const cv::Point2d& corner) {
        return cv::Point((corner - cv::Point2d(from.centre.x, from.centre.y)) * (to.radius / from.radius) +
                         cv::Point2d(to.centre.x, to.centre.y));
    };
    return {carry(area.tl()), carry(area.br())};
}

Scene enlargedToHold(const Scene& background, cv::Size2d size) {
    const double scale = std::max(size.width / background.grey.cols, size.height / background.grey.rows);
    if (scale <= 1) {
        return {background.grey};
    }
    Scene enlarged;
    cv::resize(background.grey, enlarged.grey,
               {cvCeil(background.grey.cols * scale), cvCeil(background.grey.rows * scale)});
    return enlarged;
}

Scene partOf(const Scene& background, cv::Size size, Random& random) {
    const Scene whole = enlargedToHold(background, size);
    const cv::Point corner{random.below(whole.grey.cols - size.width + 1),
                           random.below(whole.grey.rows - size.height + 1)};
    return crop(whole, {corner, size});
}

} // namespace

View viewOfHead(const Subject& subject, const HeadViews& views, Random& random) {
    const Similarity move = moveFor(subject.label, views.tilt, views.largestRadius, random);
    const Circle head = move(subject.label).head;
    const cv::Rect whole = (move.frameOf(*subject.scene) & squareAround(head, kHeadViewRadii)) | faceOf(head);
    // Now and then the frame cuts through the ears or the chin.
    View view =
        viewOf(subject, move,
               random.chance(kCloseUps) ? closeUpOf(head, whole, random) : trimmed(whole, faceOf(head), 0.05, random));
    if (random.chance(views.hidden)) {
        obstruct(view.scene.grey, view.subject.head, random);
    }
    degrade(view.scene.grey, random);
    return view;
}

View viewOfBody(const Subject& subject, const Collection& collection, Random& random) {
    const Similarity move = moveFor(subject.label, 12, 32, random);
    const Circle head = move(subject.label).head;
    const Subject& model = subject.label.belly ? subject : random.among(collection.catsWithBellies);
    const Label modelCat = move(model.label);
    const cv::Rect framing =
        carried(trimmed(move.frameOf(*model.scene), likelyBody(modelCat), 0.5, random), modelCat.head, head);
    const cv::Rect seen = squareAround(head, kBodyViewRadii);
    const cv::Rect area = (framing & move.frameOf(*subject.scene) & seen) | faceOf(head);
    const bool closeUp = random.chance(kCloseUps);
    View view = viewOf(subject, move, closeUp ? closeUpOf(head, area, random) : area);
    if (closeUp && view.subject.belly) {
        view.subject.belly = Point{view.scene.grey.cols / 2.0, view.scene.grey.rows / 2.0};
    } else if (!closeUp && !collection.catFree.empty() && random.chance(0.8)) {
        const cv::Rect frame = trimmed(seen, area, 0.3, random);
        Scene scene = partOf(*random.among(collection.catFree), frame.size(), random);
        paste(view.scene, area.tl() - frame.tl(), random.chance(0.3) ? 0 : random.between(0.1, 0.9) * head.radius,
              scene);
        view = {scene, scene.cats.back()};
    }
    degrade(view.scene.grey, random);
    return view;
}

Scene viewOfScene(const Scene& scene, Random& random) {
    // Turning a scene makes new negatives of it, unless it would make an upturned cat one.
    const bool anyAngle = scene.cats.empty() && random.chance(0.3);
    const Similarity move{random.chance(0.5), anyAngle ? random.within(180) : random.normal(8),
                          scene.cats.empty() ? random.logBetween(0.7, 1.3) : random.logBetween(0.8, 1.7)};
    // Heads are often cut by the frame, so other things must be too, or the frame's edge would look like a cat.
    const cv::Rect whole = move.frameOf(scene);
    const cv::Point centre = (whole.tl() + whole.br()) / 2;
    Scene view =
        warp(scene, move,
             trimmed(whole, {centre - cv::Point(20, 20), cv::Size(40, 40)}, random.chance(0.35) ? 1 : 0, random));
    degrade(view.grey, random);
    return view;
}

Scene viewAsByCamera(const Scene& scene, const Collection& collection, Random& random) {
    constexpr double kLeastVisible = 0.25;
    const bool pasted = !scene.cats.empty() && !collection.catFree.empty() && random.chance(0.5);
    Scene view = viewOfScene(scene, random);
    for (Label& cat : view.cats) {
        if (cat.body) {
            const Box visible = intersectionOf(*cat.body, boxOfSize(view.grey.cols, view.grey.rows));
            cat.ignore = cat.ignore || areaOf(visible) < kLeastVisible * areaOf(*cat.body);
            cat.body = visible;
        }
    }
    return pasted ? pasteOffCentre(view, *random.among(collection.catFree), 8, random) : view;
}

Scene pasteOffCentre(const Scene& photo, const Scene& background, double feather, Random& random) {
    Scene scene{enlargedToHold(background, cv::Size2d(photo.grey.size()) * 1.6).grey.clone()};
    const auto place = [&](int room) {
        const int margin = random.below(room / 3 + 1);
        return random.chance(0.5) ? margin : room - margin;
    };
    paste(photo, {place(scene.grey.cols - photo.grey.cols), place(scene.grey.rows - photo.grey.rows)}, feather, scene);
    return scene;
}

} // namespace fctf
