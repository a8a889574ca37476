#!/usr/bin/env bash
# Gathers the libraries for Windows in a folder: the large ones from conda-forge, built by MSVC, and the small ones
# built here from Debian's sources. Does nothing if that was done with these same scripts.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
folder=$(realpath -m "${1?name a folder}")
toolchain=$here/../../../cmake/mingw.cmake

stamp=$(cat "$here"/* "$toolchain" | sha256sum)
[[ ! -f $folder/stamp || $(<"$folder/stamp") != "$stamp" ]] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "The Windows test needs micromamba, to get zstd, libxml2 and others for Windows from conda-forge." >&2
    echo "Debian does not package it. Install it, put it on the PATH, and run this again." >&2
    exit 1
fi
rm -rf "$folder"
mkdir -p "$folder"/{sources,apt/lists/partial}

conda() {
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$folder/$1" --platform win-64 \
        --override-channels --channel conda-forge "${@:2}"
}
conda conda zstd zlib libdeflate libiconv libjpeg-turbo libwebp-base libtiff libarchive freetype
conda xml libxml2=2.13 # apart, since libarchive asks for a later one, whose package has no headers

# The system's own mirrors, with lists of our own, so that its settings stay as they are.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
    sort -u >"$folder/apt/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$folder/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt")
"${apt[@]}" update
sources=(cmocka flac giflib lame libogg libsdl2 libsndfile libspng libvorbis lua5.4 meshoptimizer mpg123 opus utf8proc
    xxhash)
(cd "$folder/sources" && "${apt[@]}" source "${sources[@]}" >/dev/null)

# cross_compile SOURCE_FOLDER [CMAKE_FLAG...]
cross_compile() {
    rm -rf "$folder/build"
    cmake -S "$1" -B "$folder/build" -G Ninja --log-level=ERROR -Wno-dev -Wno-deprecated --no-warn-unused-cli \
        --toolchain "$toolchain" --install-prefix "$folder/debian" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS_RELEASE="-O1 -w" -DCMAKE_FIND_ROOT_PATH="$folder/debian;$folder/conda/Library" \
        -DBUILD_{TESTING,PROGRAMS,EXAMPLES,DOCS}=OFF -DINSTALL_MANPAGES=OFF "${@:2}" >/dev/null
    cmake --build "$folder/build" -- --quiet
    cmake --install "$folder/build" >/dev/null
}
export PKG_CONFIG_PATH="" PKG_CONFIG_LIBDIR=$folder/debian/lib/pkgconfig
cd "$folder/sources"
cross_compile "$here" -DSOURCES="$PWD"
cross_compile libogg-*/
cross_compile libvorbis-*/
cross_compile flac-*/ -DBUILD_CXXLIBS=OFF -DWITH_{ASM,FORTIFY_SOURCE,STACK_PROTECTOR}=OFF
cross_compile mpg123-*/ports/cmake -DBUILD_LIBOUT123=OFF
cross_compile libsndfile-*/ -DBUILD_SHARED_LIBS=ON -DCMAKE_C_FLAGS_RELEASE="-O1 -w -DFLAC__NO_DLL" \
    -DCMAKE_C_STANDARD_LIBRARIES=-lshlwapi # which mpg123 calls
cd "$folder"
rm -rf "${folder:?}"/{apt,build,sources}
echo "$stamp" >"$folder/stamp"
