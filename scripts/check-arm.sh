#!/usr/bin/env bash
# check-arm.sh [VIDEO...]
# Cross-builds the library for aarch64, and checks under qemu-user that its reports equal those of this machine's
# build: on the videos, or else on the bundled photo as it turns. It needs the build folder of scripts/test.sh.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
work=$root/build-arm
sysroot=$work/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu
"$root/scripts/install-packages.sh" build test arm

if [[ ! -f $work/build/build.ninja ]]; then
    mkdir -p "$work/apt/archives/partial" "$sysroot/usr/lib"
    ln -sfn usr/lib "$sysroot/lib"
    (cd "$work" && "$root/scripts/private-apt.sh" arm64 install --download-only --yes --no-install-recommends \
        libhwy-dev libpango1.0-dev libtbb-dev nlohmann-json3-dev zlib1g-dev)
    for package in "$work"/apt/archives/*.deb; do
        # The cross compiler has its own C and C++ libraries.
        [[ $package =~ /(libc6|libgcc|libstdc|linux-libc)[^/]*$ ]] ||
            dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$sysroot"
    done
    ln -sf libz.so.1 "$libraries/libz.so"
    cat >"$work/cross.ini" <<EOF
[binaries]
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'

[properties]
sys_root = '$sysroot'
pkg_config_libdir = ['$libraries/pkgconfig', '$sysroot/usr/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'armv8-a'
endian = 'little'
EOF
    meson setup "$work/build" "$root" --cross-file "$work/cross.ini" -Dcli=disabled -Dgstreamer=disabled -Dwerror=true
fi
meson compile -C "$work/build"
meson compile -C "$root/build" libfctf/fctf:shared_library

example=(-I"$root/libfctf/include" "$root/examples/embedding/raw_frames.c" -lfctf)
cc "${example[@]}" -L"$root/build/libfctf" -Wl,-rpath,"$root/build/libfctf" -o "$work/native"
aarch64-linux-gnu-gcc "${example[@]}" -L"$work/build/libfctf" -Wl,-rpath,"$work/build/libfctf:$libraries" -o "$work/arm"

if (($# == 0)); then
    ffmpeg -v error -y -loop 1 -t 4 -i "$root/examples/chelsea.png" -vf 'pad=900:700:200:200,rotate=t/4' "$work/turning.avi"
    set -- "$work/turning.avi"
fi
for video in "$@"; do
    ffmpeg -v error -y -i "$video" -s 640x480 -pix_fmt gray -f rawvideo "$work/frames"
    "$work/native" 640 480 <"$work/frames" >"$work/native.jsonl"
    qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" -cpu cortex-a72 "$work/arm" 640 480 \
        <"$work/frames" >"$work/arm.jsonl"
    cmp "$work/native.jsonl" "$work/arm.jsonl"
    echo "$video: $(jq -rs '"\(length) equal reports, with \([.[].cats[]] | length) poses"' "$work/arm.jsonl")"
done
