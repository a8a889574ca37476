// A model's nodes, with every placement expanded, as a tree of submodels.
//
// A submodel moves in one way only, and about its own Y, so each driver that is kept gets its own, oriented to suit.
// The remainder of a node's transform, such as the inverse of that orientation or a scale, is its tail, which is
// applied to the vertices and the children's matrices.
#include "formats/maszyna/write/writer.h"

#include "base/number.h"
#include "formats/maszyna/model/attributes.h"

#define UNIT_SLACK 1e-3 // axes this near to orthonormal are left as their author wrote them
#define EXACT_RAD 1e-4  // a clock hand with less error over a day is not reported as a loss
#define FAR_FROM_ORIGIN_M 1.0

// What a node has become among the submodels.
typedef struct place {
    bool left_out;
    uint32_t submodel; // or SB_NONE above the roots
    sb_affine tail;
    // The nearest submodel that moves, switches or has a range, and the transform of `submodel` within it. Everything
    // below one anchor can be merged under one light.
    uint32_t anchor;
    sb_affine in_anchor;
    float color[4], uv_offset[2];
} place;

typedef struct walker {
    sb_mz_writer *writer;
    const sb_mz_survey *survey;

    // The node that is being converted.
    sb_placed_node placed;
    const sb_node *node;
    place at;
    sb_mz_anim own_anim;    // the word that a MaSzyna source had for it
    const char *light_name; // or NULL
    double near_m, far_m;
    bool has_submodel;
    float emission;
    double threshold;
} walker;

#define LOSE(k, code, feature, ...) SB_MZ_LOSE((k)->writer, code, (k)->node->name, feature, __VA_ARGS__)

static const sb_vec3 up = {0, 1, 0};

static sb_mz_submodel *submodel_at(const walker *k, uint32_t index) {
    return &k->writer->submodels.list.at[index];
}

static void report_schedule(const walker *k, bool scheduled) {
    if (scheduled)
        LOSE(k, SB_DIAG_DROPPED, "timetable", "what it does by the time of day is left out; it follows events alone");
}

// ---- Frames

// Whether `m` is a similarity transform, with no shear or uneven scale. `scale` gets its factor.
static bool keeps_shape(const sb_affine *m, double *scale) {
    *scale = sb_length(m->x);
    double worst = fmax(fabs(sb_length(m->y) - *scale), fabs(sb_length(m->z) - *scale)) * *scale;
    worst = fmax(worst, fmax(fabs(sb_dot(m->x, m->y)), fmax(fabs(sb_dot(m->y, m->z)), fabs(sb_dot(m->z, m->x)))));
    return worst < UNIT_SLACK * *scale * *scale;
}

static bool is_rigid(const sb_affine *m) {
    double scale;
    return keeps_shape(m, &scale) && fabs(scale - 1) < UNIT_SLACK && sb_affine_determinant(m) > 0;
}

// A direction perpendicular to `axis`: as near to `wish` as possible, or to `second` if `wish` lies along the axis.
static sb_vec3 square_to(sb_vec3 axis, sb_vec3 wish, sb_vec3 second) {
    const sb_vec3 tries[] = {wish, second, {1, 0, 0}, {0, 1, 0}};
    sb_vec3 side = {0};
    for (size_t i = 0; i < SB_COUNT(tries) && sb_length(side) < 0.1; i++)
        side = sb_cross(axis, sb_unit_or(tries[i], axis));
    return sb_unit_or(sb_cross(side, axis), up);
}

sb_affine sb_mz_rigid(const sb_affine *m) {
    if (is_rigid(m))
        return *m;
    sb_vec3 z = sb_unit_or(m->z, (sb_vec3){0, 0, 1}), y = square_to(z, m->y, up);
    return (sb_affine){sb_cross(y, z), y, z, m->origin};
}

// A frame at the origin of `m` whose Y is `axis`. For a dial, its Z points to twelve o'clock.
static sb_affine frame_about(const sb_affine *m, sb_vec3 axis) {
    sb_vec3 y = sb_unit_or(axis, up), z = square_to(y, m->z, m->y);
    return (sb_affine){sb_cross(y, z), y, z, m->origin};
}

