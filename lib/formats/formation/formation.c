// The steps that make a formation of a scene, and what it needs to be driven.
#include "formats/formation/finder.h"

#include "builder/formula_build.h"

#define USUAL_KG_PER_M 1800.0

bool sb_finder_look(sb_formation_finder *finder) {
    sb_scene *seen = sb_clone(finder->arena, finder->scene, 1, sizeof *seen);
    SB_UNSHARE(finder->arena, &seen->assets);
    const sb_model *model = sb_model_new(finder->arena, seen, seen->entries.at[0].asset, finder->exporter->diags);
    if (!model)
        return false;
    sb_run run = sb_run_start(finder->arena, model, &finder->formation->play, NULL);
    sb_run_step(&run);
    sb_box *of_mesh = SB_NEW(finder->arena, sb_box, seen->meshes.count);
    for (uint32_t i = 0; i < seen->meshes.count; i++)
        of_mesh[i] = sb_mesh_box(&seen->meshes.at[i]);
    uint32_t count = sb_model_node_count(model);
    sb_box *boxes = SB_NEW(finder->arena, sb_box, count);
    for (uint32_t id = 0; id < count; id++)
        boxes[id] = SB_BOX_EMPTY;
    for (uint32_t id = count; id--;) {
        const sb_node *node = sb_model_node(model, id);
        const sb_affine *world = &sb_instance_pose(run.instance, id)->world;
        if (node->mesh != SB_NONE && !sb_box_is_empty(&of_mesh[node->mesh]) && sb_affine_is_bounded(world))
            sb_box_add_box(&boxes[id], &of_mesh[node->mesh], world);
        if (sb_model_parent(model, id) != SB_NONE && !node->hidden && !sb_box_is_empty(&boxes[id]))
            sb_box_add_box(&boxes[sb_model_parent(model, id)], &boxes[id], &SB_AFFINE_IDENTITY);
    }
    finder->model = model;
    finder->instance = run.instance;
    finder->boxes = boxes;
    return true;
}

// ---- Performance

sb_traction_peaks sb_traction_peaks_of(const sb_curve *traction) {
    sb_traction_peaks peaks = {.force_m_s2 = 0.01, .power_m2_s3 = 0.01};
    SB_EACH (const sb_key, key, traction->keys) {
        peaks.force_m_s2 = sb_clamp(key->y, peaks.force_m_s2, 100);
        peaks.power_m2_s3 = sb_clamp(key->x * key->y, peaks.power_m2_s3, 1e4);
    }
    return peaks;
}

// A light railcar's: 1 m/s^2 up to 36 km/h, and then a steady power.
static sb_performance usual_performance(sb_arena *arena) {
    enum { NOTCHES = 4 };
    sb_performance performance = {.brake_notches = NOTCHES,
                                  .rates = {.rolling_m_s2 = 0.025,
                                            .drag_per_m = 3e-4,
                                            .service_m_s2 = 1,
                                            .service_pa = 440e3,
                                            .emergency_pa = 440e3,
                                            .pipe_pa = 490e3,
                                            .reservoir_low_pa = 690e3,
                                            .reservoir_high_pa = 780e3,
                                            .door_opening_s = 2,
                                            .door_closing_s = 2}};
    for (int notch = 1; notch <= NOTCHES; notch++) {
        sb_curve curve = {0};
        for (int speed = 0; speed <= 60; speed++)
            SB_PUSH(arena, &curve.keys,
                    (sb_key){.x = speed, .y = 10.0 * notch / NOTCHES / SB_MAX(speed, 10), .interpolation = SB_LINEAR});
        SB_PUSH(arena, &performance.traction, curve);
    }
    return performance;
}

static bool read_performance(sb_arena *arena, const sb_asset *asset, const sb_machine *machine,
                             sb_performance *performance) {
    const sb_driving_data *data = strcmp(machine->kind, sb_driving_machine.kind) == 0
                                      ? sb_machine_unpack(arena, machine, asset, &(sb_problem){0})
                                      : NULL;
    if (!data)
        return false;
    *performance = (sb_performance){.rates = data->rates, .brake_notches = 1};
    SB_EACH (const uint32_t, curve, data->traction)
        SB_PUSH(arena, &performance->traction, asset->curves.at[*curve]);
    SB_EACH (const sb_signal, signal, asset->signals)
        if (strcmp(signal->name, "brakeNotch") == 0)
            performance->brake_notches = (uint32_t)sb_clamp(signal->max, 1, 1000);
    return true;
}

