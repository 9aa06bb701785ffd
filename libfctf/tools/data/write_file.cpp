#include "write_file.h"

#include <atomic>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <unistd.h>

#include <fctf/error.h>

namespace fctf {
namespace {

[[noreturn]] void fail(const std::filesystem::path& file, const std::string& cause) {
    throw Error(file.string() + ": cannot write: " + cause);
}

std::filesystem::path writeDraft(const std::filesystem::path& file, std::string_view bytes) {
    // Renaming would replace a device such as /dev/null with a file.
    std::error_code error;
    const std::filesystem::file_type type = std::filesystem::status(file, error).type();
    if (type != std::filesystem::file_type::not_found && type != std::filesystem::file_type::regular) {
        fail(file, error ? error.message() : "it is not a regular file");
    }
    // Not the file's own name with more added, which might be too long.
    static std::atomic<int> drafts = 0;
    std::filesystem::path draft = file.parent_path() / ".fctf-";
    draft += std::to_string(getpid()).append("-").append(std::to_string(++drafts));
    std::ofstream stream(draft, std::ios::binary);
    stream.write(bytes.data(), std::ssize(bytes));
    stream.close();
    if (!stream) {
        const std::string cause = std::generic_category().message(errno);
        std::error_code unimportant;
        std::filesystem::remove(draft, unimportant);
        fail(file, cause);
    }
    return draft;
}

} // namespace

void writeFile(const std::filesystem::path& file, std::string_view bytes) {
    std::filesystem::rename(writeDraft(file, bytes), file);
}

void checkWritable(const std::filesystem::path& file) {
    std::filesystem::remove(writeDraft(file, {}));
}

} // namespace fctf
