# simbake::support: what simplay shares with simbake beyond the public libraries, so that neither has it twice. It is
# static, and its headers, <simbake/base/arena.h> and the like, may change with any release.
add_static_library(simbake_support simbake-support LAYERS common play analysis builder base ABOVE runtime)

# Here those headers forward to the layers' own. install_support.cmake installs the ones that simplay includes.
set(forwards ${PROJECT_BINARY_DIR}/support)
foreach(folder lib/base lib/play tools/common)
    get_filename_component(name ${folder} NAME)
    forward_headers(${PROJECT_SOURCE_DIR}/${folder} ${forwards}/simbake/${name})
    target_include_directories(simbake_support INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/layers/${name}>)
endforeach()
target_include_directories(simbake_support INTERFACE $<BUILD_INTERFACE:${forwards}>)
