#!/usr/bin/env bash
# annotate.sh FILE [FOLDER]
# Writes a video or picture as an MP4 with its cats drawn and its sound kept, and the poses as JSON Lines.
# They are FOLDER/NAME-cats.mp4 and .jsonl, or NAME-cats-2 and so on if other files have those names.
# FCTF_OPTIONS holds any properties for fctfdetect.
set -euo pipefail
input=${1:?usage: annotate.sh FILE [FOLDER]}
name=$(basename -- "$input")
folder=${2:-.}
read -ra options <<<"${FCTF_OPTIONS:-}"
hash gst-launch-1.0 gst-typefind-1.0 gst-discoverer-1.0

refuse() {
    echo "$input: $1" >&2
    exit 1
}

streams_of() {
    LC_ALL=C gst-discoverer-1.0 "$(realpath -- "$1")" 2>&1 || true
}

has_video() {
    grep -Eq '^ *video(\(image\))?( #[0-9]+)?:' <<<"$1"
}

# gst-launch-1.0 reads ! and quotes in its arguments as its own, so files are handed over already open.
kind=$(gst-typefind-1.0 /dev/fd/3 3<"$input" 2>&1) || true
[[ $kind != *image/gif* ]] || refuse "GStreamer cannot read a GIF; convert it to MP4 first"
[[ ${name,,} != *.mjp?(e)g ]] || refuse "a raw MJPEG stream has no timing; put it in an AVI or MP4 file first"
streams=$(streams_of "$input")
has_video "$streams" || refuse "not a video or picture that GStreamer can read"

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

mkdir -p -- "$folder"
work=$(mktemp -d -- "$folder/.annotate.XXXXXX")
launcher=
trap '[[ -z $launcher ]] || kill "$launcher" 2>/dev/null || true; rm -rf -- "$work"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
gst-launch-1.0 -q filesrc location=/dev/fd/3 ! "${decode[@]}" \
    decoder. ! video/x-raw ! queue ! videoconvert ! videoflip video-direction=auto ! "${still[@]}" \
    fctfdetect "${options[@]}" ! fctflog location=/dev/fd/4 ! videoconvert ! videoscale ! \
    'video/x-raw,format=I420,width=[2,32768,2],height=[2,32768,2]' ! fctfoverlay ! \
    x264enc speed-preset=veryfast pass=qual ! mp4mux name=muxer ! filesink location=/dev/fd/5 "${sound[@]}" \
    3<"$input" 4>"$work/new.jsonl" 5>"$work/new.mp4" &
launcher=$!
status=0
wait "$launcher" || status=$?
launcher=
((status == 0)) || exit "$status"
# gst-launch-1.0 reports success when it is interrupted, but the MP4 then has no index.
has_video "$(streams_of "$work/new.mp4")" || refuse "interrupted before the end"

# A hidden file beside each result says what it was made from and what it held. Only such a result is replaced.
origin=$(sha256sum -- "$(realpath -- "$input")")
record_of() {
    echo "$origin"
    sha256sum <"$1.mp4"
    sha256sum <"$1.jsonl"
}
is_free() {
    local file
    for file in "$folder/$1".{mp4,jsonl}; do
        if [[ -e $file || -L $file ]]; then
            record_of "$folder/$1" 2>/dev/null | cmp -s - "$folder/.$1.sha256"
            return
        fi
    done
}
record_of "$work/new" >"$work/record"
sync -- "$work"/*
exec 9<"$folder"
flock 9
result=${name%.*}-cats
for ((number = 2; ; ++number)); do
    ! is_free "$result" || break
    result=${name%.*}-cats-$number
done
trap '' INT TERM
mv -- "$work/new.jsonl" "$folder/$result.jsonl"
mv -- "$work/new.mp4" "$folder/$result.mp4"
mv -- "$work/record" "$folder/.$result.sha256"

echo "The annotated video is $folder/$result.mp4"
echo "The poses are in $folder/$result.jsonl"
