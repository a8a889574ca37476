// Images, samplers and texture transforms.
#include "formats/gltf/reader.h"

#include "base/path.h"
#include "builder/vertices.h"
#include "image/combine.h"
#include "io/url.h"

static uint32_t load_image(gltf_reader *r, const sb_datum *image, uint32_t index) {
    const char *uri = sb_datum_text(sb_datum_get(image, "uri"));
    if (uri && !sb_str_starts_nocase(sb_str_of(uri), "data:")) {
        const char *path = sb_gltf_find_uri(r, uri);
        const char *second = sb_datum_text(sb_gltf_at(image, "extras/" GLTF_SECOND_URI));
        path = path || !second ? path : sb_gltf_find_uri(r, second);
        if (path)
            return sb_import_image(r->importer, path, (sb_image){0}, r->where);
        sb_warn(r->diags, SB_DIAG_MISSING_TEXTURE, r->where, "cannot find the image '%.200s'",
                sb_url_unescape(r->arena, uri));
        return SB_NONE;
    }
    const char *kind = sb_sprintf(r->arena, "%.*s_image", SB_FMT(sb_path_stem(r->path)));
    sb_image how = {.name = sb_gltf_name(r, image, kind, index)};
    if (uri ? sb_gltf_data_uri(r, uri, &how.data) : sb_gltf_view_bytes(r, sb_datum_get(image, "bufferView"), &how.data))
        return sb_import_embedded_image(r->importer, how, r->where);
    sb_warn(r->diags, SB_DIAG_BAD_IMAGE, r->where, "images[%u] has no bytes that can be read", index);
    return SB_NONE;
}

static void report_undecodable(gltf_reader *r, const sb_datum *texture) {
    static const struct {
        const char *path, *format;
    } sources[] = {{"extensions/KHR_texture_basisu/source", "KTX2"}, {"extensions/EXT_texture_avif/source", "AVIF"}};
    for (size_t i = 0; i < SB_COUNT(sources); i++) {
        const sb_datum *source = sb_gltf_at(texture, sources[i].path), *image = sb_gltf_item(r, "images", source);
        if (image)
            sb_warn(r->diags, SB_DIAG_UNSUPPORTED, r->where,
                    "the image '%s' is %s, with no fallback, and is left out; export PNG, JPEG or WebP",
                    sb_gltf_name(r, image, "image", sb_gltf_index(source)), sources[i].format);
    }
}

static uint32_t image_of(gltf_reader *r, const sb_datum *texture) {
    const sb_datum *source = sb_datum_get(texture, "source");
    source = source ? source : sb_gltf_at(texture, "extensions/EXT_texture_webp/source");
    if (!source)
        report_undecodable(r, texture);
    const sb_datum *image = sb_gltf_item(r, "images", source);
    uint32_t index = sb_gltf_index(source);
    if (!image)
        return SB_NONE;
    // The map holds the index plus 1, so that an image that failed is not tried again.
    if (sb_map_get(&r->images, SB_KEY(index)) == SB_NONE)
        sb_map_put(&r->images, SB_KEY(index), load_image(r, image, index) + 1);
    return sb_map_get(&r->images, SB_KEY(index)) - 1;
}

sb_texture sb_gltf_texture(gltf_reader *r, const sb_datum *reference, sb_slot slot) {
    const sb_datum *texture = sb_gltf_item(r, "textures", sb_datum_get(reference, "index"));
    const sb_datum *sampler = sb_gltf_item(r, "samplers", sb_datum_get(texture, "sampler"));
    uint32_t u = sb_gltf_index(sb_datum_get(sampler, "wrapS")), v = sb_gltf_index(sb_datum_get(sampler, "wrapT"));
    uint32_t minified = sb_gltf_index(sb_datum_get(sampler, "minFilter"));
    const char *strength_key = sb_gltf_slots[slot].strength_key;
    return (sb_texture){
        .slot = slot,
        .image = image_of(r, texture),
        .strength = strength_key ? (float)sb_gltf_number(sb_datum_get(reference, strength_key), 1) : 1,
        .clamp_u = u == GLTF_CLAMP,
        .clamp_v = v == GLTF_CLAMP,
        .sampling = {.mirror_u = u == GLTF_MIRROR,
                     .mirror_v = v == GLTF_MIRROR,
                     .nearest_magnified = sb_gltf_index(sb_datum_get(sampler, "magFilter")) == GLTF_NEAREST,
                     .nearest_minified = minified == GLTF_NEAREST || minified == GLTF_NEAREST_MIPMAP_NEAREST ||
                                         minified == GLTF_NEAREST_MIPMAP_LINEAR,
                     .nearest_mipmap =
                         minified == GLTF_NEAREST_MIPMAP_NEAREST || minified == GLTF_LINEAR_MIPMAP_NEAREST,
                     .no_mipmaps = minified == GLTF_NEAREST || minified == GLTF_LINEAR},
    };
}

uint32_t sb_gltf_masked_image(gltf_reader *r, uint32_t base, uint32_t mask) {
    const sb_image *images = r->scene->images.at;
    sb_arena *scratch = sb_arena_child(r->arena);
    sb_picture colors = sb_picture_filled(scratch, SB_WHITE), cover;
    const char *problem = sb_image_decode(scratch, &images[mask], &cover);
    if (!problem && base != SB_NONE)
        problem = sb_image_decode(scratch, &images[base], &colors);
    if (problem) {
        sb_warn(r->diags, SB_DIAG_BAD_IMAGE, r->where, "the opacity map '%s' is left out: %s", images[mask].name,
                problem);
    } else {
        sb_picture both = sb_picture_with_alpha(scratch, &colors, &cover, true);
        sb_image image = {.name = images[base == SB_NONE ? mask : base].name, .data = sb_png_encode(scratch, &both)};
        base = sb_import_embedded_image(r->importer, image, r->where);
    }
    sb_arena_free(scratch);
    return base;
}

gltf_mapping sb_gltf_mapping(const sb_datum *reference, bool shifted) {
    const sb_datum *transform = sb_gltf_at(reference, "extensions/KHR_texture_transform");
    const sb_datum *set = sb_datum_get(sb_datum_get(transform, "texCoord") ? transform : reference, "texCoord");
    double offset[2] = {0}, scale[2] = {1, 1}, angle = sb_gltf_number(sb_datum_get(transform, "rotation"), 0);
    sb_gltf_numbers(sb_datum_get(transform, "scale"), scale, 2);
    if (!shifted)
        sb_gltf_numbers(sb_datum_get(transform, "offset"), offset, 2);
    return (gltf_mapping){.texcoord = set ? sb_gltf_index(set) : 0,
                          .shifted = shifted,
                          .transform = {.x = {cos(angle) * scale[0], -sin(angle) * scale[0], 0},
                                        .y = {sin(angle) * scale[1], cos(angle) * scale[1], 0},
                                        .origin = {offset[0], offset[1], 0}}};
}

bool sb_gltf_same_mapping(const gltf_mapping *a, const gltf_mapping *b) {
    const sb_affine *p = &a->transform, *q = &b->transform;
    return a->texcoord == b->texcoord && a->shifted == b->shifted && p->x.x == q->x.x && p->x.y == q->x.y &&
           p->y.x == q->y.x && p->y.y == q->y.y && p->origin.x == q->origin.x && p->origin.y == q->origin.y;
}
