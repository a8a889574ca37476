# Each C file here is a peer or a probe of `./run bench`, built into build/bench and not part of `all`.
add_custom_target(bench)
add_dependencies(bench simbake)
if(TARGET simplay)
    add_dependencies(bench simplay)
endif()
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name}
                                                   RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
    add_dependencies(bench bench_${name})
endforeach()

foreach(name crowd embed frames open_asset read_objects)
    target_link_libraries(bench_${name} PRIVATE sb_convert)
endforeach()
