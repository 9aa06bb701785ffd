/* raw-frames WIDTH HEIGHT <FRAMES
 * Follows the cats in raw grey frames with the C API alone, and prints a line of JSON for each frame. */

#include <stdio.h>
#include <stdlib.h>

#include <fctf/fctf.h>

static void print(fctf_report* report) {
    if (!report) {
        fprintf(stderr, "%s\n", fctf_last_error());
        exit(1);
    }
    puts(fctf_report_json(report));
    fctf_report_free(report);
}

int main(int argc, char** argv) {
    const int width = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 0;
    const int height = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    void* pixels = width > 0 && height > 0 ? calloc(width, height) : NULL;
    if (!pixels) {
        fprintf(stderr, "usage: raw-frames WIDTH HEIGHT <FRAMES\n");
        return 2;
    }
    const fctf_frame frame = {
        .image = {.data = pixels, .width = width, .height = height, .stride = width, .format = FCTF_FORMAT_GREY8}};
    fctf_stream* stream = fctf_stream_new(NULL, NULL);
    while (fread(pixels, width, height, stdin) == (size_t)height) {
        print(fctf_stream_process(stream, &frame));
    }
    print(fctf_stream_finish(stream));
    fctf_stream_free(stream);
    free(pixels);
    return 0;
}