// A frame in which a turn about Y equals a turn about `axis` after the tail. It is rigid unless the tail scales
// unevenly.
static sb_affine turning_frame(const sb_affine *tail, sb_vec3 axis) {
    double scale;
    if (keeps_shape(tail, &scale))
        return frame_about(tail, sb_scale(sb_affine_vector(tail, axis), sb_affine_determinant(tail) < 0 ? -1 : 1));
    sb_affine inner = frame_about(&SB_AFFINE_IDENTITY, axis), frame = sb_affine_mul(tail, &inner), inverse;
    return sb_affine_invert(&frame, &inverse) ? frame : frame_about(tail, sb_affine_vector(tail, axis));
}

// ---- Submodels

static void extend_tail(walker *k, sb_affine inner) {
    k->at.tail = sb_affine_mul(&k->at.tail, &inner);
}

static bool is_same(const sb_affine *a, const sb_affine *b) {
    return sb_length(sb_sub(a->x, b->x)) + sb_length(sb_sub(a->y, b->y)) + sb_length(sb_sub(a->z, b->z)) +
               sb_length(sb_sub(a->origin, b->origin)) ==
           0;
}

static void make_anchor(walker *k) {
    k->at.anchor = k->at.submodel;
    k->at.in_anchor = SB_AFFINE_IDENTITY;
}

// The node's first submodel gets its name and its range. The simulator cannot move a submodel by events if its name has
// a capital letter.
static uint32_t add_submodel(walker *k, sb_affine frame, sb_mz_anim anim, bool for_events) {
    sb_mz_writer *w = k->writer;
    const char *name = for_events ? sb_str_lower(w->arena, sb_str_of(k->node->name)) : k->node->name;
    sb_mz_submodel part = sb_mz_submodel_default();
    part.name = k->light_name ? k->light_name : sb_mz_claim_name(w, name);
    part.parent = k->at.submodel;
    part.matrix = frame;
    part.anim = anim;
    part.min_m = k->has_submodel ? 0 : k->near_m;
    part.max_m = isfinite(k->far_m) ? k->far_m : fmax(SB_MZ_FARTHEST_M, 2 * k->near_m);

    sb_affine inverse;
    bool takes_all = is_same(&frame, &k->at.tail) || !sb_affine_invert(&frame, &inverse);
    k->at.tail = takes_all ? SB_AFFINE_IDENTITY : sb_affine_mul(&inverse, &k->at.tail);
    k->at.in_anchor = sb_affine_mul(&k->at.in_anchor, &frame);
    k->at.submodel = sb_mz_submodel_add(&w->submodels, part);
    if (anim != SB_MZ_ANIM_FALSE || k->light_name || part.min_m > 0 || part.max_m < SB_MZ_FARTHEST_M)
        make_anchor(k);
    k->has_submodel = true;
    k->light_name = NULL;
    return k->at.submodel;
}

static void add_mover(walker *k, sb_affine frame, sb_mz_mover mover) {
    if (k->light_name) // a light's name has capitals, which a part that events move may not
        add_submodel(k, SB_AFFINE_IDENTITY, SB_MZ_ANIM_FALSE, false);
    mover.submodel = add_submodel(k, frame, SB_MZ_ANIM_TRUE, true);
    SB_PUSH(k->writer->arena, &k->writer->movers, mover);
}

// A part that a MaSzyna source lets events move keeps its axes and their lengths.
static void add_plain_submodel(walker *k) {
    bool offered = k->own_anim >= SB_MZ_ANIM_DIGITAL;
    sb_mz_anim anim = k->own_anim == SB_MZ_ANIM_DIGICLK
                          ? SB_MZ_ANIM_TRUE
                          : k->own_anim; // it becomes a digital clock again once a drum of digits is found below it
    add_submodel(k, offered ? k->at.tail : sb_mz_rigid(&k->at.tail), offered ? anim : SB_MZ_ANIM_FALSE, false);
}

