# Draco has only a C++ interface, so one small file of the helper is C++. Without Draco or a C++ compiler the helper is
# built all the same, and says that it has no decoder.
pkg_check_modules(draco QUIET IMPORTED_TARGET draco>=1.4)
include(CheckLanguage)
if(draco_FOUND)
    check_language(CXX)
endif()
if(draco_FOUND AND CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_library(sb_draco STATIC tools/simbake-assimp/draco.cpp)
    set_target_properties(sb_draco PROPERTIES COMPILE_OPTIONS "" CXX_STANDARD 17) # the project's warnings are C's
    target_link_libraries(sb_draco PRIVATE PkgConfig::draco)
    target_link_libraries(simbake-assimp PRIVATE sb_draco)
    target_compile_definitions(simbake-assimp PRIVATE SB_WITH_DRACO)
    set_target_properties(simbake-assimp PROPERTIES LINKER_LANGUAGE C)
endif()
