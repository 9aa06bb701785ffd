#pragma once

#include <string>

namespace fctf::gst {

/// A file that is written a whole line at a time, unbuffered. Failures throw a Failure that names it.
class LineFile {
public:
    /// `path` is - for standard output.
    LineFile(std::string path, bool append);
    LineFile(const LineFile&) = delete;
    LineFile& operator=(const LineFile&) = delete;
    ~LineFile();

    /// If the file has been renamed or removed, as by log rotation, the line goes to a new one.
    void write(std::string line);

private:
    [[nodiscard]] bool isRotated() const;

    std::string path_;
    int descriptor_;
};

} // namespace fctf::gst
