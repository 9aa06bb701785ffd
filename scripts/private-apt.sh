#!/usr/bin/env bash
# private-apt.sh ARCHITECTURE ARGUMENT...
# Runs apt-get in this folder with lists of its own, which have the sources too. The system is not changed.
set -euo pipefail
mkdir -p apt/lists/partial
cat >apt/sources.list <<<$'deb http://deb.debian.org/debian bookworm main\ndeb-src http://deb.debian.org/debian bookworm main'
options=(-q -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o APT::Sandbox::User="$(id -un)"
    -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD/apt")
apt-get "${options[@]}" update
apt-get "${options[@]}" "${@:2}"
