find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Makes the target PkgConfig::<name>.
macro(find_module name module)
    pkg_check_modules(${name} REQUIRED QUIET IMPORTED_TARGET ${module})
endmacro()

find_module(xxhash libxxhash)
find_module(zstd libzstd)

if(SIMBAKE_TOOLKIT)
    find_package(meshoptimizer REQUIRED)
    find_module(zlib zlib)
    find_module(deflate libdeflate)
    find_module(spng spng)
    find_module(jpeg libturbojpeg)
    find_module(gif libgif)
    find_module(webp libwebp)
    find_module(xml libxml-2.0)
    find_module(jansson jansson)
    find_module(archive libarchive)

    find_path(stb_folder stb_dxt.h PATH_SUFFIXES stb REQUIRED)
    add_library(stb_headers INTERFACE)
    target_include_directories(stb_headers SYSTEM INTERFACE ${stb_folder})

    add_lazy_library(xml PkgConfig::xml)
    add_lazy_library(archive PkgConfig::archive)
    add_lazy_library(meshoptimizer meshoptimizer::meshoptimizer)
endif()

if(SIMBAKE_LUA)
    find_module(lua lua5.4)
    set(lua_library PkgConfig::lua)
    add_compile_definitions(SB_WITH_LUA)
endif()

if(SIMBAKE_ASSIMP)
    find_module(assimp assimp)
endif()

if(SIMBAKE_PLAYER)
    find_module(sdl sdl2)
    find_module(sdl_ttf SDL2_ttf)
endif()

if(SIMBAKE_TESTS)
    find_module(cmocka cmocka)
endif()
