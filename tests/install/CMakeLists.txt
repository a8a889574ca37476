# The quick ones; `./run test-install` runs them all.
foreach(name api tree)
    add_test(NAME install.${name} COMMAND ${python} -B -m unittest test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(install.${name} PROPERTIES ENVIRONMENT SIMBAKE_BUILD=${PROJECT_BINARY_DIR})
endforeach()
