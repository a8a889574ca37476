// The files of a train's types of vehicle. Cars that come out alike share a model, or a whole type.
#include "formats/maszyna/trainset/trainset.h"

#include "formats/maszyna/trainset/sounds.h"
#include "formats/spelling.h"

#define SHORTEST_M 1.0
enum { ALL_COUPLINGS = 39 }; // the hook, the brake pipe, the control cable and the main air pipe

typedef struct composer {
    sb_mz_workshop shop;
    const sb_mz_trainset_place *place;
    sb_arena *arena;
    sb_mz_body *bodies;
    sb_mz_train_sounds sounds;
    sb_map models, types; // the text of each, to an index into `names`
    sb_names names;
    sb_writer skins; // textures.txt
} composer;

// ---- Spacing

// Two vehicles share a gap evenly. An overlap, as where a bogie is a car of its own, is taken mostly from the shorter.
static double joint_m(const sb_vehicle *ahead, const sb_vehicle *behind) {
    double gap_m = sb_vehicle_gap_m(ahead), length_m = ahead->facts.length_m;
    double share = gap_m >= 0 ? 0.5 : behind->facts.length_m / (length_m + behind->facts.length_m);
    return -length_m / 2 - share * gap_m;
}

// The simulator stands vehicles end to end, with each origin in the middle. So each gets the stretch between its joints
// as its length, and its model is shifted to where it was. A train on a route has gaps, and no positions.
static void close_gaps(sb_arena *arena, sb_formation *formation) {
    SB_UNSHARE(arena, &formation->vehicles);
    sb_vehicle *vehicles = formation->vehicles.at;
    uint32_t count = formation->vehicles.count;
    double *middles_m = SB_NEW(arena, double, count), front_m = 0, rear_m = 0;
    for (uint32_t i = 0; i < count; i++) {
        double half_m = vehicles[i].facts.length_m / 2;
        if (i)
            middles_m[i] =
                middles_m[i - 1] - vehicles[i - 1].facts.length_m / 2 - sb_vehicle_gap_m(&vehicles[i - 1]) - half_m;
        front_m = fmax(front_m, middles_m[i] + half_m);
        rear_m = fmin(rear_m, middles_m[i] - half_m);
    }
    front_m += fmax(sb_vehicle_gap_m(&vehicles[0]), 0) / 2;
    rear_m -= fmax(sb_vehicle_gap_m(&vehicles[SB_MAX(count, 2) - 2]), 0) / 2;
    for (uint32_t i = 0; i < count; i++) {
        sb_vehicle *own = &vehicles[i];
        double end_m = fmin(i + 1 < count ? middles_m[i] + joint_m(own, own + 1) : rear_m, front_m - SHORTEST_M);
        double shift_m = rint(((front_m + end_m) / 2 - middles_m[i]) * 1e4) / 1e4;
        own->facts.length_m = front_m - end_m;
        own->middle_m += shift_m;
        own->pivots_m[0] -= shift_m;
        own->pivots_m[1] -= shift_m;
        formation->eye.z -= i == formation->driven ? shift_m : 0;
        front_m = end_m;
    }
}

// ---- Trials

static const sb_mz_range *ranges_of(sb_arena *arena, const sb_model *model) {
    sb_mz_range *ranges = SB_NEW(arena, sb_mz_range, sb_model_node_count(model));
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);) {
        sb_mz_range above = at.parent == SB_NONE ? (sb_mz_range){.max_m = SB_MZ_FARTHEST_M} : ranges[at.parent];
        ranges[at.id] = (sb_mz_range){.min_m = fmax(above.min_m, at.node->near_m),
                                      .max_m = at.node->far_m > 0 ? fmin(above.max_m, at.node->far_m) : above.max_m};
    }
    return ranges;
}

static bool open_workshop(composer *c, sb_exporter *exporter, const sb_formation *formation) {
    sb_mz_workshop *shop = &c->shop;
    sb_scene *plain = sb_scene_copy(c->arena, formation->scene);
    SB_EACH (sb_asset, asset, plain->assets)
        SB_EACH (sb_node, node, asset->nodes)
            node->near_m = node->far_m = 0;
    *shop = (sb_mz_workshop){.exporter = exporter,
                             .formation = *formation,
                             .ranged = formation->model,
                             .ranges = ranges_of(c->arena, formation->model),
                             .textures = sb_mz_textures_new(c->arena),
                             .kept = SB_NEW(c->arena, uint8_t, sb_model_node_count(formation->model))};
    close_gaps(c->arena, &shop->formation);
    shop->formation.scene = plain;
    shop->formation.model = sb_model_new(c->arena, plain, plain->entries.at[0].asset, exporter->diags);

    SB_ARRAY(sb_setting) settings = {0};
    SB_PUSH(c->arena, &settings, (sb_setting){.name = "pantographState", .value = 1});
    for (size_t i = 0; i < formation->play.setting_count; i++)
        SB_PUSH(c->arena, &settings, formation->play.settings[i]);
    shop->formation.play.settings = settings.at;
    shop->formation.play.setting_count = settings.count;

    double indices = 0;
    for (sb_placed_node at = {0}; sb_model_next_node(formation->model, &at);)
        indices += at.node->mesh == SB_NONE ? 0 : formation->scene->meshes.at[at.node->mesh].indices.count;
    return shop->formation.model && sb_export_afford(exporter, indices / 3);
}

