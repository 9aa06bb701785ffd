#include <set>

#include "geometry.h"
#include "learners/svm_problems.h"
#include "levels/slot_kernel.h"
#include "levels/virtual_samples.h"
#include "parallel.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/reference_solvers.h"

namespace fctf::test {
namespace {

using reference::Machine;

constexpr int kFeatures = 6;
constexpr int kClasses = 3;

Eigen::VectorXf quadratic(double radius, double degrees) {
    const double x = radius * std::cos(degrees * kDegree);
    const double y = radius * std::sin(degrees * kDegree);
    return Eigen::Vector<double, kFeatures>(1, x, y, x * x, x * y, y * y).cast<float>();
}

/// The slides' toy: three classes at different distances from the origin, each seen in one direction only.
class Rings : public svm::Problem, public svm::Examples {
public:
    Rings(int each, double spread, int degrees, int step = 10) : turns_(degrees / step), step_(step) {
        Random random(Seed(1) / 0);
        for (int i = 0; i < each * kClasses; ++i) {
            points_.push_back({radiusOf(classOf(i)) + random.within(spread), 120.0 * classOf(i) + random.within(15)});
        }
    }

    static double radiusOf(int kind) { return 0.5 + 0.5 * kind; }
    static int classOf(std::size_t sample) { return static_cast<int>(sample % kClasses); }

    [[nodiscard]] std::size_t samples() const override { return points_.size(); }
    [[nodiscard]] std::size_t count() const override { return points_.size(); }
    [[nodiscard]] std::size_t transformations(std::size_t /*sample*/) const override { return 2 * turns_ + 1; }
    [[nodiscard]] bool isPositive(std::size_t sample) const override { return classOf(sample) == 0; }

    [[nodiscard]] svm::Feature featureOf(std::size_t sample, std::size_t turn) const override {
        return {0, quadratic(points_[sample].x, points_[sample].y + (static_cast<int>(turn) - turns_) * step_)};
    }

    [[nodiscard]] svm::Constraint constraintFor(std::size_t sample, std::size_t turn, int rival) const {
        svm::Constraint constraint{rival == classOf(sample) ? 0.0 : 1.0};
        constraint.add({classOf(sample), featureOf(sample, turn).values}, 1);
        constraint.add({rival, featureOf(sample, turn).values}, -1);
        return constraint;
    }

