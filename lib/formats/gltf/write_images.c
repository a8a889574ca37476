// PNG and JPEG files keep their texels wherever a viewer shows the right ones. The rest become PNG, on all cores.
// With small textures, an opaque image becomes JPEG and another has its colours rounded, if that is smaller. Where WebP
// is wanted, the baker has made most of them that already.
#include "formats/gltf/writer.h"

#include "base/hash.h"
#include "base/jobs.h"
#include "base/path.h"
#include "image/combine.h"
#include "image/encode.h"
#include "image/image.h"
#include "image/jfif.h"
#include "io/url.h"

typedef struct gltf_conversion {
    const sb_image *image;
    bool additive, small, webp;
    gltf_image *result;

    const char *problem;
    sb_bytes bytes;
    sb_digest digest;
    sb_image_kind kind; // of `bytes`
    bool incomplete;
} conversion;

// glTF has viewers ignore a PNG's colour space, pixel shape, orientation and animation. Browsers do not, and the
// validator warns.
static sb_bytes without_png_hints(sb_arena *arena, sb_bytes png) {
    static const char hints[][5] = {"gAMA", "cHRM", "iCCP", "sRGB", "pHYs", "eXIf", "acTL", "fcTL", "fdAT"};
    enum { SIGNATURE_BYTES = 8, CHUNK_OVERHEAD = 12 };
    sb_writer out = {.arena = arena};
    size_t kept_from = 0;
    for (size_t at = SIGNATURE_BYTES, size; at + CHUNK_OVERHEAD <= png.count; at += size) {
        const uint8_t *chunk = png.at + at;
        size = CHUNK_OVERHEAD + ((size_t)chunk[0] << 24 | (size_t)chunk[1] << 16 | (size_t)chunk[2] << 8 | chunk[3]);
        for (size_t i = 0; i < SB_COUNT(hints) && size <= png.count - at; i++) {
            if (memcmp(chunk + 4, hints[i], 4) != 0)
                continue;
            sb_put(&out, png.at + kept_from, at - kept_from);
            kept_from = at + size;
        }
    }
    if (!kept_from)
        return png;
    sb_put(&out, png.at + kept_from, png.count - kept_from);
    return out.bytes;
}

// The file as a viewer may have it, with no decoding; no bytes if that will not do.
static sb_bytes as_it_is(sb_arena *arena, const conversion *c) {
    if (c->additive || c->image->upside_down)
        return (sb_bytes){0};
    if (c->kind == SB_IMAGE_WEBP && c->webp)
        return c->image->data;
    if (!sb_image_is_intact(c->image->data))
        return (sb_bytes){0};
    return c->kind == SB_IMAGE_JPEG ? sb_jpeg_as_jfif(arena, c->image->data) : without_png_hints(arena, c->image->data);
}

static void encode_exactly(sb_arena *scratch, conversion *c, const sb_picture *picture) {
    c->bytes = c->webp ? sb_webp_encode(scratch, picture, SB_WEBP_EXACT, 0) : (sb_bytes){0};
    c->kind = SB_IMAGE_WEBP;
    if (sb_image_inspect(c->bytes, &(sb_image_info){0})) { // WebP is not wanted, or cannot hold it
        c->bytes = sb_png_encode(scratch, picture);
        c->kind = SB_IMAGE_PNG;
    }
}

// Another lossy step must save a quarter to be worth its loss.
static void make_small(sb_arena *scratch, conversion *c, const sb_picture *picture) {
    conversion lossy = *c;
    lossy.kind = SB_IMAGE_JPEG;
    lossy.bytes = c->result->alpha == SB_ALPHA_OPAQUE ? sb_faithful_jpeg(scratch, picture) : (sb_bytes){0};
    if (!lossy.bytes.count) {
        sb_picture rounded = sb_picture_rounded(scratch, picture);
        encode_exactly(scratch, &lossy, &rounded);
    }
    if (lossy.bytes.count < c->bytes.count / 4 * 3)
        *c = lossy;
}

// Finds out what the texels' alpha demands, and replaces `bytes` if they will not do.
static void decode(conversion *c, sb_arena *arena) {
    sb_arena *scratch = sb_arena_child(arena);
    const uint8_t *given = c->bytes.at;
    sb_picture picture;
    c->problem = sb_image_decode(scratch, c->image, &picture);
    if (!c->problem) {
        if (c->additive)
            sb_picture_make_glow(&picture);
        c->result->alpha = sb_picture_alpha(&picture);
        c->incomplete = picture.incomplete;
        if (!c->bytes.count || c->incomplete || (c->image->keyed && c->result->alpha != SB_ALPHA_OPAQUE))
            encode_exactly(scratch, c, &picture);
        if (c->small)
            make_small(scratch, c, &picture);
        if (c->bytes.at != given)
            SB_UNSHARE(arena, &c->bytes);
    }
    sb_arena_free(scratch);
}

