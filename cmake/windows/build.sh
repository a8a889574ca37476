#!/usr/bin/env bash
# Builds the programs for Windows with MinGW, and any further targets that are named, in build/windows; and zips them.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build/windows libraries=$(realpath -m build/windows-libraries)

cmake/windows/libraries/make.sh "$libraries"
export PKG_CONFIG_PATH="" PKG_CONFIG_LIBDIR=$libraries/debian/lib/pkgconfig:$libraries/conda/Library/lib/pkgconfig
cmake -B "$build" -G Ninja --log-level=WARNING --toolchain cmake/mingw.cmake \
    -DCMAKE_FIND_ROOT_PATH="$libraries/debian;$libraries/conda/Library" -DCMAKE_CROSSCOMPILING_EMULATOR=wine \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE=-O2 ${CI:+-DSIMBAKE_WERROR=ON} >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target simbake simplay "$@"
/usr/bin/python3 -B cmake/windows/package.py "$build" "$libraries" build
