#include "formats/maszyna/scenery/vehicle.h"

#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "builder/formula_build.h"
#include "formats/maszyna/install.h"
#include "formats/maszyna/tokens.h"
#include "formats/track_network/network.h"

#define LARGEST_M 1000.0

// ---- .fiz

static const struct {
    const char *section, *key;
    size_t offset;
} sizes[] = {
    {"Dimensions:", "L", offsetof(sb_mz_vehicle_type, length_m)},
    {"Dimensions:", "H", offsetof(sb_mz_vehicle_type, height_m)},
    {"Dimensions:", "W", offsetof(sb_mz_vehicle_type, width_m)},
    {"Wheels:", "D", offsetof(sb_mz_vehicle_type, wheel_m)},
    {"Wheels:", "Tw", offsetof(sb_mz_vehicle_type, gauge_m)},
    {"Wheels:", "Ad", offsetof(sb_mz_vehicle_type, axle_spacing_m)},
    {"Wheels:", "Bd", offsetof(sb_mz_vehicle_type, bogie_spacing_m)},
};

static const struct {
    const char *word;
    uint32_t runs_on;
} categories[] = {
    {"train", SB_TRAFFIC_CARRIES_TRAINS},
    {"road", SB_TRAFFIC_CARRIES_CARS},
    {"unimog", SB_TRAFFIC_CARRIES_TRAINS | SB_TRAFFIC_CARRIES_CARS},
    {"ship", SB_TRAFFIC_CARRIES_BOATS},
};

static sb_str take_word(sb_str *rest) {
    *rest = sb_str_trim(*rest);
    sb_str word = {rest->at, 0};
    while (word.size < rest->size && !sb_is_space(word.at[word.size]))
        word.size++;
    *rest = sb_str_skip(*rest, word.size);
    return word;
}

static void read_size(sb_diags *diags, sb_location where, const char *key, sb_str value, void *field) {
    double size_m;
    size_t read = sb_number_scan(value, &size_m);
    if (!read || size_m < 0 || size_m > LARGEST_M) {
        sb_warn(diags, SB_DIAG_BAD_NUMBER, where, "%s is a size from 0 to 1000 m, not '%.*s'; it is ignored", key,
                SB_FMT(value));
        return;
    }
    memcpy(field, &size_m, sizeof size_m);
    if (read + 1 < value.size && value.at[read] == ',')
        sb_warn(diags, SB_DIAG_SEPARATOR, where,
                "'%.*s' is read as %s, as the simulator does: the decimal mark is a point", SB_FMT(value),
                sb_number_text(size_m).at);
}

static void read_setting(sb_diags *diags, const sb_lines *lines, sb_str section, sb_str value,
                         sb_mz_vehicle_type *type) {
    sb_str key;
    sb_str_cut(&value, '=', &key);
    for (size_t i = 0; i < SB_COUNT(categories); i++)
        if (sb_str_is_nocase(section, "Param.") && sb_str_is_nocase(key, "Category") &&
            sb_str_is_nocase(value, categories[i].word))
            type->runs_on = categories[i].runs_on;
    for (size_t i = 0; i < SB_COUNT(sizes); i++) {
        if (!sb_str_is_nocase(section, sizes[i].section) || !sb_str_is_nocase(key, sizes[i].key))
            continue;
        if (sb_str_equal(key, sb_str_of(sizes[i].key)))
            read_size(diags, sb_lines_at(lines, key.at), sizes[i].key, value, (char *)type + sizes[i].offset);
        else
            sb_warn(diags, SB_DIAG_UNKNOWN_KEY, sb_lines_at(lines, key.at),
                    "'%.*s' is ignored, as in the simulator, where letter case counts; write '%s'", SB_FMT(key),
                    sizes[i].key);
    }
}

static bool read_fiz(sb_mz_install *install, sb_arena *scratch, const char *path, sb_mz_vehicle_type *type) {
    sb_str text;
    if (!sb_import_text_in(install->importer, scratch, path, SB_MZ_CODE_PAGE, &text))
        return false;
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) {
        sb_str rest = lines.line, section = take_word(&rest);
        bool is_comment = rest.size && memchr(lines.line.at, '#', lines.line.size);
        if (!is_comment && sb_first_look_alike(lines.line).character)
            sb_warn(install->importer->diags, SB_DIAG_SIMULATOR_DIFFERS, sb_lines_at(&lines, section.at),
                    "'%.*s' does not mean to the simulator what it seems to", SB_FMT(lines.line));
        while (rest.size && !is_comment)
            read_setting(install->importer->diags, &lines, section, take_word(&rest), type);
    }
    return type->length_m > 0 || sb_import_refuse(install->importer, SB_DIAG_MISSING_ARGUMENT, sb_in_file(path),
                                                  "no 'Dimensions:' line gives the length L; the vehicle is left out");
}

// ---- .mmd

typedef struct rigging {
    const char *model, *wheel_prefix; // either may be NULL
    double wheels;
} rigging;

static bool read_mmd(sb_mz_tokens *in, sb_arena *arena, rigging *rig) {
    while (sb_mz_next(in) && !sb_mz_is(in, "endmodels")) {
        sb_mz_begin(in, "the models section");
        if (sb_mz_is(in, "models:") && sb_mz_need(in)) {
            in->token.size -= sb_str_ends_nocase(in->token, "#");
            rig->model = sb_mz_text(in, arena);
        } else if (sb_mz_is(in, "animations:")) {
            rig->wheels = sb_mz_number(in);
        } else if (sb_mz_is(in, "animwheelprefix:") && sb_mz_need(in)) {
            rig->wheel_prefix = sb_mz_text(in, arena);
        }
        sb_mz_check_spelling(in);
    }
    if (!in->failed && !rig->model)
        sb_mz_fail(in, SB_DIAG_MISSING_ARGUMENT, "no 'models:' names a model");
    return !in->failed;
}

