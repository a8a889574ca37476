// Finds a train's files, and has each read.
#include "formats/openbve/train/train_format.h"

#include "base/unicode.h"
#include "formats/openbve/train/cab.h"
#include "formats/openbve/train/layout.h"
#include "formats/openbve/train/performance.h"
#include "formats/openbve/train/side_files.h"
#include "formats/openbve/train_write/train_write.h"

// ---- Finding the files

static bool is_kind(const sb_importer *importer, const char *path, sb_file_kind kind) {
    const sb_disk *disk = importer->files->disk;
    return disk->kind(disk, path) == kind;
}

static bool is_named(const char *path, const char *name) {
    return sb_str_is_nocase(sb_str_of(sb_path_name(path)), name);
}

static bool is_panel(const char *path) {
    for (const char *const *name = sb_cab_names; *name; name++)
        if (is_named(path, *name))
            return !sb_has_extension(path, "animated");
    return false;
}

static bool claims(sb_importer *importer, const char *path) {
    static const char *const names[] = {"train.dat", "extensions.cfg", "train.xml"};
    if (sb_has_extension(path, "csv b3d x animated")) // objects come in thousands; do not ask the disk about each
        return false;
    bool is_folder = is_kind(importer, path, SB_FILE_FOLDER);
    for (size_t i = 0; i < SB_COUNT(names); i++)
        if (is_folder ? sb_files_find(importer->files, path, sb_str_of(names[i])) != NULL : is_named(path, names[i]))
            return true;
    return !is_folder && is_panel(path);
}

static bool is_main(sb_importer *importer, const char *path) {
    return is_kind(importer, path, SB_FILE_FOLDER);
}

static bool read_folder(sb_consist *consist, const char *folder) {
    sb_files *files = consist->importer->files;
    const char *xml = sb_files_find(files, folder, SB_STR("train.xml"));
    if (xml && sb_consist_read_xml(consist, xml, true))
        return true;
    const char *extensions = sb_files_find(files, folder, SB_STR("extensions.cfg"));
    return !extensions || sb_consist_read_extensions(consist, extensions);
}

// ---- Interiors

// A cab that is of no use gives way to the next.
static uint32_t read_usual_cab(sb_importer *importer, const char *folder) {
    uint32_t cab = SB_NONE;
    for (const char *const *name = sb_cab_names; *name && cab == SB_NONE; name++) {
        const char *path = sb_files_find(importer->files, folder, sb_str_of(*name));
        cab = path ? sb_cab_import(importer, folder, path, sb_in_file(path)) : SB_NONE;
    }
    return cab;
}

// Returns false after saying why.
static bool read_given_cab(sb_importer *importer, const char *folder, const char *given, uint32_t *cab) {
    bool as_given = is_kind(importer, given, SB_FILE_PLAIN);
    const char *path = as_given ? given : sb_files_find(importer->files, folder, sb_str_of(given));
    if (!path)
        return sb_fail(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(given),
                       "cannot find this cab, here or in the train's folder");
    *cab = sb_cab_import(importer, as_given ? sb_path_folder(importer->arena, path) : folder, path, sb_in_file(path));
    return true;
}

static bool read_interiors(sb_consist *consist, const char *folder, bool whole_folder) {
    sb_importer *importer = consist->importer;
    const char *given = sb_option_get(importer->options, "cab");
    if (given && sb_str_is_nocase(sb_str_of(given), "none"))
        return true;
    sb_car *driven = &consist->cars.at[consist->driver_car];
    SB_EACH (sb_car, car, consist->cars) {
        if (!car->interior.path || (given && car == driven))
            continue;
        if (whole_folder)
            car->interior_asset = sb_cab_import(importer, folder, car->interior.path, car->interior.where);
        else if (!given)
            sb_note(importer->diags, SB_DIAG_UNSUPPORTED, car->interior.where,
                    "this interior is left out: convert the train's folder to have it");
    }
    if (given)
        return read_given_cab(importer, folder, given, &driven->interior_asset);
    if (whole_folder && driven->interior_asset == SB_NONE)
        driven->interior_asset = read_usual_cab(importer, folder);
    return true;
}

// ---- The whole train

static const char *name_of(sb_arena *arena, const char *folder) {
    sb_str path = sb_str_of(folder);
    while (path.size && sb_is_slash(path.at[path.size - 1]))
        path.size--;
    const char *name = sb_path_name(sb_utf8_repair(arena, path));
    return name[strspn(name, ".")] ? name : "train";
}

