// A vehicle on its own.
#include "base/text.h"
#include "formats/maszyna/maszyna_format.h"
#include "formats/maszyna/trainset/trainset.h"
#include "formats/maszyna/vehicle/vehicle.h"

static const char *find_fiz(sb_importer *importer, const char *mmd_path) {
    sb_str stem = sb_path_stem(mmd_path);
    const char *name = sb_sprintf(importer->arena, "%.*s.fiz", (int)stem.size, stem.at);
    return sb_files_find(importer->files, sb_path_folder(importer->arena, mmd_path), sb_str_of(name));
}

// An .mmd with no .fiz is a part of others.
static bool is_main(sb_importer *importer, const char *path) {
    return find_fiz(importer, path) != NULL;
}

// The launcher's list, textures.txt, has a line `SKIN=TYPE,ICON` for each pairing. Returns the first for this type.
static const char *listed_skin(sb_mz_install *install, const char *mmd_path) {
    const char *list = sb_mz_find(install, install->input_folder, SB_STR("textures"), "txt");
    sb_str text, skin, type;
    if (!list || !sb_import_enter(install->importer, list, sb_in_file(mmd_path)))
        return "none";
    bool readable = sb_import_text_in(install->importer, install->arena, list, SB_MZ_CODE_PAGE, &text);
    sb_import_leave(install->importer);
    for (sb_lines lines = sb_lines_of(list, readable ? text : SB_STR("")); sb_lines_next(&lines);) {
        sb_str rest = sb_text_trim(lines.line);
        if (!rest.size || strchr("!#/*^$@", rest.at[0]) || !sb_str_cut(&rest, '=', &skin))
            continue;
        sb_str_cut(&rest, ',', &type);
        if (sb_str_equal_nocase(sb_text_trim(type), sb_path_stem(mmd_path)))
            return sb_str_copy(install->arena, sb_mz_without_extension(sb_text_trim(skin)));
    }
    return "none";
}

static uint32_t build(sb_mz_install *install, const char *path) {
    sb_importer *importer = install->importer;
    const char *skin = sb_option_get(importer->options, "skin"), *fiz_path = find_fiz(importer, path);
    skin = skin ? skin : listed_skin(install, path);
    sb_mz_vehicle_type type;
    if (!sb_mz_vehicle_read(install, path, fiz_path, NULL, skin, &type))
        return SB_NONE;
    const sb_mz_fiz *fiz = &type.fiz;
    sb_mz_vehicle_use use = {
        .cab = sb_mz_choose_cab(&type, importer->options, sb_option_is(importer->options, "seat", "rear")),
        .skin = skin,
        .performance = sb_mz_performance(importer, &(sb_mz_consist){.at = &fiz, .count = 1}, fiz)};
    sb_mz_vehicle_asset built = sb_mz_vehicle_build(install, &type, &use);
    if (!built.model)
        return built.asset;
    if (!fiz_path)
        sb_warn(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(path),
                "'%s.fiz' is missing, so the wheels and the doors stand still", type.name);
    else if (fiz->length_m == 0)
        sb_warn(importer->diags, SB_DIAG_MISSING_ARGUMENT, sb_in_file(fiz_path),
                "no 'Dimensions:' line gives the length L, so the simulator would not load this vehicle");
    if (built.model->skinned.count && strcmp(skin, "none") == 0)
        sb_note(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(path),
                "this vehicle takes a skin; name its texture with --option skin=NAME");
    return built.asset;
}

static uint32_t read_vehicle(sb_importer *importer, const char *path) {
    sb_mz_install install = sb_mz_install_of(importer, path);
    uint32_t asset = build(&install, path);
    sb_arena_free(install.arena);
    return asset;
}

const sb_format sb_format_mmd = {
    .name = "mmd",
    .title = "MaSzyna vehicle, with its .fiz",
    .extensions = "mmd",
    .read = read_vehicle,
    .write = sb_mz_write_train,
    .bake = SB_BAKE_FORMULAS,
    .is_main = is_main,
    .root_contents = "dynamic",
    .options =
        (const sb_format_option[]){
            {"seat", "front|rear", "the cab that a vehicle gets if it has two"},
            {NULL},
        },
};
