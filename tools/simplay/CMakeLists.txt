add_program(tools/simplay SEES play image sound common LIBRARIES ${font_library} SDL2::SDL2
            $<IF:$<TARGET_EXISTS:SDL2_ttf::SDL2_ttf>,SDL2_ttf::SDL2_ttf,SDL2_ttf::SDL2_ttf-static>)
target_include_directories(simplay SYSTEM PRIVATE ${gles_folder})
target_compile_definitions(simplay PRIVATE SDL_MAIN_HANDLED)
foreach(shader canvas scene sky)
    embed_file(simplay ${shader}_glsl tools/simplay/${shader}.glsl)
endforeach()
