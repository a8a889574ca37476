#include "bake/textures.h"

#include "base/diag.h"
#include "base/jobs.h"
#include "image/encode.h"
#include "scene/slots.h"

#include <math.h>
#include <stdatomic.h>
#include <zstd.h>

// A source that packs to within this factor of its lossy size is a drawing, and may be smaller still if lossless.
#define DRAWING_FACTOR 3
// Block compression saves next to nothing on a picture this small, and such pictures are often digits or swatches of
// colour.
#define GPU_MAX_EXACT_TEXELS 4096

typedef struct texture {
    sb_image image;   // the source, until a profile replaces it
    bool shows_clear; // some material ignores alpha, so the colour of transparent texels is seen
    bool exact;       // it is a map of numbers, or some material adds it to the picture
    bool incomplete;
    size_t packed;        // what `image` takes up in a package; 0 until that is asked
    const char *fault;    // why it could not be decoded
    sb_picture plain;     // while it is converted: the source's own texels,
    sb_rgba plain_key;    // and the colour that its key stands for among them
    sb_alpha_mode *alpha; // where to note its alpha mode, if that comes to light
} texture;

// Replaces the texture's image, or leaves it.
typedef void profile(sb_arena *scratch, texture *t);

typedef struct pass {
    profile *convert;
    texture *textures;
    const sb_bake_plan *plan;
    uint32_t count;
    atomic_uint done;
} pass;

// What the image takes up in a package, which compresses it.
static size_t packed_size(sb_arena *scratch, texture *t) {
    if (t->packed)
        return t->packed;
    sb_bytes file = t->image.data;
    size_t room = ZSTD_compressBound(file.count);
    size_t size = ZSTD_compress(sb_alloc_raw(scratch, room, 1), room, file.at, file.count, ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size))
        sb_out_of_memory(scratch);
    return t->packed = SB_MIN(size, file.count);
}

static bool beats_source(sb_arena *scratch, texture *t, sb_bytes file) {
    return file.count && file.count < packed_size(scratch, t);
}

// Encodes a WebP file. It returns none if a flat picture compresses so far that the reader would refuse the file as too
// short for its size.
static sb_bytes webp_or_nothing(sb_arena *scratch, const sb_picture *picture, sb_webp_mode mode, int quality) {
    sb_bytes file = sb_webp_encode(scratch, picture, mode, quality);
    sb_image_info info;
    return sb_image_inspect(file, &info) ? (sb_bytes){0} : file;
}

static bool decode(sb_arena *scratch, texture *t) {
    t->plain_key = t->image.key;
    t->fault = sb_image_decode_plain(scratch, t->image.data, &t->plain_key, &t->plain);
    t->incomplete = t->plain.incomplete;
    return !t->fault;
}

// ---- lossless

// The colour key is not applied to the texels: a flat key colour compresses better than bled colours, and a file that
// is used with several keys is still stored once.
static void try_lossless(sb_arena *scratch, texture *t) {
    sb_bytes file = webp_or_nothing(scratch, &t->plain, SB_WEBP_EXACT, 0);
    if (beats_source(scratch, t, file)) {
        t->image.data = file;
        t->packed = file.count;
        t->image.key = t->image.keyed ? t->plain_key : t->image.key;
    }
}

static void make_lossless(sb_arena *scratch, texture *t) {
    if (decode(scratch, t))
        try_lossless(scratch, t);
}

// ---- What the lossy profiles share

// The picture for a lossy encoder, made from the plain texels or from a copy of them. Colours under transparent texels
// would cost bits, and leak into their visible neighbours.
static sb_picture prepare_for_loss(sb_arena *scratch, texture *t, bool keeps_plain) {
    sb_picture picture = t->plain;
    if (keeps_plain)
        picture.texels = sb_clone(scratch, picture.texels, sb_picture_area(&picture), sizeof(sb_rgba));
    sb_image_finish(scratch, &t->image, t->plain_key, &picture);
    *t->alpha = sb_picture_alpha(&picture);
    if (!t->shows_clear && !picture.keyed && *t->alpha != SB_ALPHA_OPAQUE)
        sb_picture_bleed(scratch, &picture);
    return picture;
}

