cmake_minimum_required(VERSION 3.22)
project(simbake VERSION 0.1.0 LANGUAGES C)

option(SIMBAKE_PLAYER "Build simplay" ON)
option(SIMBAKE_ASSIMP "Build the helper for OBJ, FBX, COLLADA and the like" ON)
option(SIMBAKE_TESTS "Build the tests" ON)
option(SIMBAKE_LUA "Build the machine that runs .madState scripts" ON)
option(SIMBAKE_WERROR "Treat warnings as errors" OFF)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)

# Each layer sees the layers that it lists, and those that they see.
add_layer(lib/base LIBRARIES PkgConfig::xxhash Threads::Threads m)
add_layer(lib/runtime SEES base LIBRARIES PkgConfig::zstd ${lua_library})
add_layer(lib/image SEES base LIBRARIES PkgConfig::spng PkgConfig::jpeg PkgConfig::gif PkgConfig::webp
                                        PkgConfig::deflate stb_headers)
add_layer(lib/scene SEES runtime)
add_layer(lib/compile SEES scene)
add_layer(lib/formats SEES compile image LIBRARIES PkgConfig::zstd PkgConfig::zlib PkgConfig::xml PkgConfig::jansson)
embed_file(sb_formats bricks_schema pipelines/bricks.rng)
add_layer(lib/bake SEES compile image LIBRARIES meshoptimizer::meshoptimizer PkgConfig::zstd)
add_layer(lib/convert SEES formats bake)
add_layer(lib/pipeline SEES convert LIBRARIES PkgConfig::archive PkgConfig::jansson)
embed_file(sb_pipeline pipeline_schema pipelines/pipeline.rng)
add_layer(tools/common SEES base)

add_program(tools/simbake SEES pipeline common)
if(SIMBAKE_ASSIMP)
    add_program(tools/simbake-assimp SEES formats common LIBRARIES PkgConfig::assimp)
    add_dependencies(simbake simbake-assimp)
endif()
if(SIMBAKE_PLAYER)
    add_subdirectory(tools/simplay)
endif()

include(cmake/size.cmake)

if(SIMBAKE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
