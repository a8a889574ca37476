# embed_file(TARGET NAME FILE): the target's sources can #include "embedded/NAME.h", which holds the file's bytes as
# `static const unsigned char NAME[]`. It is made anew whenever the file changes.
function(embed_file target name file)
    get_filename_component(path ${file} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
    set(folder ${PROJECT_BINARY_DIR}/embedded/${target})
    file(CONFIGURE OUTPUT ${folder}/embedded/${name}.h
         CONTENT "#pragma once\nstatic const unsigned char ${name}[] = {\n${bytes}\n};\n")
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