static void report_unread(sb_importer *importer, const char *folder, const sb_asset *train) {
    const char *plugin = sb_files_find(importer->files, folder, SB_STR("ats.cfg"));
    bool shows_plugin = false;
    SB_EACH (const sb_signal, signal, train->signals)
        shows_plugin |= strcmp(signal->name, "pluginState") == 0;
    if (plugin)
        sb_lose(importer->diags, SB_DIAG_DROPPED, sb_in_file(plugin), "train", "plugin",
                "the train's plugin is not run%s",
                shows_plugin ? "; what it would move follows the inputs pluginState[N]" : "");
    else if (shows_plugin)
        sb_note(importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(folder),
                "no safety system is run; what one would move follows the inputs pluginState[N]");
    const char *sounds = sb_files_find(importer->files, folder, SB_STR("sound.xml"));
    if (sounds)
        sb_lose(importer->diags, SB_DIAG_DROPPED, sb_in_file(sounds), "train", "sound",
                "this file is not read; the sounds are those of sound.cfg, or of the default names");
}

static uint32_t build(const sb_consist *consist, const char *folder, bool whole_folder) {
    sb_importer *importer = consist->importer;
    sb_performance performance = sb_performance_read(importer, &consist->dat);
    sb_train_sounds sounds;
    bool has_sounds = whole_folder && !sb_option_is(importer->options, "sounds", "off");
    if (has_sounds)
        sounds = sb_train_sounds_read(importer, folder, &consist->dat, &performance);
    uint32_t train =
        sb_train_lay_out(consist, name_of(importer->arena, folder), &performance, has_sounds ? &sounds : NULL);
    if (whole_folder)
        report_unread(importer, folder, &importer->scene->assets.at[train]);
    return train;
}

static uint32_t read_train(sb_importer *importer, const char *path) {
    bool is_folder = is_kind(importer, path, SB_FILE_FOLDER), whole_folder = is_folder || is_named(path, "train.dat");
    const char *folder = is_folder ? path : sb_path_folder(importer->arena, path);
    if (!is_folder && is_panel(path))
        return sb_cab_read_panel(importer, folder, path);
    sb_consist consist = sb_consist_begin(importer, folder);
    bool read = whole_folder                  ? read_folder(&consist, folder)
                : is_named(path, "train.xml") ? sb_consist_read_xml(&consist, path, false)
                                              : sb_consist_read_extensions(&consist, path);
    if (read && !consist.cars.count)
        read = sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(path),
                                "this train has no cars: train.dat, extensions.cfg or train.xml must list some");
    if (read && consist.driver_car >= consist.cars.count) {
        sb_warn(importer->diags, SB_DIAG_BAD_INDEX, sb_in_file(path),
                "train.dat seats the driver in car %u, which the train lacks; car 0 is used", consist.driver_car);
        consist.driver_car = 0;
    }
    if (!read || !read_interiors(&consist, folder, whole_folder))
        return SB_NONE;
    return build(&consist, folder, whole_folder);
}

static void side_files(sb_importer *importer, const char *path, sb_names *paths) {
    bool is_folder = is_kind(importer, path, SB_FILE_FOLDER);
    sb_train_side_files(importer, is_folder ? path : sb_path_folder(importer->arena, path), paths);
}

static bool claims_output(const char *path) {
    return is_named(path, "extensions.cfg");
}

static bool write_train(sb_exporter *exporter) {
    sb_formation train;
    return sb_formation_find(exporter, exporter->scene->entries.at[0].asset, &train) &&
           sb_bve_write_train(exporter, &train, NULL);
}

static const sb_format_option options[] = {
    {"cab", "FILE", "the cab for the driver's car, or none; a folder brings its own"},
    {"sounds", "on|off", "whether a train's folder brings its sounds"},
    {0},
};

const sb_format sb_format_train = {
    .name = "train",
    .title = "OpenBVE train: a folder, extensions.cfg or train.xml; or its panel",
    .extensions = "",
    .claims = claims,
    .read = read_train,
    .claims_output = claims_output,
    .write = write_train,
    .bake = SB_BAKE_NOTHING,
    .shading = SB_SHADING_NIGHT,
    .many_states = true,
    .options = options,
    .is_main = is_main,
    .main_files = "train.dat train.xml extensions.cfg",
    .side_files = side_files,
    .root_names = "Railway Train Object Objects Structures",
    .root_contents = "Railway Train train.dat Package.xml Route+Object",
};
