// A material's keyframes, as drivers. A driver only dims emission, so each hue that it takes is a node of its own.
#include "formats/gltf/samplers.h"

#include "builder/formula_build.h"
#include "builder/vertices.h"

enum { MOST_HUES = 32, STEPS_IN_A_FADE = 8 };
#define SAME_HUE 0.01 // in each channel of a colour at full brightness, in linear light

static double brightness(const double color[3]) {
    return fmax(color[0], fmax(color[1], color[2]));
}

bool sb_gltf_brightest(const gltf_tracks *tracks, double color[3]) {
    bool found = false;
    SB_EACH (const gltf_track, track, *tracks) {
        bool cubic = track->interpolation == SB_CUBIC;
        for (uint32_t key = 0; track->property == GLTF_EMISSIVE && key < track->times->count; key++) {
            double value[3];
            sb_gltf_element(track->values, cubic ? 3 * key + 1 : key, value);
            if (!found || brightness(value) > brightness(color))
                memcpy(color, value, sizeof value);
            found = true;
        }
    }
    return found;
}

// A spline's slopes would not survive the change of colour space, so straight lines stand in for it.
static void to_srgb(gltf_samplers *all) {
    SB_EACH (gltf_sampler, s, *all) {
        s->interpolation = SB_MIN(s->interpolation, SB_LINEAR);
        SB_EACH (gltf_key, f, s->keys) {
            *f = (gltf_key){f->time_s,
                            {sb_srgb_of_linear(f->value[0]), sb_srgb_of_linear(f->value[1]),
                             sb_srgb_of_linear(f->value[2]), f->value[3]}};
        }
    }
}

// ---- Emission

typedef SB_ARRAY(sb_vec3) hue_list; // the brightest colour of each, in linear light

static sb_vec3 color_of(const gltf_key *key) {
    return (sb_vec3){fmax(key->value[0], 0), fmax(key->value[1], 0), fmax(key->value[2], 0)};
}

static double peak(sb_vec3 color) {
    return fmax(color.x, fmax(color.y, color.z));
}

// Black goes with every hue.
static double hue_distance(sb_vec3 a, sb_vec3 b) {
    if (!(peak(a) > 1e-30 && peak(b) > 1e-30))
        return 0;
    sb_vec3 gap = sb_sub(sb_scale(a, 1 / peak(a)), sb_scale(b, 1 / peak(b)));
    return fmax(peak(gap), peak(sb_scale(gap, -1)));
}

// Gives more keys to a fade that straight lines in sRGB would miss: one that changes hue, or passes full brightness.
// Returns whether any changes hue.
static bool subdivide_fades(gltf_reader *r, sb_arena *arena, gltf_sampler *s, double strength) {
    gltf_sampler fine = {.clip = s->clip, .interpolation = SB_MIN(s->interpolation, SB_LINEAR)};
    bool changes_hue = false;
    SB_EACH (const gltf_key, key, s->keys) {
        const gltf_key *last = key == s->keys.at || s->interpolation == SB_STEP ? key : key - 1;
        sb_vec3 from = sb_scale(color_of(last), strength), to = sb_scale(color_of(key), strength);
        bool shifts = hue_distance(from, to) > SAME_HUE, saturates = (peak(from) > 1) != (peak(to) > 1);
        changes_hue |= shifts;
        for (int step = shifts || saturates ? 1 : STEPS_IN_A_FADE; step <= STEPS_IN_A_FADE; step++) {
            double share = (double)step / STEPS_IN_A_FADE;
            sb_vec3 c = sb_lerp(from, to, share);
            c = sb_scale(c, 1 / fmax(peak(c), 1));
            double time_s = fmin(last->time_s + (key->time_s - last->time_s) * share, key->time_s);
            if (step == STEPS_IN_A_FADE || sb_gltf_afford_keys(r, 1))
                SB_PUSH(arena, &fine.keys, (gltf_key){.time_s = time_s, .value = {c.x, c.y, c.z}});
        }
    }
    *s = fine;
    return changes_hue;
}

static uint32_t hue_number(sb_arena *arena, hue_list *hues, sb_vec3 color) {
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < hues->count; i++)
        if (hue_distance(hues->at[i], color) < hue_distance(hues->at[nearest], color))
            nearest = i;
    if (!hues->count || (hue_distance(hues->at[nearest], color) > SAME_HUE && hues->count < MOST_HUES))
        return SB_PUSH(arena, hues, color);
    if (peak(color) > peak(hues->at[nearest]))
        hues->at[nearest] = color;
    return nearest;
}

