// A scenery's tracks as a network: segments, switches, turntables, and the events that trains set off.
#include "formats/maszyna/scenery/build.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "formats/format.h"
#include "formats/track_network/mesh.h"

enum { DERAILING_DAMAGE = 128, TRAVERSE_SQUARES = 4 };
#define CANT_RAISE_M 0.75
#define STRAIGHT_ENOUGH_M 0.02

typedef enum shape { PLAIN, FORK, CROSSING, TABLE } shape;

typedef struct track_kind {
    const char *word, *noun;
    uint32_t carries;
    shape shape;
} track_kind;

static const track_kind kinds[] = {
    {"normal", "track", SB_TRAFFIC_CARRIES_TRAINS, PLAIN},   {"switch", "switch", SB_TRAFFIC_CARRIES_TRAINS, FORK},
    {"turn", "turntable", SB_TRAFFIC_CARRIES_TRAINS, TABLE}, {"table", "turntable", SB_TRAFFIC_CARRIES_TRAINS, TABLE},
    {"road", "road", SB_TRAFFIC_CARRIES_CARS, PLAIN},        {"cross", "junction", SB_TRAFFIC_CARRIES_CARS, CROSSING},
    {"river", "river", SB_TRAFFIC_CARRIES_BOATS, PLAIN},     {"tributary", "tributary", SB_TRAFFIC_CARRIES_BOATS, FORK},
};

// The segments, switch and node that were made for a track.
typedef struct laid {
    const sb_mz_track *track;
    const track_kind *kind;
    const char *name; // its own, unless another track answers to that; then one with its number
    uint32_t segment; // of its first path; that of the second follows
    uint32_t fork;    // or SB_NONE
    uint32_t node;    // that turns with a turntable, or SB_NONE
} laid;

typedef struct layer {
    sb_mz_site *site;
    sb_network *network;
    SB_ARRAY(laid) tracks;
    sb_map sections; // by name, to their variables
} layer;

static sb_traffic_segment *segment_of(const layer *l, const laid *t, uint32_t path) {
    return &l->network->data.segments.at[t->segment + path];
}

// ---- Segments and switches

// The file gives the height of the rail's foot, and of the lower rail on canted track; a course runs at the middle of
// the rail heads.
static sb_traffic_course course_of(const sb_mz_path *path, const track_kind *kind) {
    sb_traffic_course course = {0};
    for (int i = 0; i < 2; i++) {
        course.roll_rad[i] = path->roll_deg[i] * SB_DEGREE;
        course.ends[i] = path->ends[i];
        course.ends[i].y += CANT_RAISE_M * fabs(sin(course.roll_rad[i]));
        course.ends[i].y += kind->carries == SB_TRAFFIC_CARRIES_TRAINS ? SB_RAIL_HEIGHT_M : 0;
    }
    sb_vec3 third = sb_scale(sb_sub(path->ends[1], path->ends[0]), 1.0 / 3);
    if (kind->shape != TABLE && sb_length(sb_sub(path->controls[0], third)) >= STRAIGHT_ENOUGH_M)
        memcpy(course.controls, path->controls, sizeof course.controls);
    return course;
}

static bool is_within_reach(const sb_mz_track *track) {
    double reach_m = fabs(track->width_m) + fabs(track->height_m) + fabs(track->side_m) + fabs(track->slope_m);
    for (uint32_t i = 0; i < 2 * track->path_count; i++)
        reach_m += sb_length(track->paths[i / 2].ends[i & 1]) + sb_length(track->paths[i / 2].controls[i & 1]);
    return reach_m <= SB_FARTHEST_TRACK_M;
}

static const track_kind *kind_of(const layer *l, const sb_mz_track *track) {
    if (!is_within_reach(track)) {
        sb_warn(l->site->diags, SB_DIAG_BAD_VALUE, track->head.where, "a track of such a size or place is left out");
        return NULL;
    }
    for (size_t i = 0; i < SB_COUNT(kinds); i++)
        if (strcmp(kinds[i].word, track->kind) == 0)
            return &kinds[i];
    sb_warn(l->site->diags, SB_DIAG_BAD_VALUE, track->head.where, "a track of the unknown kind '%s' is left out",
            track->kind);
    return NULL;
}

