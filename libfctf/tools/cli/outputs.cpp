#include "outputs.h"

#include <fstream>
#include <map>
#include <set>

#include <fctf/error.h>

#include "pictures/pictures.h"
#include "write_file.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

// The same for every spelling of a file, even of one that does not exist yet.
fs::path placeOf(const fs::path& file) {
    std::error_code unreadable;
    const fs::path place = fs::weakly_canonical(fs::current_path() / file, unreadable);
    return unreadable ? file : place;
}

// An empty file, such as mktemp leaves, has nothing to lose.
bool holdsSomething(const fs::path& file) {
    std::error_code missing;
    return fs::exists(file, missing) && fs::file_size(file, missing) != 0;
}

// Leaves room, in the 255 bytes of a name, for a number and for the ending of a draft.
fs::path shortened(fs::path file) {
    constexpr std::size_t kLongestStem = 230;
    std::string stem = file.stem().string();
    while (stem.size() > kLongestStem) {
        // Whole characters of UTF-8.
        for (bool within = true; within && !stem.empty(); stem.pop_back()) {
            within = (stem.back() & 0xC0) == 0x80;
        }
    }
    return file.replace_filename(stem + file.extension().string());
}

} // namespace

void checkOutput(const fs::path& output, std::string_view opening, const std::vector<fs::path>& others,
                 std::span<const LabelledPicture> pictures) {
    const fs::path place = placeOf(output);
    // Only the file system knows that two names differ just in a letter case that it ignores.
    const auto isOutput = [&](const fs::path& other) {
        std::error_code missing;
        return fs::equivalent(other, output, missing) || placeOf(other) == place;
    };
    if (std::ranges::any_of(others, isOutput) || std::ranges::any_of(pictures, isOutput, &LabelledPicture::file)) {
        throw Error(output.string() + ": this would overwrite a file that the command uses; choose another name");
    }
    checkWritable(output);
    std::string found(opening.size(), '\0');
    std::ifstream(output, std::ios::binary).read(found.data(), std::ssize(found));
    if (holdsSomething(output) && found != opening) {
        throw Error(output.string() +
                    ": this would overwrite a file that is not an earlier output of this kind; remove "
                    "it or choose another name");
    }
}

void placeDrawings(std::vector<Job>& jobs, const fs::path& folder, const fs::path& model) {
    std::set<fs::path> inputs{placeOf(model)};
    for (const Job& job : jobs) {
        inputs.insert(placeOf(job.picture));
    }
    std::set<fs::path> taken;
    std::map<fs::path, int> copies;
    for (Job& job : jobs) {
        fs::path wanted = folder / job.drawing;
        if (!isWritablePicture(wanted)) {
            wanted += ".png";
        }
        wanted = shortened(wanted);
        job.drawing = wanted;
        while (!taken.insert(placeOf(job.drawing)).second) {
            job.drawing.replace_filename(wanted.stem().string() + "-" + std::to_string(2 + copies[wanted]++) +
                                         wanted.extension().string());
        }
        if (inputs.contains(placeOf(job.drawing))) {
            throw Error(job.drawing.string() + ": --draw would overwrite this input; choose another folder");
        }
        if (holdsSomething(job.drawing) && !isOwnPicture(job.drawing)) {
            throw Error(job.drawing.string() +
                        ": --draw would overwrite this, which is not a drawing of fctf's; choose another folder");
        }
    }
}

} // namespace fctf::cli
