# Another project that uses simbake: installed, or from GIT_URL. The tests put the manual's listings beside this file.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)

if(GIT_URL)
    include(FetchContent)
    FetchContent_Declare(simbake GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(simbake)
else()
    find_package(simbake 0.1 REQUIRED COMPONENTS runtime toolkit)
endif()

function(add_linked name source library)
    foreach(form "" _static)
        add_executable(${name}${form} ${source})
        target_link_libraries(${name}${form} PRIVATE simbake::${library}${form})
    endforeach()
endfunction()

add_linked(play play.c runtime)
if(TARGET simbake::toolkit)
    add_linked(draw draw.c media)
    add_linked(convert convert.c toolkit)
    add_linked(both both.cpp toolkit)

    add_custom_command(OUTPUT cube.glb DEPENDS cube.csv
                       COMMAND simbake::simbake convert ${PROJECT_SOURCE_DIR}/cube.csv cube.glb)
    add_custom_target(assets ALL DEPENDS cube.glb)
endif()