// A billboard keeps only its frame's origin, so the tail becomes just `look`.
static void add_billboard(walker *k, sb_affine look) {
    add_submodel(k, sb_mz_rigid(&k->at.tail), SB_MZ_ANIM_BILLBOARD, false);
    k->at.tail = look;
}

// ---- Motions

// A constant in a hidden group has not run yet, so its value is taken from the baker.
static double held_value(const walker *k, const sb_driver *driver) {
    return driver->baked.kind == SB_BAKED_CONSTANT ? driver->baked.offset
                                                   : sb_instance_shown(k->survey->rest, &k->placed.owner, driver);
}

static void hold_motion(walker *k, const sb_driver *driver) {
    double values[4];
    for (uint32_t i = 0; i < sb_channels[driver->channel].width; i++)
        values[i] = held_value(k, driver + i);
    extend_tail(k, sb_driver_transform(driver, values));
}

static bool turn_as_drum(walker *k, const sb_driver *driver) {
    const sb_node *parent = k->node->parent == SB_NONE ? NULL : &k->placed.owner.asset->nodes.at[k->node->parent];
    if (!parent || sb_mz_attributes_of(parent).anim != SB_MZ_ANIM_DIGICLK || k->has_submodel ||
        k->node->name[0] < '0' || k->node->name[0] > '5' || !sb_mz_is_timed(&driver->formula) ||
        k->at.submodel == SB_NONE || submodel_at(k, k->at.submodel)->anim < SB_MZ_ANIM_DIGICLK)
        return false;
    submodel_at(k, k->at.submodel)->anim = SB_MZ_ANIM_DIGICLK;
    add_submodel(k, turning_frame(&k->at.tail, driver->axis), SB_MZ_ANIM_TRUE, false);
    return true;
}

static bool turn_as_hand(walker *k, const sb_driver *driver) {
    const sb_asset *asset = k->placed.owner.asset;
    sb_mz_hand hand = sb_mz_fit_hand(k->writer->arena, asset, driver, k->own_anim);
    if (hand.anim == SB_MZ_ANIM_FALSE)
        return false;
    if (fabs(hand.offset_rad) > 1e-12)
        extend_tail(k, sb_affine_rotation(driver->axis, hand.offset_rad));
    add_submodel(k, turning_frame(&k->at.tail, sb_scale(driver->axis, hand.direction)), hand.anim, false);

    const char *word = sb_mz_anim_word(hand.anim);
    if (hand.error_rad > EXACT_RAD)
        LOSE(k, SB_DIAG_APPROXIMATED, "clock", "it is snapped to 'Anim: %s', from which it differs by up to %s degrees",
             word, sb_number_digits(hand.error_rad / SB_DEGREE, 2).at);
    else if (driver->baked.kind == SB_BAKED_CLOCK && driver->baked.of == SB_OF_ELAPSED)
        LOSE(k, SB_DIAG_APPROXIMATED, "clock", "as 'Anim: %s' it goes by the time of day, not from its start", word);
    if (driver->damper.frequency_rad_s > 0)
        LOSE(k, SB_DIAG_DROPPED, "damper", "MaSzyna has no dampers; as 'Anim: %s' the hand does not swing", word);
    if (driver->group != SB_NONE && asset->groups.at[driver->group].refresh_s > 0)
        LOSE(k, SB_DIAG_DROPPED, "refresh interval", "as 'Anim: %s' the hand moves in every frame", word);
    return true;
}

// A steady spin is written as an event whose goal lies beyond a whole turn, which the part never reaches.
static bool turn_for_ever(walker *k, const sb_driver *driver) {
    const sb_baked *baked = &driver->baked;
    if (baked->kind != SB_BAKED_CLOCK || baked->of == SB_OF_UPDATES || baked->rate == 0)
        return false;
    hold_motion(k, driver);
    sb_affine frame = turning_frame(&k->at.tail, sb_scale(driver->axis, baked->rate < 0 ? -1 : 1));
    add_mover(k, frame, (sb_mz_mover){.motion = SB_NONE, .turns = true, .scale = fabs(baked->rate) / SB_DEGREE});
    LOSE(k, SB_DIAG_APPROXIMATED, "spin", "an event in %s keeps it turning steadily, from where it is at the start",
         sb_mz_include_name(k->writer));
    return true;
}

