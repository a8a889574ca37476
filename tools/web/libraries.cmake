# The libraries that the player calls, built from Debian's source packages, which lie unpacked in SOURCES. Of each codec
# only the decoder is built.

# library(PACKAGE LICENCE file SOURCES glob... [EXCEPT regex] INCLUDES folder... [DEFINES name...]) makes the target
# PACKAGE, and sets `top` to the package's folder, from which all paths are. The licence joins the property `licences`.
function(library package)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "LICENCE;EXCEPT" "SOURCES;INCLUDES;DEFINES")
    file(GLOB top ${SOURCES}/${package}-*)
    list(TRANSFORM arg_SOURCES PREPEND ${top}/)
    list(TRANSFORM arg_INCLUDES PREPEND ${top}/)
    file(GLOB sources ${arg_SOURCES})
    if(arg_EXCEPT)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
    endif()
    add_library(${package} STATIC ${sources})
    target_compile_options(${package} PRIVATE -w)
    target_compile_definitions(${package} PRIVATE NDEBUG ${arg_DEFINES})
    target_include_directories(${package} SYSTEM PUBLIC ${arg_INCLUDES} ${PROJECT_BINARY_DIR}/configured)
    file(READ ${top}/${arg_LICENCE} licence)
    set_property(GLOBAL APPEND_STRING PROPERTY licences "\n---- ${package}\n\n${licence}")
    set(top ${top} PARENT_SCOPE)
endfunction()

library(xxhash LICENCE LICENSE
        SOURCES xxhash.c INCLUDES .)
library(libzstd LICENCE LICENSE
        SOURCES lib/common/*.c lib/decompress/*.c EXCEPT "(pool|threading)[.]c$" INCLUDES lib
        DEFINES ZSTD_STRIP_ERROR_STRINGS HUF_FORCE_DECOMPRESS_X1 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)
library(giflib LICENCE COPYING
        SOURCES dgif_lib.c gifalloc.c openbsd-reallocarray.c INCLUDES .)
library(libwebp LICENCE COPYING
        SOURCES src/dec/*.c src/dsp/*.c src/utils/*.c EXCEPT "(enc|cost|ssim|_mips|_msa|_neon|_sse)[^/]*$"
        INCLUDES . src DEFINES WEBP_REDUCE_SIZE WEBP_REDUCE_CSP)
library(zlib LICENCE LICENSE
        SOURCES adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c deflate.c trees.c INCLUDES .
        DEFINES DYNAMIC_CRC_TABLE)
library(libspng LICENCE LICENSE
        SOURCES spng/spng.c INCLUDES spng DEFINES SPNG_DISABLE_OPT)
target_link_libraries(libspng PRIVATE zlib)

# Debian's patches have Lua include a header that its packaging makes.
library(lua5.4 LICENCE debian/copyright
        SOURCES src/l*.c EXCEPT "(lua|luac|linit|liolib|loadlib|loslib|ldblib)[.]c$" INCLUDES src)
file(CONFIGURE OUTPUT configured/lua5.4-deb-multiarch.h CONTENT "#define DEB_HOST_MULTIARCH \"\"\n")

# Its own build cannot be part of another, so this fills in its configured headers.
function(add_turbojpeg)
    library(libjpeg-turbo LICENCE LICENSE.md
            INCLUDES . DEFINES NO_GETENV NO_PUTENV EXCEPT "(ext|565)[.]c$"
            SOURCES jd*.c jidct*.c jquant*.c jaricom.c jcapimin.c jcomapi.c jerror.c jmemmgr.c jmemnobs.c jsimd_none.c
                    jutils.c turbojpeg.c)
    set(JPEG_LIB_VERSION 62)
    set(LIBJPEG_TURBO_VERSION_NUMBER 0)
    set(BITS_IN_JSAMPLE 8)
    set(D_ARITH_CODING_SUPPORTED ON)
    set(MEM_SRCDST_SUPPORTED ON)
    set(INLINE inline)
    set(SIZE_T ${CMAKE_SIZEOF_VOID_P})
    foreach(header jconfig.h jconfigint.h jversion.h)
        configure_file(${top}/${header}.in configured/${header})
    endforeach()
endfunction()
add_turbojpeg()
