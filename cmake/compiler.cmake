set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
endif()

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    add_compile_options(
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes -Wmissing-prototypes
        -Wvla -Wundef -Wformat=2 -Wwrite-strings -Wno-missing-field-initializers
        $<$<BOOL:${SIMBAKE_WERROR}>:-Werror>
        -ffp-contract=off # a fused multiply-add would give other results on other machines
        -fno-math-errno
        -ffunction-sections -fdata-sections)
    # No result changes: these only let marked loops, choices and rounding become vector instructions.
    # Under a sanitizer they cannot, which Clang would warn of.
    set(vector_options -fno-trapping-math -fopenmp-simd $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_compile_definitions(_XOPEN_SOURCE=700)
    add_compile_options(-fno-semantic-interposition) # so that code fit for a shared library is no slower
    # A program loads only the libraries that its own code reaches.
    add_link_options(LINKER:--gc-sections LINKER:--as-needed)
endif()
