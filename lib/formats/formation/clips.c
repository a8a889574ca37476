// A model from an editor has keyframe clips, and a train has none: its inputs must play them. Wheels and doors are
// known by how they move, whatever they are called and however the clips are grouped. Other parts go by their names.
#include "formats/formation/finder.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "formats/clip_hint.h"
#include "formats/formation/trials.h"

enum { SAMPLES = 48 };
#define LEAST_ROLL_RAD (0.9 * SB_PI)
#define LOWEST_DOOR_M 1.2
#define LEAST_OPENING_M 0.1

// What a clip does to a node that it drives.
typedef struct passage {
    uint32_t node; // its index in the asset
    sb_affine start, last;
    double rolled_rad;                      // forwards, about a line across the train
    double widest_m, widest_share, final_m; // how far the corners of its box get from the start
    double rise_m;
} passage;

typedef struct player {
    sb_formation_finder *finder;
    sb_placed_asset placed;
    sb_builder builder;
    uint32_t *clip_of;  // by node: the input of the clip that is played on it, or SB_NONE
    sb_formula *shares; // by node: how far into that clip it is
} player;

// ---- Watching a clip

static bool reads(const sb_driver *driver, uint32_t signal) {
    SB_EACH (const sb_op, op, *sb_driver_source(driver))
        if (op->code == SB_OP_SIGNAL && op->index == signal)
            return true;
    return false;
}

static const sb_box *box_of(const player *p, const passage *way) {
    return &p->finder->boxes[sb_node_id(&p->placed, way->node)];
}

static void follow(const player *p, passage *way, double share) {
    const sb_affine *now = &sb_instance_pose(p->finder->instance, sb_node_id(&p->placed, way->node))->world;
    way->start = share == 0 ? *now : way->start;
    sb_screw step = sb_screw_between(share == 0 ? now : &way->last, now);
    way->rolled_rad += sb_screw_rolls(&step) ? copysign(step.angle_rad, step.axis.x) : 0;
    way->last = *now;
    sb_affine back;
    if (sb_box_is_empty(box_of(p, way)) || !sb_affine_invert(&way->start, &back))
        return;
    sb_affine motion = sb_affine_mul(now, &back);
    sb_vec3 low = sb_sub(sb_affine_point(&motion, box_of(p, way)->min), box_of(p, way)->min);
    sb_vec3 high = sb_sub(sb_affine_point(&motion, box_of(p, way)->max), box_of(p, way)->max);
    way->final_m = fmax(sb_length(low), sb_length(high));
    way->rise_m = fmax(way->rise_m, fmax(fabs(low.y), fabs(high.y)));
    way->widest_share = way->final_m > way->widest_m + 1e-6 ? share : way->widest_share;
    way->widest_m = fmax(way->widest_m, way->final_m);
}

typedef SB_ARRAY(passage) passages;

static passages watch(const player *p, sb_arena *arena, uint32_t input) {
    passages ways = {0};
    SB_EACH (const sb_driver, driver, p->placed.asset->drivers)
        if (driver->node != SB_NONE && p->clip_of[driver->node] == SB_NONE && reads(driver, input) &&
            (!ways.count || SB_LAST(ways).node != driver->node))
            SB_PUSH(arena, &ways, (passage){.node = driver->node});
    uint32_t slot = sb_signal_slot(&p->placed, input);
    for (int i = 0; ways.count && i <= SAMPLES; i++) {
        sb_instance_set(p->finder->instance, slot, fmax((double)i / SAMPLES, 1e-9));
        sb_instance_step(p->finder->instance, 0);
        SB_EACH (passage, way, ways)
            follow(p, way, (double)i / SAMPLES);
    }
    sb_instance_release(p->finder->instance, slot);
    return ways;
}

// ---- Choosing

static double radius_of(const player *p, const passage *way) {
    sb_vec3 size = sb_box_size(box_of(p, way));
    return fabs(way->rolled_rad) < LEAST_ROLL_RAD ? 0 : fmax(size.y, size.z) / 2;
}

