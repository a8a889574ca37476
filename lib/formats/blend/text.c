// Text objects. They are laid out as in Blender's editor, and drawn as the game engine did: flat, and without light.
#include "formats/blend/blend.h"

#include "base/path.h"
#include "base/unicode.h"
#include "formats/blend/font.h"

enum { LEFT, CENTRE, RIGHT }; // Curve.spacemode

// ---- Fonts

static sb_font *open_own_font(sb_blend *blend, sb_sdna_record font) {
    const char *name = sb_record_text(font, "name"), *path = sb_blend_find_nearby(blend, font, name, "fonts");
    sb_bytes bytes = sb_blend_packed_bytes(font);
    if (!bytes.count && path)
        sb_files_read(blend->importer->files, blend->arena, path, &bytes, blend->diags, SB_WARNING,
                      sb_record_place(font));
    sb_font *opened = bytes.count ? sb_font_open(blend->arena, bytes) : NULL;
    if (!opened)
        sb_warn(blend->diags, bytes.count ? SB_DIAG_DAMAGED : SB_DIAG_MISSING_FILE, sb_record_place(font),
                "the font '%.200s' is %s; a plain one stands in", name, bytes.count ? "unreadable" : "absent");
    return opened;
}

// The empty record stands for Blender's own font, which no file holds.
static sb_font *font_of(sb_blend *blend, sb_sdna_record font) {
    if (strcmp(sb_record_text(font, "name"), "<builtin>") == 0)
        font = (sb_sdna_record){0};
    if (sb_map_get(&blend->font_numbers, SB_KEY(font.at)) == SB_NONE) {
        sb_font *opened = font.type ? open_own_font(blend, font) : sb_font_open_plain(blend->arena);
        if (!opened && font.type)
            opened = font_of(blend, (sb_sdna_record){0});
        else if (!opened)
            sb_warn(blend->diags, SB_DIAG_MISSING_FILE, sb_in_file(blend->file->path),
                    "texts are left out, since the font '%s' is not installed", SB_PLAIN_FONT);
        sb_map_put(&blend->font_numbers, SB_KEY(font.at), SB_PUSH(blend->arena, &blend->fonts, opened));
    }
    return blend->fonts.at[sb_map_get(&blend->font_numbers, SB_KEY(font.at))];
}

// ---- Layout

// Lengths are for a size of 1.
typedef struct setter {
    sb_blend *blend;
    sb_sdna_record object, text;
    sb_font *font;
    uint32_t material;
    double size, shear, gap, blank; // `gap` is added after each letter, and `blank` scales a space
    sb_blend_mesh mesh;
} setter;

static sb_glyph glyph_of(const setter *s, uint32_t character) {
    sb_glyph glyph =
        sb_font_glyph(s->font, character < ' ' || character == SB_NONE ? ' ' : character, &s->blend->cutting_steps);
    glyph.advance = glyph.advance * (character == ' ' ? s->blank : 1) + s->gap;
    return glyph;
}

static void put_glyph(setter *s, const sb_glyph *glyph, sb_vec3 at) {
    enum { NUMBERS_A_CORNER = 11 };
    sb_blend_mesh *mesh = &s->mesh;
    if (!sb_blend_afford(s->blend, s->object, (uint64_t)glyph->quads.count * NUMBERS_A_CORNER, "some of its letters"))
        return;
    for (uint32_t i = 0; i < glyph->quads.count; i++) {
        sb_vec3 p = glyph->quads.at[i];
        sb_blend_corner corner = {.point = sb_blend_add_points(mesh, 1)};
        p.x += s->shear * p.y;
        sb_blend_store(sb_blend_row(mesh, corner.point), sb_scale(sb_add(at, p), s->size));
        if (i % 4 == 0)
            SB_PUSH(mesh->arena, &mesh->faces, (sb_blend_face){mesh->corners.count, 4, s->material});
        SB_PUSH(mesh->arena, &mesh->corners, corner);
    }
}

// Takes a line off the text. If `room` is above 0, it ends at the last blank that fits.
static sb_str take_line(const setter *s, sb_str *rest, double room, double *width) {
    sb_str line = {rest->at, 0}, after = *rest;
    double x = *width = 0;
    for (sb_str ahead = *rest;;) {
        const char *end = ahead.at;
        uint32_t character = ahead.size ? sb_utf8_take(&ahead) : '\n';
        if (room > 0 && x > room && line.size)
            break;
        if (character == ' ' || character == '\n' || character == '\r') {
            line.size = (size_t)(end - line.at);
            after = ahead;
            *width = x;
            if (character != ' ')
                break;
        }
        x += glyph_of(s, character).advance;
    }
    *rest = after;
    return line;
}

static void put_text(setter *s, sb_str rest) {
    sb_sdna_record box = sb_record_part(s->text, "tb");
    int64_t alignment = sb_record_integer(s->text, "spacemode");
    double room = sb_record_number(box, "w") / s->size, share = alignment == CENTRE ? 0.5 : alignment == RIGHT;
    sb_vec3 start = {(sb_record_number(s->text, "xof") + sb_record_number(box, "x")) / s->size,
                     (sb_record_number(s->text, "yof") + sb_record_number(box, "y")) / s->size, 0};
    while (rest.size) {
        double width;
        sb_str line = take_line(s, &rest, room, &width);
        for (sb_vec3 at = {start.x + (room - width) * share, start.y, 0}; line.size;) {
            sb_glyph glyph = glyph_of(s, sb_utf8_take(&line));
            put_glyph(s, &glyph, at);
            at.x += glyph.advance;
        }
        start.y -= sb_record_number(s->text, "linedist");
    }
}

// ---- Looks

// The game engine drew a text in its object's colour. One that was left white takes that of its material.
static uint32_t material_of(sb_blend *blend, sb_sdna_record object, sb_sdna_record text) {
    sb_sdna_record source = sb_blend_material_in(blend, object, text, 0);
    sb_vec3 tint = sb_blend_vector(object, "col");
    sb_material material = sb_material_default();
    material.name = "text";
    material.unlit = material.double_sided = true;
    for (uint32_t i = 0; i < 3 && source.type && tint.x == 1 && tint.y == 1 && tint.z == 1; i++)
        material.color[i] = (float)sb_srgb_of_linear(sb_record_number(source, (char[]){"rgb"[i], 0}));
    return sb_import_material(blend->importer, material);
}

const char *sb_blend_text_look(sb_blend *blend, sb_sdna_record object) {
    sb_sdna_record text = sb_blend_follow(blend, object, "data", "Curve");
    sb_str all = sb_str_of_bytes(sb_record_bytes(text, "str")), words;
    sb_str_cut(&all, 0, &words);
    setter s = {.blend = blend,
                .object = object,
                .text = text,
                .font = words.size ? font_of(blend, sb_blend_follow(blend, text, "vfont", "VFont")) : NULL,
                .size = sb_record_number(text, "fsize"),
                .shear = sb_record_number(text, "shear"),
                .gap = (sb_record_number(text, "spacing") - 1) / 2,
                .blank = sb_record_number(text, "wordspace")};
    if (!s.font || s.size <= 0 || !sb_blend_afford(blend, object, words.size, "its text"))
        return NULL;
    s.material = material_of(blend, object, text);
    s.mesh.arena = sb_arena_child(blend->arena);
    put_text(&s, words);
    const char *name = sb_blend_add_look(blend, text, &s.mesh, NULL);
    sb_arena_free(s.mesh.arena);
    return name;
}
