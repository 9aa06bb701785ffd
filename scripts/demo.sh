#!/usr/bin/env bash
# Installs the packages, builds fctf, and annotates a video or picture: yours, or else the bundled ones.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
inputs=("$root/examples/chelsea.png" "$root/examples/kitten.jpg")
(($# == 0)) || inputs=("$1")
[[ -f ${inputs[0]} ]] || { echo "${inputs[0]}: no such file" >&2; exit 1; }

"$root/scripts/install-packages.sh" build
# A folder that was set up before the packages came has left these parts out.
again=()
[[ ! -f $root/build/build.ninja ]] || again=(--reconfigure)
meson setup "${again[@]}" "$root/build" "$root" -Dcli=enabled -Dgstreamer=enabled
meson compile -C "$root/build" gstfctf libfctf/fctf:executable
for input in "${inputs[@]}"; do
    meson devenv -C "$root/build" -w "$PWD" "$root/examples/annotate.sh" "$input" "$root/out"
done