    [[nodiscard]] svm::Constraint mostViolated(std::size_t sample, std::size_t turn,
                                               const svm::Weights& weights) const override {
        const std::array all{constraintFor(sample, turn, 0), constraintFor(sample, turn, 1),
                             constraintFor(sample, turn, 2)};
        return *std::ranges::max_element(all, {}, [&](const svm::Constraint& one) { return one.violation(weights); });
    }

private:
    /// Radius and degrees.
    std::vector<Point> points_;
    int turns_;
    int step_;
};

constexpr double kCost = 20;

svm::Solution solved(svm::Problem& problem, int slots = 1) {
    svm::Solution solution = svm::solve(problem, {kFeatures, slots, kCost, 1e-5});
    EXPECT_LE(solution.gap(), 1e-5);
    return solution;
}

void expectTheOptimum(const svm::Solution& solution, double optimum) {
    EXPECT_NEAR(solution.primal / optimum, 1, 1e-4);
    EXPECT_NEAR(solution.dual / optimum, 1, 1e-4);
}

TEST(Solver, FindsLiblinearsWeights) {
    Rings rings(12, 0.4, 0);
    std::vector<Eigen::VectorXf> inputs;
    std::vector<double> classes;
    std::vector<double> signs;
    std::vector<svm::RegressionProblem::Case> cases;
    for (std::size_t i = 0; i < rings.count(); ++i) {
        inputs.push_back(rings.featureOf(i, 0).values);
        classes.push_back(Rings::classOf(i));
        signs.push_back(rings.isPositive(i) ? 1 : -1);
        cases.push_back({rings.featureOf(i, 0), classes.back()});
    }
    const double each = kCost / static_cast<double>(rings.count());
    const auto expectNear = [](const svm::Solution& ours, const svm::Weights& theirs) {
        EXPECT_LT((ours.weights - theirs).norm(), 0.01 * theirs.norm());
    };
    expectNear(solved(rings, kClasses), reference::liblinear(Machine::MultiClass, inputs, classes, each));
    svm::BinaryProblem binary(rings);
    expectNear(solved(binary), reference::liblinear(Machine::Binary, inputs, signs, each));
    svm::RegressionProblem regression(cases, 0.1);
    expectNear(solved(regression), reference::liblinear(Machine::Regression, inputs, classes, each, 0.1));
}

Eigen::VectorXd flattened(const svm::Constraint& constraint) {
    Eigen::MatrixXd margin = Eigen::MatrixXd::Zero(kFeatures, kClasses);
    for (const svm::Feature& feature : constraint.margin) {
        margin.col(feature.slot) = feature.values.cast<double>();
    }
    return margin.reshaped();
}

TEST(Solver, ReachesTheEquivariantOptimumWithFewOfItsConstraints) {
    Rings rings(6, 0.3, 90, 30);
    std::vector<reference::Inequality> all;
    for (int sample = 0; sample < 18; ++sample) {
        for (std::size_t turn = 0; turn < rings.transformations(sample); ++turn) {
            for (const int rival : {(sample + 1) % kClasses, (sample + 2) % kClasses}) {
                all.push_back({flattened(rings.constraintFor(sample, turn, rival)), 1, sample});
            }
        }
    }
    const svm::Solution solution = solved(rings, kClasses);
    expectTheOptimum(solution, reference::barrierOptimum(all, 18, kCost / 18));
    EXPECT_LT(solution.constraints, all.size() / 5);
}

TEST(Solver, ReachesTheInvariantBinaryAndRankOptima) {
    const Rings rings(4, 0.4, 60, 60);
    const auto input = [&](int sample, int turn) -> Eigen::VectorXd {
        return rings.featureOf(sample, turn).values.cast<double>();
    };
    std::vector<reference::Inequality> singles;
    std::vector<reference::Inequality> pairs;
    for (int i = 0; i < 12; ++i) {
        for (int turn = 0; turn < 3; ++turn) {
            singles.push_back({(rings.isPositive(i) ? 1 : -1) * input(i, turn), 1, i});
        }
        for (int j = 0; j < 12; ++j) {
            const int pair = static_cast<int>(pairs.size() / 9);
            for (int turns = 0; turns < 9 && rings.isPositive(i) && !rings.isPositive(j); ++turns) {
                pairs.push_back({input(i, turns / 3) - input(j, turns % 3), 1, pair});
            }
        }
    }
    svm::BinaryProblem binary(rings);
    expectTheOptimum(solved(binary), reference::barrierOptimum(singles, 12, kCost / 12));
    svm::RankProblem rank(rings);
    expectTheOptimum(solved(rank), reference::barrierOptimum(pairs, 32, kCost / 32));
}

TEST(Solver, RanksAsLiblinearDoesOnThePairsDifferences) {
    const Rings rings(40, 0.6, 0);
    std::vector<Eigen::VectorXf> differences;
    std::vector<double> signs;
    for (std::size_t i = 0; i < rings.count(); i += kClasses) {
        for (std::size_t j = 0; j < rings.count(); ++j) {
            if (!rings.isPositive(j)) {
                signs.push_back(signs.size() % 2 == 0 ? 1 : -1);
                differences.emplace_back(signs.back() * (rings.featureOf(i, 0).values - rings.featureOf(j, 0).values));
            }
        }
    }
    svm::RankProblem rank(rings);
    const svm::Weights theirs = reference::liblinear(Machine::Binary, differences, signs, kCost / 3200);
    EXPECT_LT((solved(rank).weights - theirs).norm(), 0.01 * theirs.norm());
}

TEST(Solver, StopsAtTheGapAskedAndIsTheSameOnAnyThreads) {
    Rings rings(30, 0.3, 90);
    const auto run = [&](int threads, double gap) {
        return arenaOf(threads).execute([&] { return svm::solve(rings, {kFeatures, kClasses, kCost, gap}); });
    };
    const svm::Solution rough = run(1, 0.1);
    const svm::Solution fine = run(1, 1e-4);
    EXPECT_LE(rough.gap(), 0.1);
    EXPECT_LT(rough.passes, fine.passes);
    EXPECT_LE(rough.dual, fine.primal);
    EXPECT_TRUE(run(2, 0.1).weights == rough.weights);
}

TEST(Solver, TheToyBecomesInvariantAsTheRotationsGrow) {
    std::vector<double> shares;
    for (const int degrees : {0, 40, 90, 180}) {
        Rings rings(10, 0.1, degrees);
        const svm::Weights weights = svm::solve(rings, {kFeatures, kClasses, 1000, 1e-3}).weights;
        int right = 0;
        for (int i = 0; i < 360 * kClasses; ++i) {
            int answer = 0;
            const int direction = i / kClasses;
            (weights.transpose() * quadratic(Rings::radiusOf(Rings::classOf(i)), direction)).maxCoeff(&answer);
            right += answer == Rings::classOf(i) ? 1 : 0;
        }
        shares.push_back(right / 360.0 / kClasses);
    }
    EXPECT_LT(shares[0], 0.6);
    EXPECT_TRUE(std::ranges::is_sorted(shares)) << testing::PrintToString(shares);
    EXPECT_EQ(shares[3], 1);
}

TEST(SlotKernel, ItsLevelScoresAsItsWeightsDoInTheNearestSlot) {
    const Scene scene = clutter(300, 200, 1);
    Pyramid pyramid;
    pyramid.build(scene.view());
    Neighbourhood outputs;
    outputs.compute(pyramid, {{140, 90}, 30}, {});
    std::vector<Descriptor> descriptors(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        descriptors[i] = outputs.descriptorAt(i);
    }
    const SlotKernel kernel(descriptors, 18);
    const svm::Weights weights = svm::Weights::Random(SlotKernel::kFeatures, 18);
    const HeadSvm machine(kernel.levelOf(weights));
    onEveryTarget([&] {
        const std::vector<HeadSvm::Output> scores = machine.scoresOf(outputs);
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const svm::Feature feature = kernel.featureOf(descriptors[i], scores[i].slot);
            ASSERT_NEAR(scores[i].score, feature.score(weights), 1e-3);
            for (int slot = 0; slot < kernel.slots(); ++slot) {
                ASSERT_LE(feature.values.norm(), kernel.featureOf(descriptors[i], slot).values.norm() + 1e-5);
            }
        }
    });
}

TEST(Neighbourhood, EachOutputIsTheDescriptorOfItsOwnHead) {
    const Scene scene = clutter(300, 200, 2);
    Pyramid pyramid;
    pyramid.build(scene.view());
    Neighbourhood outputs;
    const Circle head{{140, 90}, 2 * kHogHeadPixels};
    outputs.compute(pyramid, head, {2, 0});
    EXPECT_EQ(outputs.headAt(outputs.middle()), head);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        Neighbourhood only;
        only.compute(pyramid, outputs.headAt(i), {0, 0});
        ASSERT_EQ(only.descriptorAt(0), outputs.descriptorAt(i)) << i;
    }
}

