#!/usr/bin/env bash
# Runs the unit and plugin tests under ThreadSanitizer. It cannot see how Debian's oneTBB orders its tasks, so that
# is first built again with it.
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

# OpenCV is not instrumented, so it is kept to one thread.
export OPENCV_FOR_THREADS_NUM=1 LD_LIBRARY_PATH=$tbb/lib GST_REGISTRY_FORK=no
meson test -C build-threads --print-errorlogs --timeout-multiplier 4 unit plugin
