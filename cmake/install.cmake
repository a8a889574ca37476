# What `cmake --install` puts where. No installed file holds the prefix, so the tree can be moved.
include(GNUInstallDirs)

foreach(library ${public_libraries})
    install(TARGETS ${library} ${library}_static EXPORT simbake
            PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/simbake INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
