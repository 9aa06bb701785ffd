// libFuzzer's entry points, for the target that FCTF_FUZZ_TARGET names. scripts/fuzz.sh builds and runs it.

#include <cstdio>
#include <cstdlib>

#include <fctf/error.h>

#include "fuzz/targets.h"
#include "write_file.h"

namespace {

const fctf::test::FuzzTarget* target = nullptr;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives the names
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const char* name = std::getenv("FCTF_FUZZ_TARGET");
    for (const fctf::test::FuzzTarget& known : fctf::test::fuzzTargets()) {
        target = name != nullptr && known.name == name ? &known : target;
    }
    if (target == nullptr) {
        std::fputs("FCTF_FUZZ_TARGET names no target\n", stderr);
        std::exit(2);
    }
    if (const std::filesystem::path corpus = (*argv)[*argc - 1]; std::filesystem::is_directory(corpus)) {
        int count = 0;
        for (const std::string& seed : target->seeds()) {
            fctf::writeFile(corpus / std::to_string(++count), seed);
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    target->run({data, size});
    return 0;
} catch (const fctf::Error&) {
    return 0;
}
// NOLINTEND(readability-identifier-naming)
