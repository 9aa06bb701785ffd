#!/usr/bin/env bash
# Installs the Debian 12 packages of each group named: build, test or lint. Does nothing if they are there.
set -euo pipefail

declare -A groups=(
    [build]="g++ meson ninja-build pkg-config python3 libhwy-dev libtbb-dev zlib1g-dev nlohmann-json3-dev
        libopencv-dev libeigen3-dev libcli11-dev libtomlplusplus-dev libcsv-dev libstb-dev
        libexif-dev libpugixml-dev libturbojpeg0-dev libspng-dev libwebp-dev libtiff-dev
        libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools gstreamer1.0-plugins-base-apps
        gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly
        gstreamer1.0-libav"
    [test]="libgtest-dev libgmock-dev libbenchmark-dev liblinear-dev gstreamer1.0-opencv opencv-data ffmpeg jq
        mosquitto mosquitto-clients python3-gi gir1.2-gstreamer-1.0 gir1.2-gst-plugins-base-1.0
        gir1.2-gst-rtsp-server-1.0 python3-matplotlib"
    [lint]="clang-format clang-tidy shellcheck flake8 mypy git"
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
