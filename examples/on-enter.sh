#!/usr/bin/env bash
# ... | on-enter.sh COMMAND [ARGUMENT...]
# Reads fctflog's lines, and runs the command for each cat that enters, with that line on its standard input.
#
#   webcam.sh | on-enter.sh notify-send "A cat is here"
#   rtsp-events.sh rtsp://camera.local/live | on-enter.sh mosquitto_pub -t cats/enter -l
set -euo pipefail
: "${1:?usage: on-enter.sh COMMAND [ARGUMENT...]}"

# Each entering cat gets a line of its own. Lines that are not JSON, such as gst-launch's, are skipped.
jq --unbuffered --compact-output --raw-input \
    'fromjson? | objects | (.events[]? | select(.type == "enter")) as $event | .events = [$event]' |
    while IFS= read -r line; do
        "$@" <<<"$line" || echo "$1 failed" >&2
    done
