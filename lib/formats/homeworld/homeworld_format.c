// A ship is a folder of files with one stem. Given any of them, this finds the others.
#include "formats/homeworld/homeworld_format.h"

#include "base/encoding.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/homeworld/build.h"
#include "formats/homeworld/shading.h"

// MeshAnimation.lua is two folders above MOD/ship/NAME/; some mods nest their ships more deeply.
enum { RULES_SEARCH_DEPTH = 4 };

typedef struct source {
    const char *path; // NULL if there is none
    sb_bytes bytes;
} source;

typedef struct finder {
    sb_hw_ship *ship;
    sb_importer *importer;
    const char *given;
} finder;

static bool has_text(sb_arena *arena, sb_bytes bytes, const char *text) {
    sb_arena *scratch = sb_arena_child(arena);
    bool found = strstr(sb_str_copy(scratch, sb_text_decode(scratch, bytes, SB_DEFAULT_ENCODING)), text);
    sb_arena_free(scratch);
    return found;
}

static bool is_ship_dae(sb_arena *arena, sb_bytes bytes) {
    return has_text(arena, bytes, "ROOT_LOD[");
}

static bool claims(sb_importer *importer, const char *path) {
    if (!sb_has_extension(path, "dae"))
        return sb_has_extension(path, "madstate mad hod");
    sb_arena *scratch = sb_arena_child(importer->arena);
    sb_bytes bytes;
    bool is_ship = sb_files_read(importer->files, scratch, path, &bytes, NULL, SB_WARNING, SB_NOWHERE) &&
                   is_ship_dae(scratch, bytes);
    sb_arena_free(scratch);
    return is_ship;
}

// The game takes a ship from the files that are named as their folder is. Beside those, others are copies or parts.
static bool is_ship(sb_importer *importer, const char *path) {
    static const char *const extensions[] = {"hod", "dae", "madstate"};
    const char *folder = sb_path_folder(importer->arena, path), *name = sb_path_name(folder);
    bool is_stray = false;
    for (size_t i = 0; i < SB_COUNT(extensions) && !sb_str_is_nocase(sb_path_stem(path), name); i++)
        is_stray |= sb_files_find(importer->files, folder,
                                  sb_str_of(sb_sprintf(importer->arena, "%s.%s", name, extensions[i]))) != NULL;
    return !is_stray && !sb_has_extension(path, "mad");
}

// ---- Finding the files

// The file beside `path` with its stem and this extension, or NULL.
static const char *find_twin(const finder *f, const char *path, const char *extension) {
    if (!path || sb_has_extension(path, extension))
        return path;
    sb_arena *arena = f->ship->arena;
    sb_str stem = sb_path_stem(path);
    return sb_files_find(f->importer->files, sb_path_folder(arena, path),
                         sb_str_of(sb_sprintf(arena, "%.*s.%s", (int)stem.size, stem.at, extension)));
}

// An option's file is looked for from the working folder, and then beside the file that was given.
static bool find_option(const finder *f, const char *option, const char **path) {
    const char *name = sb_option_get(f->importer->options, option);
    const sb_disk *disk = f->importer->files->disk;
    *path = name;
    if (name && disk->kind(disk, name) == SB_FILE_MISSING)
        *path = sb_files_find(f->importer->files, sb_path_folder(f->ship->arena, f->given), sb_str_of(name));
    return !name || *path ||
           sb_fail(f->importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(f->given), "cannot find %s=%s", option, name);
}

static source load(const finder *f, const char *path) {
    source s = {.path = path};
    if (path && !sb_import_bytes(f->importer, f->ship->arena, path, &s.bytes))
        s.path = NULL;
    return s;
}

