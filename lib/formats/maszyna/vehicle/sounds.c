// Reads the sounds of a vehicle that OpenBVE's trains have too. A sound is `KEY: FILE`, or `KEY: BEGIN MAIN END` for
// one that lasts, or a block such as `KEY: { soundmain: FILE }`.
#include "base/number.h"
#include "formats/format.h"
#include "formats/maszyna/sound_kinds.h"
#include "formats/maszyna/vehicle/rig.h"
#include "formats/train_sounds.h"

typedef struct listener {
    sb_mz_rig *rig;
    sb_mz_install *install;
    uint32_t parent; // the node `sounds`, once there is one
    sb_map keys;     // to their sounds
} listener;

// The simulator looks in the vehicle's folder, from the root, and in `sounds`, whatever extension the name has.
static uint32_t find_sound(const listener *l, sb_str name, sb_location where) {
    static const char *const extensions[] = {"ogg", "flac", "wav"};
    const char *folders[] = {l->rig->type->folder, l->install->root, sb_mz_folder(l->install, "sounds")};
    sb_str stem = sb_mz_without_extension(name);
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

// Commas separate a statement's files as blanks do.
static sb_str file_at(const sb_mz_statement *statement, uint32_t place) {
    const char *word = NULL;
    for (uint32_t i = 0; *(word = sb_mz_word_at(statement, i)); i++) {
        for (sb_str rest = sb_str_of(word), file; rest.size;) {
            sb_str_cut(&rest, ',', &file);
            if (file.size && place-- == 0)
                return file;
        }
    }
    return SB_STR("");
}

// The value of `soundset:` is `BEGIN|MAIN|END`.
static sb_str file_in_set(const sb_mz_statement *set, sb_mz_sound_phase phase) {
    sb_str rest = file_at(set, 0), file = {0};
    for (size_t i = 0; i <= phase; i++)
        sb_str_cut(&rest, '|', &file);
    return file;
}

// A block may have a file for each band of speeds, as `sound80:`. The nearest to OpenBVE's own speed stands for all.
static sb_str file_of(const sb_mz_mmd *mmd, const sb_mz_statement *statement, bool lasts, sb_mz_sound_phase phase) {
    sb_str file = file_at(statement, lasts ? phase : 0);
    double nearest_km_h = INFINITY;
    for (const sb_mz_statement *inner = statement + 1, *end = end_of(mmd, statement); inner < end; inner++) {
        if (strcmp(inner->key, sb_mz_sound_phase_keys[phase]) == 0)
            return file_at(inner, 0);
        if (strcmp(inner->key, "soundset") == 0)
            return file_in_set(inner, phase);
        sb_str key = sb_str_of(inner->key);
        double km_h = 0;
        if (phase == SB_MZ_SOUND_MAIN && sb_str_starts_nocase(key, "sound") &&
            sb_number_parse(sb_str_skip(key, strlen("sound")), &km_h) &&
            fabs(km_h - SB_RUN_SOUND_KM_H) < nearest_km_h) {
            nearest_km_h = fabs(km_h - SB_RUN_SOUND_KM_H);
            file = file_at(inner, 0);
        }
    }
    return file;
}

static void add_emitter(sb_mz_rig *rig, const sb_train_sound *sound, const sb_mz_sound_kind *kind,
                        sb_mz_sound_phase phase) {
    if (phase != SB_MZ_SOUND_MAIN || kind->trigger == SB_MZ_ONCE) {
        sb_formula state = sb_mz_rig_formula(rig, "(%s) %s 0", kind->playing, phase == SB_MZ_SOUND_END ? "==" : "!=");
        sb_add_single_sound(&rig->builder, sound, state);
        return;
    }
    sb_formula volume = sb_mz_rig_formula(rig, "%s", kind->playing), pitch = {0};
    if (kind->trigger == SB_MZ_RUNNING)
        pitch = sb_mz_rig_formula(rig, "3.6 * abs[speed] / %d", SB_RUN_SOUND_KM_H);
    sb_add_looping_sound(&rig->builder, sound, volume, pitch);
}

// Returns whether the sound is heard, perhaps since an earlier statement has the same.
static bool add_sound(listener *l, const sb_mz_sound_kind *kind, const sb_mz_statement *statement,
                      sb_mz_sound_phase phase) {
    sb_mz_rig *rig = l->rig;
    const char *keys = kind->keys[phase] ? kind->keys[phase] : "";
    sb_str key = {keys, strcspn(keys, "|")};
    if (!key.size)
        return false;
    bool lasts = kind->trigger == SB_MZ_LASTING;
    sb_str file = file_of(&rig->type->mmd, statement, lasts, phase);
    if (phase != SB_MZ_SOUND_MAIN && sb_str_equal(file, file_of(&rig->type->mmd, statement, lasts, SB_MZ_SOUND_MAIN)))
        return false;
    sb_train_sound sound = {
        .sound = find_sound(l, file, statement->where), .key = sb_str_copy(rig->arena, key), .radius_m = 10};
    uint32_t earlier = sb_map_get(&l->keys, key);
    if (sound.sound == SB_NONE || earlier != SB_NONE)
        return sound.sound != SB_NONE && sound.sound == earlier;
    sb_map_put(&l->keys, key, sound.sound);
    sound.name = strchr(sound.key, '/') + 1;
    sound.parent = l->parent = l->parent == SB_NONE ? sb_add_node(&rig->builder, "sounds", SB_NONE) : l->parent;
    add_emitter(rig, &sound, kind, phase);
    return true;
}

void sb_mz_rig_sounds(sb_mz_rig *rig, sb_mz_install *install) {
    const sb_mz_mmd *mmd = &rig->type->mmd;
    listener l = {.rig = rig, .install = install, .parent = SB_NONE, .keys.arena = rig->arena};
    rig->is_heard = SB_NEW(rig->arena, bool, mmd->count);
    if ((rig->use->is_in_train && rig->use->cab == SB_MZ_NO_CAB) ||
        sb_option_is(install->importer->options, "sounds", "off"))
        return;
    for (const sb_mz_sound_kind *kind = sb_mz_sound_kinds; kind < sb_mz_sound_kinds + sb_mz_sound_kind_count; kind++) {
        const sb_mz_statement *statement = sb_mz_mmd_find(mmd, SB_MZ_SOUNDS, kind->statement);
        statement = statement ? statement : sb_mz_mmd_find(mmd, SB_MZ_INTERNAL, kind->statement);
        bool is_heard = false;
        for (sb_mz_sound_phase phase = 0; statement && phase < SB_MZ_SOUND_PHASES; phase++)
            is_heard |= add_sound(&l, kind, statement, phase);
        if (is_heard)
            memset(rig->is_heard + (statement - mmd->at), true, (size_t)(end_of(mmd, statement) - statement));
    }
}
