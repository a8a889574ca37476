// What surrounds the line: backgrounds, light and fog.
#include "formats/openbve/route_write/writer.h"

#include "formats/openbve/common/polygons.h"
#include "image/image.h"

#define USUAL_HEIGHT 0.5 // of a background that does not keep its picture's aspect

// ---- Backgrounds

// A sky that pales towards the horizon, which lies a quarter of the way up, over a plain.
static sb_bytes plain_sky(sb_arena *arena) {
    enum { WIDTH = 4, HEIGHT = 64, HORIZON = 48 };
    static const sb_vec3 zenith = {112, 156, 216}, haze = {204, 220, 236}, plain = {112, 128, 96};
    sb_picture sky = {.width = WIDTH, .height = HEIGHT, .texels = SB_NEW(arena, sb_rgba, (size_t)WIDTH * HEIGHT)};
    for (int row = 0; row < HEIGHT; row++) {
        sb_vec3 color = row < HORIZON ? sb_lerp(zenith, haze, (double)row / HORIZON) : plain;
        for (int column = 0; column < WIDTH; column++)
            sky.texels[row * WIDTH + column] = (sb_rgba){(uint8_t)color.x, (uint8_t)color.y, (uint8_t)color.z, 255};
    }
    return sb_png_encode_unindexed(arena, &sky);
}

// Returns false if the picture cannot be written.
static bool define_background(sb_route_writer *w, const sb_background *background, uint32_t index) {
    sb_material material = sb_material_default();
    material.image = background->image;
    const char *file = sb_bve_put_textures(&w->output, &material, "background").day;
    if (!file)
        return false;
    sb_route_define(w, "Texture.Background", index, file);
    sb_print(&w->definitions, "Texture.Background(%u).X %s\n", index,
             SB_ROUTE_NUMBERS(w, fmax(rintf(background->repeats), 1)));
    if (background->top - background->bottom != USUAL_HEIGHT)
        sb_print(&w->definitions, "Texture.Background(%u).Aspect 1\n", index);
    return true;
}

static void say_backgrounds(sb_route_writer *w) {
    sb_map defined = {.arena = w->arena};
    uint32_t count = 0;
    SB_EACH (const sb_line_background, entry, w->railway->line.backgrounds) {
        uint32_t *index = sb_map_slot(&defined, SB_KEY(entry->background));
        if (*index == SB_NONE && define_background(w, &entry->background, count))
            *index = count++;
        if (*index != SB_NONE)
            sb_route_say(w, sb_route_position(w, entry->position_m), "Back %u", *index);
    }
    if (w->railway->block_m <= 0)
        sb_route_define(w, "Texture.Background", 0,
                        sb_bve_put_file(&w->output, w->output.subfolder, "sky", "png", plain_sky(w->arena)));
}

// ---- Light and fog

static const char *color_text(const sb_route_writer *w, const float color[3]) {
    return SB_ROUTE_NUMBERS(w, rint(color[0] * 255.0), rint(color[1] * 255.0), rint(color[2] * 255.0));
}

// The first holds from the start, and is set for the whole route.
static void say_light(sb_route_writer *w, const sb_line_light *entry, bool is_first) {
    sb_vec3 travel = sb_scale(sb_bve_flip(sb_vec3_load(entry->light.to_sun)), -1);
    double down_deg = asin(sb_clamp(-travel.y, -1, 1)) / SB_DEGREE, bearing_deg = atan2(travel.x, travel.z) / SB_DEGREE;
    const char *const commands[][2] = {
        {"AmbientLight", color_text(w, entry->light.ambient)},
        {"DirectionalLight", color_text(w, entry->light.sun)},
        {"LightDirection", SB_ROUTE_NUMBERS(w, rint(down_deg * 100) / 100, rint(bearing_deg * 100) / 100)},
    };
    for (size_t i = 0; i < SB_COUNT(commands); i++) {
        if (is_first)
            sb_print(&w->definitions, "Route.%s %s\n", commands[i][0], commands[i][1]);
        else
            sb_route_say(w, sb_route_position(w, entry->position_m), "%s %s", commands[i][0], commands[i][1]);
    }
}

void sb_route_write_surroundings(sb_route_writer *writer) {
    const sb_line *line = &writer->railway->line;
    SB_EACH (const sb_line_light, entry, line->lights)
        say_light(writer, entry, entry == line->lights.at);
    if (line->fogs.count)
        sb_put_text(&writer->definitions, "Options.FogBehavior 1\n");
    SB_EACH (const sb_line_fog, entry, line->fogs)
        sb_route_say(writer, sb_route_position(writer, entry->position_m), "Fog %s; %s",
                     SB_ROUTE_NUMBERS(writer, entry->fog.start_m, entry->fog.end_m),
                     color_text(writer, entry->fog.color));
    say_backgrounds(writer);
}