static void replace(texture *t, sb_bytes file) {
    t->image.data = file;
    t->image.keyed = t->image.upside_down = false;
    t->image.key = (sb_rgba){0};
}

// ---- small

// Tries encodings in order of size, and returns the first that is faithful, if any. The last is for fine detail in
// strong colours, which the lossy modes lose at any quality. The first one's error tells which others stand a chance.
static sb_bytes first_faithful(sb_arena *scratch, const texture *t, const sb_picture *picture) {
    static const struct {
        sb_webp_mode mode;
        int quality;
        double mends_error;
    } rungs[] = {{SB_WEBP_LOSSY, 75, HUGE_VAL},
                 {SB_WEBP_LOSSY_SHARP, 85, 28},
                 {SB_WEBP_LOSSY_SHARP, 92, 45},
                 {SB_WEBP_LOSSY_SHARP, 98, 45},
                 {SB_WEBP_NEAR_EXACT, 0, HUGE_VAL}};
    double first_error = 0;
    for (size_t i = 0; i < SB_COUNT(rungs); i++) {
        if (first_error > rungs[i].mends_error)
            continue;
        sb_bytes file = webp_or_nothing(scratch, picture, rungs[i].mode, rungs[i].quality);
        double error = sb_lossy_error(scratch, picture, file, t->shows_clear);
        if (error <= SB_FAITHFUL_ERROR)
            return file;
        first_error = i ? first_error : error;
    }
    return (sb_bytes){0};
}

// An exact copy of a JPEG holds all of its noise, and is never small.
static bool is_drawing(sb_arena *scratch, texture *t, sb_bytes lossy) {
    sb_image_info info;
    return !sb_image_inspect(t->image.data, &info) && info.kind != SB_IMAGE_JPEG &&
           packed_size(scratch, t) / DRAWING_FACTOR < lossy.count;
}

static void make_small(sb_arena *scratch, texture *t) {
    if (!decode(scratch, t))
        return;
    sb_picture picture = prepare_for_loss(scratch, t, true);
    sb_bytes file = first_faithful(scratch, t, &picture);
    if (!file.count || is_drawing(scratch, t, file))
        try_lossless(scratch, t);
    if (beats_source(scratch, t, file))
        replace(t, file);
}

// ---- gpu

static void make_gpu(sb_arena *scratch, texture *t) {
    sb_blocks blocks;
    if (sb_image_blocks(&t->image, &blocks) &&
        blocks.level_count == sb_mipmap_count(blocks.levels[0].width, blocks.levels[0].height))
        return;
    if (sb_image_area(t->image.data) <= GPU_MAX_EXACT_TEXELS) {
        make_lossless(scratch, t);
    } else if (decode(scratch, t)) {
        sb_picture picture = prepare_for_loss(scratch, t, false);
        replace(t, sb_dds_encode(scratch, &picture, &t->image));
    }
}

// ---- The pass

// A texture's properties apart from its name and bytes. They fit the eight bytes of a memo's note.
typedef struct traits {
    sb_rgba key;
    uint8_t keyed, upside_down, incomplete, use;
} traits;

static uint64_t note_of(const texture *t) {
    traits all = {t->image.key, t->image.keyed, t->image.upside_down, t->incomplete,
                  (uint8_t)(t->shows_clear + 2 * t->exact)};
    uint64_t note;
    static_assert(sizeof all == sizeof note, "traits fill a note");
    memcpy(&note, &all, sizeof note);
    return note;
}

static bool recall(const sb_memo *memo, sb_arena *scratch, sb_digest key, texture *t) {
    sb_memo_value value;
    traits all;
    if (!memo->get(memo, scratch, key, &value))
        return false;
    memcpy(&all, &value.note, sizeof all);
    t->image.data = value.bytes;
    t->image.keyed = all.keyed;
    t->image.key = all.key;
    t->image.upside_down = all.upside_down;
    t->incomplete = all.incomplete;
    return true;
}

