#include "formats/maszyna/trainset/sounds.h"

#include "base/number.h"
#include "base/path.h"
#include "formats/maszyna/sound_kinds.h"
#include "formats/train_sounds.h"
#include "sound/sound.h"

typedef struct recorder {
    const sb_mz_workshop *shop;
    sb_arena *arena;
    sb_keyed_sounds keyed;
    const char **stems; // by sound: of its file, once that is written
    sb_map names;
} recorder;

// The simulator stops at a file that is cut short, reads no MP3 and plays one channel, so each sound is encoded anew.
// Returns NULL if that cannot be done.
static const char *put_sound(recorder *r, uint32_t index) {
    if (r->stems[index])
        return r->stems[index];
    const sb_mz_workshop *shop = r->shop;
    const sb_sound *sound = &shop->formation.scene->sounds.at[index];
    sb_arena *scratch = sb_arena_child(r->arena);
    sb_wave wave = {0};
    bool is_decoded = !sb_sound_decode(scratch, sound->data, &wave) && wave.samples.count;
    sb_bytes flac = is_decoded ? sb_flac_encode(r->arena, &wave) : (sb_bytes){0};
    sb_arena_free(scratch);
    if (!flac.count)
        return NULL;
    const char *plain = sb_mz_plain_name(r->arena, sb_path_stem(sound->name));
    const char *stem = sb_unique_name(r->arena, &r->names, sb_sprintf(r->arena, "%s-%s", shop->layout.title, plain));
    sb_mz_put_vehicle_file(shop, stem, "flac", flac);
    return r->stems[index] = stem;
}

// The file of the first of these keys that has a sound, or NULL. `keys` is optional.
static const char *file_for(recorder *r, const char *keys) {
    for (sb_str rest = sb_str_of(keys ? keys : ""), key; rest.size;) {
        sb_str_cut(&rest, '|', &key);
        uint32_t sound = sb_map_get(&r->keyed.sounds, key);
        if (sound != SB_NONE)
            return put_sound(r, sound);
    }
    return NULL;
}

// Returns whether the train has that sound. The simulator divides a running noise's factors by the top speed plus 1.
static bool print_statement(recorder *r, sb_writer *out, const sb_mz_sound_kind *kind) {
    if (kind->is_only_read || !file_for(r, kind->keys[SB_MZ_SOUND_MAIN]))
        return false;
    sb_print(out, "%s: {", kind->statement);
    for (size_t phase = 0; phase < SB_MZ_SOUND_PHASES; phase++) {
        const char *file = file_for(r, kind->keys[phase]);
        if (file)
            sb_print(out, " %s: %s.flac", sb_mz_sound_phase_keys[phase], file);
    }
    if (kind->trigger == SB_MZ_RUNNING)
        sb_print(out, " amplitudefactor: 0 amplitudeoffset: 1 frequencyfactor: %s",
                 sb_number_digits((sb_mz_top_speed_km_h(&r->shop->formation) + 1) / SB_RUN_SOUND_KM_H, 4).at);
    sb_put_text(out, " }\r\n");
    return true;
}

static void report_unheard(const recorder *r) {
    const sb_formation *formation = &r->shop->formation;
    SB_EACH (const sb_asset, asset, formation->scene->assets) {
        SB_EACH (const sb_emitter, emitter, asset->emitters) {
            if (!r->stems[emitter->sound])
                sb_lose(r->shop->exporter->diags, SB_DIAG_DROPPED, sb_in_file(r->shop->exporter->path),
                        asset->nodes.at[emitter->node].name, "sound",
                        "this sound is left out; those of horns, doors, handles, air and running are kept");
        }
    }
}

// A door is heard only from the places that `locations:` has given before.
sb_mz_train_sounds sb_mz_write_train_sounds(const sb_mz_workshop *shop) {
    sb_arena *arena = shop->exporter->arena;
    const sb_scene *scene = shop->formation.scene;
    recorder r = {.shop = shop,
                  .arena = arena,
                  .keyed = sb_train_sounds_by_key(arena, scene),
                  .stems = SB_NEW(arena, const char *, scene->sounds.count),
                  .names.arena = arena};
    sb_writer outside = {.arena = arena}, in_cab = {.arena = arena};
    const char *printed = "";
    for (const sb_mz_sound_kind *kind = sb_mz_sound_kinds; kind < sb_mz_sound_kinds + sb_mz_sound_kind_count; kind++)
        if (strcmp(kind->statement, printed) != 0 && print_statement(&r, kind->is_in_cab ? &in_cab : &outside, kind))
            printed = kind->statement;
    report_unheard(&r);
    sb_mz_train_sounds sounds = {.outside = "", .in_cab = sb_writer_text(&in_cab)};
    if (outside.bytes.count)
        sounds.outside =
            sb_sprintf(arena, "\r\nlocations:\r\ndoors: 0 both end\r\nendlocations\r\n\r\nsounds:\r\n%sendsounds\r\n",
                       sb_writer_text(&outside));
    return sounds;
}
