/* The C99 API. A call that fails returns NULL or false, and fctf_last_error() then says why.
 * Use each detector or stream from one thread at a time. Every fctf_*_free() accepts NULL. */
#ifndef FCTF_FCTF_H
#define FCTF_FCTF_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <fctf/export.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Such as "0.1.0". */
FCTF_API const char* fctf_version(void);

/** The message of this thread's last failed call, until its next; empty before the first. */
FCTF_API const char* fctf_last_error(void);

/** A trained detector. Any number of threads may share it, and it may be freed while what was made from it lives. */
typedef struct fctf_model fctf_model;

FCTF_API fctf_model* fctf_model_built_in(void);
FCTF_API fctf_model* fctf_model_load(const char* file);
FCTF_API void fctf_model_free(fctf_model* model);

/** For planar YUV, give only the Y plane. Samples of two bytes are little-endian. */
typedef enum fctf_format {
    /** Also I420, NV12 and the other planar formats of 8 bits. */
    FCTF_FORMAT_GREY8,
    /** Also P010 and P016. */
    FCTF_FORMAT_GREY16,
    /** Ten bits at the bottom of two bytes, as in I420_10LE. */
    FCTF_FORMAT_GREY10,
    FCTF_FORMAT_YUY2,
    FCTF_FORMAT_UYVY,
    FCTF_FORMAT_RGB,
    FCTF_FORMAT_BGR,
    /** In these, in the order of their bytes, the alpha is not read. */
    FCTF_FORMAT_RGBA,
    FCTF_FORMAT_BGRA,
    FCTF_FORMAT_ARGB,
    FCTF_FORMAT_ABGR
} fctf_format;

/** Pixels that the caller owns. They are not used after the call that is given them returns. */
typedef struct fctf_image {
    const void* data;
    int width;
    int height;
    /** Bytes from one row to the next; negative for a picture stored bottom-up. */
    ptrdiff_t stride;
    /** An fctf_format. */
    int format;
    /** Black is 16 and white 235, as in most YUV video. */
    bool limited_range;
} fctf_image;

/** In pixels, from the top left corner of the picture. Later versions may add members at the end. */
typedef struct fctf_cat {
    /** The circle includes the ears. Unless `head_seen`, it is only where the head probably is. */
    double head_x, head_y, head_radius;
    /** The centre of the visible silhouette. */
    double belly_x, belly_y;
    /** The probability that this is a cat. */
    double score;
    /** The slope of the line through the eyes, in degrees, clockwise; NaN unless the head is seen and
     * the model has learnt tilts. */
    double tilt;
    /** From 1, the same through a visit; 0 without tracking. */
    int id;
    /** The box around what is visible of the cat. */
    double body_left, body_top, body_right, body_bottom;
    bool head_seen;
    /** With tracking: whether its enter event has been sent. */
    bool entered;
    /** Empty unless the model has been taught names, and is sure. */
    const char* name;
} fctf_cat;

typedef enum fctf_event_type {
    FCTF_EVENT_ENTER,
    FCTF_EVENT_LEAVE,
    FCTF_EVENT_ZONE_ENTER,
    FCTF_EVENT_ZONE_LEAVE
} fctf_event_type;

/** The start or the end of one cat's visit, or of its stay in a zone. Later versions may add members at the end. */
typedef struct fctf_event {
    fctf_event_type type;
    int id;
    /** For a leave: the seconds from the first sighting to the last. For a zone's: those that the cat stayed. */
    double duration;
    /** For a leave: the pts of the frame with the best score; otherwise NaN. */
    double best_pts;
    /** The cat's name if it is known by now, or else empty. A leave has the best answer. */
    const char* name;
    /** Empty but for a zone's events. */
    const char* zone;
} fctf_event;

/** What was found in one picture or frame. What its functions point to lasts until it is freed. */
typedef struct fctf_report fctf_report;

FCTF_API size_t fctf_report_cat_count(const fctf_report* report);
/** NULL past the last. */
FCTF_API const fctf_cat* fctf_report_cat(const fctf_report* report, size_t index);
/** The name of one of the zones in which that cat stands; NULL past the last. */
FCTF_API const char* fctf_report_cat_zone(const fctf_report* report, size_t cat, size_t index);
FCTF_API size_t fctf_report_event_count(const fctf_report* report);
FCTF_API const fctf_event* fctf_report_event(const fctf_report* report, size_t index);
/** False if the frame was not searched, and its poses are carried over from an earlier one. */
FCTF_API bool fctf_report_is_fresh(const fctf_report* report);
/** One line, as fctflog writes it. */
FCTF_API const char* fctf_report_json(const fctf_report* report);
FCTF_API void fctf_report_free(fctf_report* report);

