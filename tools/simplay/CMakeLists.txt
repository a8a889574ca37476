add_program(tools/simplay SEES runtime image common LIBRARIES PkgConfig::sdl PkgConfig::sdl_ttf)

# Each shader becomes NAME.glsl.inc: its bytes, to include between the braces of an array.
file(GLOB shaders CONFIGURE_DEPENDS *.glsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
foreach(shader ${shaders})
    get_filename_component(name ${shader} NAME)
    file(READ ${shader} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(simplay PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
