#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "visit.h"

namespace fctf::video {

/// Takes a message for the user, on any thread.
using Say = std::function<void(const std::string&)>;

/// Text that every file system takes in a name.
std::string fileNameFrom(const std::string& text);

/// How far `scan` has come in a file.
struct Progress {
    std::string settings;
    std::uintmax_t size = 0;
    double position = 0;
    bool done = false;
};

/// The folder of results, held by one process at a time. A hidden journal says which files are ours, and what has been
/// scanned. Any thread may call it. Errors name the file.
class Folder {
public:
    enum class Kind {
        Kept,
        /// Removed if the process ends before it is part of a commit.
        Draft,
        /// Removed when it is the oldest, and the cap is reached.
        Capped,
    };

    struct File {
        std::string name;
        Descriptor descriptor;
    };

    explicit Folder(std::filesystem::path path);

    /// The full paths of the files that fctf has made in a folder; none if it is not one of results.
    static std::set<std::filesystem::path> filesMadeIn(const std::filesystem::path& path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Under a name that is free: STEM.EXTENSION, or STEM-2.EXTENSION and so on.
    File create(const std::string& stem, const std::string& extension, Kind kind);
    std::string save(const std::string& stem, const std::string& jpeg, Kind kind);
    /// Makes or replaces the picture of what a source sees.
    std::string showView(const std::string& key, const std::string& title, const std::string& jpeg);
    /// Throws an Error if the disk is nearly full.
    void checkRoom() const;

    /// Writes the visits, but for those that an earlier run has, and returns their lines. Their files, and the
    /// `others`, are no drafts any more.
    std::vector<std::string> commit(std::span<const Visit> visits, const std::map<std::string, Progress>& progress = {},
                                    std::vector<std::string> others = {});
    std::optional<Progress> progressOf(const std::string& key);
    void removeDrafts();
    /// Removes capped files, oldest first, until they take no more than that.
    void trim(std::uintmax_t cap, const Say& say);

    /// Adds the visits of another folder, whose files stay where they are. Returns how many were new.
    std::size_t merge(const std::filesystem::path& other);

    struct Clip {
        std::filesystem::path file;
        /// Seconds into it at which its first visit starts.
        double start = 0;
    };
    /// In the order of their visits' times.
    std::vector<Clip> clips();

    /// Unless nothing has changed since the last time.
    void writePage();

private:
    struct View {
        std::string file;
        std::string title;
    };

    struct Capped {
        std::string name;
        std::weak_ptr<const int> writer{};
        bool closed = false;
        std::uintmax_t size = 0;
    };

    void readJournal();
    void settle(const std::vector<std::string>& names);

    std::filesystem::path path_;
    Descriptor lock_;
    /// Guards all below, and the two logs.
    std::recursive_mutex mutex_;
    std::set<std::string> drafts_;
    std::list<Capped> capped_;
    std::map<std::string, View> views_;
    std::map<std::string, Progress> scanned_;
    /// Hashes of the visits that were here at the start.
    std::set<std::size_t> earlier_;
    bool changed_ = true;
};

} // namespace fctf::video
