// Writes the toy model, and two pictures for it, into the build folder.

#include "model_format.h"
#include "pictures/pictures.h"
#include "support/toy_cats.h"
#include "write_file.h"

int main() {
    using namespace fctf;
    const std::filesystem::path folder = std::filesystem::path(test::kToyModelFile).parent_path();
    writePicture(folder / "toy-cat.png", test::toyFrame({320, 240}, {{{150, 80}, 30}}));
    writePicture(folder / "toy-empty.png", test::toyFrame({320, 240}, {}));
    writeFile(test::kToyModelFile, encodeModel(test::trainToy(1, 0)));
}
