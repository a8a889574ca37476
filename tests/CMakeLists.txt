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
target_link_libraries(test_pipeline PRIVATE sb_pipeline)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # Apple's linker has no --wrap
    add_executable(test_out_of_memory fuzz/out_of_memory.c)
    target_link_libraries(test_out_of_memory PRIVATE sb_support)
    target_link_options(test_out_of_memory PRIVATE LINKER:--wrap=malloc,--wrap=realloc)
    add_test(NAME unit.out_of_memory COMMAND test_out_of_memory)
endif()

# The same trials of hostile input serve the fuzzer and a unit test.
add_layer(tests/hostile SEES pipeline)
target_compile_definitions(sb_hostile PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
foreach(name hostile homeworld_looks homeworld_ships)
    target_link_libraries(test_${name} PRIVATE sb_hostile)
endforeach()
target_compile_definitions(test_hostile PRIVATE $<$<CONFIG:Release>:RELEASE_BUILD>)
add_executable(write_seeds fuzz/write_seeds.c)
target_link_libraries(write_seeds PRIVATE sb_hostile)
add_library(fuzzer_entries OBJECT fuzz/fuzzer.c)
target_link_libraries(fuzzer_entries PUBLIC sb_hostile)
if(SIMBAKE_FUZZ)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzzer_entries -fsanitize=fuzzer)
endif()

add_subdirectory(bench)

find_program(python python3 HINTS /usr/bin REQUIRED) # the system's own, which has Debian's numpy
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${cli_tests})
    get_filename_component(module ${script} NAME_WE)
    string(REGEX REPLACE "^test_" "cli." name ${module})
    add_test(NAME ${name} COMMAND ${python} -B -m unittest ${module} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT SIMBAKE_BIN=${PROJECT_BINARY_DIR}/bin)
    # Only a build that is partial, or not optimised, has a reason to skip a test.
    if(SIMBAKE_PLAYER AND CMAKE_BUILD_TYPE STREQUAL "Release")
        set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "skipped=")
    endif()
endforeach()

# The longest start first, so that no core waits for them at the end.
set_tests_properties(cli.limits unit.hostile PROPERTIES COST 100)

if(SIMBAKE_INSTALL AND SIMBAKE_PLAYER AND SIMBAKE_ASSIMP AND CMAKE_BUILD_TYPE STREQUAL "Release"
   AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(install)
endif()

add_executable(localised hosts/localised.c)
target_link_libraries(localised PRIVATE sb_convert)

# The listings of docs/embedding.md, built as they stand, each against the library that its header belongs to.
set(page ${PROJECT_SOURCE_DIR}/docs/embedding.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} rest)
set(number 0)
foreach(library sb_runtime sb_convert)
    string(REGEX MATCH "```c\n([^`]*)```(.*)" found "${rest}")
    set(rest "${CMAKE_MATCH_2}")
    file(CONFIGURE OUTPUT listing_${number}.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
    add_executable(listing_${number} ${CMAKE_CURRENT_BINARY_DIR}/listing_${number}.c)
    target_link_libraries(listing_${number} PRIVATE ${library})
    math(EXPR number "${number} + 1")
endforeach()
