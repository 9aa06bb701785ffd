#pragma once

#include <string>

#include <fctf/model.h>

#include "trainer.h"

// Cartoon cats and a model that knows them. Their true poses are known exactly, and tests that use them do not
// depend on the shipped model.
namespace fctf::test {

/// Clutter with a cat in a random pose; every fourth scene has none.
std::vector<Scene> toyScenes(int count, int firstSeed);

/// Sitting cats on a plain ground, or on the BGR picture `ground`.
cv::Mat toyFrame(cv::Size size, const std::vector<Circle>& heads);
cv::Mat toyFrame(const cv::Mat& ground, const std::vector<Circle>& heads);
Point toyBelly(const Circle& head);

ModelData trainToy(std::uint64_t seed, int threads, const KeptLevels& kept = {});

/// The file that the build makes with trainToy(1, 0).
inline const std::string kToyModelFile = FCTF_TOY_MODEL;
const Model& toyModel();

} // namespace fctf::test