class Transformations : public testing::Test {
protected:
    VirtualSamples samplesFor(const std::string& settings) {
        for (Scene& frame : frames_) {
            frame.sequence = &frame < &frames_[3] ? "walk" : "";
            cats_.push_back({&frame, frame.cats[0]});
        }
        return {cats_, {}, parseRecipe("[svm]\nangle = 30\nturns = 1\n" + settings, "test").svm, Seed(1)};
    }

    // The bright spot is the crown.
    std::vector<Scene> frames_{4, [] {
                                   Scene scene{cv::Mat(200, 200, CV_8U, 40), {{.head = {{100, 100}, 30}, .tilt = 90}}};
                                   scene.grey({120, 95, 10, 10}) = 255;
                                   return scene;
                               }()};
    std::vector<Subject> cats_;
};

TEST_F(Transformations, MoveTheLabelWithThePicture) {
    const VirtualSamples samples = samplesFor("transformations = ['rotation', 'mirror', 'shift']");
    ASSERT_EQ(samples.transformations(0), 3U * 2 * 5);
    std::set<long> tilts;
    for (std::size_t i = 0; i < samples.transformations(0); ++i) {
        const auto [picture, label] = samples.make(0, i);
        const auto greyAt = [&picture = picture, head = label.head](const Point& way) {
            std::array<std::uint8_t, std::size_t{2} * kMaxVectorBytes> pixels{};
            const double reach = head.radius * 25 / 30;
            picture.sample(gridAround({head.centre.x + reach * way.x, head.centre.y + reach * way.y}, 0.5, 2),
                           {pixels.data(), 2, 2, 2});
            return pixels[0];
        };
        const double tilt = label.tilt.value_or(0);
        EXPECT_GT(greyAt(crownward(tilt)), greyAt(crownward(tilt + 30)) + 20) << i;
        tilts.insert(std::lround(tilt));
    }
    EXPECT_THAT(tilts, testing::ElementsAre(-120, -90, -60, 60, 90, 120));
}

TEST_F(Transformations, MotionMakesASequenceOneSample) {
    const VirtualSamples samples = samplesFor("transformations = ['motion', 'mirror']");
    ASSERT_EQ(samples.count(), 2U);
    EXPECT_EQ(samples.transformations(0), 6U);
    EXPECT_EQ(samples.transformations(1), 2U);
}

TEST_F(Transformations, CopiesAreSamplesOfTheirOwn) {
    const VirtualSamples samples = samplesFor("transformations = ['rotation']\ncopies = 5");
    EXPECT_EQ(samples.count(), 20U);
    EXPECT_EQ(samples.transformations(19), 1U);
}

} // namespace
} // namespace fctf::test
