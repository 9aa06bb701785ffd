#!/usr/bin/env bash
# annotate.sh FILE [FOLDER]
# Writes a video or picture as an MP4 with its cats drawn and its sound kept, and the poses as JSON Lines.
# FCTF_OPTIONS holds any properties for fctfdetect.
set -euo pipefail
input=${1:?usage: annotate.sh FILE [FOLDER]}
name=$(basename -- "$input")
output=${2:-.}/${name%.*}-cats
read -ra options <<<"${FCTF_OPTIONS:-}"

streams=$(LC_ALL=C gst-discoverer-1.0 "$(realpath -- "$input")" 2>&1) || true
if ! grep -Eq '^ *video(\(image\))?( #[0-9]+)?:' <<<"$streams"; then
    echo "$input: not a video or picture that GStreamer can read" >&2
    exit 1
fi
still=()
if grep -Eq '^ *video\(image\)' <<<"$streams"; then
    still=(imagefreeze num-buffers=90 ! 'video/x-raw,framerate=30/1' !)
fi
sound=()
if grep -Eq '^ *audio( #[0-9]+)?:' <<<"$streams"; then
    sound=(decoder. ! audio/x-raw ! queue ! audioconvert ! audioresample ! avenc_aac !
        queue max-size-time=0 max-size-buffers=0 ! muxer.)
fi

# gst-launch-1.0 reads ! and quotes in its arguments as its own, so the files are handed over already open.
mkdir -p -- "$(dirname -- "$output")"
gst-launch-1.0 -q -e filesrc location=/dev/fd/3 ! decodebin name=decoder \
    decoder. ! video/x-raw ! queue ! videoconvert ! videoflip video-direction=auto ! "${still[@]}" \
    fctfdetect "${options[@]}" ! fctflog location=/dev/fd/4 ! videoconvert ! videoscale ! \
    'video/x-raw,format=I420,width=[2,32768,2],height=[2,32768,2]' ! fctfoverlay ! \
    x264enc speed-preset=veryfast pass=qual ! mp4mux name=muxer ! filesink location=/dev/fd/5 "${sound[@]}" \
    3<"$input" 4>"$output.jsonl" 5>"$output.mp4"

echo "The annotated video is $output.mp4"
echo "The poses are in $output.jsonl"