static void add_fork(layer *l, laid *t) {
    sb_network *network = l->network;
    sb_signal input = {sb_sprintf(network->arena, "switch.%s", t->name), .control = SB_CONTROL_STEPS, .max = 2};
    sb_traffic_switch fork = {.state = sb_mz_track_variable(l->site, t->name, "switch"),
                              .input = sb_declare(network->builder, input),
                              .trailing = SB_TRAFFIC_TRAILING_THROWS};
    for (uint32_t path = 0; path < 2; path++)
        SB_PUSH(network->arena, &fork.ways, 2 * (t->segment + path));
    network->pieces.at[t->segment + 1].roles[0] = SB_END_INNER;
    t->fork = SB_PUSH(network->arena, &network->data.switches, fork);
}

// As in the simulator, a track of two paths joins only one that has a single path.
static void lay(layer *l, uint32_t index) {
    sb_mz_site *site = l->site;
    const sb_mz_track *track = &site->scenery->tracks.at[index];
    const char *name = track->head.name;
    laid t = {track, kind_of(l, track), name, l->network->data.segments.count, SB_NONE, SB_NONE};
    site->segments[index] = t.kind ? t.segment : SB_NONE;
    if (!t.kind)
        return;
    if (!name || sb_map_get(&site->scenery->track_names, sb_str_of(name)) != index)
        t.name = sb_sprintf(site->arena, "%s#%u", name ? name : t.kind->noun, index + 1);
    sb_network_end_role role = track->path_count == 1 ? SB_END_SEEKS : SB_END_WAITS;
    sb_network_piece piece = {
        sb_sprintf(site->arena, "the %s '%s'", t.kind->noun, t.name), track->head.where, {role, role}};
    for (uint32_t i = 0; i < track->path_count; i++) {
        sb_network_add(l->network, course_of(&track->paths[i], t.kind), t.kind->carries, track->width_m, piece);
        segment_of(l, &t, i)->damaged = (uint32_t)sb_clamp(track->damage, 0, 1e9) & DERAILING_DAMAGE;
    }
    if (t.kind->shape == FORK ||
        (t.kind->shape == CROSSING && sb_traffic_ends_meet(track->paths[0].ends[0], track->paths[1].ends[0])))
        add_fork(l, &t);
    SB_PUSH(site->arena, &l->tracks, t);
}

// ---- Events

static sb_formula compared(const layer *l, sb_formula value, sb_opcode code, double number) {
    return sb_formula_binary(l->site->arena, value, code, sb_formula_number(l->site->arena, number));
}

static void add_trigger(const layer *l, sb_formula when, uint32_t event) {
    if (event != SB_NONE)
        SB_PUSH(l->site->arena, &l->site->machine.triggers,
                (sb_event_trigger){sb_mz_unless_cued(l->site, when), event});
}

static void add_motion_trigger(const layer *l, const laid *t, uint32_t bit, uint32_t event) {
    if (event == SB_NONE)
        return;
    uint32_t motion = segment_of(l, t, 0)->sensors[SB_TRAFFIC_SENSED_MOTION] =
        sb_mz_track_variable(l->site, t->name, "motion");
    sb_formula shifted = compared(l, sb_formula_signal(l->site->arena, motion), SB_OP_QUOTIENT, bit);
    add_trigger(l, compared(l, shifted, SB_OP_MOD, 2), event);
}

static void wire_motions(const layer *l, const laid *t) {
    static const char *const keywords[] = {"eventall0", "eventall1", "eventall2", "event0", "event1", "event2"};
    for (uint32_t i = 0; i < SB_COUNT(keywords); i++) { // in the order of the SB_MOTION_ bits
        add_motion_trigger(l, t, 1U << i, sb_mz_event_of(l->site, t->name, keywords[i]));
        SB_EACH (const sb_mz_clause, option, t->track->options)
            if (option->words.count && strcmp(option->keyword, keywords[i]) == 0)
                add_motion_trigger(l, t, 1U << i, sb_mz_find_event(l->site, option->words.at[0], option->where));
    }
}

