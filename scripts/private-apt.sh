#!/usr/bin/env bash
# private-apt.sh ARCHITECTURE ARGUMENT...
# Runs apt-get in this folder with lists of its own, which have the sources too. The system is not changed.
set -euo pipefail
mkdir -p apt/lists/partial
release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
printf '%s\n' {deb,deb-src}" $mirror $release main" >apt/sources.list
options=(-q -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o APT::Sandbox::User="$(id -un)"
    -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD/apt")
apt-get "${options[@]}" update
apt-get "${options[@]}" "${@:2}"
