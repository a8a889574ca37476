// The sounds of a vehicle that OpenBVE's trains have too. A sound is `KEY: FILE`, or `KEY: BEGIN MAIN END` for one that
// lasts, or `KEY: { soundmain: FILE ... }`.
#include "formats/format.h"
#include "formats/maszyna/vehicle/rig.h"
#include "formats/train_sounds.h"

typedef enum phase { BEGIN, MAIN, END, PHASES } phase;

static const char *const phase_keys[PHASES] = {"soundbegin", "soundmain", "soundend"};

// A sound with a key for its beginning lasts while `playing` is true, and one with a pitch has that as its volume.
// Any other plays once as it becomes true.
static const struct {
    const char *statement;
    const char *keys[PHASES];
    const char *playing, *pitch;
} kinds[] = {
    {"horn1", {"Horn/PrimaryStart", "Horn/PrimaryLoop", "Horn/PrimaryEnd"}, "primaryKlaxon"},
    {"horn2", {"Horn/SecondaryStart", "Horn/SecondaryLoop", "Horn/SecondaryEnd"}, "secondaryKlaxon"},
    {"horn3", {"Horn/MusicStart", "Horn/MusicLoop", "Horn/MusicEnd"}, "musicKlaxon"},
    {"compressor", {"Compressor/Attack", "Compressor/Loop", "Compressor/Release"}, "compressor"},
    {"dooropen", {NULL, "Door/OpenLeft"}, "leftDoorsTarget"},
    {"dooropen", {NULL, "Door/OpenRight"}, "rightDoorsTarget"},
    {"doorclose", {NULL, "Door/CloseLeft"}, "!leftDoorsTarget"},
    {"doorclose", {NULL, "Door/CloseRight"}, "!rightDoorsTarget"},
    {"emergencybrake", {NULL, "Brake/Emergency"}, "emergencyBrake"},
    {"unbrake", {NULL, "Brake/BcReleaseFull"}, "!(brakeNotch | emergencyBrake)"},
    {"reverserkey", {NULL, "Reverser/On"}, "reverserNotch"},
    {"reverserkey", {NULL, "Reverser/Off"}, "!reverserNotch"},
    {"runningnoise", {NULL, "Run/0"}, "min[0.36 * abs[speed], 1]", "abs[speed] / 25"},
    {"outernoise", {NULL, "Run/0"}, "min[0.36 * abs[speed], 1]", "abs[speed] / 25"},
};

typedef struct listener {
    sb_mz_rig *rig;
    sb_mz_install *install;
    uint32_t parent; // the node `sounds`, once there is one
    sb_map keys;     // that have a sound
} listener;

// The simulator looks in the vehicle's folder, from the root, and in `sounds`, whatever extension the name has.
static uint32_t find_sound(const listener *l, const char *name, sb_location where) {
    static const char *const extensions[] = {"ogg", "flac", "wav"};
    const char *folders[] = {l->rig->type->folder, l->install->root, sb_mz_folder(l->install, "sounds")};
    sb_str stem = sb_mz_without_extension((sb_str){name, strcspn(name, ",")});
    for (size_t f = 0; stem.size && f < SB_COUNT(folders); f++) {
        for (size_t e = 0; e < SB_COUNT(extensions); e++) {
            const char *path = sb_mz_find(l->install, folders[f], stem, extensions[e]);
            if (path)
                return sb_import_sound(l->install->importer, path, where);
        }
    }
    return SB_NONE;
}

static const sb_mz_statement *end_of(const sb_mz_mmd *mmd, const sb_mz_statement *statement) {
    do
        statement++;
    while (statement < mmd->at + mmd->count && statement->is_nested);
    return statement;
}

static const char *file_of(const sb_mz_mmd *mmd, const sb_mz_statement *statement, bool lasts, phase which) {
    for (const sb_mz_statement *inner = statement + 1, *end = end_of(mmd, statement); inner < end; inner++)
        if (strcmp(inner->key, phase_keys[which]) == 0)
            return sb_mz_word_at(inner, 0);
    return sb_mz_word_at(statement, lasts ? which : 0);
}

static bool add_sound(listener *l, size_t kind, const sb_mz_statement *statement, phase which) {
    sb_mz_rig *rig = l->rig;
    const char *key = kinds[kind].keys[which], *playing = kinds[kind].playing, *pitch = kinds[kind].pitch;
    bool lasts = kinds[kind].keys[BEGIN] != NULL;
    if (!key || sb_map_get(&l->keys, sb_str_of(key)) != SB_NONE)
        return false;
    const char *file = file_of(&rig->type->mmd, statement, lasts, which);
    if (which != MAIN && strcmp(file, file_of(&rig->type->mmd, statement, lasts, MAIN)) == 0)
        return false;
    sb_train_sound sound = {.sound = find_sound(l, file, statement->where), .key = key, .radius_m = 10};
    if (sound.sound == SB_NONE)
        return false;
    sb_map_put(&l->keys, sb_str_of(key), 1);
    sound.name = strchr(key, '/') + 1;
    sound.parent = l->parent = l->parent == SB_NONE ? sb_add_node(&rig->builder, "sounds", SB_NONE) : l->parent;
    if (which == MAIN && (lasts || pitch))
        sb_add_looping_sound(&rig->builder, &sound, sb_mz_rig_formula(rig, "%s", playing),
                             pitch ? sb_mz_rig_formula(rig, "%s", pitch) : (sb_formula){0});
    else
        sb_add_single_sound(&rig->builder, &sound,
                            sb_mz_rig_formula(rig, "(%s) %s 0", playing, which == END ? "==" : "!="));
    return true;
}

void sb_mz_rig_sounds(sb_mz_rig *rig, sb_mz_install *install) {
    const sb_mz_mmd *mmd = &rig->type->mmd;
    listener l = {.rig = rig, .install = install, .parent = SB_NONE, .keys.arena = rig->arena};
    rig->is_heard = SB_NEW(rig->arena, bool, mmd->count);
    if ((rig->use->is_in_train && rig->use->cab == SB_MZ_NO_CAB) ||
        sb_option_is(install->importer->options, "sounds", "off"))
        return;
    for (size_t kind = 0; kind < SB_COUNT(kinds); kind++) {
        const sb_mz_statement *statement = sb_mz_mmd_find(mmd, SB_MZ_SOUNDS, kinds[kind].statement);
        statement = statement ? statement : sb_mz_mmd_find(mmd, SB_MZ_INTERNAL, kinds[kind].statement);
        bool is_heard = false;
        for (phase which = BEGIN; statement && which < PHASES; which++)
            is_heard |= add_sound(&l, kind, statement, which);
        if (is_heard)
            memset(rig->is_heard + (statement - mmd->at), true, (size_t)(end_of(mmd, statement) - statement));
    }
}