// An isolated section's variable starts at -1, so that its `free` event does not fire before a train has entered.
static void wire_section(layer *l, const laid *t, const char *name) {
    uint32_t *variable = sb_map_slot(&l->sections, sb_str_of(name));
    if (*variable == SB_NONE) {
        *variable = sb_mz_new_variable(l->site, name, "busy", -1);
        sb_formula busy = sb_formula_signal(l->site->arena, *variable);
        add_trigger(l, compared(l, busy, SB_OP_EQUAL, 1), sb_mz_event_of(l->site, name, "busy"));
        add_trigger(l, compared(l, busy, SB_OP_EQUAL, 0), sb_mz_event_of(l->site, name, "free"));
    }
    uint32_t before = segment_of(l, t, 0)->sensors[SB_TRAFFIC_SENSED_SECTION];
    if (before != SB_NONE && before != *variable)
        sb_warn(l->site->diags, SB_DIAG_UNSUPPORTED, t->track->head.where,
                "this track is in several isolated sections; a train on it counts only in the last, '%s'", name);
    for (uint32_t i = 0; i < t->track->path_count; i++)
        segment_of(l, t, i)->sensors[SB_TRAFFIC_SENSED_SECTION] = *variable;
}

static void wire(layer *l, const laid *t) {
    uint32_t *sensors = segment_of(l, t, 0)->sensors;
    if (t->name == t->track->head.name)
        sensors[SB_TRAFFIC_SENSED_OCCUPIED] = sb_mz_track_variable(l->site, t->name, "occupied");
    wire_motions(l, t);
    SB_EACH (const sb_mz_clause, option, t->track->options)
        if (option->words.count && strcmp(option->keyword, "isolated") == 0)
            wire_section(l, t, option->words.at[0]);
    if (t->track->path_count == 2)
        memcpy(segment_of(l, t, 1)->sensors, sensors, sizeof(uint32_t[SB_TRAFFIC_SENSED_COUNT]));
}

// `isolated NAME TRACK... endisolated` says the same as the option of each track.
static void wire_listed_sections(layer *l) {
    const sb_mz_scenery *scenery = l->site->scenery;
    SB_EACH (const sb_mz_clause, section, scenery->sections) {
        for (uint32_t i = 1; i < section->words.count && strcmp(section->keyword, "isolated") == 0; i++) {
            uint32_t track = sb_mz_find_track(l->site, section->words.at[i], section->where);
            if (track != SB_NONE && l->site->segments[track] != SB_NONE)
                wire_section(l, &(laid){&scenery->tracks.at[track], .segment = l->site->segments[track]},
                             section->words.at[0]);
        }
    }
}

// ---- Turntables

// The motion of a turntable's bridge: the first moving part of the model that has the turntable's name.
typedef struct bridge {
    double heading_rad;
    sb_formula turn_rad, shifts[3];
    sb_vec3 slides[3]; // the part's own axes in the scenery, where it moves along them
} bridge;

static void add_term(sb_arena *arena, sb_formula *sum, uint32_t variable, double factor) {
    sb_formula term =
        sb_formula_binary(arena, sb_formula_signal(arena, variable), SB_OP_MULTIPLY, sb_formula_number(arena, factor));
    *sum = sb_formula_binary(arena, *sum, SB_OP_ADD, term);
}

