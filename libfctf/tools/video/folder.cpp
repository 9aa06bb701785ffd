#include "folder.h"

#include <utility>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

#include "pipeline.h"
#include "visits_page.h"
#include "write_file.h"

namespace fctf::video {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVisits = "visits.jsonl";
constexpr const char* kJournal = ".fctf-journal";
constexpr const char* kPage = "index.html";

/// Whatever the journal says, nothing outside the folder is ever removed or replaced.
std::string ownName(const Json& entry, const char* key) {
    const fs::path name = fs::path(textIn(entry, key)).lexically_normal();
    return name.is_relative() && !name.string().starts_with("..") ? name.string() : "";
}

} // namespace

std::string fileNameFrom(const std::string& text) {
    std::string name = taken(g_utf8_make_valid(text.substr(0, 64).c_str(), -1));
    std::ranges::replace_if(
        name, [](unsigned char byte) { return byte < 128 && g_ascii_isalnum(byte) == 0 && byte != '.' && byte != '_'; },
        '-');
    name.erase(0, name.find_first_not_of("-."));
    return name.empty() ? "video" : name;
}

Folder::Folder(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    if (fs::exists(path_ / kPage, error) && !isVisitsPage(path_ / kPage)) {
        throw Error((path_ / kPage).string() + ": this is not a page of fctf's; choose another folder");
    }
    if (fs::create_directories(path_, error); error) {
        throw Error(path_.string() + ": cannot make the folder: " + error.message());
    }
    lock_ = openFile(path_ / kJournal, O_WRONLY | O_CREAT);
    if (!lock_) {
        failToWrite(path_);
    }
    if (flock(*lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw Error(path_.string() + ": another fctf is writing here; give each its own folder, and merge them");
    }
    // Whoever removes the visits wants them found again.
    if (!fs::exists(path_ / kVisits) && !fs::is_empty(path_ / kJournal)) {
        appendLines(path_ / kJournal, {lineOf({{"forget", true}})});
    }
    forEachLine(path_ / kVisits, [&](const Json& visit) { earlier_.insert(hashOf(visit)); });
    appendLines(path_ / kVisits, {});
    readJournal();
    removeDrafts();
}

void Folder::readJournal() {
    std::map<std::string, std::list<Capped>::iterator> places;
    forEachLine(path_ / kJournal, [&](const Json& entry) {
        if (entry.contains("draft")) {
            drafts_.insert(ownName(entry, "draft"));
        } else if (const std::string name = ownName(entry, "capped"); !name.empty() && !places.contains(name)) {
            places[name] = capped_.insert(capped_.end(), {name});
        } else if (entry.contains("settled")) {
            drafts_.erase(textIn(entry, "settled"));
            if (const auto place = places.extract(textIn(entry, "settled"))) {
                capped_.erase(place.mapped());
            }
        } else if (entry.contains("view")) {
            views_[textIn(entry, "key")] = {ownName(entry, "view"), textIn(entry, "title")};
        } else if (entry.contains("scanned")) {
            scanned_[textIn(entry, "scanned")] = {entry.at("settings"), entry.at("size"), entry.at("position"),
                                                  entry.at("done")};
        } else if (entry.contains("forget")) {
            scanned_.clear();
        }
    });
    // A run may have ended between writing a visit and settling its files.
    if (!drafts_.empty()) {
        std::vector<std::string> used;
        forEachLine(path_ / kVisits,
                    [&](Json& visit) { forEachPath(visit, [&](Json& name) { used.push_back(name); }); });
        std::erase_if(used, [&](const std::string& name) { return !drafts_.contains(name); });
        settle(used);
    }
}

std::set<fs::path> Folder::filesMadeIn(const fs::path& path) {
    std::set<fs::path> files;
    forEachLine(path / kJournal, [&](const Json& entry) {
        files.insert({path / textIn(entry, "draft"), path / textIn(entry, "capped")});
    });
    return files;
}

void Folder::settle(const std::vector<std::string>& names) {
    std::vector<std::string> lines;
    for (const std::string& name : names) {
        lines.push_back(lineOf({{"settled", name}}));
        drafts_.erase(name);
    }
    appendLines(path_ / kJournal, lines);
}

void Folder::checkRoom() const {
    constexpr std::uintmax_t kReserve = 200'000'000;
    std::error_code unknown;
    const fs::space_info space = fs::space(path_, unknown);
    if (!unknown && space.available < std::min(kReserve, space.capacity / 20)) {
        throw LastingError(path_.string() + ": the disk is nearly full, so no clips or pictures are written");
    }
}

Folder::File Folder::create(const std::string& stem, const std::string& extension, Kind kind) {
    checkRoom();
    const std::scoped_lock lock(mutex_);
    std::error_code toldByOpen;
    fs::create_directories((path_ / stem).parent_path(), toldByOpen);
    File file;
    for (int copy = 1; !file.descriptor; ++copy) {
        file.name = stem + (copy > 1 ? "-" + std::to_string(copy) : "");
        file.name += extension;
        file.descriptor = openFile(path_ / file.name, O_WRONLY | O_CREAT | O_EXCL);
        if (!file.descriptor && errno != EEXIST) {
            failToWrite(path_ / file.name);
        }
    }
    if (kind == Kind::Draft) {
        drafts_.insert(file.name);
        appendLines(path_ / kJournal, {lineOf({{"draft", file.name}})});
    } else if (kind == Kind::Capped) {
        capped_.push_back({file.name, file.descriptor});
        appendLines(path_ / kJournal, {lineOf({{"capped", file.name}})});
    }
    return file;
}

std::string Folder::save(const std::string& stem, const std::string& jpeg, Kind kind) {
    const File file = create(stem, ".jpg", kind);
    writeAll(file.descriptor, jpeg, path_ / file.name);
    return file.name;
}

std::string Folder::showView(const std::string& key, const std::string& title, const std::string& jpeg) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = views_.find(key); known != views_.end() && fs::exists(path_ / known->second.file)) {
        writeFile(path_ / known->second.file, jpeg);
        return known->second.file;
    }
    const View view{save("views/" + fileNameFrom(title), jpeg, Kind::Kept), title};
    views_[key] = view;
    changed_ = true;
    appendLines(path_ / kJournal, {lineOf({{"view", view.file}, {"key", key}, {"title", title}})});
    return view.file;
}

