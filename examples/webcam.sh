#!/usr/bin/env bash
# Shows the webcam with its cats drawn, and prints a line when one enters or leaves. Ctrl-C stops it.
# CAMERA and SCREEN replace the source and the sink; FCTF_OPTIONS holds any properties for fctfdetect.
set -euo pipefail
read -ra camera <<<"${CAMERA:-v4l2src}"
if [[ -z ${SCREEN:-}${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    echo "There is no display, so only the events are shown." >&2
    SCREEN=fakesink
fi
read -ra screen <<<"${SCREEN:-autovideosink}"
read -ra options <<<"${FCTF_OPTIONS:-}"

# Without these caps, GStreamer 1.26 chooses DMA_DRM, whose pixels cannot be read.
exec gst-launch-1.0 -q -e "${camera[@]}" ! 'video/x-raw;image/jpeg' ! decodebin ! videoconvert ! \
    fctfdetect "${options[@]}" ! fctflog mode=events ! fctfoverlay ! videoconvert ! "${screen[@]}"