static bridge bridge_of(const layer *l, const laid *t) {
    const sb_mz_site *site = l->site;
    sb_arena *arena = site->builder.arena;
    sb_vec3 along = sb_traffic_course_at(&segment_of(l, t, 0)->course, 0).forward;
    sb_formula zero = sb_formula_number(arena, 0);
    bridge b = {atan2(along.x, along.z), zero, {zero, zero, zero}};
    uint32_t index = sb_map_get(&site->scenery->model_names, sb_str_of(t->name));
    if (index == SB_NONE || !site->wirings[index] || !site->wirings[index]->wires.count)
        return b;
    const sb_mz_placed *placed = &site->scenery->models.at[index];
    uint32_t part = site->wirings[index]->wires.at[0].submodel;
    sb_affine turn = sb_mz_rotation(placed->angles_deg), own = sb_mz_model_rest(site->models[placed->file], part);
    own = sb_affine_mul(&turn, &own);
    b.heading_rad = placed->angles_deg.y * SB_DEGREE;
    SB_EACH (const sb_mz_wire, wire, site->wirings[index]->wires) {
        if (wire->submodel == part && wire->channel == SB_MZ_ANGLE + 2)
            add_term(arena, &b.turn_rad, wire->variable, SB_DEGREE);
        if (wire->submodel != part || wire->channel >= SB_MZ_ANGLE)
            continue;
        sb_vec3 axis = b.slides[wire->channel] = (sb_vec3[]){own.x, own.y, own.z}[wire->channel];
        for (int i = 0; i < 3; i++)
            add_term(arena, &b.shifts[i], wire->variable, (double[]){axis.x, axis.y, axis.z}[i]);
    }
    return b;
}

static void find_docks(const layer *l, sb_traffic_turntable *table, sb_vec3 around) {
    sb_network *network = l->network;
    sb_indices near = sb_network_near(network, around);
    SB_EACH (const uint32_t, segment, near) {
        for (uint32_t end = 2 * *segment; end < 2 * *segment + 2; end++) {
            uint32_t next = *sb_network_next(network, end);
            if (*segment != table->segment && network->pieces.at[*segment].roles[end & 1] == SB_END_SEEKS &&
                (next == SB_NONE || next / 2 == table->segment))
                SB_PUSH(network->arena, &table->docks, end);
        }
    }
}

static void add_table(const layer *l, laid *t) {
    static const sb_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    sb_builder *builder = &l->site->builder;
    bridge b = bridge_of(l, t);
    sb_traffic_turntable table = {t->segment,
                                  sb_mz_track_variable(l->site, t->name, "switch"),
                                  sb_mz_track_variable(l->site, t->name, "joined"),
                                  compared(l, b.turn_rad, SB_OP_ADD, b.heading_rad),
                                  b.shifts[0],
                                  b.shifts[1],
                                  b.shifts[2]};
    sb_vec3 middle = sb_traffic_course_at(&segment_of(l, t, 0)->course, 0.5).position;
    find_docks(l, &table, middle);
    for (int i = 0; i < 3; i++)
        for (int k = -TRAVERSE_SQUARES; k <= TRAVERSE_SQUARES && sb_length(b.slides[i]) > 0; k++)
            find_docks(l, &table, sb_add(middle, sb_scale(b.slides[i], k * SB_NEAR_M)));
    SB_PUSH(l->network->arena, &l->network->data.tables, table);
    add_trigger(l, sb_formula_signal(l->site->arena, table.joined), sb_mz_event_of(l->site, t->name, "joined"));

    t->node = sb_add_node(builder, sb_sprintf(l->site->arena, "%s.track", t->name), SB_NONE);
    builder->asset.nodes.at[t->node].rest.origin = middle;
    for (int i = 0; i < 3; i++)
        if (b.shifts[i].count > 1)
            sb_add_driver(builder, t->node, SB_CHANNEL_MOVE, axes[i], b.shifts[i]);
    sb_add_driver(builder, t->node, SB_CHANNEL_TURN, axes[1], b.turn_rad);
}

// ---- Drawing

// A missing texture is replaced by the default material. `size_m` comes in as the track's, and a .mat overrides it.
static uint32_t material_for(const layer *l, sb_paver *paver, const laid *t, const char *texture, sb_covering plain,
                             double size_m[2]) {
    sb_mz_install *install = l->site->install;
    sb_mz_folders folders = {.last = install->input_folder};
    const sb_mz_surface *surface =
        texture ? sb_mz_surface_named(install, folders, texture, t->track->head.where) : NULL;
    if (!surface || surface->image == SB_NONE) {
        if (plain == SB_BALLAST)
            size_m[0] = size_m[1] = SB_BALLAST_GAUGES * t->track->width_m;
        return sb_plain_covering(paver, plain);
    }
    for (int i = 0; i < 2; i++)
        size_m[i] = surface->size_m[i] > 0 ? surface->size_m[i] : size_m[i];
    sb_material material = sb_material_default();
    sb_mz_cover(&material, surface, SB_MZ_CUT_OUT);
    return sb_import_material(install->importer, material);
}

