# Cross-compiling for Windows with Debian's MinGW, against the Universal C Runtime that MSVC's programs use too.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# This GCC has no flag that picks the C runtime.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpspecs OUTPUT_VARIABLE specs COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE -lmsvcrt -lucrt specs "${specs}")
# -static-libstdc++ has no effect where a C program names that library, as ours do for meshoptimizer, Assimp and Draco.
string(REPLACE "*link:\n" "*link:\n%:replace-outfile(-lstdc++ -l:libstdc++.a) " specs "${specs}")
file(WRITE ${CMAKE_BINARY_DIR}/ucrt.specs "${specs}")
set(CMAKE_C_FLAGS_INIT -D_UCRT)
set(CMAKE_CXX_FLAGS_INIT -D_UCRT)
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-specs=${CMAKE_BINARY_DIR}/ucrt.specs\" -static-libgcc -static-libstdc++")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})

# Libraries come from CMAKE_FIND_ROOT_PATH alone, and never from the host.
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
