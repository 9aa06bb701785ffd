#!/usr/bin/env bash
# rtsp-events.sh URL [LOG]
# Logs each cat's coming and going from a network camera, and connects again whenever the camera drops out.
# FCTF_OPTIONS holds any properties for fctfdetect, such as source=garden.
set -euo pipefail
url=${1:?usage: rtsp-events.sh URL [LOG]}
log=${2:--}
read -ra options <<<"${FCTF_OPTIONS:-}"

# A mistake in the settings should stop here, not be retried for ever.
gst-launch-1.0 -q videotestsrc num-buffers=0 ! fctfdetect "${options[@]}" ! fctflog location="$log" append=true ! fakesink

trap 'exit 0' INT TERM
while true; do
    # The watchdog ends a stream that has gone silent without closing, as when the camera loses power.
    gst-launch-1.0 -q rtspsrc location="$url" protocols=tcp latency=200 ! application/x-rtp,media=video ! \
        decodebin ! watchdog timeout=15000 ! videoconvert ! fctfdetect "${options[@]}" ! \
        fctflog mode=events location="$log" append=true ! fakesink || true
    echo "No stream from the camera; trying again." >&2
    sleep 2
done