// Recognises OpenBVE's billboard: a turn about the vertical by the camera's bearing. A quarter turn less points -Z at
// the camera.
static bool turn_as_billboard(walker *k, const sb_driver *driver) {
    const sb_baked *baked = &driver->baked;
    if (baked->kind != SB_BAKED_RESPONSE || baked->curve != SB_NONE ||
        k->placed.owner.asset->signals.at[baked->signal].measure != SB_MEASURE_YAW ||
        fabs(baked->rate * driver->axis.y + 1) > UNIT_SLACK)
        return false;
    sb_affine outer = k->at.tail, turn = sb_affine_rotation(up, baked->offset * driver->axis.y - SB_PI / 2);
    outer.origin = (sb_vec3){0, 0, 0};
    add_billboard(k, sb_affine_mul(&outer, &turn));
    return true;
}

static bool move_by_events(walker *k, const sb_driver *driver) {
    uint32_t number = k->survey->motion_of[sb_driver_id(&k->placed.owner, driver)];
    if (number == SB_NONE || !k->survey->motions.at[number].varies)
        return false;
    const sb_mz_motion *motion = &k->survey->motions.at[number];
    report_schedule(k, motion->scheduled);
    hold_motion(k, driver);
    bool turns = motion->driver->channel != SB_CHANNEL_MOVE;
    sb_vec3 way = sb_affine_vector(&k->at.tail, motion->axis);
    sb_affine frame = turns ? turning_frame(&k->at.tail, motion->axis) : frame_about(&k->at.tail, way);
    add_mover(k, frame,
              (sb_mz_mover){.motion = number, .turns = turns, .scale = turns ? 1 / SB_DEGREE : sb_length(way)});
    LOSE(k, SB_DIAG_APPROXIMATED, "motion", "MaSzyna has no inputs; events in %s %s it from pose to pose, at one speed",
         sb_mz_include_name(k->writer), turns ? "turn" : "move");
    return true;
}

static bool is_constant(const sb_driver *driver) {
    bool constant = true;
    for (int i = 0; i < sb_channels[driver->channel].width; i++)
        constant &= driver[i].baked.kind == SB_BAKED_CONSTANT;
    return constant;
}

static void apply_motion(walker *k, const sb_driver *driver) {
    if (is_constant(driver)) {
        hold_motion(k, driver);
        return;
    }
    if (driver->channel == SB_CHANNEL_TURN && (turn_as_drum(k, driver) || turn_as_hand(k, driver) ||
                                               turn_as_billboard(k, driver) || turn_for_ever(k, driver)))
        return;
    if (move_by_events(k, driver))
        return;
    hold_motion(k, driver);
    if (driver->channel == SB_CHANNEL_SCALE)
        LOSE(k, SB_DIAG_DROPPED, "scale", "MaSzyna cannot change a part's size; it stays as at the start");
    else
        LOSE(k, SB_DIAG_DROPPED, "motion", "it is no clock, spin or move between poses, so it stays as at the start");
}

// ---- Looks