// ---- The asset

static void add_turn(sb_builder *builder, uint32_t node, sb_vec3 axis, const char *parameter, double factor) {
    uint32_t signal = sb_declare(builder, (sb_signal){.name = parameter, .kind = SB_SIGNAL_PARAMETER});
    sb_add_driver(builder, node, SB_CHANNEL_TURN, axis,
                  sb_formula_binary(builder->arena, sb_formula_signal(builder->arena, signal), SB_OP_MULTIPLY,
                                    sb_formula_number(builder->arena, factor)));
}

// A bogie swivels about the vehicle's upright, whichever of its own axes that is.
static void add_bogie(sb_builder *builder, const sb_mz_model *model, const char *const names[2],
                      const char *parameter) {
    uint32_t node = sb_mz_submodel_find(&model->submodels, sb_str_of(names[0]));
    node = node != SB_NONE ? node : sb_mz_submodel_find(&model->submodels, sb_str_of(names[1]));
    if (node == SB_NONE)
        return;
    sb_affine rest = sb_mz_model_rest(model, node), inverse;
    if (sb_affine_invert(&rest, &inverse))
        add_turn(builder, node, sb_unit_or(inverse.y, (sb_vec3){0, 1, 0}), parameter, 1);
}

static uint32_t rigged_asset(sb_mz_install *install, const sb_mz_vehicle_type *type, const rigging *rig) {
    const sb_mz_model *model = type->model;
    sb_mz_use use = {0};
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
        use.lights[i].tint = SB_NONE;
    sb_builder builder = sb_builder_edit(install->importer->scene, sb_mz_model_asset(install, model, &use));
    SB_EACH (sb_node, node, builder.asset.nodes) // lamps, which are all out
        node->hidden |= sb_str_ends_nocase(sb_str_of(node->name), "_on");
    for (uint32_t i = 1; rig->wheel_prefix && type->wheel_m > 1e-3 && i <= fmin(rig->wheels, model->nodes.count); i++) {
        uint32_t wheel =
            sb_mz_submodel_find(&model->submodels, sb_str_of(sb_sprintf(install->arena, "%s%u", rig->wheel_prefix, i)));
        if (wheel != SB_NONE)
            add_turn(&builder, wheel, (sb_vec3){1, 0, 0}, "odometer", 2 / type->wheel_m);
    }
    add_bogie(&builder, model, (const char *[]){"bogie1", "boogie01"}, "frontSwivel");
    add_bogie(&builder, model, (const char *[]){"bogie2", "boogie02"}, "rearSwivel");
    return sb_builder_finish(&builder);
}

static void read_model(sb_mz_install *install, const char *folder, const rigging *rig, sb_location where,
                       sb_mz_vehicle_type *type) {
    sb_importer *importer = install->importer;
    sb_str name = sb_str_of(rig->model);
    const char *path = sb_mz_find(install, folder, sb_mz_without_extension(name), "e3d");
    path = path ? path : sb_mz_find(install, folder, sb_mz_without_extension(name), "t3d");
    if (!path) {
        path = sb_files_find(importer->files, folder, name);
        if (!path)
            sb_warn_once(importer->diags, SB_DIAG_MISSING_FILE, where,
                         "the model '%s' is missing; its vehicles are left out", rig->model);
        type->asset = path ? sb_import_asset(importer, path, where) : SB_NONE;
    } else if (sb_import_enter(importer, path, where)) {
        type->model = sb_mz_model_read(install, path, (sb_mz_folders){folder, folder});
        sb_import_leave(importer);
        type->asset = type->model ? rigged_asset(install, type, rig) : SB_NONE;
    }
}

sb_mz_vehicle_type sb_mz_vehicle_read(sb_mz_install *install, const sb_mz_vehicle *vehicle, const char *name) {
    sb_importer *importer = install->importer;
    sb_location where = vehicle->head.where;
    const char *dynamic = sb_mz_folder(install, "dynamic");
    const char *home = dynamic ? sb_files_find_folder(importer->files, dynamic, sb_str_of(vehicle->folder)) : NULL;
    const char *fiz = sb_mz_find(install, home, sb_str_of(vehicle->type), "fiz");
    const char *mmd = sb_mz_find(install, home, sb_str_of(vehicle->type), "mmd");
    sb_mz_vehicle_type type = {.runs_on = SB_TRAFFIC_CARRIES_TRAINS, .asset = SB_NONE};
    if (!fiz || !mmd) {
        sb_warn_once(importer->diags, SB_DIAG_MISSING_FILE, where,
                     "'dynamic/%s/%s.%s' is missing; its vehicles are left out", vehicle->folder, vehicle->type,
                     fiz ? "mmd" : "fiz");
        return type;
    }
    if (!sb_import_enter(importer, mmd, where))
        return type;
    sb_arena *scratch = sb_arena_child(install->arena);
    sb_mz_tokens in;
    rigging rig = {.wheels = INFINITY};
    bool read = read_fiz(install, scratch, fiz, &type) && sb_mz_open(&in, importer, scratch, mmd, home);
    const char *const parameters[] = {name, vehicle->type, vehicle->skin};
    for (size_t i = 0; read && i < SB_COUNT(parameters); i++)
        sb_mz_add_parameter(&in, sb_str_of(parameters[i]));
    read = read && read_mmd(&in, install->arena, &rig);
    sb_import_leave(importer);
    sb_arena_free(scratch);
    if (read && rig.model)
        read_model(install, home, &rig, where, &type);
    return type;
}
