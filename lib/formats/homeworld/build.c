#include "formats/homeworld/build.h"

#include "base/unicode.h"
#include "builder/formula_build.h"
#include "scene/paint.h"

// Without a .ship file, the finest level ends at this many radii, and each later one at twice the distance.
#define FIRST_LEVEL_RADII 16
#define LONGEST_CLIP_S 1e9

// The channels of one joint.
typedef struct channels {
    uint32_t signals[SB_HW_CHANNELS];
    bool moved[SB_HW_CHANNELS];
} channels;

uint32_t sb_hw_add_own_signal(sb_hw_build *b, const char *name, sb_signal_kind kind, double initial) {
    while (sb_find_signal(&b->builder, sb_str_of(name)) != SB_NONE)
        name = sb_sprintf(b->ship->arena, "%s_", name);
    return sb_declare(&b->builder, (sb_signal){.name = name, .kind = kind, .initial = initial});
}

// ---- Joints

// Without a model, the joints are those that the clips name.
static void make_up_joints(sb_hw_ship *ship) {
    SB_EACH (const sb_hw_clip, clip, ship->clips)
        SB_EACH (const sb_hw_track, track, clip->tracks)
            if (sb_map_get(&ship->joint_names, sb_str_of(track->joint)) == SB_NONE)
                sb_hw_add_joint(ship, sb_hw_joint_named(track->joint, sb_hw_root(ship)));
}

// In a ship that can move, every joint's channel is a variable, so that any can be watched.
static channels *add_joints(sb_hw_build *b, bool can_move) {
    const sb_hw_ship *ship = b->ship;
    channels *all = SB_NEW(ship->arena, channels, ship->joints.count);
    for (uint32_t j = 0; j < ship->joints.count; j++) {
        const sb_hw_joint *joint = &ship->joints.at[j];
        sb_add_node(&b->builder, joint->name, joint->parent);
        b->builder.asset.nodes.at[j].rest = sb_hw_joint_transform(joint);
        for (int c = 0; can_move && c < SB_HW_CHANNELS; c++) {
            const char *name = sb_sprintf(ship->arena, "%s.%s", joint->name, sb_hw_channel_names[c]);
            do { // a state's input may have taken the name
                all[j].signals[c] = sb_variable_named(&b->builder, name, joint->rest[c]);
                name = sb_sprintf(ship->arena, "%s_", name);
            } while (!sb_is_variable(&b->builder.asset, all[j].signals[c]));
        }
    }
    return all;
}

static void drive_channel(sb_hw_build *b, uint32_t j, const channels *of_joint, int c) {
    const sb_hw_joint *joint = &b->ship->joints.at[j];
    sb_arena *arena = b->builder.arena;
    sb_channel channel = c < SB_HW_ROTATE ? SB_CHANNEL_MOVE : c < SB_HW_SCALE ? SB_CHANNEL_TURN : SB_CHANNEL_SCALE;
    double offset = channel == SB_CHANNEL_MOVE   ? -joint->rest[c]
                    : channel == SB_CHANNEL_TURN ? joint->axis_rad[c % 3]
                                                 : 0;
    sb_formula formula = sb_formula_number(arena, joint->rest[c] + offset);
    if (of_joint->moved[c]) {
        formula = sb_formula_signal(arena, of_joint->signals[c]);
        if (offset != 0)
            formula = sb_formula_binary(arena, formula, SB_OP_ADD, sb_formula_number(arena, offset));
    } else if (joint->rest[c] + offset == (channel == SB_CHANNEL_SCALE)) {
        return;
    }
    sb_add_driver(&b->builder, j, channel, (sb_vec3){c % 3 == 0, c % 3 == 1, c % 3 == 2}, formula);
}

// A moving joint keeps only its translation as its rest pose; drivers make the remainder, in the game's order.
static void drive_joint(sb_hw_build *b, uint32_t j, const channels *of_joint) {
    static const int order[SB_HW_CHANNELS] = {0, 1, 2, 5, 4, 3, 6, 7, 8};
    if (!memchr(of_joint->moved, true, sizeof of_joint->moved))
        return;
    sb_affine *rest = &b->builder.asset.nodes.at[j].rest;
    *rest = sb_affine_translation(rest->origin);
    for (int i = 0; i < SB_HW_CHANNELS; i++)
        drive_channel(b, j, of_joint, order[i]);
}

// ---- Meshes