// The .hod is what the game shows. Unless one is named, the .dae is preferred only for clips that no .mad gives.
static source choose_model(const finder *f, const char *named) {
    const char *hod = sb_has_extension(named, "dae") ? NULL : find_twin(f, named, "hod");
    if (hod && (hod == named || find_twin(f, named, "mad")))
        return load(f, hod);
    source dae = load(f, find_twin(f, named, "dae"));
    bool is_usable = dae.path && (dae.path == named || is_ship_dae(f->ship->arena, dae.bytes));
    return is_usable && (!hod || has_text(f->ship->arena, dae.bytes, "\"ANIM[")) ? dae : load(f, hod);
}

static const char *find_rules(const finder *f, const char *script) {
    const char *folder = sb_path_folder(f->ship->arena, script), *name = "Scripts/MeshAnimation.lua";
    const char *found = sb_files_find(f->importer->files, folder, SB_STR("MeshAnimation.lua"));
    for (int up = 0; !found && up <= RULES_SEARCH_DEPTH; up++, name = sb_sprintf(f->ship->arena, "../%s", name))
        found = sb_files_find(f->importer->files, folder, sb_str_of(name));
    return found;
}

// ---- Reading them

// A file that was found and not named is optional: it is entered as an include, which makes its faults warnings.
// Returns false if the import fails.
static bool read_source(const finder *f, source s, bool required, bool *read) {
    *read = false;
    if (!s.path)
        return !required;
    if (!required && !sb_import_enter(f->importer, s.path, SB_NOWHERE))
        return false;
    *read = sb_has_extension(s.path, "mad")   ? sb_hw_read_mad(f->ship, s.path, s.bytes)
            : sb_has_extension(s.path, "hod") ? sb_hw_read_hod(f->ship, s.path, s.bytes)
                                              : sb_hw_read_dae(f->ship, s.path, s.bytes);
    if (!required)
        sb_import_leave(f->importer);
    return *read || !required;
}

// The .ship file is not run, so only a plain number is accepted. A level with any other value keeps its default.
static double read_distance(const finder *f, const char *path, sb_str text, const sb_lua_token *equals) {
    const sb_lua_token *value = equals + 1, *next = equals + 2;
    bool goes_on = next->kind == SB_LUA_SIGN && next->line == value->line && !sb_lua_is_any(next, ", ; }");
    double distance_m;
    if (!goes_on && sb_number_parse(value->text, &distance_m)) {
        sb_lua_check_last_number(f->importer->diags, path, value);
        return fmin(distance_m, 1e12);
    }
    sb_lines rest = sb_lines_of(path, sb_str_between(equals->text.at, text.at + text.size));
    sb_lines_next(&rest);
    sb_warn(f->importer->diags, SB_DIAG_BAD_NUMBER,
            (sb_location){.file = path, .line = value->line, .column = value->column},
            "'upLOD %.*s' gives no plain number; that level ends at its default distance", SB_FMT(rest.line));
    return 0;
}

// A .ship file assigns `upLOD` once for each level of detail.
static void read_distances(const finder *f, const char *path) {
    sb_hw_ship *ship = f->ship;
    source s = load(f, path);
    if (!s.path)
        return;
    sb_str text = sb_str_of_bytes(s.bytes);
    if (!sb_lua_is_compiled(text) && !sb_import_decode(ship->importer, ship->arena, path, s.bytes, NULL, &text))
        return;
    if (sb_lua_is_compiled(text) || text.size > SB_LIMIT_SCRIPT_BYTES) {
        sb_note(f->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "this file is compiled Lua, or too large; the levels of detail end at their default distances");
        return;
    }
    sb_lua_tokens tokens = sb_lua_scan(ship->arena, text, false);
    SB_EACH (const sb_lua_token, token, tokens)
        if (sb_lua_is(token, "upLOD") && sb_lua_is(token + 1, "="))
            SB_PUSH(ship->arena, &ship->level_ends_m, read_distance(f, path, text, token + 1));
}

