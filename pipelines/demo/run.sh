#!/usr/bin/env bash
# Builds the demo station's release, and plays the package; with no display, saves a picture of it.
set -euo pipefail

if (($# != 2)); then
    echo "usage: $0 BIN_FOLDER OUT_FOLDER" >&2
    exit 2
fi
bin=$1 out=$2
clock=(--clock 10:08:30)
camera=(--yaw 207 --pitch 15 --target -1.5,2.2,2 --distance 51)

show() {
    echo "\$ $*"
    "$@"
}

show "$bin/simbake" build "$(dirname "$0")/release.xml" --var out="$out"
if [[ -f $bin/../share/simbake/simplay.js ]]; then
    show "$bin/simbake" convert "$out/station.sbpk" "$out/station.html" "${clock[@]}"
else
    echo "After ./run web, this also writes the station as a web page."
fi
echo "To ride a short line afterwards: $bin/simplay $out/line.sbpk"
if [[ -n ${DISPLAY-}${WAYLAND_DISPLAY-} ]]; then
    show "$bin/simplay" "$out/station.sbpk" "${clock[@]}" "${camera[@]}" && exit
    echo "No window could be opened, so here is a picture instead." >&2
fi
show "$bin/simplay" "$out/station.sbpk" "${clock[@]}" "${camera[@]}" --at 2.25 --size 1600x900 \
    --screenshot "$out/station.png"
