#!/usr/bin/env bash
# Runs the plugin's tests on GStreamer 1.28, with GstAnalytics, which Debian 12 lacks. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build-1.28/gstreamer

[[ -d $prefix/conda-meta ]] || micromamba create -q -y -p "$prefix" -c conda-forge --override-channels \
    gstreamer=1.28 gst-plugins-base gst-plugins-good gst-plugins-bad glib zlib expat
[[ -f build-1.28/build.ninja ]] || meson setup build-1.28 --pkg-config-path "$prefix/lib/pkgconfig" \
    -Danalytics=enabled -Dtests=enabled -Dwerror=true -Dcpp_link_args="-L$prefix/lib -Wl,-rpath,$prefix/lib"
meson test -C build-1.28 --print-errorlogs plugin