static void encode(const pass *p, sb_arena *scratch, texture *t) {
    const sb_memo *memo = p->plan->memo;
    sb_digest source = memo ? sb_digest_of(t->image.data.at, t->image.data.count) : (sb_digest){0};
    const uint64_t request[] = {source.low, source.high, note_of(t), p->plan->textures};
    sb_digest key = sb_digest_of(request, sizeof request);
    if (memo && recall(memo, scratch, key, t))
        return;
    // Data maps and additive textures stay lossless. An additive texture's black is its transparency, so any error
    // there outlines the face at night, and the errors of layers add up.
    (t->exact ? make_lossless : p->convert)(scratch, t);
    if (memo && !t->fault)
        memo->put(memo, scratch, key, (sb_memo_value){t->image.data, note_of(t)});
}

static void convert_one(void *context, uint32_t index, sb_arena *arena) {
    pass *p = context;
    texture *t = &p->textures[index];
    sb_progress_tell(p->plan->progress, "packing", t->image.name, p->done, p->count);
    const uint8_t *source = t->image.data.at;
    sb_arena *scratch = sb_arena_child(arena);
    encode(p, scratch, t);
    if (t->image.data.at != source)
        t->image.data = sb_bytes_of(sb_clone(arena, t->image.data.at, t->image.data.count, 1), t->image.data.count);
    sb_arena_free(scratch);
    p->done++;
}

static uint64_t area_of(void *context, uint32_t index) {
    return sb_image_area(((const pass *)context)->textures[index].image.data);
}

static void note_use(texture *t, const sb_material *material, sb_slot slot) {
    sb_alpha_mode mode = material->alpha_mode;
    t->shows_clear |=
        slot == SB_SLOT_EMISSIVE || mode == SB_ALPHA_OPAQUE || (mode == SB_ALPHA_MASK && material->alpha_cutoff <= 0);
    t->exact |= mode == SB_ALPHA_ADD || !sb_slot_holds_color(slot);
}

static texture *list_textures(sb_arena *arena, const sb_scene *scene, sb_alpha_mode *alphas) {
    texture *textures = SB_NEW(arena, texture, scene->images.count);
    for (uint32_t i = 0; i < scene->images.count; i++)
        textures[i] = (texture){.image = scene->images.at[i], .alpha = &alphas[i]};
    SB_EACH (const sb_material, material, scene->materials) {
        for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++) {
            uint32_t image = sb_material_texture(material, slot).image;
            if (image != SB_NONE)
                note_use(&textures[image], material, slot);
        }
    }
    return textures;
}

const sb_alpha_mode *sb_bake_textures(sb_scene *scene, const sb_bake_plan *plan, sb_diags *diags) {
    static profile *const profiles[] = {
        [SB_TEXTURES_LOSSLESS] = make_lossless, [SB_TEXTURES_SMALL] = make_small, [SB_TEXTURES_GPU] = make_gpu};
    sb_alpha_mode *alphas = SB_NEW(scene->arena, sb_alpha_mode, scene->images.count);
    if ((size_t)plan->textures >= SB_COUNT(profiles) || !profiles[plan->textures])
        return alphas;
    pass p = {profiles[plan->textures], list_textures(scene->arena, scene, alphas), plan, scene->images.count};
    sb_run_heaviest_first(scene->arena, scene->images.count, plan->threads, area_of, convert_one, &p);
    for (uint32_t i = 0; i < scene->images.count; i++) {
        const texture *t = &p.textures[i];
        scene->images.at[i] = t->image;
        if (t->fault)
            sb_warn(diags, SB_DIAG_BAD_IMAGE, SB_NOWHERE, "cannot re-encode '%s', which is packed as it is: %s",
                    t->image.name, t->fault);
        else if (t->incomplete)
            sb_warn_once(diags, SB_DIAG_BAD_IMAGE, SB_NOWHERE, SB_IMAGE_DAMAGED, t->image.name);
    }
    return alphas;
}
