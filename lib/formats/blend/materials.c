// The materials and images of a .blend file, as the game engine drew them.
#include "formats/blend/blend.h"

#include "base/path.h"

enum { SHADELESS = 4, VERTEX_PAINT = 0x80, FACE_TEXTURE = 0x800, TRANSPARENT = 0x10000 }; // Material.mode
enum { OBJECT_COLOR = 2 };                                                                // Material.shade_flag
enum { CULL = 16, INVISIBLE = 256 };                                                      // Material.game.flag
enum { FACE_TWO_SIDED = 512, FACE_INVISIBLE = 1024 };                                     // MTFace.mode
enum { BLEND_ADD = 1, BLEND_ALPHA = 2, BLEND_CLIP = 4, BLEND_SORTED = 8 };
enum { GENERATED = 1, FROM_UV = 16, TO_COLOR = 1, TO_ALPHA = 128, IMAGE_TEXTURE = 8, TEXTURE_SLOTS = 18 };

sb_sdna_record sb_blend_material_in(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh, uint32_t slot) {
    sb_bytes own = sb_record_bytes(object, "matbits");
    bool overrides = slot < own.count && own.at[slot] && slot < sb_record_number(object, "totcol");
    return sb_blend_resolve(blend, sb_record_pointee(overrides ? object : mesh, "mat", slot), "Material");
}

bool sb_blend_shows_color(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh) {
    for (uint32_t slot = 0; slot < SB_MIN(sb_record_integer(mesh, "totcol"), INT16_MAX); slot++)
        if (sb_record_integer(sb_blend_material_in(blend, object, mesh, slot), "shade_flag") & OBJECT_COLOR)
            return true;
    return false;
}

static uint32_t load_image(sb_blend *blend, sb_sdna_record image) {
    const char *name = sb_record_text(image, "name");
    sb_location where = sb_record_place(image);
    sb_bytes bytes = sb_blend_packed_bytes(image);
    if (bytes.count) {
        sb_image how = {.name = *sb_path_name(name) ? sb_path_name(name) : sb_blend_name(image), .data = bytes};
        return sb_import_embedded_image(blend->importer, how, where);
    }
    const char *path = sb_blend_find_nearby(blend, image, name, "textures");
    if (path)
        return sb_import_image(blend->importer, path, (sb_image){0}, where);
    sb_warn(blend->diags, SB_DIAG_MISSING_TEXTURE, where, "the image '%.200s' is neither packed nor at '%.200s'",
            sb_blend_name(image), name);
    return SB_NONE;
}

static uint32_t image_of(sb_blend *blend, sb_sdna_record image) {
    if (!image.type)
        return SB_NONE;
    if (sb_map_get(&blend->images, SB_KEY(image.at)) == SB_NONE)
        sb_map_put(&blend->images, SB_KEY(image.at), load_image(blend, image) + 1);
    return sb_map_get(&blend->images, SB_KEY(image.at)) - 1;
}

// The first texture slot that maps an image to the colour by the mesh's UVs or generated coordinates, or the empty
// record.
static sb_sdna_record color_slot(sb_blend *blend, sb_sdna_record material) {
    sb_sdna_record chosen = {0};
    for (uint32_t i = 0; i < TEXTURE_SLOTS; i++) {
        sb_sdna_record slot = sb_record_pointee(material, "mtex", i),
                       texture = sb_blend_follow(blend, slot, "tex", "Tex");
        if (!sb_record_integer(texture, "type") || sb_record_integer(material, "septex") >> i & 1)
            continue;
        if (!chosen.type && sb_record_integer(texture, "type") == IMAGE_TEXTURE &&
            sb_record_integer(slot, "mapto") & TO_COLOR && sb_record_integer(slot, "texco") & (GENERATED | FROM_UV))
            chosen = slot;
        else
            sb_warn_once(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(material),
                         "the material '%.200s' loses the texture '%.200s': only one colour image, with UV or "
                         "generated coordinates, is kept",
                         sb_blend_name(material), sb_blend_name(texture));
    }
    return chosen;
}

