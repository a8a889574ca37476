# Each version has every call and file that we use. pkg-config finds those that both Debian and vcpkg give a
# module of one name.
find_package(PkgConfig REQUIRED)

# Makes the target PkgConfig::<name>.
macro(find_module name module)
    pkg_check_modules(${name} REQUIRED QUIET IMPORTED_TARGET ${module})
endmacro()

find_module(xxhash libxxhash>=0.8.0) # whose XXH3 gives the values that packages hold
find_module(zstd libzstd>=1.4.0)

if(SIMBAKE_TOOLKIT)
    find_package(Iconv REQUIRED)
    find_module(utf8proc libutf8proc>=2.4.0)
    find_module(zlib zlib>=1.2.11)
    find_module(deflate libdeflate>=1.9)
    find_module(jpeg libturbojpeg>=2.1.0)
    find_module(webp libwebp>=1.0.0)
    find_module(tiff libtiff-4>=4.5.0)
    find_module(sndfile sndfile>=1.1.0)
    find_module(xml libxml-2.0>=2.9.11)
    find_module(archive libarchive>=3.4.0)
    find_package(GIF 5.1 REQUIRED)
    find_package(Freetype 2.10 REQUIRED)

    # It is opened only when a .blend file has a text in Blender's own font, which no file holds.
    set(plain_font /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf)
    if(WIN32)
        set(plain_font C:/Windows/Fonts/arial.ttf)
    elseif(APPLE)
        set(plain_font /System/Library/Fonts/Helvetica.ttc)
    endif()
    set(SIMBAKE_PLAIN_FONT ${plain_font} CACHE STRING "The font that stands in for Blender's own")

    # Only its Meson build, which Debian uses, has this module.
    pkg_check_modules(spng QUIET IMPORTED_TARGET spng>=0.7.0)
    set(spng_library PkgConfig::spng)
    if(NOT spng_FOUND)
        find_package(SPNG CONFIG REQUIRED)
        set(spng_library spng::spng)
        if(NOT TARGET spng::spng)
            set(spng_library spng::spng_static)
        endif()
    endif()

    find_package(meshoptimizer REQUIRED) # its package would take a version for an exact one
    if(meshoptimizer_VERSION VERSION_LESS 0.18)
        message(FATAL_ERROR "meshoptimizer 0.18 or later is needed, and this is ${meshoptimizer_VERSION}")
    endif()
    set(meshoptimizer_library meshoptimizer::meshoptimizer)
    get_target_property(kind meshoptimizer::meshoptimizer TYPE)
    if(kind STREQUAL "STATIC_LIBRARY" AND NOT MSVC) # it is C++, whose own library a C program links only if told to
        if(APPLE)
            list(APPEND meshoptimizer_library c++)
        else()
            list(APPEND meshoptimizer_library stdc++)
        endif()
    endif()

    find_path(stb_folder stb_dxt.h PATH_SUFFIXES stb REQUIRED)
    add_library(stb_headers INTERFACE)
    target_include_directories(stb_headers SYSTEM INTERFACE ${stb_folder})
endif()

if(SIMBAKE_LUA)
    find_package(Lua 5.4 EXACT REQUIRED) # 5.5 changes both the calls and the language
    set(lua_library sb_lua)
    add_library(sb_lua INTERFACE)
    target_include_directories(sb_lua SYSTEM INTERFACE ${LUA_INCLUDE_DIR})
    target_link_libraries(sb_lua INTERFACE ${LUA_LIBRARIES})
    add_compile_definitions(SB_WITH_LUA)
endif()

if(SIMBAKE_ASSIMP)
    find_module(assimp assimp>=5.2.0)
    if(APPLE)
        target_link_libraries(PkgConfig::assimp INTERFACE c++)
    endif()
endif()

if(SIMBAKE_TESTS)
    find_module(cmocka cmocka>=1.1.0)
endif()
