#!/usr/bin/env bash
# many-videos.sh VIDEO...
# Searches the videos side by side with GNU parallel, and prints their events with each file's name as the source.
# FCTF_OPTIONS holds any properties for fctfdetect. To share the work with other machines that have fctf and bash:
#   PARALLEL='--sshlogin :,den,attic --transferfile {} --workdir ... --cleanup' many-videos.sh ./*.mp4
set -euo pipefail
(($#)) || { echo "usage: many-videos.sh VIDEO..." >&2; exit 2; }

# gst-launch-1.0 reads ! and quotes in its arguments as its own, so the file is handed over already open.
# It can hang on a file that is no video, so that is ruled out first.
search() {
    set -o pipefail
    hash gst-launch-1.0 gst-discoverer-1.0 jq || return
    read -ra options <<<"${FCTF_OPTIONS:-}"
    # shellcheck disable=SC2094 # jq is given only the name
    if [[ $(LC_ALL=C gst-discoverer-1.0 "$(realpath -- "$1")" 2>&1) != *' video #'* ]] ||
        ! gst-launch-1.0 -q filesrc location=/dev/fd/3 ! decodebin ! videoconvert ! \
            fctfdetect threads=1 "${options[@]}" ! fctflog mode=events ! fakesink 3<"$1" |
        jq -c --arg source "$1" '{$source} + .'; then
        echo "$1: could not be searched to its end" >&2
        return 1
    fi
}
export -f search

printf '%s\0' "$@" | PARALLEL_SHELL=bash parallel --null --keep-order --env search --env FCTF_OPTIONS search {}
