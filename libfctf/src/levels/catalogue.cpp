#include "catalogue.h"

#include "belly/belly_level.h"
#include "body/body_level.h"
#include "head/head_level.h"
#include "judges/body_svm.h"
#include "judges/decoys.h"
#include "judges/head_network.h"
#include "judges/head_svm.h"
#include "looks/lessons.h"

namespace fctf {
namespace {

template <typename Runner, typename Value> LevelKind kind(const Section<Value>& section) {
    return {section.tag, [=](std::string_view bytes) {
                Value value = section.decode(bytes);
                section.check(value.valid());
                return std::make_unique<const Runner>(std::move(value));
            }};
}

} // namespace

std::span<const LevelKind> levelKinds() {
    static const std::array kKinds{
        kind<BodySearch>(kBodySection), // The whole cat, from any side
        kind<HeadEntry>(kHeadSection),  // Its face, where each body has it, and where cats are too small to show one
        kind<HeadScreen>(kScreenSection),  kind<HeadNetwork>(kNetworkSection), kind<HeadSvm>(kSvmSection),
        kind<Decoys>(kDecoysSection),      kind<BodySvm>(kBodySvmSection),     kind<BellySearch>(kBellySection),
        kind<LooksNetwork>(kLooksSection), kind<Strangers>(kStrangersSection), kind<Correction>(kCorrectionSection),
        kind<Names>(kNamesSection),
    };
    return kKinds;
}

} // namespace fctf
