#pragma once

#include <deque>

#include "writer.h"

namespace fctf::video {

/// Keeps a stream's last seconds, and cuts clips out of it. Its caller says which times are wanted as it learns of
/// them.
class Clips {
public:
    /// `create` gives the file for a clip that starts at that time. A clip of `mostBytes` goes on in another file.
    Clips(const Folder& folder, std::function<Folder::File(double time)> create, std::uintmax_t mostBytes)
        : folder_(folder), create_(std::move(create)), mostBytes_(mostBytes) {}

    void add(Packets packets, Orientation orientation);
    /// Starts a clip at the key frame before `from`, or prolongs the one that is open.
    void want(double from, double until);
    /// Writes what is wanted up to `now`, and forgets what is older than `keep`. The clip stays open while `more` may
    /// be wanted. If it throws, the clip has ended.
    void advance(double now, double keep, bool more);
    /// Ends the clip.
    void close();
    /// Forgets all packets, so that time may start anew.
    void clear();

    [[nodiscard]] bool isOpen() const { return open_; }
    /// Gives a visit that has just ended the files that show its time.
    void assign(Visit& visit, double from, double until) const;
    /// For when no visit is open. An open clip's files are still remembered.
    void forgetFiles();

private:
    struct Written {
        std::string name;
        double from = 0;
        double until = 0;
    };

    void write(double until);
    void start(const Piece& key);
    void finishFile();
    void forget(double keep);
    [[nodiscard]] bool awaitsSound(double now) const;
    [[nodiscard]] double decodeTimeOf(std::size_t index) const;
    [[nodiscard]] std::size_t keyFrameBefore(double time) const;

    const Folder& folder_;
    std::function<Folder::File(double)> create_;
    std::uintmax_t mostBytes_;
    Orientation orientation_ = Orientation::Upright;
    /// In the order of decoding, from a key frame on.
    std::deque<Piece> video_;
    std::deque<Piece> sound_;
    std::uintmax_t keptBytes_ = 0;

    bool open_ = false;
    double until_ = 0;
    /// Of `video_`: the first that the open clip lacks.
    std::size_t next_ = 0;
    std::unique_ptr<Writer> writer_;
    std::uintmax_t writtenBytes_ = 0;
    std::vector<Written> written_;
};

} // namespace fctf::video
