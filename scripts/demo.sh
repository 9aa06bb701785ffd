#!/usr/bin/env bash
# Installs the packages, builds fctf, and annotates a video or picture: yours, or else the bundled one.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
input=${1:-$root/examples/chelsea.png}
[[ -f $input ]] || { echo "$input: no such file" >&2; exit 1; }

"$root/scripts/install-packages.sh" build
# A folder that was set up before the packages came has left these parts out.
again=()
[[ ! -f $root/build/build.ninja ]] || again=(--reconfigure)
meson setup "${again[@]}" "$root/build" "$root" -Dcli=enabled -Dgstreamer=enabled
meson compile -C "$root/build" gstfctf libfctf/fctf:executable
meson devenv -C "$root/build" -w "$PWD" "$root/examples/annotate.sh" "$input" "$root/out"
