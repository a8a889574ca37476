#include "formats/openbve/train/sound_files.h"

#include "base/number.h"
#include "formats/openbve/common/paths.h"

typedef struct sb_sound_file {
    const char *path;
    sb_location where;
} sound_file;

#define HORN_KEYS(horn) horn "|" horn "Loop|" horn "Start|" horn "End|" horn "Release"

static const struct {
    const char *names;
    const char *keys;  // NULL if they are numbers
    const char *needs; // for sounds that are not played: what they would take
    const char *stem;  // of such a sound's fixed name
} sections[] = {
    {"Run", NULL},
    {"Motor", NULL},
    {"Brake", "BcReleaseHigh|BcRelease|BcReleaseFull|Emergency|EmergencyRelease|BpDecomp"},
    {"Compressor", "Attack|Loop|Release"},
    {"Horn", HORN_KEYS("Primary") "|" HORN_KEYS("Secondary") "|" HORN_KEYS("Music")},
    {"Door", "OpenLeft|OpenRight|CloseLeft|CloseRight"},
    {"Buzzer", "Correct"},
    {"PilotLamp", "On|Off"},
    {"BrakeHandle", "Apply|ApplyFast|Release|ReleaseFast|Min|Max"},
    {"MasterController|PowerHandle", "Up|UpFast|Down|DownFast|Min|Max"},
    {"Reverser|ReverserHandle", "On|Off"},
    {"Breaker", "On|Off"},
    {"Others", "Noise|Shoe|Halt"},
    {"Ats|Plugin", NULL, "a plugin", "Ats"},
    {"Flange", NULL, "curves in the track", "Flange0"},
    {"Switch", NULL, "points in the track", "Point"},
    {"Suspension|Spring", "Left|Right", "a car that rolls", "SpringL"},
    {"RequestStop", "Stop|Pass|Ignored", "a timetable"},
    {"Windscreen", "RainDrop|WetWipe|DryWipe|Switch", "rain"},
    {"Touch", NULL, "the simulator's own touch areas"},
};

static sb_str first_name(const char *names) {
    return (sb_str){names, strcspn(names, "|")};
}

static sb_str key_of(sb_arena *arena, sb_str section, sb_str key) {
    int64_t number = 0;
    if (key.size && sb_integer_scan(key, &number) == key.size)
        return sb_str_of(sb_sprintf(arena, "%.*s/%lld", SB_FMT(section), (long long)number));
    return sb_str_of(sb_sprintf(arena, "%.*s/%.*s", SB_FMT(section), SB_FMT(key)));
}

// Returns whether the key's file is there.
static bool add_key(sb_sound_files *files, size_t kind, const sb_cfg *key) {
    sb_importer *importer = files->importer;
    sb_str section = first_name(sections[kind].names);
    int64_t number = 0;
    bool is_numbered = key->name.size && sb_integer_scan(key->name, &number) == key->name.size;
    if (sections[kind].keys ? !sb_cfg_is(key, sections[kind].keys) : !is_numbered) {
        sb_warn(importer->diags, SB_DIAG_UNKNOWN_KEY, key->where, "[%.*s] has no key '%.*s'", SB_FMT(section),
                SB_FMT(key->name));
        return false;
    }
    const char *path = key->value.size ? sb_bve_find(importer, key->where.file, key->value) : NULL;
    if (!path && key->value.size)
        sb_warn_once(importer->diags, SB_DIAG_MISSING_FILE, key->value_where,
                     "cannot find the sound '%.*s'; it is left out", SB_FMT(key->value));
    // As in OpenBVE, the last of two equal numbers counts, but the first of two equal names.
    uint32_t *index = sb_map_slot(&files->keys, key_of(importer->arena, section, key->name));
    if (path && (*index == SB_NONE || is_numbered))
        *index = SB_PUSH(importer->arena, &files->found, (sound_file){.path = path, .where = key->value_where});
    return path != NULL;
}

