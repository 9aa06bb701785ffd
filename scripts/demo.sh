#!/usr/bin/env bash
# demo.sh [VIDEO, FOLDER OR PICTURE]
# Installs the packages, builds fctf, and finds the visits in your recordings, or else in a sample.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
(($# == 0)) || [[ -e $1 ]] || { echo "$1: no such file" >&2; exit 1; }

"$root/scripts/install-packages.sh" build
# A folder that was set up before the packages came has left these parts out.
again=()
[[ ! -f $root/build/build.ninja ]] || again=(--reconfigure)
meson setup "${again[@]}" "$root/build" "$root" -Dcli=enabled -Dgstreamer=enabled
meson compile -C "$root/build" gstfctf libfctf/fctf:executable

fctf=$root/build/libfctf/fctf
input=${1:-$root/out/sample.mp4}
if [[ ! -e $input ]]; then
    mkdir -p "$root/out"
    "$root/examples/sample-video.sh" "$input.part"
    mv "$input.part" "$input"
fi
if [[ ${input,,} =~ \.(jpe?g|png|webp|tiff?|heic|avif|gif|bmp)$ ]]; then
    "$fctf" detect --draw "$root/out" -- "$input"
    echo "The picture, with its cats drawn, is in $root/out" >&2
else
    "$fctf" scan --annotate --out "$root/out" -- "$input"
fi