static double radius_of(const sb_hw_build *b) {
    const sb_hw_ship *ship = b->ship;
    const sb_scene *scene = b->builder.scene;
    bool *measured = SB_NEW(ship->arena, bool, scene->meshes.count);
    sb_affine *in_ship = SB_NEW(ship->arena, sb_affine, ship->joints.count);
    for (uint32_t j = 0; j < ship->joints.count; j++) {
        const sb_node *node = &b->builder.asset.nodes.at[j];
        in_ship[j] = node->parent == SB_NONE ? node->rest : sb_affine_mul(&in_ship[node->parent], &node->rest);
    }
    sb_box all = SB_BOX_EMPTY;
    SB_EACH (const sb_hw_part, part, ship->parts) {
        if (part->mesh == SB_NONE || measured[part->mesh])
            continue;
        measured[part->mesh] = true;
        sb_box box = sb_mesh_box(&scene->meshes.at[part->mesh]);
        sb_affine transform = sb_affine_mul(&in_ship[part->joint], &part->transform);
        sb_box_add_box(&all, &box, &transform);
    }
    return sb_box_is_empty(&all) ? 1 : sb_clamp(sb_length(sb_sub(all.max, all.min)) / 2, 1e-3, 1e9);
}

static void find_level_starts(const sb_hw_build *b, double starts_m[SB_HW_LEVELS]) {
    const sb_hw_ship *ship = b->ship;
    double first_m = FIRST_LEVEL_RADII * b->radius_m;
    starts_m[0] = 0;
    for (uint32_t level = 1; level < SB_HW_LEVELS; level++) {
        double given_m = level <= ship->level_ends_m.count ? ship->level_ends_m.at[level - 1] : 0;
        starts_m[level] = given_m > starts_m[level - 1] ? given_m : level > 1 ? 2 * starts_m[level - 1] : first_m;
    }
}

// A bit for each level that the part has.
static uint32_t *levels_of(sb_map *levels, const sb_hw_part *part) {
    uint32_t *bits = sb_map_slot(levels, sb_str_of(sb_sprintf(levels->arena, "%u %s", part->joint, part->name)));
    *bits = *bits == SB_NONE ? 0 : *bits;
    return bits;
}

// A mesh's coarsest level stays however far away the camera goes.
static void add_parts(sb_hw_build *b) {
    const sb_hw_ship *ship = b->ship;
    double starts_m[SB_HW_LEVELS];
    find_level_starts(b, starts_m);
    sb_map levels = {.arena = ship->arena, .ignore_case = true};
    SB_EACH (const sb_hw_part, part, ship->parts)
        *levels_of(&levels, part) |= 1U << part->level | (part->close_up ? 2U : 0);
    SB_EACH (const sb_hw_part, part, ship->parts) {
        if (part->mesh == SB_NONE)
            continue;
        uint32_t bits = *levels_of(&levels, part), next = part->level + 1;
        while (next < SB_HW_LEVELS && !(bits >> next & 1))
            next++;
        uint32_t index =
            sb_add_node(&b->builder, sb_sprintf(ship->arena, "%s_LOD%u", part->name, part->level), part->joint);
        sb_node *node = &b->builder.asset.nodes.at[index];
        node->mesh = part->mesh;
        node->rest = part->transform;
        node->near_m = starts_m[part->level];
        node->far_m = next < SB_HW_LEVELS ? starts_m[next] : 0;
    }
}

static void fit_distance_range(sb_hw_build *b) {
    double farthest_m = 0;
    SB_EACH (const sb_node, node, b->builder.asset.nodes)
        farthest_m = fmax(farthest_m, node->far_m);
    if (farthest_m > 0) {
        uint32_t distance = sb_input_named(&b->builder, SB_STR("cameraDistance"));
        b->builder.asset.signals.at[distance].max = ceil(1.5 * farthest_m);
    }
}

// They start as the colours of the game's first player.
static void add_paint_inputs(sb_hw_build *b) {
    static const double colors[2][3] = {{0.365, 0.553, 0.667}, {0.8, 0.8, 0.8}};
    for (size_t i = 0; i < 6; i++)
        sb_declare(&b->builder,
                   (sb_signal){.name = sb_paint_inputs[i / 3][i % 3], .initial = colors[i / 3][i % 3], .max = 1});
}

// ---- Clips

