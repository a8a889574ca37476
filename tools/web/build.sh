#!/usr/bin/env bash
# Builds the web player into build/share/simbake/simplay.js, where build/bin/simbake finds it.
set -euo pipefail
cd "$(dirname "$0")/../.."
sources=$PWD/build/web/sources
packages=(giflib libjpeg-turbo libspng libwebp libzstd lua5.4 xxhash zlib)

if [[ $(cat "$sources/stamp" 2>/dev/null) != "${packages[*]}" ]]; then
    rm -rf "$sources"
    cmake/debian/sources.sh "$sources" "${packages[@]}"
    echo "${packages[*]}" >"$sources/stamp"
fi
export NODE_PATH=/usr/share/nodejs # Debian's Emscripten needs modules from there, where only Debian's Node.js looks
emcmake cmake -S tools/web -B build/web -G Ninja --log-level=WARNING -DSOURCES="$sources" -DSIMBAKE_WERROR="${CI:-OFF}" \
    -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_C_FLAGS_MINSIZEREL=-Os >/dev/null
cmake --build build/web "$@"
