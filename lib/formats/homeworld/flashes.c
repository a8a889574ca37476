// Shows the effects that a script starts. A ball of light at each marker stands in for the game's particles.
#include "builder/formula_build.h"
#include "builder/mesh.h"
#include "formats/homeworld/build.h"
#include "image/image.h"

#define FLASH_RADII 0.15 // of the ship's radius
#define FLASH_RISE_S 0.125
#define FLASH_S 0.75

typedef struct flasher {
    sb_hw_build *build;
    uint32_t mesh;  // once one is needed
    sb_map markers; // from a name to the first of the ship's markers that has it
    sb_map made;    // an effect's number, a moment and a marker
} flasher;

// ---- The light

// White at the centre, and amber where it fades.
static uint32_t add_glare_image(sb_hw_ship *ship) {
    enum { SIDE = 32 };
    sb_picture picture = {SIDE, SIDE, SB_NEW(ship->arena, sb_rgba, (size_t)SIDE * SIDE)};
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double nearness = fmax(1 - sb_length((sb_vec3){2 * x + 1 - SIDE, 2 * y + 1 - SIDE, 0}) / (SIDE - 1), 0);
            picture.texels[y * SIDE + x] =
                (sb_rgba){255, (uint8_t)(170 + 85 * nearness), (uint8_t)(60 + 195 * nearness),
                          (uint8_t)(255 * nearness * nearness)};
        }
    }
    return sb_import_embedded_image(ship->importer, (sb_image){"flash.png", sb_png_encode(ship->arena, &picture)},
                                    SB_NOWHERE);
}

// Three crossed squares look much the same from any side, also in a viewer that has no billboards.
static uint32_t add_flash_mesh(sb_hw_ship *ship) {
    sb_arena *arena = ship->importer->scene->arena;
    sb_mesh mesh = {.name = "flash"};
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t corner = 0; corner < 4; corner++) {
            sb_vertex vertex = {.uv = {(float)(corner & 1), (float)(corner >> 1)}};
            vertex.normal[axis] = 1;
            for (uint32_t i = 0; i < 2; i++)
                vertex.position[(axis + 1 + i) % 3] = 2 * vertex.uv[i] - 1;
            SB_PUSH(arena, &mesh.vertices, vertex);
        }
        static const uint32_t corners[] = {0, 1, 2, 2, 1, 3};
        for (size_t i = 0; i < SB_COUNT(corners); i++)
            SB_PUSH(arena, &mesh.indices, 4 * axis + corners[i]);
    }
    sb_material material = sb_material_default();
    material.name = "flash";
    material.image = add_glare_image(ship);
    material.alpha_mode = SB_ALPHA_ADD;
    material.unlit = material.double_sided = material.clamp_u = material.clamp_v = true;
    sb_mesh_close_part(arena, &mesh, SB_TRIANGLES, sb_import_material(ship->importer, material));
    return sb_hw_add_mesh(ship, mesh, SB_NOWHERE);
}

// ---- Flashes

// A flash that begins a loop comes round again and again, which the game's particles make into a steady light.
static bool is_steady(const sb_hw_effect *effect, const sb_hw_flash *flash) {
    return flash->share < 0 || (effect->loops && flash->share == 0);
}

// The flash's size from 0 to 1, by the time since its effect started.
static sb_formula size_of(sb_builder *builder, const sb_hw_effect *effect, const sb_hw_flash *flash, uint32_t time) {
    double start_s = fmax(flash->share, 0) * effect->length_s;
    sb_curve curve = {0};
    SB_PUSH(builder->arena, &curve.keys, (sb_key){start_s, 0, SB_LINEAR});
    SB_PUSH(builder->arena, &curve.keys, (sb_key){start_s + FLASH_RISE_S, 1, SB_LINEAR});
    SB_PUSH(builder->arena, &curve.keys, (sb_key){start_s + FLASH_S, 0, SB_LINEAR});
    return sb_formula_curve(builder->arena, SB_PUSH(builder->arena, &builder->asset.curves, curve),
                            sb_formula_signal(builder->arena, time));
}

