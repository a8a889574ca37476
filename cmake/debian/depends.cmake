# Run by CPack. Adds the packages of the libraries that are loaded at run time, which dpkg-shlibdeps cannot see.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

foreach(file ${CPACK_SIMBAKE_LOADED_FILES})
    execute_process(COMMAND dpkg-query --search */${file} OUTPUT_VARIABLE owners COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" package "${owners}")
    execute_process(COMMAND dpkg-query --show [[--showformat=${Version}\n]] ${package} OUTPUT_VARIABLE version
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[0-9:.]*[0-9]" version "${version}") # without Debian's own revisions
    list(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${package} (>= ${version})")
endforeach()
list(JOIN CPACK_DEBIAN_PACKAGE_DEPENDS ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
