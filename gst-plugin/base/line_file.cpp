#include "base/line_file.h"

#include <cerrno>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/element.h"

namespace fctf::gst {
namespace {

[[noreturn]] void fail(const std::string& path, GstResourceError code, int cause) {
    throw Failure(cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : code,
                  (path == "-" ? "standard output" : path) + ": cannot write: " + g_strerror(cause));
}

int openLog(const std::string& path, bool append) {
    const int descriptor =
        path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                    : open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (append ? 0 : O_TRUNC), 0666);
    if (descriptor < 0) {
        fail(path, GST_RESOURCE_ERROR_OPEN_WRITE, errno);
    }
    return descriptor;
}

} // namespace

LineFile::LineFile(std::string path, bool append) : path_(std::move(path)), descriptor_(openLog(path_, append)) {}

LineFile::~LineFile() {
    close(descriptor_);
}

bool LineFile::isRotated() const {
    struct stat named {};
    struct stat open {};
    return path_ != "-" && fstat(descriptor_, &open) == 0 && S_ISREG(open.st_mode) &&
           (stat(path_.c_str(), &named) != 0 || named.st_ino != open.st_ino || named.st_dev != open.st_dev);
}

void LineFile::write(std::string line) {
    if (isRotated()) {
        close(std::exchange(descriptor_, openLog(path_, true)));
    }
    line += '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written < 0 && errno != EINTR) {
            const int cause = errno;
            // Half a line would spoil the next one that is appended. On a pipe this fails, harmlessly.
            if (const auto part = static_cast<off_t>(line.size() - rest.size()); part > 0) {
                std::ignore = ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR) - part);
            }
            fail(path_, GST_RESOURCE_ERROR_WRITE, cause);
        }
        rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

} // namespace fctf::gst
