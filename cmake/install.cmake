# What `cmake --install` puts where. No installed file holds the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_target(simbake_installable) # `all` without the tests

# ---- Libraries

# Writes and installs the pkg-config file of one of the `public_libraries`.
function(install_pkg_config library)
    foreach(property OUTPUT_NAME SIMBAKE_ABOUT SIMBAKE_BELOW SIMBAKE_NAMES SIMBAKE_FOLDERS)
        get_property(${property} TARGET ${library} PROPERTY ${property})
    endforeach()
    list(TRANSFORM SIMBAKE_FOLDERS PREPEND -L)
    list(TRANSFORM SIMBAKE_NAMES PREPEND -l REGEX "^[^-]")
    string(JOIN " " private ${SIMBAKE_FOLDERS} ${SIMBAKE_NAMES})
    if(SIMBAKE_BELOW)
        set(requires "${SIMBAKE_BELOW} = ${PROJECT_VERSION}")
    endif()
    file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    set(file ${PROJECT_BINARY_DIR}/install/${OUTPUT_NAME}.pc)
    file(CONFIGURE OUTPUT ${file} @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@to_headers@

Name: @OUTPUT_NAME@
Description: @SIMBAKE_ABOUT@
Version: @PROJECT_VERSION@
Requires: @requires@
Cflags: -I${includedir}
Libs: -L${libdir} -l@OUTPUT_NAME@
Libs.private: @private@
]])
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

foreach(library ${public_libraries})
    install(TARGETS ${library} ${library}_static EXPORT simbake
            PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/simbake
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install_pkg_config(${library})
    add_dependencies(simbake_installable ${library} ${library}_static)
endforeach()

if(TARGET simbake_support)
    install(TARGETS simbake_support EXPORT simbake INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(CODE "set(root [[${PROJECT_SOURCE_DIR}]])
                  set(staging [[${PROJECT_BINARY_DIR}/install/support]])
                  set(to [[${CMAKE_INSTALL_INCLUDEDIR}/simbake]])
                  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")")
    install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/install_support.cmake)
    add_dependencies(simbake_installable simbake_support)
endif()

# No public header shows a dependency, and the static libraries name theirs plainly, so the package finds nothing else.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/simbake)
file(CONFIGURE OUTPUT install/simbake-config.cmake @ONLY CONTENT [[
include(${CMAKE_CURRENT_LIST_DIR}/simbake-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
foreach(component ${simbake_FIND_COMPONENTS})
    if(TARGET simbake::${component})
        set(simbake_${component}_FOUND TRUE)
    elseif(simbake_FIND_REQUIRED_${component})
        set(simbake_FOUND FALSE)
        set(simbake_NOT_FOUND_MESSAGE "This installation has no simbake::${component}.")
    endif()
endforeach()
]])
write_basic_package_version_file(install/simbake-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT simbake NAMESPACE simbake:: FILE simbake-targets.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_LIST_DIR}/embed.cmake ${PROJECT_BINARY_DIR}/install/simbake-config.cmake
              ${PROJECT_BINARY_DIR}/install/simbake-config-version.cmake DESTINATION ${package_folder})

# ---- Programs. Each looks for the others beside itself, and then on the PATH.

foreach(program simbake simplay simbake-assimp)
    if(TARGET ${program})
        install(TARGETS ${program} EXPORT simbake)
        add_dependencies(simbake_installable ${program})
        set_property(TARGET ${program} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
    endif()
endforeach()

# `./run web` makes this.
install(FILES ${PROJECT_BINARY_DIR}/share/simbake/simplay.js DESTINATION share/simbake OPTIONAL)

# ---- Documents

set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/simbake)
install(FILES LICENSE README.md DESTINATION ${doc_folder})
install(DIRECTORY docs DESTINATION ${doc_folder})
if(NOT TARGET simbake)
    return()
endif()
install(DIRECTORY pipelines DESTINATION ${CMAKE_INSTALL_DATADIR}/simbake USE_SOURCE_PERMISSIONS
        PATTERN .simbake EXCLUDE PATTERN __pycache__ EXCLUDE)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    set(manual ${PROJECT_BINARY_DIR}/install/manual)
    set(programs $<TARGET_FILE:simbake>)
    if(TARGET simplay)
        list(APPEND programs $<TARGET_FILE:simplay>)
    endif()
    file(GLOB scripts CONFIGURE_DEPENDS tools/manual/*.py)
    add_custom_command(OUTPUT ${manual}/man/man1/simbake.1
                       COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/manual/generate.py ${manual}
                               ${PROJECT_VERSION} ${programs}
                       DEPENDS ${programs} ${scripts} COMMENT "Writing man pages and shell completions" VERBATIM)
    add_custom_target(simbake_manual ALL DEPENDS ${manual}/man/man1/simbake.1)
    add_dependencies(simbake_installable simbake_manual)
    install(DIRECTORY ${manual}/man/ TYPE MAN)
    install(DIRECTORY ${manual}/shells/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR})
else()
    message(STATUS "No man pages or shell completions: making them needs Python 3.9, and runs the programs")
endif()

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    include(cmake/debian/package.cmake)
endif()
