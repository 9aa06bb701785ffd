#include "levels/body_svm_trainer.h"

#include "body/body_level.h"
#include "cat_search.h"
#include "learners/svm_problems.h"
#include "parallel.h"
#include "views/views.h"

namespace fctf {
namespace {

struct Body {
    bool isCat = false;
    /// One for each transformation, with the constant that gives the bias.
    std::vector<Eigen::VectorXf> features{};

    void add(const std::vector<float>& descriptor) {
        Eigen::VectorXf& feature = features.emplace_back(Eigen::VectorXf::Ones(std::ssize(descriptor) + 1));
        std::ranges::copy(descriptor, feature.begin());
    }
};

class Bodies : public svm::Examples {
public:
    explicit Bodies(std::vector<Body> bodies) : bodies_(std::move(bodies)) {}

    [[nodiscard]] std::size_t count() const override { return bodies_.size(); }
    [[nodiscard]] std::size_t transformations(std::size_t sample) const override {
        return bodies_[sample].features.size();
    }
    [[nodiscard]] bool isPositive(std::size_t sample) const override { return bodies_[sample].isCat; }
    [[nodiscard]] svm::Feature featureOf(std::size_t sample, std::size_t transformation) const override {
        return {0, bodies_[sample].features[transformation]};
    }

private:
    std::vector<Body> bodies_;
};

// None for a box that lies on a cat but is not that cat's: it is neither.
std::optional<bool> isCat(const Box& box, std::span<const Label> cats) {
    if (std::ranges::any_of(cats, [&](const Label& cat) { return !cat.ignore && overlapOf(box, *cat.body) >= 0.5; })) {
        return true;
    }
    const auto touches = [&](const Label& cat) { return areaOf(intersectionOf(box, *cat.body)) > 0.3 * areaOf(box); };
    return std::ranges::any_of(cats, touches) ? std::nullopt : std::optional(false);
}

std::vector<Similarity> movesOf(const BodySvmRecipe& recipe) {
    const auto uses = [&](Transformation kind) { return std::ranges::count(recipe.transformations, kind) > 0; };
    std::vector<Similarity> moves;
    if (uses(Transformation::Mirror)) {
        moves.push_back({.mirrored = true});
    }
    if (uses(Transformation::Rotation)) {
        moves.push_back({.degrees = recipe.angle});
        moves.push_back({.mirrored = uses(Transformation::Mirror), .degrees = -recipe.angle});
    }
    return moves;
}

std::vector<Body> bodiesIn(const Scene& view, const Hierarchy& hierarchy, const BodySearch& search,
                           std::span<const Similarity> moves) {
    thread_local Pyramid pyramid;
    pyramid.build(view.view());
    std::vector<Body> bodies;
    for (const Candidate& candidate : findCandidates(hierarchy, {pyramid})) {
        const std::optional<bool> truth = isCat(candidate.pose.body, view.cats);
        if (!candidate.hasBody() || candidate.descriptor.empty() || !truth) {
            continue;
        }
        Body& body = bodies.emplace_back(Body{*truth});
        body.add(candidate.descriptor);
        for (const Similarity& move : moves) {
            const Scene moved =
                warp({view.grey, {{.head = {}, .body = candidate.pose.body}}}, move, move.frameOf(view));
            pyramid.build(moved.view());
            body.add(search.lookCloser(pyramid, *moved.cats[0].body).descriptor);
        }
    }
    return bodies;
}

} // namespace

BodySvmLevel trainBodySvm(const ModelData& model, const Collection& scenes, const BodySvmRecipe& recipe, Seed seed,
                          const Journal& journal) {
    BodySvmLevel level;
    if (journal.resume(level)) {
        return level;
    }
    journal.note("searching the views", 0);
    // What the body level doubts does not depend on the heads, but for a few that they make sure.
    ModelData bodyOnly;
    bodyOnly.sections.insert(*model.sections.find(kBodySection.tag));
    const Hierarchy hierarchy(bodyOnly);
    const BodySearch search(model.get(kBodySection));
    const std::vector<Similarity> moves = movesOf(recipe);
    std::vector<std::vector<Body>> byView(recipe.views);
    parallelFor(byView.size(), [&](std::size_t i) {
        Random random(seed / i);
        const Scene& source = *random.among(scenes.scenes);
        byView[i] = bodiesIn(viewAsByCamera(source, scenes, random), hierarchy, search, moves);
    });
    std::vector<Body> found = joined(std::move(byView));
    const std::ptrdiff_t cats = std::ranges::count(found, true, &Body::isCat);
    if (cats == 0 || cats == std::ssize(found)) {
        throw Error("the body level must doubt both cats and other things for its SVM to learn; add pictures, or set "
                    "loss = \"none\" under [body_svm] in a recipe");
    }
    journal.note(cv::format("%td cats and %td false alarms", cats, std::ssize(found) - cats), 0.9);
    const auto size = static_cast<int>(found[0].features[0].size());
    const Bodies bodies(std::move(found));
    svm::BinaryProblem binary(bodies);
    svm::RankProblem rank(bodies);
    const svm::Solution solution = svm::solve(recipe.loss == SvmLoss::Rank ? static_cast<svm::Problem&>(rank) : binary,
                                              {size, 1, recipe.cost, recipe.gap, recipe.passes});
    journal.note(cv::format("%d passes; duality gap %.1f%%", solution.passes, 100 * solution.gap()), 1);
    level = {{solution.weights.data(), solution.weights.data() + size - 1}, solution.weights(size - 1, 0)};
    // The rank SVM leaves the scores' origin free, and the clue's limit is about 0.
    double sum = 0;
    for (std::size_t i = 0; i < bodies.count(); ++i) {
        sum += bodies.featureOf(i, 0).score(solution.weights);
    }
    level.bias -= static_cast<float>(sum / static_cast<double>(bodies.count()));
    journal.record(level);
    return level;
}

StrangersLevel findStrangers(const ModelData& model, const Collection& scenes, int views, Seed seed) {
    constexpr std::size_t kMostOfEach = 2000;
    struct Stranger {
        bool isCat;
        double score;
        PackedLooks looks;
    };
    const Hierarchy hierarchy(model);
    std::vector<std::vector<Stranger>> byView(views);
    parallelFor(byView.size(), [&](std::size_t i) {
        Random random(seed / i);
        const Scene view = viewAsByCamera(*random.among(scenes.scenes), scenes, random);
        thread_local Pyramid pyramid;
        pyramid.build(view.view());
        for (const Cat& cat : findCats(hierarchy, {pyramid}, 0.002)) {
            if (const std::optional<bool> truth = isCat(cat.body, view.cats)) {
                byView[i].push_back({*truth, cat.score, packed(hierarchy.describer->looksOf(pyramid, cat.body))});
            }
        }
    });
    std::vector<Stranger> found = joined(std::move(byView));
    // Those that a small change would take across the threshold come first.
    std::ranges::stable_sort(found, {}, [](const Stranger& one) { return one.isCat ? one.score : 1 - one.score; });
    StrangersLevel level;
    for (const Stranger& stranger : found) {
        if (std::vector<PackedLooks>& list = stranger.isCat ? level.cats : level.falseAlarms;
            list.size() < kMostOfEach) {
            list.push_back(stranger.looks);
        }
    }
    return level;
}

} // namespace fctf
