#include "outputs.h"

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

} // namespace

void checkOutput(const fs::path& output, const std::vector<fs::path>& others,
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
        job.drawing = wanted;
        while (!taken.insert(placeOf(job.drawing)).second) {
            job.drawing.replace_filename(wanted.stem().string() + "-" + std::to_string(2 + copies[wanted]++) +
                                         wanted.extension().string());
        }
        if (inputs.contains(placeOf(job.drawing))) {
            throw Error(job.drawing.string() + ": --draw would overwrite this input; choose another folder");
        }
    }
}

} // namespace fctf::cli
