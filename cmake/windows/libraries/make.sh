#!/usr/bin/env bash
# Gathers the libraries for Windows in a folder: some from conda-forge, built by MSVC, and the rest built here from
# Debian's sources. Does nothing if that was done with these same scripts, and otherwise goes on from what is there.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
folder=$(realpath -m "${1?name a folder}")
toolchain=$here/../../../cmake/mingw.cmake

stamp=$(cat "$here"/*.* "$here"/models/* "$toolchain" | sha256sum)
[[ ! -f $folder/stamp || $(<"$folder/stamp") != "$stamp" ]] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "Building for Windows needs micromamba, to get zstd, libxml2 and others for Windows from conda-forge." >&2
    echo "Debian does not package it. Install it, put it on the PATH, and run this again." >&2
    exit 1
fi

[[ -d $folder/conda/Library ]] ||
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$folder/conda" --platform win-64 \
        --override-channels --channel conda-forge \
        bzip2 libdeflate libiconv libjpeg-turbo libtiff libwebp-base libxml2=2.13 zlib zstd

# conda-forge has libarchive too, but linked with LZO, whose GPL would then cover the zip.
missing=()
for package in assimp cmocka draco flac freetype giflib lame libarchive libogg libsdl2 libsdl2-ttf libsndfile libspng \
    libvorbis lua5.4 meshoptimizer minizip mpg123 opus utf8proc xxhash xz-utils; do
    compgen -G "$folder/sources/$package-[0-9]*/" >/dev/null || missing+=("$package")
done
((${#missing[@]} == 0)) || "$here/../../debian/sources.sh" "$folder/sources" "${missing[@]}"
cd "$folder/sources"

# cross_compile SOURCE_FOLDER [CMAKE_FLAG...]
cross_compile() {
    local build=$folder/build/$(basename "$1")
    mkdir -p "$build"
    cmake -S "$1" -B "$build" -G Ninja --log-level=ERROR -Wno-dev -Wno-deprecated --no-warn-unused-cli \
        --toolchain "$toolchain" --install-prefix "$folder/debian" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O1 -w -DNDEBUG" -DCMAKE_FIND_ROOT_PATH="$folder/debian;$folder/conda/Library" \
        -DBUILD_{TESTING,PROGRAMS,EXAMPLES,DOCS}=OFF -DINSTALL_MANPAGES=OFF "${@:2}" >"$build.log" 2>&1 ||
        { cat "$build.log" && false; }
    cmake --build "$build" --parallel "$(nproc)" -- --quiet
    cmake --install "$build" >/dev/null
}
export PKG_CONFIG_PATH="" PKG_CONFIG_LIBDIR=$folder/debian/lib/pkgconfig
cross_compile libogg-*/
cross_compile libvorbis-*/
cross_compile flac-*/ -DBUILD_CXXLIBS=OFF -DWITH_{ASM,FORTIFY_SOURCE,STACK_PROTECTOR}=OFF
cross_compile mpg123-*/ports/cmake -DBUILD_LIBOUT123=OFF
cross_compile libsdl2-[0-9]*/ -DSDL_{STATIC,TEST,RENDER_D3D,DIRECTX,VULKAN,JOYSTICK,HAPTIC,HIDAPI,SENSOR,POWER}=OFF \
    -DSDL_WASAPI=ON -DSDL2_DISABLE_SDL2MAIN=ON
cross_compile xz-utils-*/
# As in its later releases. Otherwise it rewrites a name that is not UTF-8 and has a backslash, and loses its letters.
sed -i 's/mbflag = 0;/mbflag = MB_ERR_INVALID_CHARS;/' libarchive-*/libarchive/archive_string.c
cross_compile libarchive-*/ -DENABLE_{TAR,CPIO,CAT,TEST,WERROR,OPENSSL,LZ4,LIBB2,LIBXML2,EXPAT,PCREPOSIX,ACL,XATTR}=OFF \
    -DCMAKE_C_FLAGS_RELEASE="-O1 -w -DLZMA_API_STATIC" -DCMAKE_CROSSCOMPILING_EMULATOR=false # its one probe that runs should fail
cross_compile freetype-*/ -DFT_DISABLE_{ZLIB,BZIP2,PNG,HARFBUZZ,BROTLI}=ON
cross_compile libsdl2-ttf-*/ -DSDL2TTF_{SAMPLES,VENDORED}=OFF
cross_compile "$here" -DSOURCES="$PWD"
cross_compile libsndfile-*/ -DBUILD_SHARED_LIBS=ON -DCMAKE_C_FLAGS_RELEASE="-O1 -w -DFLAC__NO_DLL" \
    -DCMAKE_C_STANDARD_LIBRARIES=-lshlwapi # which mpg123 calls
cross_compile "$here/models" -DSOURCES="$PWD"
echo "$stamp" >"$folder/stamp"
