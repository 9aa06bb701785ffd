#pragma once

#include <string>
#include <vector>

#include <fctf/error.h>

#include "console.h"
#include "parallel.h"

namespace fctf::cli {

/// Runs jobs side by side. One that fails is reported, in order, and the rest are still done.
struct Attempts {
    /// Put before each message.
    std::string source{};
    bool allDone = true;

    template <typename Item, typename Job> auto run(const std::vector<Item>& items, const Job& job) {
        std::vector<decltype(job(items[0]))> results(items.size());
        std::vector<std::string> errors(items.size());
        parallelFor(items.size(), [&](std::size_t i) {
            try {
                results[i] = job(items[i]);
            } catch (const Error& error) {
                errors[i] = source + error.what();
            }
        });
        std::erase(errors, "");
        std::ranges::for_each(errors, printError);
        allDone = allDone && errors.empty();
        return results;
    }
};

} // namespace fctf::cli
