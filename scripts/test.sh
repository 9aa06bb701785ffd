#!/usr/bin/env bash
# Installs the packages, builds everything and runs the tests. Arguments are options for the build.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test
if [[ -f build/build.ninja ]]; then
    meson setup --reconfigure build -Dtests=enabled "$@"
else
    meson setup build -Dtests=enabled "$@"
fi
meson compile -C build
meson test -C build --print-errorlogs
