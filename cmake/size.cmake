# docs/simplay.md promises a small player and a small runtime. This is how an optimised build keeps to that.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    return()
endif()

# Code that runs once for each package or model is optimised for size. What every step runs is left alone.
foreach(name drive model names package program run schema schema_encode showcase validate)
    set_property(SOURCE lib/runtime/${name}.c APPEND PROPERTY COMPILE_OPTIONS -Os)
endforeach()

# So are bricks, whose many kinds each run seldom.
file(GLOB brick_sources CONFIGURE_DEPENDS lib/runtime/machines/bricks/*.c)
set_property(SOURCE ${brick_sources} APPEND PROPERTY COMPILE_OPTIONS -Os)

# A script spends its time in Lua.
file(GLOB state_sources CONFIGURE_DEPENDS lib/runtime/machines/states/*.c)
set_property(SOURCE ${state_sources} APPEND PROPERTY COMPILE_OPTIONS -Os)

# And traffic, whose time goes to the C library's trigonometry.
file(GLOB traffic_sources CONFIGURE_DEPENDS lib/runtime/machines/traffic/*.c)
set_property(SOURCE ${traffic_sources} APPEND PROPERTY COMPILE_OPTIONS -Os)

if(TARGET simplay)
    target_compile_options(simplay PRIVATE -Os)
    # Nothing unwinds through C, and the tables for it would be a tenth of the program.
    foreach(target simplay sb_base sb_runtime sb_image sb_common)
        target_compile_options(${target} PRIVATE -fno-asynchronous-unwind-tables)
    endforeach()

    include(CheckLinkerFlag)
    check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" can_pack_relocations)
    if(can_pack_relocations)
        target_link_options(simplay PRIVATE LINKER:-z,pack-relative-relocs)
    endif()
endif()
