#!/usr/bin/env bash
# annotate.sh FILE [FOLDER]
# Writes a video or picture as an MP4 with its cats drawn and its sound kept, and the poses as JSON Lines.
# FCTF_OPTIONS holds any properties for fctfdetect.
set -euo pipefail
input=${1:?usage: annotate.sh FILE [FOLDER]}
name=$(basename -- "$input")
output=${2:-.}/${name%.*}-cats
read -ra options <<<"${FCTF_OPTIONS:-}"
hash gst-launch-1.0 gst-typefind-1.0 gst-discoverer-1.0

refuse() {
    echo "$input: $1" >&2
    exit 1
}

# gst-launch-1.0 reads ! and quotes in its arguments as its own, so files are handed over already open.
kind=$(gst-typefind-1.0 /dev/fd/3 3<"$input" 2>&1) || true
[[ $kind != *image/gif* ]] || refuse "GStreamer cannot read a GIF; convert it to MP4 first"
[[ ${name,,} != *.mjp?(e)g ]] || refuse "a raw MJPEG stream has no timing; put it in an AVI or MP4 file first"
streams=$(LC_ALL=C gst-discoverer-1.0 "$(realpath -- "$input")" 2>&1) || true
grep -Eq '^ *video(\(image\))?( #[0-9]+)?:' <<<"$streams" || refuse "not a video or picture that GStreamer can read"

# Only jpegparse reads a photo's EXIF orientation.
decode=(decodebin name=decoder)
if [[ $kind == *image/jpeg* ]]; then
    # gst-launch-1.0 can hang on an error that comes at once, as a cut photo's does.
    timeout 5 gst-launch-1.0 -q filesrc location=/dev/fd/3 ! jpegparse ! fakesink 3<"$input" &>/dev/null ||
        refuse "the picture is damaged or cut short"
    decode=(jpegparse ! "${decode[@]}")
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

mkdir -p -- "$(dirname -- "$output")"
trap 'rm -f -- "$output".{jsonl,mp4}.part' EXIT
# In GStreamer 1.22, videoflip leaves the orientation tag as it was, so fctfdetect must ignore it.
gst-launch-1.0 -q filesrc location=/dev/fd/3 ! "${decode[@]}" \
    decoder. ! video/x-raw ! queue ! videoconvert ! videoflip video-direction=auto ! "${still[@]}" \
    fctfdetect orientation=identity "${options[@]}" ! fctflog location=/dev/fd/4 ! videoconvert ! videoscale ! \
    'video/x-raw,format=I420,width=[2,32768,2],height=[2,32768,2]' ! fctfoverlay ! \
    x264enc speed-preset=veryfast pass=qual ! mp4mux name=muxer ! filesink location=/dev/fd/5 "${sound[@]}" \
    3<"$input" 4>"$output.jsonl.part" 5>"$output.mp4.part"
mv -- "$output.jsonl.part" "$output.jsonl"
mv -- "$output.mp4.part" "$output.mp4"

echo "The annotated video is $output.mp4"
echo "The poses are in $output.jsonl"
