#!/usr/bin/env bash
# sample-video.sh FILE.mp4
# Makes a video to try fctf on: the two photos here, each after some seconds of nothing.
set -euo pipefail
output=${1:?usage: sample-video.sh FILE.mp4}
here=$(dirname "$0")
format='video/x-raw,format=I420,width=640,height=480,pixel-aspect-ratio=1/1,framerate=10/1'
nothing=(videotestsrc pattern=solid-color foreground-color=0xff606060)
still=(decodebin ! videoconvertscale ! imagefreeze num-buffers=40 ! "$format")

# gst-launch-1.0 reads ! and quotes in its arguments as its own, so files are handed over already open.
gst-launch-1.0 -q concat name=all ! identity single-segment=true ! x264enc speed-preset=veryfast key-int-max=10 ! \
    mp4mux ! filesink location=/dev/fd/5 \
    "${nothing[@]}" num-buffers=20 ! "$format" ! all. filesrc location=/dev/fd/3 ! "${still[@]}" ! all. \
    "${nothing[@]}" num-buffers=120 ! "$format" ! all. filesrc location=/dev/fd/4 ! "${still[@]}" ! all. \
    3<"$here/chelsea.png" 4<"$here/kitten.jpg" 5>"$output"