static bool find_marker(const flasher *f, const sb_hw_flash *flash, sb_hw_marker *marker) {
    const sb_hw_ship *ship = f->build->ship;
    uint32_t index = sb_map_get(&f->markers, sb_str_of(flash->marker));
    uint32_t joint = *flash->marker ? sb_map_get(&ship->joint_names, sb_str_of(flash->marker)) : 0;
    *marker = index == SB_NONE ? (sb_hw_marker){flash->marker, joint} : ship->markers.at[index];
    if (marker->joint == SB_NONE)
        sb_warn_once(f->build->diags, SB_DIAG_UNKNOWN_NAME, flash->where, "the model has no marker or joint '%.200s'",
                     flash->marker);
    return marker->joint != SB_NONE;
}

static void add_flash(flasher *f, const sb_hw_effect *effect, const sb_hw_flash *flash, uint32_t time) {
    sb_builder *builder = &f->build->builder;
    sb_arena *scratch = f->build->ship->arena;
    bool steady = is_steady(effect, flash);
    uint32_t *node = sb_map_slot(
        &f->made, sb_str_of(sb_sprintf(scratch, "%u %g %s", time, steady ? -1 : flash->share, flash->marker)));
    sb_hw_marker marker;
    if (*node != SB_NONE || !find_marker(f, flash, &marker))
        return;
    if (f->mesh == SB_NONE)
        f->mesh = add_flash_mesh(f->build->ship);
    double radius_m = FLASH_RADII * f->build->radius_m;
    *node = sb_add_node(builder, sb_sprintf(scratch, "%s_%s", effect->name, flash->marker), marker.joint);
    builder->asset.nodes.at[*node].mesh = f->mesh;
    builder->asset.nodes.at[*node].rest =
        sb_affine_compose(marker.position, SB_QUAT_IDENTITY, (sb_vec3){radius_m, radius_m, radius_m});

    sb_formula size = steady ? sb_formula_binary(builder->arena, sb_formula_signal(builder->arena, time),
                                                 SB_OP_GREATER_EQUAL, sb_formula_number(builder->arena, 0))
                             : size_of(builder, effect, flash, time);
    sb_add_driver(builder, *node, SB_CHANNEL_VISIBLE, (sb_vec3){0}, size);
    if (!steady)
        sb_add_driver(builder, *node, SB_CHANNEL_SCALE, (sb_vec3){1, 1, 1}, size);
}

// ---- Effects

// The game's particles outlive their effect, so this one runs until its last flash has faded.
static double length_of(const sb_hw_effect *effect) {
    double length_s = effect->length_s;
    SB_EACH (const sb_hw_flash, flash, effect->flashes)
        length_s = fmax(length_s, (effect->loops ? 0 : fmax(flash->share, 0) * effect->length_s) + FLASH_S);
    return length_s;
}

static void add_effect(flasher *f, const sb_hw_effect *effect) {
    sb_hw_build *b = f->build;
    const char *name = sb_sprintf(b->ship->arena, "effect.%s", effect->name);
    uint32_t time = sb_hw_add_own_signal(b, name, SB_SIGNAL_VARIABLE, SB_EFFECT_IDLE);
    SB_PUSH(b->ship->arena, &b->machine.effects,
            (sb_states_effect){effect->name, time, length_of(effect), effect->loops});
    for (uint32_t i = 0; b->ship->has_model && i < effect->flashes.count; i++)
        add_flash(f, effect, &effect->flashes.at[i], time);
}

void sb_hw_add_effects(sb_hw_build *b) {
    const sb_hw_ship *ship = b->ship;
    flasher f = {b, SB_NONE, {.arena = ship->arena, .ignore_case = true}, {.arena = ship->arena, .ignore_case = true}};
    for (uint32_t i = ship->markers.count; i--;)
        sb_map_put(&f.markers, sb_str_of(ship->markers.at[i].name), i);
    sb_map named = {.arena = ship->arena, .ignore_case = true};
    SB_EACH (const sb_hw_mention, mention, b->script->mentions)
        if (mention->kind == SB_HW_EFFECT)
            sb_map_put(&named, sb_str_of(mention->name), 0);
    SB_EACH (const sb_hw_effect, effect, b->effects->all)
        if (b->script->computes_effects || sb_map_get(&named, sb_str_of(effect->name)) != SB_NONE)
            add_effect(&f, effect);
}
