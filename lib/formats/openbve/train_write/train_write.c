#include "formats/openbve/train_write/train_write.h"

#include "base/path.h"
#include "base/text.h"
#include "formats/openbve/animated/animated_write.h"
#include "formats/openbve/train_write/belongings.h"
#include "formats/train_sounds.h"
#include "sound/sound.h"

#define SAME_PIVOT_M 0.05
#define SIGHT_M 1000.0 // beyond the usual viewing distance
#define PART(part) (1U << (part))

typedef struct writer {
    const sb_formation *formation;
    sb_arena *arena;
    sb_bve_output output;
    const sb_instance *instance;
    sb_animated_meshes meshes;
    sb_map objects; // the text of each without its comments, to an index into `files`
    sb_names files;
    bool *chosen; // by node id
    sb_writer cfg;
    bool failed;
} writer;

// ---- Objects

// The reader's grey box for a car with no object is not written back.
static bool has_own_mesh(const sb_formation *formation, uint32_t id) {
    uint32_t mesh = sb_model_node(formation->model, id)->mesh;
    return mesh != SB_NONE && strcmp(formation->scene->meshes.at[mesh].name, "stand_in") != 0;
}

// Prints some parts of a vehicle, about a point that far ahead of its middle. The text is empty if they have no mesh.
static sb_bytes print_parts(writer *w, uint32_t index, unsigned parts, double ahead_m) {
    const sb_formation *formation = w->formation;
    const sb_vehicle *vehicle = &formation->vehicles.at[index];
    bool has_mesh = false, is_cab = parts & PART(SB_PART_CAB);
    SB_EACH (const uint32_t, id, vehicle->nodes) {
        w->chosen[*id] = parts & PART(formation->members[*id].part) && !(is_cab && formation->members[*id].is_outside);
        has_mesh |= w->chosen[*id] && has_own_mesh(formation, *id);
    }
    sb_animated_cut cut = {
        .nodes = w->chosen, .origin.z = vehicle->middle_m + ahead_m, .sight_m = SIGHT_M, .car = (int32_t)index};
    sb_animated_request request = {.instance = w->instance, .in_folder = !is_cab, .cut = &cut, .meshes = &w->meshes};
    sb_bytes text = {0};
    w->failed = w->failed || (has_mesh && !sb_animated_print(&w->output, &request, &text));
    SB_EACH (const uint32_t, id, vehicle->nodes)
        w->chosen[*id] = false;
    return text;
}

// Objects that come out alike share a file.
static void print_object(writer *w, const char *name, uint32_t number, sb_bytes text) {
    if (!text.count)
        return;
    sb_writer key = {.arena = w->arena};
    for (sb_lines lines = sb_lines_of(NULL, sb_str_of_bytes(text)); sb_lines_next(&lines);)
        if (!sb_str_starts_nocase(lines.line, ";"))
            sb_print(&key, "%.*s\n", (int)lines.line.size, lines.line.at);
    uint32_t *known = sb_map_slot(&w->objects, sb_str_of_bytes(key.bytes));
    if (*known == SB_NONE) {
        const char *file = sb_bve_from_main(&w->output, sb_sprintf(w->arena, "%s%u.animated", name, number));
        sb_export_beside(w->output.exporter, file, text);
        *known = SB_PUSH(w->arena, &w->files, file);
    }
    sb_print(&w->cfg, "Object = %s\r\n", w->files.at[*known]);
}

// ---- extensions.cfg

static void print_numbers(writer *w, const char *key, const double *metres, size_t count) {
    sb_print(&w->cfg, "%s = ", key);
    for (size_t i = 0; i < count; i++) {
        sb_put_decimals(&w->cfg, (double[]){rint(metres[i] * 1e5) / 1e5}, 1, "");
        sb_put_text(&w->cfg, i + 1 < count ? ", " : "\r\n");
    }
}

// The simulator puts bogies on a car's axles. A train of its own whose bogies stand elsewhere has them in its body.
static bool has_loose_bogies(const sb_formation *formation, const sb_vehicle *vehicle) {
    double apart_m = fabs(vehicle->pivots_m[0] - vehicle->facts.front_axle_m) +
                     fabs(vehicle->pivots_m[1] - vehicle->facts.rear_axle_m);
    return vehicle->has[SB_PART_FRONT_BOGIE] && (!formation->train_dat || apart_m < SAME_PIVOT_M);
}

