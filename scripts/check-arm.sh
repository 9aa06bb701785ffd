#!/usr/bin/env bash
# check-arm.sh [VIDEO...]
# Cross-builds fctf for aarch64, and checks under qemu-user that the library's, the plugin's and the command's reports
# equal those of this machine's build: on the videos, or else on the bundled photo as it turns.
# It needs the build folder of scripts/test.sh.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
work=$root/build-arm
sysroot=$work/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu
search=$libraries:$libraries/blas:$libraries/lapack:$sysroot/usr/lib
"$root/scripts/install-packages.sh" build test arm

if [[ ! -f $work/build/build.ninja ]]; then
    mkdir -p "$work/apt/archives/partial" "$sysroot/usr/lib"
    ln -sfn usr/lib "$sysroot/lib"
    mapfile -t packages < <(sed -n 's/^ \([^ ]*-dev\),$/\1/p' "$root/debian/control")
    (cd "$work" && "$root/scripts/private-apt.sh" arm64 install --download-only --yes --no-install-recommends \
        "${packages[@]}" gstreamer1.0-tools gstreamer1.0-plugins-base)
    for package in "$work"/apt/archives/*.deb; do
        # The cross compiler has its own C and C++ libraries.
        [[ $package =~ /(libc6|libgcc|libstdc|linux-libc)[^/]*$ ]] ||
            dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$sysroot"
    done
    find "$libraries" -lname '/*' -printf "$sysroot%l\0%p\0" | xargs -0 -n 2 ln -sfn
    cat >"$work/cross.ini" <<EOF
[binaries]
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'

[built-in options]
cpp_args = ['-isystem', '$sysroot/usr/include', '-isystem', '$sysroot/usr/include/aarch64-linux-gnu']
cpp_link_args = ['-L$libraries', '-Wl,-rpath-link,$search']

[properties]
sys_root = '$sysroot'
pkg_config_libdir = ['$libraries/pkgconfig', '$sysroot/usr/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'armv8-a'
endian = 'little'
EOF
    meson setup "$work/build" "$root" --cross-file "$work/cross.ini" -Dcli=enabled -Dgstreamer=enabled -Dwerror=true
fi
meson compile -C "$work/build"
meson compile -C "$root/build" libfctf/fctf:shared_library libfctf/fctf:executable gstfctf

example=(-I"$root/libfctf/include" "$root/examples/embedding/raw_frames.c" -lfctf)
cc "${example[@]}" -L"$root/build/libfctf" -Wl,-rpath,"$root/build/libfctf" -o "$work/native"
aarch64-linux-gnu-gcc "${example[@]}" -L"$work/build/libfctf" -Wl,-rpath,"$work/build/libfctf:$libraries" -o "$work/arm"

on_arm() {
    GST_PLUGIN_PATH=$work/build/gst-plugin GST_PLUGIN_SYSTEM_PATH=$libraries/gstreamer-1.0 GST_REGISTRY_FORK=no \
        GST_REGISTRY=$work/registry qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$search" \
        -cpu cortex-a72 "$@"
}

compare() {
    cmp "$work/native.jsonl" "$work/arm.jsonl"
    echo "$1: $(jq -rs '"\(length) equal reports, with \([.[].cats[]] | length) poses"' "$work/arm.jsonl")"
}

"$root/build/libfctf/fctf" detect "$root/examples" >"$work/native.jsonl"
on_arm "$work/build/libfctf/fctf" detect "$root/examples" >"$work/arm.jsonl"
compare "the command"

if (($# == 0)); then
    ffmpeg -v error -y -loop 1 -t 4 -i "$root/examples/chelsea.png" -vf 'pad=900:700:200:200,rotate=t/4' "$work/turning.avi"
    set -- "$work/turning.avi"
fi
for video in "$@"; do
    ffmpeg -v error -y -i "$video" -s 640x480 -pix_fmt gray -f rawvideo "$work/frames"
    "$work/native" 640 480 <"$work/frames" >"$work/native.jsonl"
    on_arm "$work/arm" 640 480 <"$work/frames" >"$work/arm.jsonl"
    compare "the library on $video"
    pipeline=(-q filesrc location="$work/frames" ! rawvideoparse format=gray8 width=640 height=480 ! fctfdetect
        ! fctfcrop ! fctfoverlay ! fctflog ! fakesink)
    GST_PLUGIN_PATH=$root/build/gst-plugin gst-launch-1.0 "${pipeline[@]}" >"$work/native.jsonl"
    on_arm "$sysroot/usr/bin/gst-launch-1.0" "${pipeline[@]}" >"$work/arm.jsonl"
    compare "the plugin on $video"
done
