#include "journal.h"

#include "archive.h"
#include "files.h"
#include "write_file.h"

namespace fctf {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMaxCheckpointBytes = std::size_t{2} << 30;

} // namespace

Checkpoint::Checkpoint(std::filesystem::path file) : file_(std::move(file)) {
    if (!std::filesystem::exists(file_)) {
        return;
    }
    const std::string bytes = readFile(file_, kMaxCheckpointBytes);
    Reader reader{bytes};
    std::uint32_t checksum = 0;
    reader(checksum);
    const bool whole = checksum == checksumOf(reader.bytes);
    while (whole && !reader.overrun && !reader.bytes.empty()) {
        std::string level;
        reader(level);
        reader(states_[level]);
    }
}

std::string_view Checkpoint::stateOf(const std::string& level) const {
    const auto found = states_.find(level);
    return found == states_.end() ? std::string_view() : found->second;
}

void Checkpoint::keep(const std::string& level, std::string state) {
    if (file_.empty()) {
        return;
    }
    const bool first = states_.insert_or_assign(level, std::move(state)).second;
    if (first || std::chrono::steady_clock::now() - written_ > 3s) {
        Writer body;
        for (const auto& [name, bytes] : states_) {
            body(name, bytes);
        }
        Writer header;
        header(checksumOf(body.bytes));
        writeFile(file_, header.bytes + body.bytes);
        written_ = std::chrono::steady_clock::now();
    }
}

} // namespace fctf
