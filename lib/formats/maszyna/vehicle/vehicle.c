// Finds a vehicle's models, joins them, and has each kind of part rigged.
#include "formats/maszyna/vehicle/vehicle.h"

#include "formats/format.h"
#include "formats/maszyna/vehicle/rig.h"

bool sb_mz_vehicle_read(sb_mz_install *install, const char *mmd_path, const char *fiz_path, const char *name,
                        const char *skin, sb_mz_vehicle_type *type) {
    sb_importer *importer = install->importer;
    *type = (sb_mz_vehicle_type){.name = sb_name_decode(install->arena, sb_path_stem(mmd_path), SB_MZ_CODE_PAGE),
                                 .folder = sb_path_folder(install->arena, mmd_path)};
    const char *const parameters[] = {name ? name : type->name, type->name, skin};
    if (!sb_mz_mmd_read(install, mmd_path, type->folder, parameters, &type->mmd, &type->reading))
        return false;
    if (!*sb_mz_word_at(sb_mz_mmd_find(&type->mmd, SB_MZ_MODELS, "models"), 0))
        return sb_import_refuse(importer, fiz_path ? SB_DIAG_MISSING_ARGUMENT : SB_DIAG_NOT_AN_ASSET,
                                sb_in_file(mmd_path), "no 'models:' names a model");
    return sb_mz_fiz_read(install, fiz_path, type->folder, &type->fiz);
}

sb_mz_cab sb_mz_choose_cab(const sb_mz_vehicle_type *type, const sb_options *options, bool rear) {
    if (sb_option_is(options, "cab", "none"))
        return SB_MZ_NO_CAB;
    sb_mz_cab first = rear ? SB_MZ_REAR_CAB : SB_MZ_FRONT_CAB, second = rear ? SB_MZ_FRONT_CAB : SB_MZ_REAR_CAB;
    return sb_mz_has_cab(type, first) ? first : sb_mz_has_cab(type, second) ? second : SB_MZ_NO_CAB;
}

// ---- What is not read

static const char read_keys[] =
    "models animations lowpolyinterior attachments animwheelprefix animdoorprefix animstepprefix animmirrorprefix "
    "animwiperprefix animpantrd1prefix animpantrd2prefix animpantrg1prefix animpantrg2prefix animpantslprefix "
    "pantfactors endmodels endsounds endlocations sounds internaldata jointcabs";

static const struct {
    const char *keys, *what;
} unread_features[] = {
    {"loads loadmode", "loads"},
    {"mechspring enginespring huntingspring", "the shaking of the cab"},
    {"cablight", "the cab's lighting"},
    {"pydestinationsign destinationsignbackground pyscreen", "screens and signs that scripts draw"},
    {"animpendulumprefix pendulumamplitude", "swinging links"},
    {"coupleradapter", "coupler adapters"},
};

// What the statement is about, if it is not read; or NULL. Any other key outside the models and the cabs is a sound's.
static const char *unread_feature(sb_arena *arena, const sb_mz_statement *statement, bool has_cab) {
    sb_str key = sb_str_of(statement->key);
    bool is_in_cab = statement->section == SB_MZ_CABS;
    if (sb_str_among_nocase(key, read_keys, ' ') || statement->section == SB_MZ_LOCATIONS || (is_in_cab && !has_cab))
        return NULL;
    for (size_t i = 0; i < SB_COUNT(unread_features); i++)
        if (sb_str_among_nocase(key, unread_features[i].keys, ' '))
            return unread_features[i].what;
    if (is_in_cab && sb_str_is_nocase(key, "cab0model"))
        return sb_str_is_nocase(sb_str_of(sb_mz_word_at(statement, 0)), "none") ? NULL : "the corridor, cab0";
    if (statement->section == SB_MZ_MODELS)
        return statement->is_nested ? NULL : sb_sprintf(arena, "'%.*s:'", SB_FMT(key));
    return !is_in_cab || sb_str_starts_nocase(key, "sound") ? "sounds" : NULL;
}

static void report_unread(const sb_mz_rig *rig) {
    sb_map said = {.arena = rig->arena};
    SB_EACH (const sb_mz_statement, statement, rig->type->mmd) {
        const char *what = unread_feature(rig->arena, statement, rig->use->cab != SB_MZ_NO_CAB);
        if (!what || rig->is_heard[statement - rig->type->mmd.at] || sb_map_get(&said, sb_str_of(what)) != SB_NONE)
            continue;
        sb_map_put(&said, sb_str_of(what), 1);
        bool has_some = strcmp(what, "sounds") == 0 && rig->builder.asset.emitters.count;
        sb_warn_once(rig->diags, SB_DIAG_DROPPED, statement->where, "a vehicle is converted without %s%s",
                     has_some ? "some of its " : "", what);
    }
}

// ---- Models

// A `#` after the body's name once meant that it has several skins.
static sb_str model_name(const char *value) {
    sb_str name = sb_str_of(value);
    name.size -= sb_str_ends_nocase(name, "#");
    return name;
}

static const char *find_model(sb_mz_install *install, const char *folder, sb_str name) {
    const char *path = sb_mz_find(install, folder, sb_mz_without_extension(name), "e3d");
    return path ? path : sb_mz_find(install, folder, sb_mz_without_extension(name), "t3d");
}

