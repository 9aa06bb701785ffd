#!/usr/bin/env bash
# Installs the packages, builds fctf, and annotates a video or picture: yours, or else the bundled one.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
input=${1:-$root/examples/chelsea.png}
[[ -f $input ]] || { echo "$input: no such file" >&2; exit 1; }

"$root/scripts/install-packages.sh" build
[[ -f $root/build/build.ninja ]] || meson setup "$root/build" "$root"
meson compile -C "$root/build" gstfctf libfctf/fctf:executable
meson devenv -C "$root/build" -w "$PWD" "$root/examples/annotate.sh" "$input" "$root/out"
