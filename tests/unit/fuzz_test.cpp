#include "files.h"
#include "fuzz/targets.h"
#include "list_files.h"
#include "support/checks.h"

namespace fctf::test {
namespace {

TEST(Fuzzing, StartsFromInputsThatAreAccepted) {
    for (const auto& [name, run, seeds] : fuzzTargets()) {
        for (const std::string& seed : seeds()) {
            EXPECT_NO_THROW(run(seed)) << name << ": " << seed.substr(0, 30);
        }
    }
}

// Each file is named after its target and what it once did.
TEST(Fuzzing, WhatItHasFoundIsNowReadOrRefused) {
    const auto cases = filesIn(FCTF_FUZZ_CASES, [](const std::filesystem::path&) { return true; });
    ASSERT_FALSE(cases.empty());
    for (const std::filesystem::path& file : cases) {
        const auto target = std::ranges::find(fuzzTargets(), file.parent_path().filename().string(), &FuzzTarget::name);
        ASSERT_NE(target, fuzzTargets().end()) << file;
        const auto runs = [&] {
            try {
                target->run(readFile(file, 1 << 20));
            } catch (const Error& error) {
                EXPECT_STRNE(error.what(), "");
            }
        };
        EXPECT_NO_THROW(runs()) << file;
    }
}

} // namespace
} // namespace fctf::test