static void apply_look(walker *k, const sb_driver *driver) {
    double value = held_value(k, driver);
    if (driver->channel == SB_CHANNEL_TEXTURE_SHIFT) {
        k->at.uv_offset[0] += (float)((value - floor(value)) * driver->axis.x);
        k->at.uv_offset[1] += (float)((value - floor(value)) * driver->axis.y);
        if (!is_constant(driver))
            LOSE(k, SB_DIAG_DROPPED, "texture shift", "MaSzyna cannot shift a texture; it stays as at the start");
    } else if (driver->channel == SB_CHANNEL_COLOR) {
        sb_vec3 by = sb_driver_factors(driver, sb_clamp(value, 0, 1e3)), was = sb_vec3_load(k->at.color);
        sb_vec3_store(k->at.color,
                      (sb_vec3){fmin(was.x * by.x, 1e3), fmin(was.y * by.y, 1e3), fmin(was.z * by.z, 1e3)});
        if (!is_constant(driver))
            LOSE(k, SB_DIAG_DROPPED, "colour", "MaSzyna cannot change a colour; it stays as at the start");
    } else if (driver->channel == SB_CHANNEL_OPACITY && (value > 0 || is_constant(driver))) {
        k->at.color[3] *= (float)sb_clamp(value, 0, 1);
    } else if (driver->channel == SB_CHANNEL_EMISSION) {
        uint32_t output = k->survey->glow_of[k->placed.id];
        if (output != SB_NONE && k->survey->switches.at[output].threshold > 0 &&
            k->survey->switches.at[output].by_night) {
            k->threshold = k->survey->switches.at[output].threshold;
            return;
        }
        k->emission *= (float)sb_clamp(value, 0, 1e3);
        if (!is_constant(driver))
            LOSE(k, SB_DIAG_DROPPED, "emission", "only darkness switches a glow in MaSzyna; it stays as at the start");
    }
}

// ---- Ranges

// Narrows the distance range to where a level-of-detail driver, which the baker could not fold, has the value `wanted`;
// -1 means any value but 0.
static void narrow_to_level(walker *k, const sb_driver *driver, double wanted) {
    const sb_baked *baked = &driver->baked;
    sb_key only = {0, baked->offset};
    sb_curve steps = {.keys = {.at = &only, .count = 1}};
    if (baked->kind == SB_BAKED_LOD && baked->curve != SB_NONE)
        steps = k->placed.owner.asset->curves.at[baked->curve];
    double near_m = INFINITY, far_m = 0;
    bool has_gap = false;
    for (uint32_t i = 0; i < steps.keys.count; i++) {
        const sb_key *key = &steps.keys.at[i];
        if (wanted < 0 ? key->y == 0 : rint(key->y) != wanted)
            continue;
        has_gap |= isfinite(near_m) && far_m < key->x;
        near_m = fmin(near_m, key->x);
        far_m = i + 1 < steps.keys.count ? key[1].x : INFINITY;
    }
    if (has_gap)
        LOSE(k, SB_DIAG_APPROXIMATED, "distance range", "a submodel has one range, so it also shows between its two");
    k->near_m = fmax(k->near_m, near_m);
    k->far_m = fmin(k->far_m, far_m);
}

static void narrow_by_drivers(walker *k, uint32_t local, sb_channel channel, double wanted) {
    sb_placed_node at = sb_asset_placed_node(&k->placed.owner, local);
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
        if (driver->channel == channel && sb_mz_is_static(driver))
            narrow_to_level(k, driver, wanted);
}

// Returns false if the node is never shown.
static bool find_range(walker *k) {
    const sb_node *node = k->node;
    k->near_m = node->near_m;
    k->far_m = node->far_m > 0 ? node->far_m : INFINITY;
    narrow_by_drivers(k, k->placed.index, SB_CHANNEL_VISIBLE, -1);
    if (node->state != SB_NONE)
        narrow_by_drivers(k, node->parent, SB_CHANNEL_STATE, node->state);
    uint32_t centre = node->own_distance ? k->placed.id : k->placed.owner.anchor;
    if (k->near_m < k->far_m && (k->near_m > 0 || k->far_m < SB_MZ_FARTHEST_M) && centre != SB_NONE &&
        sb_length(sb_instance_pose(k->survey->rest, centre)->world.origin) > FAR_FROM_ORIGIN_M)
        LOSE(k, SB_DIAG_APPROXIMATED, "distance range", "MaSzyna measures the distance to the whole model's origin");
    return k->near_m < k->far_m;
}

// ---- Lights

static const char *half_name(const walker *k, uint32_t light, int half) {
    return sb_sprintf(k->writer->arena, "Light_%s0%u", half == SB_MZ_ON ? "On" : "Off", light);
}