// The keys may be eased, or cover any angle, so the wheel gets a turn of its own in their place.
static void roll(player *p, const passage *way, double radius_m) {
    sb_affine back;
    if (!sb_affine_invert(&way->start, &back))
        return;
    sb_vec3 axis = sb_scale(sb_unit_or(back.x, (sb_vec3){1, 0, 0}), sb_affine_determinant(&back) < 0 ? -1 : 1);
    sb_add_driver(&p->builder, way->node, SB_CHANNEL_TURN, axis,
                  sb_formula_of(&p->builder, "odometer / %s", sb_number_digits(radius_m, 4).at));
}

// A door is tall, stands at a side, and opens without rising. `hint` is what the names suggest, or NULL.
static const char *door_share(const player *p, const passage *way, const char *hint) {
    const sb_box *box = box_of(p, way);
    double aside_m = sb_box_is_empty(box) ? 0 : sb_box_middle(box).x;
    bool is_named = hint && sb_str_ends_nocase(sb_str_of(hint), "Doors");
    bool is_shaped = sb_box_size(box).y > LOWEST_DOOR_M && fabs(aside_m) > 0.5 && way->rise_m < 0.1 &&
                     way->widest_m > LEAST_OPENING_M;
    if (is_named ? way->widest_m == 0 : !is_shaped)
        return NULL;
    const char *doors = aside_m > 0.3 ? "leftDoors" : aside_m < -0.3 ? "rightDoors" : "max[leftDoors, rightDoors]";
    if (way->final_m < way->widest_m / 2) // the clip shuts it again
        return sb_sprintf(p->finder->arena, "%s * %s", doors, sb_number_digits(way->widest_share, 4).at);
    return is_named && *hint == '1' ? sb_sprintf(p->finder->arena, "1 - %s", doors) : doors;
}

// What else a clip with wheels moves, such as a rod, keeps pace with them.
static const char *pace_of_wheels(const player *p, const passages *ways) {
    SB_EACH (const passage, way, *ways)
        if (radius_of(p, way) > 0.05)
            return sb_sprintf(p->finder->arena, "mod[odometer / %s, 1]",
                              sb_number_digits(way->rolled_rad * radius_of(p, way), 6).at);
    return NULL;
}

// By the name of the clip, or else of the part, or of what the part hangs from. Returns NULL if none says anything.
static const char *hint_for(sb_arena *scratch, const sb_asset *asset, uint32_t node, const sb_clip *clip) {
    enum { FURTHEST = 8 };
    const char *hint = sb_hint_for_name(clip->name);
    for (int i = 0; !hint && node != SB_NONE && i < FURTHEST; i++, node = asset->nodes.at[node].parent)
        hint = sb_hint_for_name(sb_sprintf(scratch, "%s %s", asset->nodes.at[node].name, clip->name));
    return hint;
}

static void choose(player *p, const sb_clip *clip, uint32_t input) {
    sb_arena *scratch = sb_arena_child(p->finder->arena);
    passages ways = watch(p, scratch, input);
    const char *pace = pace_of_wheels(p, &ways);
    SB_EACH (const passage, way, ways) {
        const char *hint = hint_for(scratch, p->placed.asset, way->node, clip);
        bool is_wheel = radius_of(p, way) > 0.05;
        const char *share = is_wheel ? "0" : door_share(p, way, hint);
        bool is_low = sb_box_is_empty(box_of(p, way)) || box_of(p, way)->max.y < 2;
        share = share ? share : pace && is_low ? pace : hint;
        if (!share || p->clip_of[way->node] != SB_NONE)
            continue;
        p->clip_of[way->node] = input;
        p->shares[way->node] = sb_formula_of(&p->builder, "%s", share);
        if (is_wheel)
            roll(p, way, radius_of(p, way));
        sb_note(p->finder->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(p->finder->exporter->path),
                "the clip '%s' follows '%s'; --map chooses otherwise", clip->name, is_wheel ? "odometer" : share);
    }
    sb_arena_free(scratch);
}

// ---- Rewriting

