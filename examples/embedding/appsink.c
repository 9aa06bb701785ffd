/* appsink FILE
 * Pulls a video's frames out of a pipeline, and prints the cats that fctfdetect attached to each. */

#include <stdio.h>

#include <gst/app/gstappsink.h>

#include <fctf/gstmeta.h>

static void print_cats(GstBuffer* buffer) {
    const GstStructure* report = fctf_gst_buffer_report(buffer);
    fctf_cat cat;
    for (size_t i = 0; fctf_gst_cat(report, i, &cat); ++i) {
        printf("%.2f s: cat %d has its head at %.0f,%.0f and its belly at %.0f,%.0f\n",
               fctf_gst_number(report, "pts", 0), cat.id, cat.head_x, cat.head_y, cat.belly_x, cat.belly_y);
    }
}

/* An error leaves appsink waiting, so the bus is read between frames. */
static void pull_frames(GstElement* pipeline, GstAppSink* sink, GError** error) {
    GstBus* bus = gst_element_get_bus(pipeline);
    GstMessage* end = NULL;
    while (!end) {
        GstSample* sample = gst_app_sink_try_pull_sample(sink, GST_SECOND / 10);
        if (sample) {
            print_cats(gst_sample_get_buffer(sample));
            gst_sample_unref(sample);
        } else {
            end = gst_bus_pop_filtered(bus, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
        }
    }
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) {
        gst_message_parse_error(end, error, NULL);
    }
    gst_message_unref(end);
    gst_object_unref(bus);
}

int main(int argc, char** argv) {
    gst_init(&argc, &argv);
    if (argc != 2) {
        fprintf(stderr, "usage: appsink FILE\n");
        return 2;
    }
    GError* error = NULL;
    GstElement* pipeline =
        gst_parse_launch("filesrc name=file ! decodebin ! videoconvert ! "
                         "fctfdetect post-messages=false ! appsink name=sink sync=false max-buffers=4",
                         &error);
    if (!error) {
        gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", argv[1], NULL);
        GstElement* sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
        pull_frames(pipeline, GST_APP_SINK(sink), &error);
        gst_element_set_state(pipeline, GST_STATE_NULL);
        gst_object_unref(sink);
    }
    gst_clear_object(&pipeline);
    if (error) {
        fprintf(stderr, "%s: %s\n", argv[1], error->message);
        g_error_free(error);
        return 1;
    }
    return 0;
}