static bool pulls(const sb_performance *performance) {
    return performance->traction.count && sb_curve_at(&SB_LAST(performance->traction), 1) > 0;
}

// The simulator that the train goes to does the driving, so the machines are taken out.
static void take_machines(sb_formation_finder *finder) {
    sb_formation *formation = finder->formation;
    SB_EACH (sb_asset, asset, finder->scene->assets) {
        SB_EACH (const sb_machine, machine, asset->machines)
            if (!read_performance(finder->arena, asset, machine, &formation->performance))
                SB_FINDER_LOSE(finder, SB_DIAG_DROPPED, asset->name, "machine",
                               "a train cannot run the %s machine; what it moves stays as at the start", machine->kind);
        asset->machines.count = 0;
        const char *train_dat = sb_metadata_get(&asset->metadata, SB_KEY_TRAIN_DAT);
        formation->train_dat = train_dat ? train_dat : formation->train_dat;
    }
    if (pulls(&formation->performance))
        return;
    formation->train_dat = NULL;
    formation->performance = usual_performance(finder->arena);
    SB_FINDER_LOSE(finder, SB_DIAG_APPROXIMATED, formation->name, "performance",
                   "the source has no traction, so the train gets a light railcar's: 1 m/s2 up to 36 km/h");
}

// ---- Standing on the track

// A model from an editor may lie along X, or have its origin anywhere. A simulator's train stays where it is.
static bool stand_on_track(sb_formation_finder *finder) {
    sb_vehicle_facts facts;
    SB_EACH (const sb_asset, asset, finder->scene->assets) {
        bool is_known = sb_vehicle_facts_load(&asset->metadata, &facts);
        SB_EACH (const sb_node, node, asset->nodes)
            is_known |= sb_vehicle_facts_load(&node->metadata, &facts);
        if (is_known)
            return true;
    }
    const sb_box *box = &finder->boxes[0];
    if (sb_box_is_empty(box))
        return sb_fail(finder->exporter->diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(finder->formation->name),
                       "there is nothing here to make a train of");
    sb_vec3 size = sb_box_size(box), middle = sb_box_middle(box);
    bool lies_across = size.x > 1.2 * size.z;
    double aside_m = lies_across ? middle.z : -middle.x;
    sb_affine stand = lies_across ? (sb_affine){.x = {0, 0, 1}, .y = {0, 1, 0}, .z = {-1, 0, 0}} : SB_AFFINE_IDENTITY;
    stand.origin = (sb_vec3){fabs(aside_m) > 0.5 ? aside_m : 0, box->min.y < -0.3 ? -box->min.y : 0, 0};
    if (sb_affine_is_identity(&stand))
        return true;
    sb_note(finder->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(finder->exporter->path),
            "the model is %s to stand on the track, which runs along Z at a height of 0",
            lies_across ? "turned" : "moved");
    finder->scene->assets.at[finder->scene->entries.at[0].asset].nodes.at[0].rest = stand;
    return sb_finder_look(finder);
}

// ---- The driver

bool sb_is_seat_driver(const sb_asset *asset, const sb_driver *driver) {
    unsigned measures = 0;
    SB_EACH (const sb_op, op, *sb_driver_source(driver))
        measures |= op->code == SB_OP_SIGNAL ? 1U << asset->signals.at[op->index].measure : 0;
    unsigned position = 1U << SB_MEASURE_RIGHT | 1U << SB_MEASURE_UP | 1U << SB_MEASURE_FORWARD;
    return driver->channel == SB_CHANNEL_VISIBLE && (measures & position) == position;
}