// The front axle is 0, and the rear one 1.
static double axle_m(const sb_formation *formation, const sb_vehicle *vehicle, int which) {
    if (has_loose_bogies(formation, vehicle))
        return vehicle->pivots_m[which];
    return which ? vehicle->facts.rear_axle_m : vehicle->facts.front_axle_m;
}

static void print_bogies(writer *w, uint32_t index) {
    const sb_vehicle *vehicle = &w->formation->vehicles.at[index];
    double half_m = vehicle->facts.wheelbase_m > 0 ? vehicle->facts.wheelbase_m / 2 : 1;
    for (uint32_t i = 0; i < 2; i++) {
        sb_print(&w->cfg, "\r\n[Bogie%u]\r\n", 2 * index + i);
        print_object(w, "bogie", 2 * index + i,
                     print_parts(w, index, PART(SB_PART_FRONT_BOGIE + i), vehicle->pivots_m[i]));
        print_numbers(w, "Axles", (double[]){-half_m, half_m}, 2);
    }
}

// A coupler's origin is halfway between the nearest axles of its two cars.
static void print_coupler(writer *w, uint32_t index) {
    const sb_formation *formation = w->formation;
    const sb_vehicle *own = &formation->vehicles.at[index], *next = own + 1;
    double to_next_m = -(own->facts.length_m + next->facts.length_m) / 2 - sb_vehicle_gap_m(own);
    double ahead_m = (axle_m(formation, own, 1) + to_next_m + axle_m(formation, next, 0)) / 2;
    sb_print(&w->cfg, "\r\n[Coupler%u]\r\n", index);
    print_object(w, "coupler", index, print_parts(w, index, PART(SB_PART_COUPLER), ahead_m));
    print_numbers(w, "Distances",
                  (double[]){own->facts.least_gap_m, fmax(own->facts.least_gap_m, own->facts.most_gap_m)}, 2);
}

// A car that faces backwards is written as it stands, since `Reversed` would not turn its axes of rotation.
static void print_car(writer *w, uint32_t index) {
    const sb_formation *formation = w->formation;
    const sb_vehicle *vehicle = &formation->vehicles.at[index];
    bool is_last = index + 1 == formation->vehicles.count, has_bogies = has_loose_bogies(formation, vehicle);
    unsigned parts = PART(SB_PART_BODY) | (is_last ? PART(SB_PART_COUPLER) : 0) |
                     (has_bogies ? 0 : PART(SB_PART_FRONT_BOGIE) | PART(SB_PART_REAR_BOGIE));
    sb_print(&w->cfg, "%s[Car%u]\r\n", index ? "\r\n" : "", index);
    print_object(w, "car", index, print_parts(w, index, parts, 0));
    print_numbers(w, "Length", &vehicle->facts.length_m, 1);
    print_numbers(w, "Axles", (double[]){axle_m(formation, vehicle, 1), axle_m(formation, vehicle, 0)}, 2);
    if (vehicle->facts.sways_when_loading != 0)
        sb_put_text(&w->cfg, "LoadingSway = True\r\n");
    if (vehicle->facts.is_seen_from_cab != 0 && (formation->train_dat || index != formation->driven))
        sb_put_text(&w->cfg, "VisibleFromInterior = True\r\n");
    if (has_bogies)
        print_bogies(w, index);
    if (!is_last)
        print_coupler(w, index);
    if (vehicle->has[SB_PART_INTERIOR])
        SB_BVE_LOSE(&w->output, SB_DIAG_DROPPED, vehicle->name, "interior",
                    "only the driver's view from inside is written");
}

// ---- The cab and the sounds

// The simulator hides the driver's own car, so a cab that relies on the body for its bonnet or its walls gets a copy.
static void put_cab(writer *w) {
    const sb_formation *formation = w->formation;
    const sb_vehicle *driven = &formation->vehicles.at[formation->driven];
    bool shows_body = driven->has[SB_PART_CAB] && driven->facts.is_seen_from_cab != 0 && !formation->train_dat;
    sb_bytes text = print_parts(w, formation->driven, PART(SB_PART_CAB) | (shows_body ? PART(SB_PART_BODY) : 0), 0);
    if (text.count)
        sb_export_beside(w->output.exporter, "panel.animated", text);
    bool has_clicks = false;
    SB_EACH (const uint32_t, id, driven->nodes)
        has_clicks |= sb_model_node(formation->model, *id)->clicks.count > 0;
    if (has_clicks)
        SB_BVE_LOSE(&w->output, SB_DIAG_DROPPED, "cab", "click", "its controls are worked by keys, and not by clicks");
}

