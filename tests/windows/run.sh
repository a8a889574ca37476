#!/usr/bin/env bash
# Builds for Windows with MinGW, and tests under Wine. It compares with the Linux build, which must be in build/bin.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$PWD/build/windows libraries=$PWD/build/windows-libraries

# Tests of tests/cli that ask the most of the system, and need neither the player nor what Wine hides, such as links.
cli_tests=(test_released_packages test_threads test_build.Increments.test_an_edit_that_keeps_size_and_time_is_seen)

# A Wine of our own, whose server outlives each program so that the next starts quickly.
start_wine() {
    export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all,err+virtual,err+module
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    export LC_ALL=C.UTF-8 WINEPATH="$libraries/debian/bin;$libraries/conda/Library/bin"
    unset DISPLAY WAYLAND_DISPLAY
    mkdir -p "$WINEPREFIX"
    wineserver --persistent=60 || true # one is running already
    trap 'wineserver --kill || true' EXIT # it may have ended already
    wineboot --init >"$build/wineboot.log" 2>&1
    for program in simbake simplay; do
        printf '#!/bin/sh\nexec wine "$0.exe" "$@"\n' >"$build/bin/$program"
        chmod +x "$build/bin/$program"
    done
}

cmake/windows/build.sh all
start_wine
# The two that are left out read thousands of inputs, which takes minutes in Wine.
ctest --test-dir "$build" --tests-regex '^unit' --exclude-regex 'hostile|short_cuts' --no-tests=error \
    --output-on-failure --timeout 300 --parallel "$(nproc)"
SIMBAKE_BIN=$build/bin PYTHONPATH=tests/cli:tests/windows /usr/bin/python3 -B -m unittest test_same test_zip "${cli_tests[@]}"
