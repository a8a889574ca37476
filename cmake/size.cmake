# docs/simplay.md promises a small player and a small runtime. This is how an optimised build keeps to that.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    return()
endif()

# The evaluators and the vector loops are optimised for speed, and the rest for size.
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS lib/runtime/*.c lib/play/*.c)
list(FILTER cold_sources EXCLUDE REGEX "/runtime/(batch_run|formula|transform)\\.c$")
set_property(SOURCE ${cold_sources} APPEND PROPERTY COMPILE_OPTIONS -Os
             $<$<C_COMPILER_ID:GNU>:-fno-inline-functions-called-once>)
target_compile_options(sb_runtime PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-align-jumps -freorder-blocks-algorithm=simple>)

if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    # What runs only as a model loads, or between the instructions of a script, can give up more.
    set(coldest_sources ${cold_sources})
    list(FILTER coldest_sources INCLUDE REGEX
         "/lib/runtime/(.*/)?(batch_compile|crowd|data|joint|model|package|program|schedule|validate|states/.*)\\.c$")
    set_property(SOURCE ${coldest_sources} APPEND PROPERTY COMPILE_OPTIONS -Oz -fno-move-loop-invariants -fno-tree-loop-im)
    # Sums of vectors are shorter two numbers at a time.
    set_property(SOURCE lib/runtime/machines/bricks/motion.c lib/runtime/machines/bricks/objects.c
                 APPEND PROPERTY COMPILE_OPTIONS -ftree-slp-vectorize -fvect-cost-model=unlimited)
endif()

if(TARGET simplay)
    target_compile_options(simplay PRIVATE -Os)
    # Nothing unwinds through C, and the tables for it would be a tenth of the program.
    foreach(target simplay sb_base sb_runtime sb_play sb_image sb_common)
        target_compile_options(${target} PRIVATE -fno-asynchronous-unwind-tables)
    endforeach()
    # Most of these call a library's function from one place, where a stub for it costs more than it saves.
    foreach(target simplay sb_base sb_image)
        target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-plt>)
    endforeach()

    include(CheckLinkerFlag)
    check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" can_pack_relocations)
    if(can_pack_relocations)
        target_link_options(simplay PRIVATE LINKER:-z,pack-relative-relocs)
    endif()
endif()
