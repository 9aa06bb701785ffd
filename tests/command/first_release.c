/* A program with the C API's layouts as version 0.1.0 declared them. They must never change here.
 * It follows one raw frame for five seconds, and prints what it reads from the structures beside each report's JSON. */

/* NOLINTBEGIN(readability-identifier-naming): this is C */
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const void* data;
    int width, height;
    ptrdiff_t stride;
    int format;
    bool limited_range;
} image;

typedef struct {
    double head_x, head_y, head_radius, belly_x, belly_y, score, tilt;
    int id;
} cat;

typedef struct {
    int type, id;
    double duration, best_pts;
} event;

typedef struct {
    double threshold, min_radius, max_radius;
    int threads;
    int64_t reserved[4];
} options;

typedef struct {
    options search;
    bool track, motion_gate;
    int interval;
    double region_x, region_y, region_width, region_height;
    const image* mask;
    const char* source;
    int64_t reserved[8];
} stream_options;

typedef struct {
    image image;
    bool has_pts;
    double pts, duration;
    int orientation;
    double pixel_aspect;
    bool interlaced, live;
    int64_t reserved[4];
} frame;

stream_options fctf_default_stream_options(void);
void* fctf_stream_new(const void* model, const stream_options* options);
void* fctf_stream_process(void* stream, const frame* frame);
void* fctf_stream_finish(void* stream);
const cat* fctf_report_cat(const void* report, size_t index);
const event* fctf_report_event(const void* report, size_t index);
const char* fctf_report_json(const void* report);

int main(void) {
    static unsigned char pixels[300][451];
    stream_options options = fctf_default_stream_options();
    if (fread(pixels, sizeof pixels, 1, stdin) != 1 || !options.track || options.interval != 1) {
        return 1;
    }
    options.source = "door";
    void* stream = fctf_stream_new(NULL, &options);
    for (int second = 0; second < 5; ++second) {
        const frame frame = {.image = {pixels, 451, 300, 451, 0, false}, .has_pts = true, .pts = second};
        const void* report = fctf_stream_process(stream, &frame);
        const cat* c = fctf_report_cat(report, 0);
        printf("[[%f, %f, %f, %f, %f, %f, %f, %d], %s]\n", c->head_x, c->head_y, c->head_radius, c->belly_x, c->belly_y,
               c->score, isnan(c->tilt) ? 0 : c->tilt, c->id, fctf_report_json(report));
    }
    const void* last = fctf_stream_finish(stream);
    const event* leave = fctf_report_event(last, 0);
    printf("[[%d, %d, %f, %f], %s]\n", leave->type, leave->id, leave->duration, leave->best_pts,
           fctf_report_json(last));
    return 0;
}
/* NOLINTEND(readability-identifier-naming) */