// The keys that shape the curve within the clip, timed from its start.
static sb_curve cut_curve(sb_arena *arena, const sb_curve *whole, double start_s, double length_s) {
    sb_curve curve = sb_hw_keys_within(whole, start_s, start_s + length_s);
    const sb_key *first = curve.keys.at, *end = first + curve.keys.count;
    bool starts_on_key = curve.keys.count && first->x == start_s;
    bool ends_on_key = curve.keys.count && end[-1].x == start_s + length_s;
    first -= first > whole->keys.at && !starts_on_key;
    end += end <= &SB_LAST(whole->keys) && !ends_on_key;
    curve.keys.count = (uint32_t)(end - first);
    curve.keys.at = sb_clone(arena, first, curve.keys.count, sizeof *first);
    SB_EACH (sb_key, key, curve.keys)
        key->x -= start_s;
    return curve;
}

static bool add_tracks(sb_hw_build *b, const sb_hw_clip *from, double start_s, channels *all, sb_clip *clip) {
    sb_arena *arena = b->builder.arena;
    SB_EACH (const sb_hw_track, track, from->tracks) {
        uint32_t joint = sb_map_get(&b->ship->joint_names, sb_str_of(track->joint));
        if (joint == SB_NONE) {
            sb_warn_once(b->diags, SB_DIAG_UNKNOWN_NAME, from->where,
                         "a clip moves the joint '%s', which the model lacks", track->joint);
            continue;
        }
        sb_curve curve = cut_curve(arena, &track->curve, start_s, clip->length_s);
        if (!sb_hw_afford_keys(b->ship, curve.keys.count, from->where))
            return false;
        all[joint].moved[track->channel] = true;
        uint32_t index = SB_PUSH(arena, &b->builder.asset.curves, curve);
        SB_PUSH(arena, &clip->tracks, (sb_track){.signal = all[joint].signals[track->channel], .curve = index});
    }
    return true;
}

// An empty clip is saved as running from the largest float to the least.
static bool add_clip(sb_hw_build *b, const sb_hw_clip *from, channels *all) {
    uint32_t *known = sb_map_slot(&b->machine.clip_names, sb_str_of(from->name));
    if (*known != SB_NONE) {
        sb_warn(b->diags, SB_DIAG_DUPLICATE, from->where, "a second clip named '%s' is left out", from->name);
        return true;
    }
    if ((*known = b->machine.clips.count) == SB_LIMIT_SCRIPT_CLIPS)
        return SB_REPORT_LIMIT(b->diags, from->where, SB_LIMIT_SCRIPT_CLIPS, "clips");
    double start_s = sb_clamp(from->start_s, -LONGEST_CLIP_S, LONGEST_CLIP_S);
    sb_clip clip = {.name = sb_utf8_repair(b->builder.arena, sb_str_of(from->name)),
                    .length_s = sb_clamp(from->end_s - start_s, 0, LONGEST_CLIP_S)};
    if (!add_tracks(b, from, start_s, all, &clip))
        return false;
    SB_PUSH(b->builder.arena, &b->builder.asset.clips, clip);

    sb_states_clip played = {.name = clip.name,
                             .length_s = clip.length_s,
                             .loop_start_s = sb_clamp(from->loop_start_s - start_s, 0, clip.length_s),
                             .loop_end_s = sb_clamp(from->loop_end_s - start_s, 0, clip.length_s),
                             .button = SB_NONE};
    played.tracks.at = clip.tracks.at;
    played.tracks.count = clip.tracks.count;
    if (played.loop_end_s <= played.loop_start_s) {
        played.loop_start_s = 0;
        played.loop_end_s = clip.length_s;
    }
    SB_PUSH(b->ship->arena, &b->machine.clips, played);
    return true;
}

uint32_t sb_hw_build_asset(sb_hw_build *b, const char *name) {
    sb_hw_ship *ship = b->ship;
    b->builder = sb_builder_begin(ship->importer->scene, name);
    b->diags = ship->importer->diags;
    b->machine.state_names = b->machine.clip_names = b->machine.joint_names = b->machine.parameter_names =
        (sb_map){.arena = ship->arena, .ignore_case = true};
    sb_hw_root(ship);
    if (!ship->has_model)
        make_up_joints(ship);

    bool can_move = ship->clips.count || b->script->path;
    if (can_move && !sb_hw_add_states(b))
        return SB_NONE;
    channels *all = add_joints(b, can_move);
    b->radius_m = radius_of(b);
    add_parts(b);
    SB_EACH (const sb_hw_clip, clip, ship->clips)
        if (!add_clip(b, clip, all))
            return SB_NONE;
    for (uint32_t j = 0; j < ship->joints.count; j++)
        drive_joint(b, j, &all[j]);
    if (can_move)
        sb_hw_add_machine(b);
    if (ship->is_painted)
        add_paint_inputs(b);
    fit_distance_range(b);
    return sb_builder_finish(&b->builder);
}
