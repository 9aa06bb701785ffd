#include "address.h"

#include <filesystem>

namespace fctf::video {
namespace {

constexpr auto kNone = std::string::npos;

// People paste passwords as they are, so a stray % stands for itself.
std::string unescaped(const std::string& text) {
    const std::string plain = taken(g_uri_unescape_string(text.c_str(), nullptr));
    return plain.empty() ? text : plain;
}

// A pasted password may hold @, / or ?, and so may a query; but what comes before a path or a query is a host.
std::size_t endOfLogin(const std::string& rest) {
    const std::string first = rest.substr(0, rest.find_first_of("/?#"));
    if (g_regex_match_simple(R"(^(.*@)?([\w.-]*|\[[\w:.%]+\])(:\d+)?$)", first.c_str(), G_REGEX_RAW, {}) == FALSE) {
        return rest.rfind('@');
    }
    const std::size_t later = rest.find_first_of("@=", first.size());
    if (first.find(':') != kNone && later != kNone && rest[later] == '@') {
        throw Error("it is not clear where the password of a camera's URI ends; write each @ in a password or a path "
                    "as %40, and each /, ? and # in a password as %2F, %3F and %23");
    }
    return first.rfind('@');
}

// Cameras take passwords in queries too, and in paths such as /user=admin&password=secret.
std::string withoutSecrets(std::string rest) {
    rest.erase(0, endOfLogin(rest) + 1);
    const std::size_t mark = rest.find_first_of("?#=&;");
    if (mark != kNone) {
        const std::size_t slash = rest.rfind('/', mark);
        rest.erase(rest[mark] == '?' ? mark : slash == kNone ? 0 : slash);
    }
    return rest.erase(rest.find_last_not_of('/') + 1);
}

} // namespace

Address::Address(const std::string& text) : source{Source::Kind::Uri, text} {
    gst_init(nullptr, nullptr);
    const std::size_t colon = text.find("://");
    const std::string scheme = colon == kNone ? "" : taken(g_ascii_strdown(text.substr(0, colon).c_str(), -1));
    std::string rest = colon == kNone ? text : text.substr(colon + 3);
    if (scheme.empty() || scheme == "v4l2") {
        std::error_code missing;
        const std::filesystem::file_status status = std::filesystem::status(rest, missing);
        if (is_character_file(status)) {
            source = {Source::Kind::Device, rest};
            // Every machine has a video0, and they may share a broker.
            name = g_get_host_name() + ('-' + std::filesystem::path(rest).filename().string());
        } else if (is_regular_file(status)) {
            source.location = taken(gst_filename_to_uri(rest.c_str(), nullptr));
            name = rest;
        } else {
            throw Error(withoutSecrets(rest) +
                        ": no such device or file; give one, or a URI such as rtsp://camera/live");
        }
        return;
    }
    name = withoutSecrets(rest);
    name = name.empty() ? "camera" : name;
    if (gst_uri_is_valid(text.c_str()) == FALSE ||
        gst_uri_protocol_is_supported(GST_URI_SRC, scheme.c_str()) == FALSE) {
        throw Error(name + ": GStreamer has no source for this kind of URI");
    }
    // These sources take the login apart from the URI, which they put in their messages.
    if (const std::size_t at = endOfLogin(rest);
        at != kNone && (scheme.starts_with("rtsp") || scheme.starts_with("http"))) {
        const std::size_t between = std::min(rest.find(':'), at);
        source.user = unescaped(rest.substr(0, between));
        source.password = between < at ? unescaped(rest.substr(between + 1, at - between - 1)) : "";
        source.location = scheme + "://" + rest.substr(at + 1);
    }
}

std::string Address::hiddenIn(std::string message) const {
    for (std::size_t at = message.find(source.location); at != kNone;
         at = message.find(source.location, at + name.size())) {
        message.replace(at, source.location.size(), name);
    }
    return message;
}

} // namespace fctf::video
