# What Windows and macOS need, and `system_libraries`: what the layer over the operating system calls.
if(WIN32)
    set(other_half posix)
    set(system_libraries advapi32 shell32 user32)
    add_compile_definitions(_WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
    add_compile_definitions(NOGDI) # libraries' headers include <windows.h>, whose SB_NONE would replace ours
    set(stack_bytes 8388608) # as on Linux, which the limits on nesting assume
    if(MSVC)
        # Without the last, some SDKs have a NAN that is no constant.
        add_compile_options(/utf-8 /fp:precise /W3 $<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics> /D_UCRT_NOISY_NAN)
        add_link_options(LINKER:/STACK:${stack_bytes})
    else()
        add_compile_options(-funwind-tables) # longjmp unwinds here
        add_compile_options(-Wno-float-conversion) # which MinGW's own isfinite() and isnan() set off
        add_link_options(LINKER:--stack,${stack_bytes})
    endif()
else()
    set(other_half win32)
    set(math_library m)
    if(SIMBAKE_TOOLKIT)
        find_package(Threads REQUIRED)
        set(system_libraries Threads::Threads)
    endif()
endif()

if(APPLE)
    add_compile_definitions(_DARWIN_C_SOURCE)
endif()