static void run_trials(sb_arena *arena, sb_mz_workshop *shop) {
    static const char *const doors[] = {"leftDoors doors", "rightDoors doors"};
    static const char *const targets[] = {"leftDoorsTarget", "rightDoorsTarget"};
    shop->rest = sb_mz_try(arena, shop, (sb_trial_setting[]){{0}});
    shop->by_night = sb_mz_try(arena, shop, (sb_trial_setting[]){{"darkness", 1}, {0}});
    for (int i = 0; i < 2; i++) {
        double way_m = SB_MZ_ROLLED_M * (i + 1);
        shop->rolled[i] = sb_mz_try(
            arena, shop, (sb_trial_setting[]){{"speed speedometer", way_m / SB_TRIAL_S}, {"odometer", way_m}, {0}});
        for (int k = 0; k < 2; k++) {
            shop->doors[i][k] =
                sb_mz_try(arena, shop, (sb_trial_setting[]){{doors[i], k ? 1 : 0.15}, {targets[i], 1}, {0}});
            shop->lamps[i][k] =
                sb_mz_try(arena, shop, (sb_trial_setting[]){{"reverserNotch", i ? -1 : 1}, {"headlights", k}, {0}});
        }
    }
}

// ---- Files

static const char *name_for(const composer *c, uint32_t vehicle) {
    return sb_sprintf(c->arena, "%s-car%u", c->shop.layout.title, vehicle + 1);
}

// The driver's own cab must be at the front of its vehicle.
static bool is_turned(const sb_formation *formation, uint32_t vehicle) {
    return formation->vehicles.at[vehicle].is_turned && vehicle != formation->driven;
}

static const char *model_of(composer *c, uint32_t vehicle) {
    uint32_t *known = sb_map_slot(&c->models, sb_str_of_bytes(c->bodies[vehicle].model));
    if (*known == SB_NONE) {
        *known = SB_PUSH(c->arena, &c->names, name_for(c, vehicle));
        sb_mz_put_vehicle_file(&c->shop, c->names.at[*known], "t3d", c->bodies[vehicle].model);
    }
    return c->names.at[*known];
}

// The simulator logs a vehicle with no animations as a fault, and passes over a wheel that is missing.
static void print_models(composer *c, sb_writer *mmd, uint32_t vehicle) {
    const sb_mz_body *body = &c->bodies[vehicle];
    const uint32_t *counts = body->doors.counts;
    uint32_t doors = counts[0] > counts[1] ? 2 * counts[0] - 1 : 2 * counts[1];
    sb_print(mmd, "models: %s.t3d\r\nanimations: %u %u -1\r\n", model_of(c, vehicle), SB_MAX(body->axles, 1), doors);
    sb_print(mmd, "animwheelprefix: wheel\r\n%sendmodels\r\n", doors ? "animdoorprefix: door\r\n" : "");
}

static void print_cab(composer *c, sb_writer *mmd) {
    sb_vec3 eye = c->shop.formation.eye;
    const char *model = sb_sprintf(c->arena, "%s-cab", c->shop.layout.title);
    sb_print(mmd, "\r\ninternaldata:\r\n%scab1definition: ", c->sounds.in_cab);
    sb_put_vector(mmd, sb_sub(eye, (sb_vec3){0.5, 1.4, 0.5}), " ");
    sb_put_text(mmd, "  ");
    sb_put_vector(mmd, sb_add(eye, (sb_vec3){0.5, -1.4, 0.5}), " ");
    sb_put_text(mmd, "\r\ndriver1pos: ");
    sb_put_vector(mmd, eye, " ");
    sb_put_text(mmd, "\r\ndriver1sitpos: ");
    sb_put_vector(mmd, eye, " ");
    sb_print(mmd, "\r\ncab1model: %s.t3d\r\n", model);
    sb_mz_put_vehicle_file(&c->shop, model, "t3d", sb_mz_write_cab(&c->shop, mmd));
}

