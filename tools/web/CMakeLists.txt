# The web player: simplay's core in WebAssembly, and the page's scripts, as the one file simplay.js.
# `./run web` configures this with Emscripten, and with SOURCES as the folder of the libraries' sources.
cmake_minimum_required(VERSION 3.22)
project(simplay_web LANGUAGES C)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
option(SIMBAKE_WERROR "Treat warnings as errors" OFF)

include(libraries.cmake)
include(${root}/cmake/compiler.cmake)
include(${root}/cmake/embed.cmake)

# The layers that the player sees, as an archive from which the linker takes what is called. The files that are left
# out call libraries that only readers and writers need.
set(globs base scene runtime builder analysis play image media)
list(TRANSFORM globs REPLACE ".+" "${root}/lib/\\0/*.c")
file(GLOB_RECURSE layers CONFIGURE_DEPENDS ${globs} ${root}/tools/common/*.c)
list(FILTER layers EXCLUDE REGEX "/(win32[^/]*|[a-z]+_encode|tiff_decode|intact|meshopt|encoding)[.]c$")
add_library(layers STATIC ${layers} ${root}/lib/io/json_write.c)
target_compile_definitions(layers PUBLIC _XOPEN_SOURCE=700 SB_WITH_LUA)
target_include_directories(layers PUBLIC ${root}/lib ${root}/lib/include ${root}/tools ${PROJECT_BINARY_DIR}/installed)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed/simbake)
foreach(folder lib/base lib/play tools/common) # which simplay includes as they are installed
    cmake_path(GET folder FILENAME name)
    file(CREATE_LINK ${root}/${folder} ${PROJECT_BINARY_DIR}/installed/simbake/${name} SYMBOLIC)
endforeach()
target_link_libraries(layers PRIVATE xxhash libzstd giflib libwebp libspng libjpeg-turbo lua5.4)

# All of simplay but its window. This folder's audio.c, display.c and package_file.c stand in for simplay's.
set(player render/* clicks framing hearing levels playback player pointer recording variants)
list(TRANSFORM player REPLACE ".+" "${root}/tools/simplay/\\0.c")
file(GLOB sources CONFIGURE_DEPENDS *.c ${player})
add_executable(program ${sources})
target_link_libraries(program PRIVATE layers)
foreach(shader scene sky track)
    embed_file(program ${shader}_glsl ${root}/tools/simplay/render/${shader}.glsl)
endforeach()
target_link_options(program PRIVATE --no-entry -sMODULARIZE -sENVIRONMENT=web -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
                    -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sEXPORTED_RUNTIME_METHODS=ccall,GL,UTF8ToString
                    -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=8MB)

# Every page holds a copy of the libraries, so it must hold their licences too.
file(READ ${root}/LICENSE own_licence)
get_property(licences GLOBAL PROPERTY licences)
string(REPLACE "*/" "* /" licences "${licences}")
file(CONFIGURE OUTPUT licences.js @ONLY CONTENT [[
/*! simplay. It is built with Emscripten and musl (MIT), and is based in part on the work of the Independent JPEG Group.

@own_licence@@licences@*/
]])

# The program goes into the script compressed, since a page on the disk has no server to do that.
file(GLOB page CONFIGURE_DEPENDS page/*)
set(player_file ${PROJECT_BINARY_DIR}/../share/simbake/simplay.js)
add_custom_command(OUTPUT ${player_file}
                   COMMAND gzip --best --no-name --keep --force program.wasm
                   COMMAND esbuild ${PROJECT_SOURCE_DIR}/page/main.js --bundle --minify --target=es2022 --log-level=warning
                           --loader:.css=text --loader:.gz=base64 --inject:licences.js --outfile=${player_file}
                           --alias:simplay-glue=./program.js --alias:simplay-program=./program.wasm.gz
                   DEPENDS program ${page} ${PROJECT_BINARY_DIR}/licences.js
                   COMMENT "Bundling simplay.js" VERBATIM)
add_custom_target(web_player ALL DEPENDS ${player_file})