// Changes each key into two numbers: its share of its hue's brightest colour, and that hue's number. A black key takes
// the hue that it fades into.
enum { LEVEL, HUE };
static hue_list split_hue_from_level(sb_arena *arena, gltf_samplers *all) {
    hue_list hues = {0};
    SB_EACH (gltf_sampler, s, *all) {
        uint32_t hue = 0;
        for (gltf_key *key = s->keys.at + s->keys.count; key-- > s->keys.at;) {
            sb_vec3 color = color_of(key);
            hue = peak(color) > 0 ? hue_number(arena, &hues, color) : hue;
            *key = (gltf_key){.time_s = key->time_s, .value = {[LEVEL] = sb_srgb_of_linear(peak(color)), [HUE] = hue}};
        }
    }
    SB_EACH (gltf_sampler, s, *all)
        SB_EACH (gltf_key, key, s->keys)
            if (hues.count && key->value[LEVEL] > 0)
                key->value[LEVEL] /= sb_srgb_of_linear(peak(hues.at[(size_t)key->value[HUE]]));
    return hues;
}

static uint32_t add_mesh_in_hue(gltf_reader *r, uint32_t index, sb_vec3 hue) {
    sb_scene *scene = r->scene;
    sb_mesh mesh = sb_mesh_borrow(scene->arena, &scene->meshes.at[index]);
    SB_EACH (sb_part, part, mesh.parts) {
        sb_material material = scene->materials.at[part->material];
        sb_vec3_store(material.emissive,
                      (sb_vec3){sb_srgb_of_linear(hue.x), sb_srgb_of_linear(hue.y), sb_srgb_of_linear(hue.z)});
        part->material = sb_import_material(r->importer, material);
    }
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

// Moves the node's mesh to a child for each hue. `level` is empty if the brightness never changes.
static void add_hues(gltf_reader *r, sb_builder *builder, uint32_t target, const hue_list *hues, sb_formula hue,
                     sb_formula level) {
    const sb_node whole = builder->asset.nodes.at[target];
    builder->asset.nodes.at[target].mesh = SB_NONE;
    for (uint32_t i = 0; i < hues->count && sb_gltf_afford(r, r->scene->meshes.at[whole.mesh].indices.count); i++) {
        uint32_t child = sb_add_node(builder, sb_sprintf(r->arena, "%s_hue%u", whole.name, i), target);
        builder->asset.nodes.at[child].mesh = add_mesh_in_hue(r, whole.mesh, hues->at[i]);
        sb_add_driver(builder, child, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                      sb_formula_binary(builder->arena, hue, SB_OP_EQUAL, sb_formula_number(builder->arena, i)));
        if (level.count)
            sb_add_driver(builder, child, SB_CHANNEL_EMISSION, (sb_vec3){0}, level);
    }
}

static void animate_emission(gltf_reader *r, sb_arena *arena, sb_builder *builder, const gltf_material *material,
                             uint32_t target) {
    const char *name = material->material.name;
    if (peak(sb_vec3_load(material->material.emissive)) == 0 || builder->asset.nodes.at[target].mesh == SB_NONE)
        return;
    gltf_samplers all = sb_gltf_load_samplers(r, arena, &material->tracks, GLTF_EMISSIVE);
    SB_EACH (gltf_sampler, s, all)
        if (subdivide_fades(r, arena, s, material->emissive_strength))
            sb_lose(r->diags, SB_DIAG_APPROXIMATED, r->where, name, "emissive hue",
                    "material '%s': its emission goes from one hue to the next in %d steps", name, STEPS_IN_A_FADE);
    hue_list hues = split_hue_from_level(arena, &all);
    sb_formula level = {0};
    if (sb_gltf_varies(&all, LEVEL, 1))
        level = sb_gltf_component_formula(r, builder, &all, LEVEL, 0);
    if (hues.count > 1) {
        SB_EACH (gltf_sampler, s, all)
            s->interpolation = SB_STEP;
        add_hues(r, builder, target, &hues, sb_gltf_component_formula(r, builder, &all, HUE, 0), level);
    } else if (level.count) {
        sb_add_driver(builder, target, SB_CHANNEL_EMISSION, (sb_vec3){0}, level);
    }
}

// ---- The whole

void sb_gltf_animate_material(gltf_reader *r, sb_builder *builder, uint32_t index, uint32_t target) {
    sb_arena *arena = sb_arena_child(r->arena);
    const gltf_material *material = sb_gltf_material(r, index);
    gltf_samplers offsets = sb_gltf_load_samplers(r, arena, &material->tracks, GLTF_OFFSET);
    gltf_samplers colors = sb_gltf_load_samplers(r, arena, &material->tracks, GLTF_COLOR);
    to_srgb(&colors);

    for (size_t i = 0; i < 2; i++)
        if (sb_gltf_varies(&offsets, i, 0))
            sb_add_driver(builder, target, SB_CHANNEL_TEXTURE_SHIFT, gltf_axis(i),
                          sb_gltf_component_formula(r, builder, &offsets, i, 0));
    for (size_t i = 0; i < 4; i++)
        if (sb_gltf_varies(&colors, i, 1))
            sb_add_driver(builder, target, i < 3 ? SB_CHANNEL_COLOR : SB_CHANNEL_OPACITY,
                          i < 3 ? gltf_axis(i) : (sb_vec3){0}, sb_gltf_component_formula(r, builder, &colors, i, 0));
    animate_emission(r, arena, builder, material, target);
    sb_arena_free(arena);
}