// A switch's second texture and its three sizes are not those of ballast, so it takes its bed from a neighbour.
static const sb_mz_track *bed_of(const layer *l, const laid *t, const laid *const *owners) {
    if (t->kind->shape != FORK)
        return t->track;
    for (uint32_t end = 2 * t->segment; end < 2 * t->segment + 4; end++) {
        uint32_t next = *sb_network_next(l->network, end);
        if (next != SB_NONE && owners[next / 2]->track->textures[1])
            return owners[next / 2]->track;
    }
    return NULL;
}

static bool draw(const layer *l, sb_paver *paver, const laid *t, const sb_mz_track *bed) {
    const sb_mz_track *track = t->track;
    bool rails = t->kind->carries == SB_TRAFFIC_CARRIES_TRAINS;
    double repeat_m = track->repeat_m > 0.01 ? track->repeat_m : 4;
    sb_paving look = {
        .bed = SB_NONE, .top_m = {track->width_m, repeat_m}, .bed_m = {repeat_m, repeat_m}, .node = t->node};
    look.top = material_for(l, paver, t, track->textures[0],
                            rails                                         ? SB_RAILS
                            : t->kind->carries == SB_TRAFFIC_CARRIES_CARS ? SB_ROAD
                                                                          : SB_WATER,
                            look.top_m);
    if (bed && bed->textures[1] && t->kind->shape != CROSSING) {
        look.bed = material_for(l, paver, t, bed->textures[1], rails ? SB_BALLAST : SB_VERGE, look.bed_m);
        look.height_m = rails ? fabs(bed->height_m) : bed->height_m;
        look.side_m = fabs(bed->side_m);
        look.slope_m = fabs(bed->slope_m);
    }
    for (uint32_t i = 0; i < track->path_count; i++) {
        look.sink_m = 0.01 * i;
        if (!sb_pave(paver, t->segment + i, &look))
            return false;
    }
    if (rails && t->fork != SB_NONE && track->width_m > 0)
        sb_add_switch_stand(paver, &l->network->data.switches.at[t->fork],
                            sb_sprintf(l->site->arena, "%s.stand", t->name));
    return true;
}

static bool draw_all(const layer *l) {
    sb_paver paver = {l->network};
    const laid **owners = SB_NEW(l->site->arena, const laid *, l->network->data.segments.count);
    SB_EACH (const laid, t, l->tracks)
        owners[t->segment] = owners[t->segment + t->track->path_count - 1] = t;
    SB_EACH (const laid, t, l->tracks)
        if (t->track->visible && !draw(l, &paver, t, bed_of(l, t, owners)))
            return false;
    sb_paver_finish(&paver);
    return true;
}

// ---- The whole

static void note_counts(const layer *l) {
    sb_builder *builder = &l->site->builder;
    uint32_t counts[SB_COUNT(kinds)] = {0};
    SB_EACH (const laid, t, l->tracks)
        counts[t->kind - kinds]++;
    for (size_t i = 0; i < SB_COUNT(kinds); i++)
        if (counts[i])
            sb_metadata_add(builder->arena, &builder->asset.metadata,
                            sb_sprintf(l->site->arena, "tracks.%s", kinds[i].word), sb_number_text(counts[i]).at);
}

bool sb_mz_lay_tracks(sb_mz_site *site) {
    layer l = {site, &site->network, .sections.arena = site->arena};
    site->segments = SB_NEW(site->arena, uint32_t, site->scenery->tracks.count);
    for (uint32_t i = 0; i < site->scenery->tracks.count; i++)
        lay(&l, i);
    if (!l.tracks.count)
        return true;
    sb_network_join(l.network);
    note_counts(&l);
    sb_network_survey(l.network);
    SB_EACH (laid, t, l.tracks) {
        wire(&l, t);
        if (t->kind->shape == TABLE)
            add_table(&l, t);
    }
    wire_listed_sections(&l);
    return sb_option_is(site->install->importer->options, "track-mesh", "off") || draw_all(&l);
}
