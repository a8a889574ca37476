# library(MODULE SOURCE_PACKAGE SOURCES glob... HEADERS glob... [EXCEPT regex] [INCLUDES folder...] [DEFINES name...]
#         [HEADER_FOLDER name] [CFLAGS flags] [LIBS flags]):
# a static library with its pkg-config file, which gets the flags. Globs and folders are from the package's top.
function(library module package)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "EXCEPT;HEADER_FOLDER;CFLAGS;LIBS" "SOURCES;HEADERS;INCLUDES;DEFINES")
    file(GLOB top ${SOURCES}/${package}-[0-9]*)
    list(TRANSFORM arg_SOURCES PREPEND ${top}/)
    list(TRANSFORM arg_HEADERS PREPEND ${top}/)
    list(TRANSFORM arg_INCLUDES PREPEND ${top}/)
    file(GLOB sources ${arg_SOURCES})
    if(arg_EXCEPT)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
    endif()
    file(GLOB headers ${arg_HEADERS})
    list(TRANSFORM headers REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
    string(REGEX REPLACE "^lib" "" name ${module})
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PRIVATE ${folders} ${arg_INCLUDES} ${PROJECT_BINARY_DIR})
    target_compile_definitions(${name} PRIVATE ${arg_DEFINES})

    string(REGEX MATCH "[0-9.]+[^-]*$" version ${top})
    file(WRITE ${PROJECT_BINARY_DIR}/${module}.pc "Name: ${module}\nDescription:\nVersion: ${version}\n"
         "Cflags: -I\${pcfiledir}/../../include ${arg_CFLAGS}\nLibs: -L\${pcfiledir}/.. -l${name} ${arg_LIBS}\n")
    install(TARGETS ${name})
    install(FILES ${headers} DESTINATION include/${arg_HEADER_FOLDER})
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION lib/pkgconfig)
endfunction()