// Sceneries refer to a model's lights by number, so the source's numbers are reserved before any new one is assigned.
static void reserve_lights(sb_mz_writer *w) {
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
        w->lamps[i] = (sb_mz_lamp){.output = SB_NONE, .submodels = {SB_NONE, SB_NONE}};
    for (uint32_t i = 0; i < w->survey.switches.count; i++) {
        const sb_mz_switch *output = &w->survey.switches.at[i];
        if (output->own_light != SB_NONE && w->lamps[output->own_light].output == SB_NONE)
            w->lamps[output->own_light] =
                (sb_mz_lamp){.output = i, .half = output->own_half, .own = true, .submodels = {SB_NONE, SB_NONE}};
    }
}

// Gives the node the light that it had in a MaSzyna source, if that is free. Its first submodel is the next to be
// added.
static bool keep_own_light(walker *k, const sb_mz_switch *output) {
    if (output->own_light == SB_NONE || k->writer->lamps[output->own_light].submodels[output->own_half] != SB_NONE)
        return false;
    k->writer->lamps[output->own_light].submodels[output->own_half] = k->writer->submodels.list.count;
    k->light_name = half_name(k, output->own_light, output->own_half);
    return true;
}

// A switch that an input map has tied to `light[i]` asks for light i. Returns SB_NONE for any other.
static uint32_t wished_light(const sb_mz_survey *survey, uint32_t output) {
    SB_EACH (const sb_mz_case, at, survey->cases)
        if (at->input && !sb_mz_states_agree(&at->states[output], &survey->cases.at[0].states[output]))
            return sb_mz_light_of_input(at->input);
    return SB_NONE;
}

// Whether a switched node is a light's lit or unlit submodel. Lights start off, so what shows at rest is the unlit one;
// so is the first of a blinker's two states.
static int half_for(const walker *k, uint32_t number) {
    const sb_mz_switch *output = &k->survey->switches.at[number];
    if (output->threshold > 0)
        return output->by_night ? SB_MZ_ON : SB_MZ_OFF;
    if (k->survey->cases.at[0].states[number].period_s == 0)
        return output->at_rest ? SB_MZ_OFF : SB_MZ_ON;
    if (k->node->state != 0)
        return SB_MZ_ON;
    sb_placed_node parent = sb_asset_placed_node(&k->placed.owner, k->node->parent);
    return parent.owner.asset->groups.at[sb_node_find_driver(&parent, SB_CHANNEL_STATE)->group].state_count == 2
               ? SB_MZ_OFF
               : SB_MZ_ON;
}

// A light that changes when the switch does and has room for it under this anchor; or a free one; or SB_NONE.
static uint32_t find_light(walker *k, uint32_t number, int *half) {
    const sb_mz_switch *switches = k->survey->switches.at;
    sb_mz_lamp *lamps = k->writer->lamps;
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++) {
        if (lamps[i].output == SB_NONE || lamps[i].own ||
            switches[lamps[i].output].signature != switches[number].signature)
            continue;
        *half = switches[lamps[i].output].at_rest == switches[number].at_rest ? lamps[i].half : !lamps[i].half;
        if (lamps[i].submodels[*half] == SB_NONE || submodel_at(k, lamps[i].submodels[*half])->parent == k->at.anchor)
            return i;
    }
    uint32_t light = wished_light(k->survey, number);
    for (uint32_t i = 0; light == SB_NONE || lamps[light].output != SB_NONE; light = i++)
        if (i == SB_MZ_LIGHTS)
            return SB_NONE;
    lamps[light].output = number;
    *half = lamps[light].half = half_for(k, number);
    return light;
}

static void join_light(walker *k, uint32_t light, int half) {
    uint32_t *holder = &k->writer->lamps[light].submodels[half];
    if (*holder == SB_NONE) {
        sb_mz_submodel part = sb_mz_submodel_default();
        part.name = half_name(k, light, half);
        part.parent = k->at.anchor;
        *holder = sb_mz_submodel_add(&k->writer->submodels, part);
    }
    k->at.tail = sb_affine_mul(&k->at.in_anchor, &k->at.tail);
    k->at.submodel = *holder;
    make_anchor(k);
}

