#!/usr/bin/env bash
# Builds the Debian packages into out/debs, from a copy of the tree so that the tree stays clean.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build debs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/fctf" out/debs
tar -c --exclude=./.git --exclude='./build*' --exclude=./out --exclude=__pycache__ . | tar -x -C "$work/fctf"
(cd "$work/fctf" && dpkg-buildpackage --build=binary --no-sign --jobs=auto)
# Those of an earlier version would be installed beside these by out/debs/*.deb.
rm -f out/debs/{fctf,gstreamer1.0-fctf,libfctf{0,1,-dev}}_*.deb
mv -v "$work"/*.deb out/debs