static bool read_model_and_clips(const finder *f, const char *option, const char **model_path) {
    sb_hw_ship *ship = f->ship;
    if (option && !sb_has_extension(option, "hod dae mad"))
        return sb_fail(f->importer->diags, SB_DIAG_UNKNOWN_FORMAT, sb_in_file(option),
                       "model= takes a .hod, .dae or .mad file");
    const char *named = option ? option : f->given;
    source model = choose_model(f, named);
    if (!read_source(f, model, sb_has_extension(named, "hod dae"), &ship->has_model) || !sb_hw_make_maps(ship))
        return false;
    *model_path = model.path ? model.path : named;
    if (ship->parts.count)
        read_distances(f, find_twin(f, *model_path, "ship"));
    else if (ship->has_model)
        sb_note(f->importer->diags, SB_DIAG_UNSUPPORTED, sb_in_file(*model_path), "the model has joints, and no mesh");

    const char *clips = sb_has_extension(f->given, "mad") ? f->given : find_twin(f, named, "mad");
    bool required = clips && (clips == f->given || clips == named), read;
    if (!required && ship->clips.count)
        return true;
    return read_source(f, load(f, clips ? clips : find_twin(f, f->given, "mad")), required, &read);
}

static bool read_rules(const finder *f, const char *script, sb_hw_rules *rules, bool *read) {
    const char *path;
    if (!find_option(f, "rules", &path))
        return false;
    if (!(path = path ? path : find_rules(f, script)))
        return true;
    if (!sb_import_enter(f->importer, path, SB_NOWHERE))
        return false;
    *read = sb_hw_read_rules(f->ship, path, rules);
    sb_import_leave(f->importer);
    return true;
}

static bool read_effects(const finder *f, const char *model, sb_hw_effects *effects) {
    const char *path = find_twin(f, f->given, "events");
    if (!(path = path ? path : find_twin(f, model, "events")))
        return true;
    if (!sb_import_enter(f->importer, path, SB_NOWHERE))
        return false;
    sb_hw_read_effects(f->ship, path, effects);
    sb_import_leave(f->importer);
    return true;
}

static uint32_t read_files(const finder *f) {
    const char *option, *model = f->given, *script_path = find_twin(f, f->given, "madstate");
    sb_hw_script script = {0};
    sb_hw_rules rules = {0};
    sb_hw_effects effects = {0};
    bool has_rules = false;
    if (!find_option(f, "model", &option) || !read_model_and_clips(f, option, &model) ||
        (script_path && !sb_hw_read_script(f->ship, script_path, &script)) ||
        (script.path && !read_rules(f, script.path, &rules, &has_rules)) || !read_effects(f, model, &effects))
        return SB_NONE;
    if (!f->ship->has_model)
        sb_note(f->importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(f->given),
                "the ship has no model; put its .hod or .dae beside this file, or name it with --option model=FILE");
    sb_hw_build build = {
        .ship = f->ship,
        .script = &script,
        .effects = &effects,
        .rules = has_rules ? &rules : NULL,
        .stems = {sb_path_stem(model), sb_path_stem(f->given)},
    };
    return sb_hw_build_asset(&build, sb_utf8_repair(f->ship->arena, sb_path_stem(f->given)));
}

static uint32_t read_ship(sb_importer *importer, const char *path) {
    sb_arena *arena = sb_arena_child(importer->arena);
    sb_hw_ship ship = {.importer = importer,
                       .arena = arena,
                       .joint_names = {.arena = arena, .ignore_case = true},
                       .maps = sb_hw_maps_new(arena)};
    uint32_t asset = read_files(&(finder){.ship = &ship, .importer = importer, .given = path});
    sb_arena_free(arena);
    return asset;
}

const sb_format sb_format_homeworld = {
    .name = "homeworld",
    .title = "Homeworld 2 ship, with its clips and script",
    .extensions = "madstate mad hod dae",
    .twins = "madstate hod dae mad",
    .claims = claims,
    .read = read_ship,
    .is_main = is_ship,
    .root_contents = "ship+scripts",
    .options =
        (const sb_format_option[]){
            {"model", "FILE", "the ship's .hod or .dae, when its stem is not the script's"},
            {"rules", "FILE", "a MeshAnimation.lua, when it is not in the mod's Scripts folder"},
            {NULL},
        },
};