static void convert(void *context, uint32_t index, sb_arena *arena) {
    conversion *c = (conversion *)context + index;
    sb_image_info info;
    c->result->conversion = c;
    c->result->alpha = SB_ALPHA_OPAQUE;
    c->problem = sb_image_inspect(c->image->data, &info);
    if (c->problem)
        return;
    c->kind = info.kind;
    c->bytes = as_it_is(arena, c);
    if (!c->bytes.count || c->small || c->image->keyed || info.may_have_alpha)
        decode(c, arena);
    if (!c->problem)
        c->digest = sb_digest_of(c->bytes.at, c->bytes.count);
}

static uint64_t area_of(void *context, uint32_t index) {
    return sb_image_area(((const conversion *)context)[index].image->data);
}

static void put_image(gltf_writer *w, const conversion *c, sb_map *file_names) {
    static const char *const extensions[] = {[SB_IMAGE_PNG] = "png", [SB_IMAGE_JPEG] = "jpg", [SB_IMAGE_WEBP] = "webp"};
    static const char *const types[] = {
        [SB_IMAGE_PNG] = "image/png", [SB_IMAGE_JPEG] = "image/jpeg", [SB_IMAGE_WEBP] = "image/webp"};
    sb_json *json = sb_gltf_begin(w->document, GLTF_IMAGES);
    sb_json_string(json, "name", c->image->name);
    const char *shared = sb_export_shared_image(w->exporter, c->bytes, extensions[c->kind]);
    if (shared) {
        sb_json_string(json, "uri", sb_url_escape(w->arena, shared, "/"));
    } else if (w->separate) {
        const char *name =
            sb_unique_name(w->arena, file_names, sb_path_safe_name(w->arena, sb_path_stem(c->image->name)));
        name = sb_sprintf(w->arena, "%s_images/%s.%s", w->stem, name, extensions[c->kind]);
        sb_json_string(json, "uri", sb_url_escape(w->arena, name, "/"));
        sb_export_beside(w->exporter, name, c->bytes);
    } else {
        sb_json_string(json, "mimeType", types[c->kind]);
        sb_json_integer(json, "bufferView", sb_gltf_view(w->document, c->bytes.at, c->bytes.count, GLTF_DATA, 0));
    }
    sb_json_end_object(json);
}

void sb_gltf_convert_images(const gltf_writer *w, sb_arena *arena) {
    bool small = w->exporter->options->textures == SB_TEXTURES_SMALL;
    bool webp = sb_option_is(w->exporter->options, "webp", "on");
    SB_ARRAY(conversion) conversions = {0};
    for (size_t i = 0; i < 2 * (size_t)w->scene->images.count; i++)
        if (w->images[i].listed)
            SB_PUSH(arena, &conversions,
                    (conversion){.image = &w->scene->images.at[i / 2],
                                 .additive = i % 2,
                                 .small = small && !w->images[i].exact && (!webp || i % 2),
                                 .webp = webp,
                                 .result = &w->images[i]});
    sb_run_heaviest_first(arena, conversions.count, w->exporter->options->threads, area_of, convert, conversions.at);
}

void sb_gltf_write_images(gltf_writer *w) {
    sb_map written = {.arena = w->arena}, file_names = {.arena = w->arena, .ignore_case = true};
    for (size_t i = 0; i < 2 * (size_t)w->scene->images.count; i++) {
        if (!w->images[i].wanted)
            continue;
        const conversion *c = w->images[i].conversion;
        c->result->index = SB_NONE;
        if (c->problem) {
            sb_warn(w->exporter->diags, SB_DIAG_BAD_IMAGE, sb_in_file(c->image->name),
                    "cannot decode the image: %s; its faces are written untextured", c->problem);
            continue;
        }
        if (c->incomplete)
            sb_warn_once(w->exporter->diags, SB_DIAG_BAD_IMAGE, SB_NOWHERE, SB_IMAGE_DAMAGED, c->image->name);
        uint32_t *index = sb_map_slot(&written, SB_KEY(c->digest));
        if (*index == SB_NONE) {
            *index = w->document->lists[GLTF_IMAGES].count;
            put_image(w, c, &file_names);
        }
        c->result->index = *index;
        c->result->is_webp = c->kind == SB_IMAGE_WEBP;
    }
}
