#!/usr/bin/env bash
# Runs the threaded parts under ThreadSanitizer: the toy model's training, which the build does, and their tests.
# It cannot see how Debian's oneTBB orders its tasks, so that is first built again with it.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
tbb=$root/build-threads/tbb

scripts/install-packages.sh build test threads
if [[ ! -d $tbb/lib ]]; then
    mkdir -p "$tbb"
    (cd "$tbb" && "$root/scripts/private-apt.sh" "$(dpkg --print-architecture)" source onetbb)
    cmake -G Ninja -S "$tbb"/onetbb-*/ -B "$tbb/build" -DTBB_SANITIZE=thread -DTBB_TEST=OFF -DTBB_STRICT=OFF \
        -DTBBMALLOC_BUILD=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON -DCMAKE_INSTALL_PREFIX="$tbb"
    ninja -C "$tbb/build" install
fi
[[ -f build-threads/build.ninja ]] || meson setup build-threads --pkg-config-path "$tbb/lib/pkgconfig" \
    -Dtests=enabled -Db_sanitize=thread -Db_lundef=false -Doptimization=1 -Dcpp_args=-g1

export LD_LIBRARY_PATH=$tbb/lib GST_REGISTRY_FORK=no
GTEST_FILTER='CApi.*:Detector.*:*Stream*:Extremes.AHundred*' meson test -C build-threads --verbose unit
# GStreamer and Pango free their objects by counts that the sanitizer cannot see, so here it watches only fctf's code.
export TSAN_OPTIONS=ignore_interceptors_accesses=1
GTEST_FILTER='Drawing.Threads*' meson test -C build-threads --verbose unit
GTEST_FILTER='Live.*:Stress.*' meson test -C build-threads --verbose plugin