// The id of the node that the driver looks from, or SB_NONE. Blender leaves only an empty of a camera, unless told.
static uint32_t find_seat(const sb_formation_finder *finder) {
    const sb_model *model = finder->model;
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);)
        SB_EACH (const sb_view, view, placed.asset->views)
            if (sb_str_starts_nocase(sb_str_of(view->name), "driver"))
                return sb_node_id(&placed, view->node);
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);)
        if (sb_str_among_nocase(sb_str_of(at.node->name), "driver driver_eye", ' ') &&
            sb_box_is_empty(&finder->boxes[at.id]))
            return at.id;
    return SB_NONE;
}

static void seat_driver(sb_formation_finder *finder, uint32_t seat) {
    sb_formation *formation = finder->formation;
    for (uint32_t i = formation->vehicles.count; i--;)
        formation->driven = formation->vehicles.at[i].has[SB_PART_CAB] ? i : formation->driven;
    if (seat != SB_NONE && !formation->vehicles.at[formation->driven].has[SB_PART_CAB])
        formation->driven = formation->members[seat].vehicle;
    const sb_vehicle *driven = &formation->vehicles.at[formation->driven];
    formation->eye = (sb_vec3){0, fmin(0.7 * driven->facts.height_m, 2.7), fmax(driven->facts.length_m / 2 - 1, 0)};
    if (seat != SB_NONE && sb_affine_is_bounded(&sb_instance_pose(finder->instance, seat)->world))
        formation->eye =
            sb_sub(sb_instance_pose(finder->instance, seat)->world.origin, (sb_vec3){.z = driven->middle_m});
}

static void weigh(sb_formation *formation) {
    bool has_motors = false;
    SB_EACH (sb_vehicle, vehicle, formation->vehicles) {
        if (vehicle->facts.mass_kg < 100)
            vehicle->facts.mass_kg = 100 * ceil(USUAL_KG_PER_M * vehicle->facts.length_m / 100);
        has_motors |= vehicle->facts.has_motors != 0;
        formation->length_m += vehicle->facts.length_m + sb_vehicle_gap_m(vehicle);
    }
    if (!has_motors)
        formation->vehicles.at[formation->driven].facts.has_motors = 1;
}

// Each simulator has its own way to show the cab or the outside, and its own views.
static void remove_seats(sb_scene *scene) {
    SB_EACH (sb_asset, asset, scene->assets) {
        SB_EACH (sb_driver, driver, asset->drivers) {
            if (!sb_is_seat_driver(asset, driver))
                continue;
            driver->formula = sb_formula_number(scene->arena, 1);
            driver->baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
        }
        asset->views.count = 0;
    }
}

// Neither simulator raises the pantographs of a train that is written here. One from OpenBVE keeps its formulas.
static void raise_pantographs(sb_formation_finder *finder) {
    SB_EACH (sb_signal, signal, finder->scene->assets.at[finder->scene->entries.at[0].asset].signals) {
        if (finder->formation->train_dat || !sb_str_is_nocase(sb_str_of(signal->name), "pantographState"))
            continue;
        signal->follows = sb_formula_number(finder->scene->arena, 1);
        SB_FINDER_LOSE(finder, SB_DIAG_APPROXIMATED, finder->formation->name, "pantograph",
                       "the pantographs are always up");
    }
}

// ---- The whole

bool sb_formation_find(sb_exporter *exporter, uint32_t asset, sb_formation *formation) {
    sb_formation_finder finder = {
        .exporter = exporter, .arena = exporter->arena, .formation = formation, .scene = sb_line_up(exporter, asset)};
    *formation = (sb_formation){.arena = exporter->arena,
                                .name = exporter->scene->assets.at[asset].name,
                                .scene = finder.scene,
                                .play = exporter->play};
    formation->play.drive = NULL;
    formation->play.settled = true;
    if (!finder.scene)
        return false;
    take_machines(&finder);
    if (!sb_finder_look(&finder) || !stand_on_track(&finder))
        return false;
    sb_finder_play_clips(&finder);
    raise_pantographs(&finder);
    if (!sb_finder_look(&finder))
        return false;
    uint32_t seat = find_seat(&finder);
    if (!sb_finder_divide(&finder, seat != SB_NONE))
        return false;
    seat_driver(&finder, seat);
    weigh(formation);
    remove_seats(finder.scene);
    formation->model = sb_model_new(finder.arena, finder.scene, finder.scene->entries.at[0].asset, exporter->diags);
    return formation->model != NULL;
}
