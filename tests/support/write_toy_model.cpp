#include "files/write_file.h"
#include "model/format.h"
#include "support/toy_cats.h"

int main() {
    fctf::writeFile(fctf::test::kToyModelFile, fctf::encodeModel(fctf::test::trainToy(1, 0)));
}
