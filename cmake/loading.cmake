# Libraries that the programs load only when they need them: see lib/base/os/library.h.
string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux on_linux)
option(SIMBAKE_LOAD_LIBRARIES "Load libxml2, libarchive and meshoptimizer on first use, rather than link them"
       ${on_linux})

# The name by which the system's loader finds an imported library; empty if that is static, or not where it looks.
function(find_soname target result)
    set(${result} "" PARENT_SCOPE)
    files_to_link(${target} files)
    list(POP_FRONT files file)
    get_filename_component(folder "${file}" DIRECTORY)
    if(CMAKE_OBJDUMP AND folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers ERROR_QUIET)
        if(headers MATCHES "SONAME +([^\n]+)")
            set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
        endif()
    endif()
endfunction()

# add_lazy_library(NAME TARGET): sb_lazy_<name>, which gives the library's wrapper its headers and SB_<NAME>_FILE,
# and adds that file to `loaded_files`. Where the library cannot be loaded by name, it is simply TARGET.
function(add_lazy_library name target)
    add_library(sb_lazy_${name} INTERFACE)
    set(soname "")
    if(SIMBAKE_LOAD_LIBRARIES)
        find_soname(${target} soname)
    endif()
    if(NOT soname)
        target_link_libraries(sb_lazy_${name} INTERFACE ${target})
        return()
    endif()
    target_include_directories(sb_lazy_${name} SYSTEM INTERFACE
                               $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
    string(TOUPPER SB_${name}_FILE macro)
    target_compile_definitions(sb_lazy_${name} INTERFACE ${macro}="${soname}")
    set(loaded_files ${loaded_files} ${soname} PARENT_SCOPE)
endfunction()
