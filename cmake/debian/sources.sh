#!/usr/bin/env bash
# Unpacks Debian's source packages in a folder, for a build for another system.
set -euo pipefail
folder=$(realpath -m "${1?name a folder, and then the packages}")
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$folder" "$state/lists/partial"

# The system's own mirrors, with lists of our own, so that its settings stay as they are.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
    sort -u >"$state/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
cd "$folder"
"${apt[@]}" source "${@:2}" >/dev/null
