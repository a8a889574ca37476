cmake_minimum_required(VERSION 3.22)

file(STRINGS lib/include/simbake/base.h version_line REGEX "define SB_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(simbake VERSION ${version} LANGUAGES C
        DESCRIPTION "Converts animated content between simulators, to glTF, and to packages")

# Inside another project, the default is the libraries and `simbake` alone.
include(CMakeDependentOption)
option(SIMBAKE_TOOLKIT "Build more than the runtime" ON)
cmake_dependent_option(SIMBAKE_PLAYER "Build simplay" ${PROJECT_IS_TOP_LEVEL} SIMBAKE_TOOLKIT OFF)
cmake_dependent_option(SIMBAKE_ASSIMP "Build the helper for OBJ, FBX, COLLADA and the like" ${PROJECT_IS_TOP_LEVEL}
                       SIMBAKE_TOOLKIT OFF)
cmake_dependent_option(SIMBAKE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} SIMBAKE_TOOLKIT OFF)
option(SIMBAKE_INSTALL "Build what is installed, and the rules for it" ${PROJECT_IS_TOP_LEVEL})
option(SIMBAKE_LUA "Build the machine that runs .madState scripts" ON)
option(SIMBAKE_WERROR "Treat warnings as errors" OFF)

include(cmake/compiler.cmake)
include(cmake/systems.cmake)
include(cmake/libraries.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)

# Each layer sees the layers that it lists, and those that they see.
# The runtime takes only the core of base, which has no files, processes, threads or encodings.
add_layer(lib/base PART core LIBRARIES PkgConfig::xxhash ${math_library}
          SOURCES arena.c bytes.c diag.c geometry.c hash.c map.c number.c str.c text.c unicode.c version.c
                  os/c_locale.c os/memory.c)
add_layer(lib/scene SEES core)
add_layer(lib/runtime SEES scene LIBRARIES PkgConfig::zstd ${lua_library})
target_compile_options(sb_runtime PRIVATE ${vector_options})
add_public_library(runtime FILE simbake-runtime HEADERS base.h runtime.h world.h LAYERS runtime scene core
                   ABOUT "Plays simbake's packages")

if(SIMBAKE_TOOLKIT)
    add_layer(lib/base SEES core LIBRARIES PkgConfig::utf8proc Iconv::Iconv ${system_libraries})
    add_layer(lib/image SEES core LIBRARIES ${spng_library} PkgConfig::jpeg GIF::GIF PkgConfig::webp
                                            PkgConfig::tiff PkgConfig::deflate stb_headers)
    target_compile_options(sb_image PRIVATE ${vector_options})
    add_layer(lib/sound SEES core LIBRARIES PkgConfig::sndfile)
    add_layer(lib/media SEES image sound)
    add_public_library(media FILE simbake-media HEADERS media.h LAYERS media sound image
                       ABOVE runtime ABOUT "Decodes the images and sounds of simbake's packages")

    add_layer(lib/io SEES base LIBRARIES PkgConfig::xml PkgConfig::archive)
    add_layer(lib/builder SEES runtime base LIBRARIES ${meshoptimizer_library})
    add_layer(lib/analysis SEES builder)
    add_layer(lib/play SEES analysis)
    add_layer(lib/sample SEES play)
    add_layer(lib/bake SEES analysis image LIBRARIES PkgConfig::zstd)
    add_layer(lib/formats SEES sample image sound io LIBRARIES PkgConfig::zstd PkgConfig::zlib Freetype::Freetype)
    target_compile_definitions(sb_formats PRIVATE SB_PLAIN_FONT="${SIMBAKE_PLAIN_FONT}")
    embed_file(sb_formats bricks_schema pipelines/bricks.rng)
    add_layer(lib/convert SEES formats bake media)
    add_public_library(toolkit FILE simbake HEADERS simbake.h media.h
                       LAYERS convert formats bake sample play analysis builder io media sound image base
                       ABOVE runtime ABOUT "${PROJECT_DESCRIPTION}")

    add_layer(lib/pipeline SEES convert)
    embed_file(sb_pipeline pipeline_schema pipelines/pipeline.rng)
    add_layer(tools/common SEES base)
    include(cmake/support.cmake)
    add_program(tools/simbake SEES pipeline common)
endif()
if(SIMBAKE_ASSIMP)
    add_program(tools/simbake-assimp SEES formats common LIBRARIES PkgConfig::assimp)
    add_dependencies(simbake simbake-assimp)
    include(cmake/draco.cmake)
endif()
if(SIMBAKE_PLAYER)
    add_subdirectory(tools/simplay)
    add_executable(simbake::simplay ALIAS simplay)
endif()

if(SIMBAKE_INSTALL)
    include(cmake/install.cmake)
endif()

if(SIMBAKE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