static const char *type_of(composer *c, uint32_t vehicle) {
    const sb_formation *formation = &c->shop.formation;
    bool is_driven = vehicle == formation->driven;
    sb_writer mmd = {.arena = c->arena}, fiz = {.arena = c->arena};
    print_models(c, &mmd, vehicle);
    sb_put_text(&mmd, c->sounds.outside);
    if (is_driven)
        print_cab(c, &mmd);
    sb_mz_print_fiz(&fiz, formation, c->bodies, vehicle, c->place->gauge_m);
    uint32_t *known =
        sb_map_slot(&c->types, sb_str_of(sb_sprintf(c->arena, "%s%s", sb_writer_text(&mmd), sb_writer_text(&fiz))));
    if (*known != SB_NONE)
        return c->names.at[*known];
    const char *type = is_driven ? c->place->name : name_for(c, vehicle);
    *known = SB_PUSH(c->arena, &c->names, sb_str_lower(c->arena, sb_str_of(type)));
    if (is_driven && c->place->is_main)
        sb_export_main(c->shop.exporter, mmd.bytes);
    else
        sb_mz_put_vehicle_file(&c->shop, type, "mmd", mmd.bytes);
    sb_mz_put_vehicle_file(&c->shop, type, "fiz", fiz.bytes);
    sb_print(&c->skins, "none=%s,%s\r\n", c->names.at[*known], c->shop.layout.title);
    return c->names.at[*known];
}

// A speed of 0.1 starts the train with its battery on, its cab in use and its brakes off.
static void print_trainset(composer *c, sb_writer *out) {
    const sb_formation *formation = &c->shop.formation;
    sb_print(out, "trainset none %s ", c->place->track);
    sb_put_decimals(out, &c->place->offset_m, 1, "");
    sb_put_text(out, " 0.1\r\n//$o Close the main switch (M), and apply power.\r\n");
    for (uint32_t i = 0; i < formation->vehicles.count; i++)
        sb_print(out, "node -1 0 %s dynamic %s none %s %d %s %d 0 enddynamic\r\n", name_for(c, i), c->place->folder,
                 type_of(c, i), is_turned(formation, i) ? -1 : 0, i == formation->driven ? "headdriver" : "nobody",
                 i + 1 < formation->vehicles.count ? ALL_COUPLINGS : 0);
    sb_put_text(out, "endtrainset\r\n");
}

static void note_painted_parts(const composer *c) {
    bool has_wheels = false, has_doors = false;
    for (uint32_t i = 0; i < c->shop.formation.vehicles.count; i++) {
        has_wheels |= c->bodies[i].axles > 0;
        has_doors |= c->bodies[i].doors.travel > 0;
    }
    if (!has_wheels || !has_doors)
        sb_note(c->shop.exporter->diags, SB_DIAG_UNSUPPORTED, sb_in_file(c->shop.exporter->path),
                "the source has no %s that could move; any that are painted on its sides stay so",
                has_wheels  ? "doors"
                : has_doors ? "wheels"
                            : "wheels or doors");
}

bool sb_mz_write_trainset(sb_exporter *exporter, const sb_formation *formation, const sb_mz_trainset_place *place,
                          sb_writer *scenery) {
    sb_arena *arena = exporter->arena;
    composer c = {.place = place, .arena = arena, .models.arena = arena, .types.arena = arena, .skins.arena = arena};
    if (!open_workshop(&c, exporter, formation))
        return false;
    const char *title = sb_str_lower(arena, sb_str_of(place->name));
    c.shop.layout = (sb_mz_layout){
        .root = place->root,
        .model = "vehicle.t3d",
        .title = exporter->variant > 1 ? sb_sprintf(arena, "%s_%u", title, exporter->variant) : title,
        .vehicle_folder = place->is_main ? "" : sb_sprintf(arena, "%sdynamic/%s", place->root, place->folder)};
    run_trials(arena, &c.shop);
    c.bodies = SB_NEW(arena, sb_mz_body, formation->vehicles.count);
    for (uint32_t i = 0; i < formation->vehicles.count; i++)
        c.bodies[i] = sb_mz_write_body(&c.shop, &c.shop.formation.vehicles.at[i], is_turned(formation, i));
    c.sounds = sb_mz_write_train_sounds(&c.shop);
    sb_print(&c.skins, "!=z,%s\r\n", c.shop.layout.title);
    print_trainset(&c, scenery);
    if (exporter->variant <= 1) // only the launcher reads the list, and a folder has just one
        sb_mz_put_vehicle_file(&c.shop, "textures", "txt", c.skins.bytes);
    sb_mz_report_train_losses(&c.shop);
    note_painted_parts(&c);
    return true;
}
