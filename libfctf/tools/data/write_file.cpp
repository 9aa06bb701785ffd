#include "write_file.h"

#include <cerrno>
#include <system_error>

#include <glib.h>
#include <unistd.h>

#include <fctf/error.h>

namespace fctf {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& file, const std::string& cause) {
    throw Error(file.string() + ": cannot write: " + cause);
}

// GLib renames a draft over the name that it is given, which would replace a link, or a device such as /dev/null.
fs::path targetOf(const fs::path& file) {
    std::error_code error;
    const fs::file_type type = fs::status(file, error).type();
    if (type != fs::file_type::not_found && type != fs::file_type::regular) {
        fail(file, error ? error.message() : "it is not a regular file");
    }
    fs::path target = file;
    while (fs::is_symlink(target, error)) {
        target = target.parent_path() / fs::read_symlink(target);
    }
    return target;
}

} // namespace

void writeFile(const fs::path& file, std::string_view bytes) {
    const fs::path target = targetOf(file);
    const fs::file_status old = fs::status(target);
    GError* error = nullptr;
    if (g_file_set_contents_full(
            target.c_str(), bytes.data(), std::ssize(bytes),
            static_cast<GFileSetContentsFlags>(G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE),
            fs::exists(old) ? static_cast<int>(old.permissions()) : 0666, &error) == 0) {
        const std::string message = error->message;
        g_error_free(error);
        // The cause follows the draft's name.
        fail(file, message.substr(message.rfind(": ") + 2));
    }
    // The umask may have taken some away. A file system without permissions refuses, which does no harm.
    if (std::error_code refused; fs::exists(old)) {
        fs::permissions(target, old.permissions(), refused);
    }
}

void checkWritable(const fs::path& file) {
    std::string draft = targetOf(file).string() + ".XXXXXX";
    const int descriptor = g_mkstemp(draft.data());
    if (descriptor < 0) {
        fail(file, std::generic_category().message(errno));
    }
    close(descriptor);
    fs::remove(draft);
}

} // namespace fctf
