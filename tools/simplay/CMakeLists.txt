# simplay needs nothing but an installed simbake, so this folder also builds by itself.
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
    cmake_minimum_required(VERSION 3.22)
    project(simplay C)
    find_package(simbake REQUIRED COMPONENTS support media_static)
endif()

if(WIN32)
    file(GLOB sources CONFIGURE_DEPENDS *.c render/*.c os/win32*.c)
else()
    file(GLOB sources CONFIGURE_DEPENDS *.c render/*.c os/posix*.c)
endif()
add_executable(simplay ${sources})
set_target_properties(simplay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(simplay PRIVATE SDL_MAIN_HANDLED)
target_include_directories(simplay PRIVATE ..) # for "simplay/player.h"
foreach(shader canvas render/scene render/sky render/track)
    get_filename_component(name ${shader} NAME)
    embed_file(simplay ${name}_glsl ${CMAKE_CURRENT_SOURCE_DIR}/${shader}.glsl)
endforeach()

# SDL's modules would make a program with no console on Windows, so these are its CMake packages.
find_package(SDL2 2.24 CONFIG REQUIRED)
find_package(SDL2_ttf 2.20 CONFIG REQUIRED)
find_path(gles_folder GLES3/gl3.h REQUIRED)
target_include_directories(simplay SYSTEM PRIVATE ${gles_folder})
target_link_libraries(simplay PRIVATE simbake::support simbake::media_static SDL2::SDL2
                      $<IF:$<TARGET_EXISTS:SDL2_ttf::SDL2_ttf>,SDL2_ttf::SDL2_ttf,SDL2_ttf::SDL2_ttf-static>)
if(NOT WIN32)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(fontconfig REQUIRED QUIET IMPORTED_TARGET fontconfig>=2.13)
    target_link_libraries(simplay PRIVATE PkgConfig::fontconfig)
endif()