static const char *put_sound(writer *w, const sb_sound *sound) {
    sb_sound_info info;
    const char *extension = sb_sound_inspect(sound->data, &info) ? "wav" : info.extension;
    const char *stem = sb_str_copy(w->arena, sb_path_stem(sound->name));
    return sb_bve_from_main(&w->output, sb_bve_put_file(&w->output, "sounds/", stem, extension, sound->data));
}

// Only recent versions of the simulator know these names without their blanks.
static sb_str documented(sb_str name) {
    static const char *const spellings[][2] = {
        {"OpenLeft", "Open Left"},
        {"OpenRight", "Open Right"},
        {"CloseLeft", "Close Left"},
        {"CloseRight", "Close Right"},
        {"BcRelease", "BC Release"},
        {"BcReleaseHigh", "BC Release High"},
        {"BcReleaseFull", "BC Release Full"},
        {"BpDecomp", "BP Decomp"},
        {"PilotLamp", "Pilot Lamp"},
        {"BrakeHandle", "Brake Handle"},
        {"MasterController", "Master Controller"},
    };
    for (size_t i = 0; i < SB_COUNT(spellings); i++)
        if (sb_str_is_nocase(name, spellings[i][0]))
            return sb_str_of(spellings[i][1]);
    return name;
}

static sb_bytes print_sounds(writer *w) {
    const sb_scene *scene = w->formation->scene;
    sb_keyed_sounds keyed = sb_train_sounds_by_key(w->arena, scene);
    const char **files = SB_NEW(w->arena, const char *, scene->sounds.count);
    sb_writer out = {.arena = w->arena};
    sb_put_text(&out, keyed.keys.count ? "Version 1.0\r\n" : "Version 1.0\r\n\r\n[Run]\r\n; 0 = run.wav\r\n");
    sb_str previous = SB_STR(""), section;
    for (uint32_t i = 0; i < keyed.keys.count; i++, previous = section) {
        sb_str key = sb_str_of(keyed.keys.at[i]);
        uint32_t sound = sb_map_get(&keyed.sounds, key);
        sb_str_cut(&key, '/', &section);
        if (!sb_str_equal(section, previous))
            sb_print(&out, "\r\n[%.*s]\r\n", SB_FMT(documented(section)));
        files[sound] = files[sound] ? files[sound] : put_sound(w, &scene->sounds.at[sound]);
        sb_print(&out, "%.*s = %s\r\n", SB_FMT(documented(key)), files[sound]);
    }
    return out.bytes;
}

// ---- The whole

static bool write_folder(sb_exporter *exporter, const sb_formation *formation) {
    sb_arena *arena = exporter->arena;
    sb_run run = sb_run_start(arena, formation->model, &formation->play, exporter->diags);
    sb_run_step(&run);
    writer w = {.formation = formation,
                .arena = arena,
                .output = sb_bve_output_of(exporter),
                .instance = run.instance,
                .meshes.known.arena = arena,
                .objects.arena = arena,
                .chosen = SB_NEW(arena, bool, sb_model_node_count(formation->model)),
                .cfg.arena = arena};
    w.output.folder = exporter->variant > 1 ? sb_sprintf(arena, "objects_%u", exporter->variant) : "objects";
    w.output.subfolder = "textures/";
    sb_export_beside(exporter, "train.dat", sb_bve_print_train_dat(exporter, formation));
    for (uint32_t i = 0; i < formation->vehicles.count; i++)
        print_car(&w, i);
    put_cab(&w);
    // A train that lost its sounds in glTF may be going back to its folder, whose `sound.cfg` must stay.
    if (!sb_bve_copy_belongings(exporter, formation) && (formation->scene->sounds.count || !formation->train_dat))
        sb_export_beside(exporter, "sound.cfg", print_sounds(&w));
    sb_export_main(exporter, w.cfg.bytes);
    return !w.failed;
}

bool sb_bve_write_train(sb_exporter *exporter, const sb_formation *formation, const char *folder) {
    if (!folder)
        return write_folder(exporter, formation);
    sb_arena *arena = exporter->arena;
    sb_exporter inner = *exporter;
    inner.path =
        sb_path_join(arena, sb_path_join(arena, sb_path_folder(arena, exporter->path), folder), "extensions.cfg");
    inner.outputs = (sb_outputs){0};
    bool written = write_folder(&inner, formation);
    SB_EACH (const sb_output, output, inner.outputs)
        SB_PUSH(arena, &exporter->outputs, *output);
    exporter->copied_triangles = inner.copied_triangles;
    return written;
}