/** Start from fctf_default_options(), not from zeros: a threshold of 0 reports every alarm. */
typedef struct fctf_options {
    /** The lowest score reported, from 0 to 1. */
    double threshold;
    /** The head radii sought, in pixels; 0 follows the picture's size. */
    double min_radius, max_radius;
    /** 0 is every core. Results do not depend on it. */
    int threads;
    /** Room for later options; leave it 0. */
    int64_t reserved[4];
} fctf_options;

FCTF_API fctf_options fctf_default_options(void);

/** Finds cats in independent pictures. */
typedef struct fctf_detector fctf_detector;

/** With NULL, the built-in model and the default options. */
FCTF_API fctf_detector* fctf_detector_new(const fctf_model* model, const fctf_options* options);
/** The cats, best score first. */
FCTF_API fctf_report* fctf_detect(fctf_detector* detector, const fctf_image* image);
FCTF_API void fctf_detector_free(fctf_detector* detector);

/** Start from fctf_default_stream_options(). What it points to is copied. */
typedef struct fctf_stream_options {
    fctf_options search;
    /** Follow cats from frame to frame, with ids, smoothed poses and events. */
    bool track;
    /** Search only where the picture has changed, and everywhere now and then. */
    bool motion_gate;
    /** Analyse one frame in this many. */
    int interval;
    /** Where a cat may be, in the frame's pixels; all 0 for anywhere. A cat is where its head's centre is if that is
     * seen, and otherwise where its belly is. */
    double region_x, region_y, region_width, region_height;
    /** NULL, or a picture that is stretched over the frame. Cats on its black are left out. Black is at most a
     * sixteenth of the brightest level, so a mask may be 0s and 1s, or painted over a snapshot. */
    const fctf_image* mask;
    /** NULL, or a name for the reports. */
    const char* source;
    /** The seconds that a cat may be unseen before it leaves. With 0, that is 3, but 10 for a cat that vanished
     * away from the frame's edge. */
    double leave_after;
    /** NULL, or "counter=x,y,x,y,x,y;door=...": named polygons, in fractions of the upright frame's width and height.
     * A cat is in one when its feet are: the middle of its body's lower edge. */
    const char* zones;
    int64_t reserved[6];
} fctf_stream_options;

FCTF_API fctf_stream_options fctf_default_stream_options(void);

/** What must be done to a stored frame to display it. */
typedef enum fctf_orientation {
    FCTF_UPRIGHT,
    FCTF_CLOCKWISE,
    FCTF_HALF_TURN,
    FCTF_ANTICLOCKWISE,
    FCTF_MIRROR,
    FCTF_FLIP,
    FCTF_TRANSPOSE,
    FCTF_TRANSVERSE
} fctf_orientation;

/** All but the image may be left 0. */
typedef struct fctf_frame {
    fctf_image image;
    /** Seconds. A frame without a pts is taken to come `duration` after the one before; 0 stands for 1/30. */
    bool has_pts;
    double pts, duration;
    /** An fctf_orientation. */
    int orientation;
    /** A pixel's width over its height; 0 stands for 1. */
    double pixel_aspect;
    bool interlaced;
    /** Whether it comes from a source that cannot wait. It is then analysed on another thread. */
    bool live;
    int64_t reserved[4];
} fctf_frame;

/** Finds and follows the cats of one video. */
typedef struct fctf_stream fctf_stream;

/** With NULL, the built-in model and the default options. */
FCTF_API fctf_stream* fctf_stream_new(const fctf_model* model, const fctf_stream_options* options);
/** Likewise. Visits go on. If it fails, nothing has changed. */
FCTF_API bool fctf_stream_configure(fctf_stream* stream, const fctf_model* model, const fctf_stream_options* options);
FCTF_API fctf_report* fctf_stream_process(fctf_stream* stream, const fctf_frame* frame);
/** For a jump such as a seek: ends every visit. The next report has their leave events. */
FCTF_API bool fctf_stream_restart(fctf_stream* stream);
/** For the end of the video: ends every visit. The report has only events. */
FCTF_API fctf_report* fctf_stream_finish(fctf_stream* stream);
FCTF_API void fctf_stream_free(fctf_stream* stream);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
