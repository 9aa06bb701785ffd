#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fctf/error.h>

#include "archive.h"
#include "geometry.h"
#include "pyramid.h"

// What the search asks of a level. A new one implements one or more roles, and takes its place in catalogue.cpp.
namespace fctf {

/// Of heads, in pixels. A 0 stands for the default, which follows the picture's size.
struct RadiusRange {
    double smallest = 0;
    double largest = 0;

    /// Whether a search of this range can give a head of that radius, which is measured to about 15%.
    [[nodiscard]] bool holds(double radius) const {
        constexpr double kTolerance = 1.15;
        return radius * kTolerance >= smallest && (largest == 0 || radius <= largest * kTolerance);
    }
};

/// What to look for, and where.
struct Query {
    const Pyramid& picture;
    RadiusRange radii{};
    /// Cats are wanted in this part of the picture, and the default radii follow its size.
    Box region = boxOfSize(picture.width(), picture.height());
    /// The part of the region that is worth searching.
    Box bounds = region;
    /// Only cats that touch one of these are sought.
    std::vector<Box> boxes{bounds};
    /// In place of all that, a closer and more lenient look for a cat that should be here.
    std::optional<Cat> expected{};
    /// Whether a search of the whole picture has just failed to find that cat.
    bool missed = true;
    /// Every level lowers its bounds by this many nats.
    int slack = 0;
};

/// The numbers that the levels have found for a candidate, by name. The calibration weighs them.
class Evidence {
public:
    struct Clue {
        /// Of a string that outlives it.
        std::string_view name;
        double value = 0;
        /// How far it should count, either way. A Completing judge must give one, or what it would have saved is
        /// dropped before its turn. It should give a 0 where it has no opinion, which spares the judges after it.
        std::optional<double> limit{};
    };

    void add(std::string_view name, double value, std::optional<double> limit = {}) {
        clues_.push_back({name, value, limit});
    }
    void add(const Evidence& other) { clues_.insert(clues_.end(), other.clues_.begin(), other.clues_.end()); }

    [[nodiscard]] std::optional<double> operator[](std::string_view name) const {
        const auto clue = std::ranges::find(clues_, name, &Clue::name);
        return clue == clues_.end() ? std::nullopt : std::optional(clue->value);
    }
    [[nodiscard]] std::span<const Clue> clues() const { return clues_; }

private:
    std::vector<Clue> clues_;
};

/// In log odds.
inline constexpr double kSure = 3;

/// A vector of length 1 that tells one cat, or one thing, from another.
using Looks = std::vector<float>;
inline constexpr std::size_t kLooksSize = 256;

struct Candidate {
    /// Its body has no area until a level finds one. Its score is the last level's, in that level's own unit.
    Cat pose;
    Evidence evidence{};
    /// In log odds. A candidate that is sure spares the others that lie on it.
    double certainty = 0;
    /// In nats, taken off its calibrated log odds.
    double penalty = 0;
    /// Set on a mere guess, which is dropped unless a judge clears it.
    bool needsProof = false;
    /// What its body looks like, once a level has had a closer look.
    std::vector<float> descriptor{};
    /// Only in the Recognising turn: its own, and a way to those of the whole picture.
    Looks looks{};
    std::function<Looks()> sceneLooks{};

    [[nodiscard]] bool hasBody() const { return areaOf(pose.body) > 0; }
};

/// What the entries so far have found.
struct Proposals {
    std::vector<Candidate> candidates{};
    /// Where there may be heads that belong to no candidate.
    std::vector<Circle> hints{};
    /// Every cat whose head has at least this radius is likely to be among them, so a later entry need look for
    /// those only there.
    double coveredFrom = std::numeric_limits<double>::infinity();
};

class Level {
public:
    virtual ~Level() = default;

    /// For `fctf inspect`.
    [[nodiscard]] virtual std::string describe() const = 0;
};

/// A way into the hierarchy: it searches the picture.
class Entry : public virtual Level {
public:
    /// Best first. It may use the threads of the current arena.
    [[nodiscard]] virtual Proposals propose(const Query& query, const Proposals& earlier) const = 0;
};

/// Looks at one candidate: it adds evidence, and may correct or reject the pose.
class Judge : public virtual Level {
public:
    enum class Turn {
        /// Cheap enough for every proposal.
        Screening,
        /// For those that are left, best first, until one is sure.
        Examining,
        /// For one candidate a cat, joined from all the entries, if it can still reach the threshold.
        Completing,
        /// Likewise, once it has been given its looks.
        Recognising,
    };

    [[nodiscard]] virtual Turn turn() const = 0;
    /// False rejects it. A judge passes what it has no opinion on.
    virtual bool judge(const Query& query, Candidate& candidate) const = 0;
};

class Describer : public virtual Level {
public:
    [[nodiscard]] virtual Looks looksOf(const Pyramid& picture, const Box& body) const = 0;
};

class Namer : public virtual Level {
public:
    /// Takes one cat's looks, or their mean over a visit. Empty if it is not sure.
    [[nodiscard]] virtual std::string nameOf(const Looks& looks) const = 0;
};

/// The tag under which a model stores a value of this type.
template <typename Value> struct Section {
    const char* tag;

    /// Throws an Error unless the bytes are one such value.
    [[nodiscard]] Value decode(std::string_view bytes) const {
        Value value{};
        Reader reader{bytes};
        reader(value);
        check(!reader.overrun && reader.bytes.empty());
        return value;
    }

    void check(bool sound) const {
        if (!sound) {
            throw Error(std::string("the model is damaged: its section \"") + tag + "\" is not valid");
        }
    }
};

} // namespace fctf