// Types share their models, so each is read once.
static const sb_mz_model *read_model(sb_mz_install *install, const char *folder, const char *path, sb_location where) {
    sb_str key = sb_str_of(sb_sprintf(install->arena, "%s|%s", folder, path));
    uint32_t index = sb_map_get(&install->vehicle_model_paths, key);
    if (index == SB_NONE) {
        const sb_mz_model *model = NULL;
        if (sb_import_enter(install->importer, path, where)) {
            model = sb_mz_model_read(install, path, (sb_mz_folders){.first = folder, .last = folder});
            sb_import_leave(install->importer);
        }
        index = SB_PUSH(install->arena, &install->vehicle_models, model);
        sb_map_put(&install->vehicle_model_paths, key, index);
    }
    return install->vehicle_models.at[index];
}

// Appends the model that one of a statement's values names, if it names one.
static sb_mz_component append_model(sb_mz_install *install, sb_mz_model *whole, const sb_mz_statement *statement,
                                    uint32_t index, const char *group) {
    sb_diags *diags = install->importer->diags;
    sb_str name = model_name(sb_mz_word_at(statement, index));
    if (!name.size || sb_str_is_nocase(sb_path_stem(sb_mz_word_at(statement, index)), "none"))
        return (sb_mz_component){0};
    const char *path = find_model(install, whole->folders.first, name);
    if (!path)
        sb_warn_once(diags, SB_DIAG_MISSING_FILE, statement->where, "the model '%.*s' is missing; it is left out",
                     SB_FMT(name));
    const sb_mz_model *model = path ? read_model(install, whole->folders.first, path, statement->where) : NULL;
    if (model && whole->nodes.count + model->nodes.count > SB_LIMIT_NODES) {
        SB_REPORT_LIMIT(diags, statement->where, SB_LIMIT_NODES, "nodes");
        model = NULL;
    }
    return (sb_mz_component){.model = model, .first = model ? sb_mz_model_append(install, whole, model, group) : 0};
}

static void join_models(sb_mz_install *install, sb_mz_rig *rig) {
    const sb_mz_vehicle_type *type = rig->type;
    sb_mz_model *whole = sb_mz_model_new(install, type->name, rig->body.model->folders);
    rig->whole = whole;
    rig->body.first = sb_mz_model_append(install, whole, rig->body.model, NULL);
    rig->interior = append_model(install, whole, sb_mz_rig_statement(rig, "lowpolyinterior"), 0, "interior");
    const sb_mz_statement *attachments = sb_mz_rig_statement(rig, "attachments");
    for (uint32_t i = 0; attachments && i < attachments->values.count; i++)
        append_model(install, whole, attachments, i, "attachment");
    const char *cab_key = rig->use->cab == SB_MZ_REAR_CAB ? "cab2model" : "cab1model";
    if (rig->use->cab != SB_MZ_NO_CAB)
        rig->cab = append_model(install, whole, sb_mz_mmd_find(&type->mmd, SB_MZ_CABS, cab_key), 0, "cab");
}

// ---- The asset

// The simulator could not load such a body. It brings its own drivers, and nothing is added to it.
static uint32_t import_foreign_body(sb_mz_install *install, const sb_mz_vehicle_type *type,
                                    const sb_mz_statement *body) {
    sb_importer *importer = install->importer;
    sb_str name = model_name(sb_mz_word_at(body, 0));
    const char *path = sb_files_find(importer->files, type->folder, name);
    uint32_t asset = path ? sb_import_asset(importer, path, body->where) : SB_NONE;
    if (asset == SB_NONE)
        sb_import_refuse(importer, type->fiz.path ? SB_DIAG_MISSING_FILE : SB_DIAG_NOT_AN_ASSET, body->where,
                         "the model '%.*s' %s; its vehicles are left out", SB_FMT(name),
                         path ? "cannot be read" : "is missing");
    return asset;
}

sb_mz_vehicle_asset sb_mz_vehicle_build(sb_mz_install *install, const sb_mz_vehicle_type *type,
                                        const sb_mz_vehicle_use *use) {
    sb_mz_rig rig = {.diags = install->importer->diags, .type = type, .use = use};
    const sb_mz_statement *body = sb_mz_rig_statement(&rig, "models");
    const char *path = find_model(install, type->folder, model_name(sb_mz_word_at(body, 0)));
    if (!path)
        return (sb_mz_vehicle_asset){.asset = import_foreign_body(install, type, body)};
    rig.body.model = read_model(install, type->folder, path, body->where);
    if (!rig.body.model) {
        sb_import_refuse(install->importer, SB_DIAG_MISSING_FILE, body->where,
                         "the body's model cannot be read; its vehicles are left out");
        return (sb_mz_vehicle_asset){.asset = SB_NONE};
    }
    rig.arena = sb_arena_child(install->arena);
    join_models(install, &rig);
    sb_mz_rig_begin(&rig, install);
    sb_mz_rig_body(&rig);
    sb_mz_rig_lamps(&rig);
    sb_mz_rig_pantographs(&rig);
    sb_mz_rig_cab(&rig);
    sb_mz_rig_sounds(&rig, install);
    report_unread(&rig);
    uint32_t asset = sb_mz_rig_finish(&rig);
    sb_arena_free(rig.arena);
    return (sb_mz_vehicle_asset){.asset = asset, .model = rig.whole};
}
