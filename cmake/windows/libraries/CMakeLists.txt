# The small libraries, built for Windows from Debian's source packages, which lie unpacked in SOURCES.
cmake_minimum_required(VERSION 3.22)
project(windows_libraries LANGUAGES C CXX)
include(library.cmake)

library(libxxhash xxhash SOURCES xxhash.c HEADERS xxhash.h)
library(libgif giflib SOURCES dgif_lib.c gifalloc.c gif_err.c openbsd-reallocarray.c HEADERS gif_lib.h)
library(cmocka cmocka SOURCES src/cmocka.c HEADERS include/cmocka.h
        DEFINES HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_MALLOC_H HAVE_GCC_THREAD_LOCAL_STORAGE HAVE_SNPRINTF HAVE_VSNPRINTF)
library(libutf8proc utf8proc SOURCES utf8proc.c HEADERS utf8proc.h DEFINES UTF8PROC_STATIC CFLAGS -DUTF8PROC_STATIC)

find_path(zlib_folder zlib.h REQUIRED)
library(spng libspng SOURCES spng/spng.c HEADERS spng/spng.h
        DEFINES SPNG_STATIC CFLAGS -DSPNG_STATIC LIBS "-L${zlib_folder}/../lib -lz")
target_include_directories(spng PRIVATE ${zlib_folder})

# Debian's patches have Lua include a header that its packaging makes.
library(lua5.4 lua5.4 SOURCES src/l[^u]*.c src/lundump.c HEADERS src/lua*.h src/lauxlib.h)
file(WRITE ${PROJECT_BINARY_DIR}/lua5.4-deb-multiarch.h "#define DEB_HOST_MULTIARCH \"\"\n")
install(FILES ${PROJECT_BINARY_DIR}/lua5.4-deb-multiarch.h TYPE INCLUDE)

# The two of libsndfile's codecs that have no CMake build that works.
library(opus opus SOURCES src/*.c celt/*.c silk/*.c silk/float/*.c EXCEPT "_(demo|compare)[.]c$"
        HEADERS include/*.h HEADER_FOLDER opus INCLUDES celt silk silk/float DEFINES OPUS_BUILD VAR_ARRAYS)
library(libmp3lame lame SOURCES libmp3lame/*.c HEADERS include/lame.h HEADER_FOLDER lame
        DEFINES STDC_HEADERS HAVE_STDINT_H HAVE_LIMITS_H ieee754_float32_t=float)

file(GLOB meshoptimizer_top ${SOURCES}/meshoptimizer-*)
add_subdirectory(${meshoptimizer_top} meshoptimizer)

# Headers that are the same on every system.
install(DIRECTORY /usr/include/stb /usr/include/GLES3 /usr/include/KHR TYPE INCLUDE)