// A driver that several clips share takes the last whose input is above 0.
static void rewrite(player *p, sb_driver *driver, sb_formula *meanings, uint32_t count) {
    sb_arena *arena = p->builder.arena;
    uint32_t input = driver->node == SB_NONE ? SB_NONE : p->clip_of[driver->node];
    if (input == SB_NONE || !reads(driver, input))
        return;
    sb_formula share = p->shares[driver->node];
    bool is_shared = sb_formula_uses(sb_driver_source(driver), SB_OP_GREATER);
    sb_formula at_rest = meanings[input];
    meanings[input] = is_shared ? sb_formula_binary(arena, share, SB_OP_MAX, sb_formula_number(arena, 1e-6)) : share;
    driver->formula = sb_formula_substitute(arena, sb_driver_source(driver), meanings, count);
    driver->baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
    driver->text = NULL;
    meanings[input] = at_rest;
}

// The input that plays the clip, unless the user has set or mapped it; or SB_NONE.
static uint32_t free_input(const player *p, const sb_clip *clip) {
    uint32_t input = clip->tracks.count == 1 && !clip->cue ? clip->tracks.at[0].signal : SB_NONE;
    const sb_signal *signal = input == SB_NONE ? NULL : &p->placed.asset->signals.at[input];
    if (!signal || signal->role != SB_ROLE_CLIP || signal->kind != SB_SIGNAL_INPUT)
        return SB_NONE;
    const sb_play *play = &p->finder->formation->play;
    for (size_t i = 0; i < play->setting_count; i++)
        if (sb_str_is_nocase(sb_str_of(play->settings[i].name), signal->name))
            return SB_NONE;
    return input;
}

static void report_idle(const player *p, const sb_clip *clip, uint32_t input) {
    SB_EACH (const sb_driver, driver, p->builder.asset.drivers) {
        if (driver->node == SB_NONE || !reads(driver, input))
            continue;
        SB_FINDER_LOSE(p->finder, SB_DIAG_DROPPED, p->builder.asset.nodes.at[driver->node].name, "clip",
                       "nothing plays its clip; tie that to an input, as with --map 'clip.%s=leftDoors'", clip->name);
        return;
    }
}

// Later clips come first, since a recording of the whole model is usually the first.
static void play_clips_of(player *p) {
    const sb_asset *asset = p->placed.asset;
    sb_arena *arena = p->finder->arena;
    p->clip_of = memset(SB_NEW(arena, uint32_t, asset->nodes.count), 0xFF, asset->nodes.count * sizeof(uint32_t));
    p->shares = SB_NEW(arena, sb_formula, asset->nodes.count);
    sb_formula *meanings = SB_NEW(arena, sb_formula, asset->signals.count);
    SB_UNSHARE(p->builder.arena, &p->builder.asset.drivers);
    SB_UNSHARE(p->builder.arena, &p->builder.asset.signals);
    for (uint32_t i = asset->clips.count; i--;) {
        uint32_t input = free_input(p, &asset->clips.at[i]);
        if (input == SB_NONE)
            continue;
        choose(p, &asset->clips.at[i], input);
        meanings[input] = sb_formula_number(p->builder.arena, 0);
    }
    SB_EACH (sb_driver, driver, p->builder.asset.drivers)
        rewrite(p, driver, meanings, asset->signals.count);
    SB_EACH (const sb_clip, clip, asset->clips)
        if (free_input(p, clip) != SB_NONE)
            report_idle(p, clip, free_input(p, clip));
    p->builder.asset.clips.count = 0;
}

void sb_finder_play_clips(sb_formation_finder *finder) {
    sb_scene *scene = finder->scene;
    for (player p = {.finder = finder}; sb_model_next_asset(finder->model, &p.placed);) {
        uint32_t asset = (uint32_t)(p.placed.asset - sb_model_scene(finder->model)->assets.at);
        if (!scene->assets.at[asset].clips.count)
            continue;
        p.builder = sb_builder_edit(scene, asset);
        play_clips_of(&p);
        sb_builder_finish(&p.builder);
    }
    for (uint32_t asset = 0; asset < scene->assets.count; asset++) { // passes the new inputs up
        sb_builder builder = sb_builder_edit(scene, asset);
        sb_builder_finish(&builder);
    }
}
