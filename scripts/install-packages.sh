#!/usr/bin/env bash
# Installs the Debian packages of each group named. Does nothing if they are there.
set -euo pipefail

# Each of the Build-Depends as one word, with its versions and alternatives.
build_depends=$(sed -n '/^ debhelper/d; /^ .*,$/s/[ ,]//gp; /^$/q' "$(dirname "$0")/../debian/control")

declare -A groups=(
    [build]="$build_depends g++ fonts-dejavu-core gstreamer1.0-tools gstreamer1.0-plugins-base-apps
        gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly
        gstreamer1.0-libav"
    [test]="libgtest-dev libgmock-dev libbenchmark-dev liblinear-dev gstreamer1.0-opencv opencv-data ffmpeg jq
        mosquitto mosquitto-clients openssl python3-gi gir1.2-gstreamer-1.0 gir1.2-gst-plugins-base-1.0
        gir1.2-gst-rtsp-server-1.0 python3-matplotlib python3-pil parallel bzip2 fonts-wqy-microhei
        cmake pybind11-dev python3-dev python3-numpy"
    [python]="g++ pkg-config python3-dev python3-venv libhwy-dev libtbb-dev zlib1g-dev libpango1.0-dev nlohmann-json3-dev
        fonts-dejavu-core"
    [lint]="clang-format clang-tidy-22 shellcheck flake8 mypy git"
    [debs]="build-essential debhelper"
    [fuzz]="clang libclang-rt-dev llvm"
    [threads]="cmake dpkg-dev"
    [arm]="g++-aarch64-linux-gnu qemu-user"
)

wanted=()
for group in "$@"; do
    for package in ${groups[$group]:?no such group}; do
        wanted+=("$package")
    done
done

satisfy=(apt-get satisfy --yes --no-install-recommends "${wanted[@]}")
if ! plan=$("${satisfy[@]}" --simulate 2>&1) || grep -q '^Inst ' <<<"$plan"; then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update
    "${as_root[@]}" "${satisfy[@]}"
fi
