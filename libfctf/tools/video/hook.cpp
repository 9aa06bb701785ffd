#include "hook.h"

#include <algorithm>
#include <csignal>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pipeline.h"

namespace fctf::video {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostWaiting = 64;

/// Needs no room on a disk.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view bytes) : descriptor(memfd_create("fctf", MFD_CLOEXEC)) {
        if (pwrite(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
            close(descriptor);
            throw Error("no memory for its input");
        }
    }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { close(descriptor); }

    const int descriptor;
};

/// In memory too, but with a name that ends in .jpg, by which uploaders tell its type.
class PictureFile {
public:
    explicit PictureFile(std::string_view jpeg) {
        const int descriptor = g_mkstemp(name.data());
        written = write(descriptor, jpeg.data(), jpeg.size()) == std::ssize(jpeg);
        close(descriptor);
    }
    PictureFile(const PictureFile&) = delete;
    PictureFile& operator=(const PictureFile&) = delete;
    ~PictureFile() { unlink(name.c_str()); }

    std::string name = "/dev/shm/fctf-XXXXXX.jpg";
    bool written = false;
};

// In one pass, so that a value is never read as another's key.
std::string filledIn(const std::string& word, const std::map<std::string, std::string>& values) {
    std::string text;
    for (std::size_t at = 0; at < word.size(); ++at) {
        const std::size_t end = word[at] == '{' ? word.find('}', at) : std::string::npos;
        const auto value = end != std::string::npos ? values.find(word.substr(at + 1, end - at - 1)) : values.end();
        text += value != values.end() ? value->second : word.substr(at, 1);
        at = value != values.end() ? end : at;
    }
    return text;
}

} // namespace

Hook::Hook(const std::string& command, const std::filesystem::path& folder, Say say) : say_(std::move(say)) {
    g_auto(GStrv) words = nullptr;
    int count = 0;
    if (g_shell_parse_argv(command.c_str(), &count, &words, nullptr) == FALSE) {
        throw Error("the command to run is empty, or has a quote that is not closed");
    }
    words_.assign(words, words + count);
    for (const std::string sign : {">", ">>", "|", "&&", "||"}) {
        if (std::ranges::count(words_, sign) > 0) {
            throw Error("the command to run has " + sign + ", but gets no shell; put it in a script");
        }
    }
    words_[0] = words_[0].find('/') != std::string::npos ? (folder / words_[0]).string() : words_[0];
    if (taken(g_find_program_in_path(words_[0].c_str())).empty()) {
        throw Error(words_[0] + ": no such program to run");
    }
    thread_ = std::thread([this] { serve(); });
}

Hook::~Hook() {
    {
        const std::scoped_lock lock(mutex_);
        endBy_ = Clock::now() + 5s;
    }
    changed_.notify_one();
    thread_.join();
}

void Hook::call(Call call) {
    const std::scoped_lock lock(mutex_);
    calls_.push_back(std::move(call));
    if (calls_.size() > kMostWaiting) {
        calls_.pop_front();
        say_(words_[0] + ": too slow for the events, so the oldest is left out");
    }
    changed_.notify_one();
}

bool Hook::isTooLate() {
    const std::scoped_lock lock(mutex_);
    return endBy_ && Clock::now() > *endBy_;
}

void Hook::serve() {
    while (!isTooLate()) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return endBy_ || !calls_.empty(); });
        if (calls_.empty()) {
            return;
        }
        Call call = std::move(calls_.front());
        calls_.pop_front();
        lock.unlock();
        try {
            run(std::move(call));
        } catch (const Error& error) {
            say_(words_[0] + ": " + error.what());
        }
    }
}

void Hook::run(Call call) {
    const PictureFile picture(call.jpeg);
    call.values["picture"] = picture.written && !call.jpeg.empty() ? picture.name : "";
    const MemoryFile input(call.line + '\n');
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "FCTF_MQTT_PASSWORD");
    for (const auto& [key, value] : call.values) {
        const std::string variable = "FCTF_" + taken(g_ascii_strup(key.c_str(), -1));
        environment = g_environ_setenv(environment, variable.c_str(), value.c_str(), TRUE);
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const std::string& word : words_) {
        g_strv_builder_add(builder, filledIn(word, call.values).c_str());
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GError) error = nullptr;
    GPid child = 0;
    // A group of its own lets it be ended with its children. Its output stays out of our JSON.
    const auto prepare = [](gpointer) {
        setpgid(0, 0);
        std::signal(SIGPIPE, SIG_DFL);
    };
    if (g_spawn_async_with_fds(nullptr, words, environment,
                               static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD), prepare,
                               nullptr, &child, input.descriptor, STDERR_FILENO, -1, &error) == FALSE) {
        throw Error(error->message);
    }
    int status = 0;
    for (const auto limit = Clock::now() + 30s; waitpid(child, &status, WNOHANG) == 0;
         std::this_thread::sleep_for(10ms)) {
        if (Clock::now() > limit || isTooLate()) {
            kill(-child, SIGKILL);
            waitpid(child, &status, 0);
            throw Error("it took too long, and was ended");
        }
    }
    if (g_spawn_check_wait_status(status, &error) == FALSE) {
        throw Error(error->message);
    }
}

} // namespace fctf::video
