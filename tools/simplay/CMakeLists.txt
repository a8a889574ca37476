add_program(tools/simplay SEES runtime image common LIBRARIES PkgConfig::sdl PkgConfig::sdl_ttf)
foreach(shader canvas scene sky)
    embed_file(simplay ${shader}_glsl tools/simplay/${shader}.glsl)
endforeach()
