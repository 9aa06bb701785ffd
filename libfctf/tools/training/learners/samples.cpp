#include "learners/samples.h"

#include "parallel.h"

namespace fctf {

ResponseTable::ResponseTable(std::span<const Sample> first, std::span<const Sample> second) {
    std::vector<const std::uint8_t*> rows;
    for (const auto& samples : {first, second}) {
        for (const Sample& sample : samples) {
            rows.push_back(sample.responses.data());
            columns_.resize(sample.responses.size());
        }
    }
    // Square blocks use the whole of each cache line, on both sides.
    constexpr std::size_t kBlock = 64;
    parallelFor((features() + kBlock - 1) / kBlock, [&](std::size_t block) {
        const std::size_t end = std::min(features(), (block + 1) * kBlock);
        for (std::size_t feature = block * kBlock; feature < end; ++feature) {
            columns_[feature].resize(rows.size());
        }
        for (std::size_t firstRow = 0; firstRow < rows.size(); firstRow += kBlock) {
            const std::size_t count = std::min(kBlock, rows.size() - firstRow);
            const std::uint8_t* const* source = &rows[firstRow];
            for (std::size_t feature = block * kBlock; feature < end; ++feature) {
                std::uint8_t* column = &columns_[feature][firstRow];
                for (std::size_t row = 0; row < count; ++row) {
                    column[row] = source[row][feature];
                }
            }
        }
    });
}

} // namespace fctf
