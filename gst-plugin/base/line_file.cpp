#include "base/line_file.h"

#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "base/element.h"

namespace fctf::gst {
namespace {

[[noreturn]] void fail(const std::string& path, GstResourceError code) {
    const int cause = errno;
    throw Failure(cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : code,
                  (path == "-" ? "standard output" : path) + ": cannot write: " + g_strerror(cause));
}

int openLog(const std::string& path, bool append) {
    const int descriptor = path == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (append ? 0 : O_TRUNC), 0666);
    if (descriptor < 0) {
        fail(path, GST_RESOURCE_ERROR_OPEN_WRITE);
    }
    return descriptor;
}

} // namespace

LineFile::LineFile(std::string path, bool append) : path_(std::move(path)), descriptor_(openLog(path_, append)) {}

LineFile::~LineFile() {
    close(descriptor_);
}

void LineFile::write(std::string line) {
    line += '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
        if (written < 0 && errno != EINTR) {
            fail(path_, GST_RESOURCE_ERROR_WRITE);
        }
        rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

} // namespace fctf::gst