static void add_section(sb_sound_files *files, const sb_cfg *section, bool *has_files) {
    size_t kind = 0;
    while (kind < SB_COUNT(sections) && !sb_cfg_is(section, sections[kind].names))
        kind++;
    if (kind == SB_COUNT(sections)) {
        sb_warn(files->importer->diags, SB_DIAG_UNKNOWN_SECTION, section->where, "unknown section '[%.*s]'",
                SB_FMT(section->name));
        return;
    }
    SB_EACH (const sb_cfg, key, section->children)
        has_files[kind] |= add_key(files, kind, key);
}

static const char *find_fixed(sb_sound_files *files, sb_str stem) {
    const char *name = sb_sprintf(files->importer->arena, "%.*s.wav", SB_FMT(stem));
    return sb_files_find(files->importer->files, files->folder, sb_str_of(name));
}

static void report_unplayed(sb_sound_files *files, const bool *has_files) {
    sb_writer list = {.arena = files->importer->arena};
    for (size_t i = 0; i < SB_COUNT(sections); i++) {
        bool has_fixed = !files->has_cfg && sections[i].stem && find_fixed(files, sb_str_of(sections[i].stem));
        if (sections[i].needs && (has_files[i] || has_fixed))
            sb_print(&list, "%s%s [%.*s]", list.bytes.count ? ", " : "", sections[i].needs,
                     SB_FMT(first_name(sections[i].names)));
    }
    if (list.bytes.count)
        sb_lose(files->importer->diags, SB_DIAG_DROPPED, files->has_cfg ? files->cfg.where : sb_in_file(files->folder),
                "train", "sound", "the sounds that need these are left out: %s", sb_writer_text(&list));
}

sb_sound_files sb_sound_files_read(sb_importer *importer, const char *folder) {
    sb_sound_files files = {
        .importer = importer, .folder = folder, .keys = {.arena = importer->arena, .ignore_case = true}};
    const char *path = sb_files_find(importer->files, folder, SB_STR("sound.cfg"));
    if (path && sb_import_enter(importer, path, SB_NOWHERE)) {
        files.has_cfg = sb_cfg_read(importer, path, &files.cfg);
        sb_import_leave(importer);
    }
    if (files.has_cfg && !files.cfg.children.count)
        sb_warn(importer->diags, SB_DIAG_CUT_SHORT, files.cfg.where,
                "this file has no sections, so the train is silent");
    bool has_files[SB_COUNT(sections)] = {0};
    SB_EACH (const sb_cfg, section, files.cfg.children)
        add_section(&files, section, has_files);
    report_unplayed(&files, has_files);
    return files;
}

sb_names sb_sound_files_paths(const sb_sound_files *files) {
    sb_names paths = {0};
    SB_EACH (const sound_file, file, files->found)
        SB_PUSH(files->importer->arena, &paths, file->path);
    return paths;
}

uint32_t sb_sound_files_get(sb_sound_files *files, const char *section, const char *key, const char *stems) {
    sb_str rest = sb_str_of(files->has_cfg ? key : stems ? stems : ""), name;
    while (rest.size) {
        sb_str_cut(&rest, '|', &name);
        uint32_t index = sb_map_get(&files->keys, key_of(files->importer->arena, sb_str_of(section), name));
        files->latest = key_of(files->importer->arena, sb_str_of(section), files->has_cfg ? name : first_name(key)).at;
        if (index != SB_NONE)
            return sb_import_sound(files->importer, files->found.at[index].path, files->found.at[index].where);
        const char *path = files->has_cfg ? NULL : find_fixed(files, name);
        if (path)
            return sb_import_sound(files->importer, path, sb_in_file(path));
    }
    return SB_NONE;
}

uint32_t sb_sound_files_numbered(sb_sound_files *files, const char *section, int32_t number) {
    const char *key = sb_sprintf(files->importer->arena, "%d", number);
    return sb_sound_files_get(files, section, key, sb_sprintf(files->importer->arena, "%s%s", section, key));
}
