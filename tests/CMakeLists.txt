add_layer(tests/support SEES convert)
target_link_libraries(sb_support PUBLIC PkgConfig::cmocka)
target_compile_definitions(sb_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Each file of unit/ is a program, and each test_*.py of cli/ drives the built programs.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE sb_support)
    add_test(NAME unit.${name} COMMAND test_${name})
endforeach()

find_program(python python3 HINTS /usr/bin REQUIRED) # the system's own, which has Debian's numpy
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${cli_tests})
    get_filename_component(module ${script} NAME_WE)
    string(REGEX REPLACE "^test_" "cli." name ${module})
    add_test(NAME ${name} COMMAND ${python} -B -m unittest ${module} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT SIMBAKE_BIN=${PROJECT_BINARY_DIR}/bin)
endforeach()
