#include "clips.h"

#include <algorithm>
#include <utility>

namespace fctf::video {
namespace {

constexpr double kLongestClip = 600;
// While a cat is awaited, this many seconds are held back in case that it does not return.
constexpr double kLongestHeld = 30;
constexpr double kLatestSound = 2;
constexpr std::uintmax_t kMostKeptBytes = 128 << 20;
constexpr std::size_t kMostKeptSounds = 20'000;

bool isKey(const Piece& piece) {
    return !GST_BUFFER_FLAG_IS_SET(piece.buffer.get(), GST_BUFFER_FLAG_DELTA_UNIT);
}

std::size_t sizeOf(const Piece& piece) {
    return gst_buffer_get_size(piece.buffer.get());
}

} // namespace

void Clips::add(Packets packets, Orientation orientation) {
    orientation_ = orientation;
    for (Piece& piece : packets.video) {
        if (!video_.empty() || writer_ || isKey(piece)) {
            keptBytes_ += sizeOf(piece);
            video_.push_back(std::move(piece));
        }
    }
    std::ranges::move(packets.sound, std::back_inserter(sound_));
}

std::size_t Clips::keyFrameBefore(double time) const {
    std::size_t key = 0;
    for (std::size_t i = 0; i < video_.size() && video_[i].time <= time; ++i) {
        key = isKey(video_[i]) ? i : key;
    }
    return key;
}

void Clips::want(double from, double until) {
    if (!open_) {
        open_ = true;
        until_ = until;
        next_ = keyFrameBefore(from);
    }
    until_ = std::max(until_, until);
}

void Clips::advance(double now, double keep, bool more) {
    if (open_) {
        until_ = more ? std::max(until_, now - kLongestHeld) : until_;
        if (!awaitsSound(now)) {
            write(std::min(now, until_));
        }
        if (!more && now >= until_) {
            close();
        }
    }
    forget(keep);
}

// A camera's sound may start a moment after its pictures, and a file cannot gain a track.
bool Clips::awaitsSound(double now) const {
    return !writer_ && next_ < video_.size() && now - video_[next_].time < kLatestSound &&
           (sound_.empty() || sound_.back().time < video_[next_].time);
}

// Matroska and RTP do not say when to decode. It must be before this frame, or any after it, is shown.
double Clips::decodeTimeOf(std::size_t index) const {
    constexpr std::size_t kMostReordered = 16;
    constexpr double kStep = 1e-3;
    double time = video_[index].time;
    for (std::size_t ahead = 1; ahead <= kMostReordered && index + ahead < video_.size(); ++ahead) {
        time = std::min(time, video_[index + ahead].time - kStep * static_cast<double>(ahead));
    }
    return time;
}

void Clips::write(double until) try {
    for (; next_ < video_.size() && decodeTimeOf(next_) <= until; ++next_) {
        const Piece& piece = video_[next_];
        if (writer_ && (!writer_->takes(piece) || (isKey(piece) && (piece.time - written_.back().from >= kLongestClip ||
                                                                    writtenBytes_ >= mostBytes_)))) {
            finishFile();
        }
        if (isKey(piece)) {
            writer_ ? folder_.checkRoom() : start(piece);
        }
        if (writer_) {
            // The writer passes over the sound that it has had.
            for (const Piece& sound : sound_) {
                if (sound.time < piece.time + piece.duration) {
                    writer_->addSound(sound);
                }
            }
            writer_->addVideo(piece, decodeTimeOf(next_));
            writtenBytes_ += sizeOf(piece);
            written_.back().until = std::max(written_.back().until, piece.time + piece.duration);
        }
    }
} catch (const Error&) {
    writer_.reset();
    open_ = false;
    throw;
}

void Clips::start(const Piece& key) {
    const auto sound = std::ranges::find_if(sound_, [&](const Piece& piece) { return piece.time >= key.time; });
    writer_ = std::make_unique<Writer>(create_(key.time), key, sound != sound_.end() ? &*sound : nullptr, key.time,
                                       orientation_);
    writtenBytes_ = 0;
    written_.push_back({writer_->name(), key.time, key.time});
}

void Clips::finishFile() {
    if (const std::unique_ptr<Writer> writer = std::move(writer_)) {
        writer->finish();
    }
}

void Clips::close() {
    if (open_) {
        write(until_);
        open_ = false;
        finishFile();
    }
}

void Clips::clear() {
    video_.clear();
    sound_.clear();
    written_.clear();
    keptBytes_ = 0;
}

void Clips::forget(double keep) {
    std::size_t count = keyFrameBefore(keep);
    // Key frames may be very far apart.
    count = keptBytes_ > kMostKeptBytes ? video_.size() : count;
    count = open_ ? std::min(count, next_) : count;
    for (next_ -= std::min(count, next_); count > 0; --count) {
        keptBytes_ -= sizeOf(video_.front());
        video_.pop_front();
    }
    const double oldest = video_.empty() ? keep : video_.front().time;
    while (!sound_.empty() && (sound_.front().time < oldest || sound_.size() > kMostKeptSounds)) {
        sound_.pop_front();
    }
}

void Clips::assign(Visit& visit, double from, double until) const {
    for (const Written& clip : written_) {
        if (clip.until > from && clip.from <= until) {
            visit.clipStart = visit.clips.empty() ? std::max(from - clip.from, 0.0) : visit.clipStart;
            visit.clips.push_back(clip.name);
        }
    }
}

void Clips::forgetFiles() {
    if (!open_) {
        written_.clear();
    }
}

} // namespace fctf::video
