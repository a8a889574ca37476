#!/usr/bin/env bash
# Builds for Windows with MinGW, and tests under Wine. It compares with the Linux build, which must be in build/bin.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build/windows libraries=$PWD/build/windows-libraries
roots=("$libraries"/{debian,xml/Library,conda/Library})

# Tests of tests/cli that ask the most of the system, and need neither the player nor what Wine hides, such as links.
cli_tests=(test_released_packages test_threads test_build.Increments.test_an_edit_that_keeps_size_and_time_is_seen)

joined() {
    local IFS=$1
    echo "${*:2}"
}

cross_compile() {
    local -x PKG_CONFIG_PATH="" PKG_CONFIG_LIBDIR
    PKG_CONFIG_LIBDIR=$(joined : "${roots[@]/%//lib/pkgconfig}")
    cmake -B "$build" -G Ninja --log-level=WARNING --toolchain cmake/mingw.cmake \
        -DCMAKE_FIND_ROOT_PATH="$(joined ';' "${roots[@]}")" -DCMAKE_CROSSCOMPILING_EMULATOR=wine \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2 \
        -DSIMBAKE_WERROR=ON -DSIMBAKE_PLAYER=OFF -DSIMBAKE_ASSIMP=OFF >/dev/null
    cmake --build "$build"
}

# These cannot be linked, for want of SDL and Assimp.
check_other_programs() {
    local flags=(-std=c11 -D_UCRT -DNOGDI -DSDL_MAIN_HANDLED -fsyntax-only -Wall -Wextra -Wno-missing-field-initializers -Werror
        -Ilib -Ilib/include -Itools -Ibuild/embedded/simplay -isystem "${roots[0]}/include" -isystem "${roots[0]}/include/SDL2")
    printf '%s\n' tools/{simplay,simbake-assimp}/*.c tools/simplay/os/win32*.c |
        xargs -n 4 -P "$(nproc)" x86_64-w64-mingw32-gcc "${flags[@]}"
}

# A Wine of our own, whose server outlives each program so that the next starts quickly.
start_wine() {
    export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all,err+virtual,err+module
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    export LC_ALL=C.UTF-8 WINEPATH
    WINEPATH=$(joined ';' "${roots[@]/%//bin}" "$(dirname "$(x86_64-w64-mingw32-g++ -print-file-name=libstdc++-6.dll)")")
    unset DISPLAY WAYLAND_DISPLAY
    mkdir -p "$WINEPREFIX"
    wineserver --persistent=60 || true # one is running already
    trap 'wineserver --kill' EXIT
    wineboot --init >"$build/wineboot.log" 2>&1
    printf '#!/bin/sh\nexec wine "$0.exe" "$@"\n' >"$build/bin/simbake"
    chmod +x "$build/bin/simbake"
}

tests/windows/libraries/make.sh "$libraries"
cross_compile
check_other_programs
start_wine
# The two that are left out read thousands of inputs, which takes minutes in Wine.
ctest --test-dir "$build" --tests-regex '^unit' --exclude-regex 'hostile|short_cuts' --no-tests=error \
    --output-on-failure --timeout 300 --parallel "$(nproc)"
SIMBAKE_BIN=$build/bin PYTHONPATH=tests/cli:tests/windows /usr/bin/python3 -B -m unittest test_same "${cli_tests[@]}"