static bool shows_only_stars(const walker *k) {
    const sb_scene *scene = sb_model_scene(k->writer->model);
    const sb_mesh *mesh = k->node->mesh == SB_NONE ? NULL : &scene->meshes.at[k->node->mesh];
    return mesh && mesh->parts.count == 1 && sb_mz_is_stars(scene, &mesh->parts.at[0]);
}

// Returns false if the node is left out.
static bool apply_switch(walker *k) {
    uint32_t number = k->survey->visibility_of[k->placed.id];
    if (number == SB_NONE)
        return true;
    const sb_mz_switch *output = &k->survey->switches.at[number];
    if (keep_own_light(k, output))
        return true;
    if (output->threshold > 0 && output->by_night && shows_only_stars(k)) {
        k->threshold = output->threshold;
        return true;
    }
    int half;
    bool suits = output->varies || output->threshold > 0;
    uint32_t light = suits ? find_light(k, number, &half) : SB_NONE;
    if (light == SB_NONE) {
        LOSE(k, SB_DIAG_DROPPED, "state", "%s, so it is %s",
             suits ? "a model has only eight lights" : "no single input or steady blink switches it",
             output->at_rest ? "always shown" : "left out");
        return output->at_rest;
    }
    join_light(k, light, half);
    report_schedule(k, output->scheduled);
    LOSE(k, SB_DIAG_APPROXIMATED, "state", "it is shown by %s, whose modes are in %s", half_name(k, light, half),
         sb_mz_include_name(k->writer));
    return true;
}

// ---- The walk

static void finish_node(walker *k) {
    if (k->node->facing == SB_FACING_FULL)
        LOSE(k, SB_DIAG_APPROXIMATED, "billboard", "a MaSzyna billboard stays upright as it faces the camera");
    if (k->node->facing)
        add_billboard(k, SB_AFFINE_IDENTITY);
    if (!k->has_submodel)
        add_plain_submodel(k);
    if (sb_mz_attributes_of(k->node).is_text)
        submodel_at(k, k->at.submodel)->type = SB_MZ_TEXT;
    if (k->node->mesh == SB_NONE)
        return;
    sb_mz_piece piece = {k->placed.id, k->at.submodel, k->at.tail, .emission = k->emission, .threshold = k->threshold};
    piece.reversed = sb_instance_pose(k->survey->rest, k->placed.id)->reversed;
    memcpy(piece.color, k->at.color, sizeof piece.color);
    memcpy(piece.uv_offset, k->at.uv_offset, sizeof piece.uv_offset);
    sb_mz_write_mesh(k->writer, &piece);
}

// Returns false if the node is left out. So is one whose transform is not finite.
static bool write_node(walker *k) {
    if (k->at.left_out || k->node->hidden || k->survey->is_duplicate[k->placed.id] ||
        !sb_affine_is_bounded(&sb_instance_pose(k->survey->rest, k->placed.id)->world) || !find_range(k) ||
        !apply_switch(k))
        return false;
    k->own_anim = sb_mz_attributes_of(k->node).anim;
    extend_tail(k, k->node->rest);
    for (const sb_driver *driver = NULL; sb_node_next_driver(&k->placed, &driver);) {
        if (!sb_channel_moves(driver->channel))
            apply_look(k, driver);
        else if (sb_channel_begins_motion(driver->channel))
            apply_motion(k, driver);
    }
    finish_node(k);
    return true;
}

void sb_mz_write_nodes(sb_mz_writer *writer) {
    const sb_model *model = writer->model;
    const place top = {false, SB_NONE, SB_AFFINE_IDENTITY, SB_NONE, SB_AFFINE_IDENTITY, {1, 1, 1, 1}};
    place *places = SB_NEW(writer->arena, place, sb_model_node_count(model));
    reserve_lights(writer);
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);) {
        walker k = {.writer = writer,
                    .survey = &writer->survey,
                    .placed = at,
                    .node = at.node,
                    .at = at.parent == SB_NONE ? top : places[at.parent],
                    .emission = 1,
                    .threshold = SB_MZ_ALWAYS};
        k.at.left_out = !write_node(&k);
        places[at.id] = k.at;
    }
}
