#!/usr/bin/env bash
# Installs the Debian 12 packages of each group named. Does nothing if they are there.
set -euo pipefail

build_depends=$(sed -n 's/^ \([a-z0-9.+-]*\),$/\1/p' "$(dirname "$0")/../debian/control")

declare -A groups=(
    [build]="$build_depends g++ gstreamer1.0-tools gstreamer1.0-plugins-base-apps
        gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly
        gstreamer1.0-libav"
    [test]="libgtest-dev libgmock-dev libbenchmark-dev liblinear-dev gstreamer1.0-opencv opencv-data ffmpeg jq
        mosquitto mosquitto-clients python3-gi gir1.2-gstreamer-1.0 gir1.2-gst-plugins-base-1.0
        gir1.2-gst-rtsp-server-1.0 python3-matplotlib python3-pil parallel bzip2"
    [lint]="clang-format clang-tidy shellcheck flake8 mypy git"
    [debs]="build-essential debhelper"
    [fuzz]="clang libclang-rt-dev llvm"
    [threads]="cmake dpkg-dev"
    [arm]="g++-aarch64-linux-gnu qemu-user"
)

missing=()
for group in "$@"; do
    for package in ${groups[$group]:?no such group}; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
done

if ((${#missing[@]})); then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update
    "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
fi