sb_sdna_record sb_blend_animated_material(sb_blend *blend, sb_sdna_record object, sb_sdna_record mesh) {
    sb_sdna_record material = sb_blend_material_in(blend, object, mesh, 0);
    bool plain = sb_record_integer(mesh, "totcol") == 1 && !sb_blend_shows_color(blend, object, mesh) &&
                 !color_slot(blend, material).type;
    return plain && sb_blend_plays_material(blend, object) ? material : (sb_sdna_record){0};
}

static void set_colors(const sb_blend *blend, sb_material *m, sb_sdna_record material, bool replaced) {
    static const char *const channels[] = {"r", "g", "b"};
    for (uint32_t i = 0; i < SB_COUNT(channels); i++) {
        double linear = replaced ? 1 : material.type ? sb_record_number(material, channels[i]) : 0.8;
        m->color[i] = (float)sb_blend_shade(blend, linear);
        m->emissive[i] = (float)sb_blend_shade(blend, linear * sb_record_number(material, "emit"));
    }
}

// Sets a material's culling and blending. Before Blender 2.60 each face held these, not its material.
static void set_drawing(sb_blend *blend, sb_material *m, sb_sdna_record material, sb_sdna_record face,
                        sb_sdna_record slot) {
    sb_sdna_record game = sb_record_part(material, "game");
    int64_t flag = sb_record_integer(game, "flag"), mode = sb_record_integer(face, "mode");
    int64_t blending = game.type ? sb_record_integer(game, "alpha_blend") : sb_record_integer(face, "transp");
    bool transparent = sb_record_integer(material, "mode") & TRANSPARENT;
    m->double_sided = game.type ? !(flag & CULL) : (mode & FACE_TWO_SIDED) != 0;
    m->alpha_mode = blending == BLEND_ADD     ? SB_ALPHA_ADD
                    : blending == BLEND_CLIP  ? SB_ALPHA_MASK
                    : blending || transparent ? SB_ALPHA_AUTO
                                              : SB_ALPHA_OPAQUE;
    m->alpha_cutoff = 0.5F;
    if (transparent && !(sb_record_integer(slot, "mapto") & TO_ALPHA))
        m->color[3] = (float)sb_clamp(sb_record_number(material, "alpha"), 0, 1);
    if (game.type ? flag & INVISIBLE
                  : mode & FACE_INVISIBLE) { // the faces are kept, since a host may use them for collisions
        m->color[3] = 0;
        m->alpha_mode = SB_ALPHA_MASK;
    }
    if (sb_record_integer(game, "face_orientation"))
        sb_warn_once(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(material),
                     "the material '%.200s' is a halo, billboard or shadow; its faces stay as they are modelled",
                     sb_blend_name(material));
}

sb_blend_surface sb_blend_surface_of(sb_blend *blend, sb_sdna_record material, sb_sdna_record face,
                                     sb_blend_style style) {
    int64_t mode = sb_record_integer(material, "mode");
    sb_sdna_record slot = color_slot(blend, material);
    sb_sdna_record image = sb_blend_follow(blend, sb_blend_follow(blend, slot, "tex", "Tex"), "ima", "Image");
    if (!image.type || (mode & FACE_TEXTURE && sb_record_part(face, "tpage").type)) {
        image = sb_blend_follow(blend, face, "tpage", "Image");
        slot = (sb_sdna_record){0};
    }
    sb_blend_surface surface = {.painted = style.has_colors && (!material.type || mode & VERTEX_PAINT),
                                .generated = sb_record_integer(slot, "texco") == GENERATED,
                                .uv_scale = {1, 1}};
    for (uint32_t i = 0; slot.type && i < 2; i++) { // a slot scales about the middle of its image
        surface.uv_scale[i] = sb_record_number_at(slot, "size", i);
        surface.uv_offset[i] = sb_record_number_at(slot, "ofs", i) + (1 - surface.uv_scale[i]) / 2;
    }
    sb_material m = sb_material_default();
    m.name = material.type ? sb_blend_name(material) : "default";
    m.image = style.has_uvs || surface.generated ? image_of(blend, image) : SB_NONE;
    m.unlit = style.unlit || mode & SHADELESS;
    set_colors(blend, &m, material, style.white || m.image != SB_NONE || surface.painted);
    set_drawing(blend, &m, material, face, slot);
    surface.material = sb_import_material(blend->importer, m);
    return surface;
}