std::vector<std::string> Folder::commit(std::span<const Visit> visits, const std::map<std::string, Progress>& progress,
                                        std::vector<std::string> others) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> lines;
    for (const Visit& visit : visits) {
        if (Json json = jsonOf(visit); !earlier_.contains(hashOf(json))) {
            lines.push_back(lineOf(json));
            forEachPath(json, [&](Json& name) { others.push_back(name); });
        }
    }
    appendLines(path_ / kVisits, lines);
    changed_ = changed_ || !lines.empty();
    std::erase_if(others, [&](const std::string& name) { return !drafts_.contains(name); });
    settle(others);
    std::vector<std::string> entries;
    for (const auto& [key, file] : progress) {
        scanned_[key] = file;
        entries.push_back(lineOf({{"scanned", key},
                                  {"settings", file.settings},
                                  {"size", file.size},
                                  {"position", file.position},
                                  {"done", file.done}}));
    }
    appendLines(path_ / kJournal, entries);
    return lines;
}

std::optional<Progress> Folder::progressOf(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return scanned_.contains(key) ? std::optional(scanned_[key]) : std::nullopt;
}

void Folder::removeDrafts() {
    const std::scoped_lock lock(mutex_);
    for (const std::string& name : drafts_) {
        unlink((path_ / name).c_str());
    }
    settle({drafts_.begin(), drafts_.end()});
}

void Folder::trim(std::uintmax_t cap, const Say& say) {
    const std::scoped_lock lock(mutex_);
    const auto measure = [&](bool all) {
        std::uintmax_t total = 0;
        for (Capped& clip : capped_) {
            if (all || !clip.closed) {
                clip.closed = clip.writer.expired();
                std::error_code gone;
                clip.size = fs::file_size(path_ / clip.name, gone);
                clip.size = gone ? 0 : clip.size;
            }
            total += clip.size;
        }
        return total;
    };
    // The user may have made room since the closed clips were measured.
    std::uintmax_t total = measure(false) > cap ? measure(true) : 0;
    for (auto clip = capped_.begin(); total > cap && clip != capped_.end();) {
        if (!clip->closed) {
            ++clip;
            continue;
        }
        const std::string name = clip->name;
        if (unlink((path_ / name).c_str()) == 0) {
            say("removed " + (path_ / name).string() + ", the oldest clip, to stay within --max-gb");
        }
        total -= clip->size;
        clip = capped_.erase(clip);
        changed_ = true;
        settle({name});
    }
}

std::size_t Folder::merge(const fs::path& other) {
    if (std::error_code missing; !fs::is_regular_file(other / kVisits, missing)) {
        throw Error(other.string() + ": there is no " + kVisits + " here");
    }
    const std::scoped_lock lock(mutex_);
    const fs::path way = fs::relative(other, path_);
    std::vector<std::string> lines;
    std::set<std::size_t> added;
    forEachLine(other / kVisits, [&](Json& visit) {
        if (!earlier_.contains(hashOf(visit))) {
            added.insert(hashOf(visit));
            forEachPath(visit, [&](Json& name) { name = (way / name.get<std::string>()).lexically_normal().string(); });
            lines.push_back(lineOf(visit));
        }
    });
    appendLines(path_ / kVisits, lines);
    earlier_.merge(added);
    changed_ = true;
    return lines.size();
}

std::vector<Folder::Clip> Folder::clips() {
    const std::scoped_lock lock(mutex_);
    std::multimap<std::tuple<std::string, std::string, double>, Clip> ordered;
    forEachLine(path_ / kVisits, [&](const Json& visit) {
        const std::tuple when{textIn(visit, "time"), textIn(visit, "source"), visit.at("start").get<double>()};
        ordered.insert({when, {path_ / textIn(visit, "clip"), visit.value("clip_start", 0.0)}});
        for (const std::string& name : visit.value("more_clips", std::vector<std::string>())) {
            ordered.insert({when, {path_ / name}});
        }
    });
    std::vector<Clip> clips;
    std::set<fs::path> seen;
    for (const auto& [when, clip] : ordered) {
        if (fs::is_regular_file(clip.file) && seen.insert(clip.file).second) {
            clips.push_back(clip);
        }
    }
    return clips;
}

void Folder::writePage() {
    Json views = Json::array();
    if (const std::scoped_lock lock(mutex_); std::exchange(changed_, false)) {
        for (const auto& [key, view] : views_) {
            views.push_back({{"file", view.file}, {"title", view.title}});
        }
    } else {
        return;
    }
    writeFile(path_ / kPage, visitsPage(path_ / kVisits, views));
}

} // namespace fctf::video
