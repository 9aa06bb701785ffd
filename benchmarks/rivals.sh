#!/usr/bin/env bash
# rivals.sh PHOTOS RIVAL_COMMAND...
# Times fctfdetect and a rival in turn, five times, on one thread and the same photos at 640x480.
# The rival is given the pictures as arguments, and must print "... N ms per picture" on standard error.
set -euo pipefail
build=$(dirname "$0")/../build
photos=${1:?usage: rivals.sh PHOTOS RIVAL_COMMAND...}
shift

frames=$(mktemp -d)
trap 'rm -r "$frames"' EXIT
# Every fifth photo, stretched once so that both read the same pixels.
find "$photos" -name '*.jpg' | sort | awk 'NR % 5 == 1' | while IFS= read -r photo; do
    ffmpeg -nostdin -v error -i "$photo" -s 640x480 -pix_fmt rgb24 "$frames/$(basename "$photo").png"
done

for _round in 1 2 3 4 5; do
    times=$(GST_PLUGIN_PATH=$build/gst-plugin "$build/benchmarks/fctf-benchmark" "$frames" --benchmark_format=json \
        --benchmark_filter=^fctfdetect/640x480/I420 | jq -r '[.benchmarks[].real_time] | join(" ")')
    theirs=$("$@" "$frames"/*.png 2>&1 >/dev/null | grep -oP '[0-9.]+(?= ms per picture)')
    awk -v rival="$theirs" '{ printf "rival %.2f ms; whole searches %.2f ms, %.2f times as fast; defaults %.2f ms, %.2f times\n",
        rival, $1, rival / $1, $2, rival / $2 }' <<<"$times"
done
