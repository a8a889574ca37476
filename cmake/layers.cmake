# Code says #include "base/arena.h", but lib/ is on no include path. Each layer gets a folder of one-line headers that
# forward to its own, and only those who may see the layer get that folder. So a wrong include fails to build.
# Headers in a layer's private/ folder are forwarded to nobody: the layer includes them by their relative path.
function(expose_headers target folder scope)
    get_filename_component(name ${folder} NAME)
    set(forwards ${PROJECT_BINARY_DIR}/layers/${name})
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.h)
    list(FILTER headers EXCLUDE REGEX "^private/")
    foreach(header ${headers})
        file(CONFIGURE OUTPUT ${forwards}/${name}/${header} CONTENT "#include \"${folder}/${header}\"\n")
    endforeach()
    target_include_directories(${target} ${scope} ${forwards} ${PROJECT_SOURCE_DIR}/lib/include)
endfunction()

# add_layer(FOLDER [SEES layer...] [LIBRARIES target...]): the static library sb_<name> of every source in the folder.
function(add_layer folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SEES;LIBRARIES")
    get_filename_component(name ${folder} NAME)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "/os/${other_half}[^/]*$")
    list(TRANSFORM arg_SEES PREPEND sb_)
    add_library(sb_${name} STATIC ${sources})
    set_target_properties(sb_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    expose_headers(sb_${name} ${PROJECT_SOURCE_DIR}/${folder} PUBLIC)
    target_link_libraries(sb_${name} PUBLIC ${arg_SEES} PRIVATE ${arg_LIBRARIES})
endfunction()

# The same for a program, which goes into bin/.
function(add_program folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SEES;LIBRARIES")
    get_filename_component(name ${folder} NAME)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
    list(TRANSFORM arg_SEES PREPEND sb_)
    add_executable(${name} ${sources})
    add_executable(simbake::${name} ALIAS ${name})
    expose_headers(${name} ${PROJECT_SOURCE_DIR}/${folder} PRIVATE)
    target_link_libraries(${name} PRIVATE ${arg_SEES} ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()
