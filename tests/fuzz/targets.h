#pragma once

#include <string>
#include <vector>

namespace fctf::test {

/// Something that reads what users give it. For any input it must return or throw an Error.
struct FuzzTarget {
    std::string name;
    void (*run)(const std::string& input);
    /// Sound inputs, from which a fuzzer starts.
    std::vector<std::string> (*seeds)();
};

const std::vector<FuzzTarget>& fuzzTargets();

std::vector<std::string> modelSeeds();
std::vector<std::string> recipeSeeds();
std::vector<std::string> labelsSeeds();
std::vector<std::string> importSeeds();
std::vector<std::string> pictureSeeds();

} // namespace fctf::test
