# The Debian package, which `cpack` makes in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The simbake authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "converter, packer and player for simulators' animated content")
set(CPACK_PACKAGE_DESCRIPTION
"simbake converts content of OpenBVE, MaSzyna and others between simulators,
to glTF, and to compact packages, with its behaviour alive. simplay plays the
packages. The libraries and their headers let other programs do both.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(SIMBAKE_PLAYER)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libegl1 libgles2) # SDL loads them
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libgl1-mesa-dri, libgl1, fonts-dejavu-core, fonts-droid-fallback")
endif()

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/policy.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build/" "/node_modules/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
