#!/usr/bin/env bash
# Runs the tests on GStreamer 1.28, with GstAnalytics, which Debian 12 lacks. Needs micromamba.
# This second build has the sanitizers too, which saves a third.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build-1.28/gstreamer

[[ -d $prefix/conda-meta ]] || micromamba create -q -y -p "$prefix" -c conda-forge --override-channels \
    gstreamer=1.28 gst-plugins-base gst-plugins-good gst-plugins-bad glib pango zlib expat
# Without the checks of pointers, which AddressSanitizer mostly repeats, it compiles in half the time.
# This Pango needs its own Fontconfig, which must be loaded before the system's libvips asks for the system's.
[[ -f build-1.28/build.ninja ]] || meson setup build-1.28 --pkg-config-path "$prefix/lib/pkgconfig" \
    -Danalytics=enabled -Dtests=enabled -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
    -Dcpp_args='-fno-sanitize=null,alignment,vptr,object-size,pointer-overflow -fno-sanitize-recover=all' \
    -Dcpp_link_args="-L$prefix/lib -Wl,-rpath,$prefix/lib,--push-state,--no-as-needed,-lfontconfig,--pop-state"

# GStreamer's plugin scanner has no sanitizer, so the tests load the plugins themselves. They get only those
# that they need, as others clash with the system libraries that OpenCV brings in.
mkdir -p "$prefix/lib/needed"
for plugin in app compositor coreelements jpeg videobox videoconvertscale videocrop videofilter videorate videotestsrc; do
    ln -sf "../gstreamer-1.0/libgst$plugin.so" "$prefix/lib/needed"
done
export GST_REGISTRY_FORK=no GST_PLUGIN_SYSTEM_PATH=$prefix/lib/needed UBSAN_OPTIONS=halt_on_error=1
export LSAN_OPTIONS=suppressions=$PWD/.ci/leaks.supp:print_suppressions=0
# These train whole models, which takes minutes here. GTEST_FILTER='*' adds them.
export GTEST_FILTER=${GTEST_FILTER:--PaperRecipes.Learn*:Training.TheSeed*:Body.Training*}
meson test -C build-1.28 --print-errorlogs unit plugin command training
