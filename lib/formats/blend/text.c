// Text objects. They are laid out as in Blender's editor, and drawn as the game engine did: flat, and without light.
#include "formats/blend/blend.h"

#include "base/number.h"
#include "base/path.h"
#include "base/unicode.h"
#include "formats/blend/counter.h"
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
    sb_vec3 anchor;                 // `share` of the first line's width lies to the left of this
    double share, room;
    sb_blend_mesh mesh;
} setter;

static sb_glyph glyph_of(const setter *s, uint32_t character) {
    sb_glyph glyph =
        sb_font_glyph(s->font, character < ' ' || character == SB_NONE ? ' ' : character, &s->blend->cutting_steps);
    glyph.advance = glyph.advance * (character == ' ' ? s->blank : 1) + s->gap;
    return glyph;
}

static void put_glyph(setter *s, const sb_glyph *glyph, sb_vec3 at) {
    sb_blend_mesh *mesh = &s->mesh;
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
    for (uint32_t row = 0; rest.size; row++) {
        double width;
        sb_str line = take_line(s, &rest, s->room, &width);
        sb_vec3 at = sb_sub(s->anchor, (sb_vec3){width * s->share, row * sb_record_number(s->text, "linedist"), 0});
        while (line.size) {
            sb_glyph glyph = glyph_of(s, sb_utf8_take(&line));
            put_glyph(s, &glyph, at);
            at.x += glyph.advance;
        }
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
        material.color[i] = (float)sb_blend_shade(blend, sb_record_number(source, (char[]){"rgb"[i], 0}));
    return sb_import_material(blend->importer, material);
}

static setter setter_for(sb_blend *blend, sb_sdna_record object, sb_sdna_record text) {
    sb_sdna_record box = sb_record_part(text, "tb");
    int64_t alignment = sb_record_integer(text, "spacemode");
    setter s = {.blend = blend,
                .object = object,
                .text = text,
                .font = font_of(blend, sb_blend_follow(blend, text, "vfont", "VFont")),
                .material = material_of(blend, object, text),
                .size = sb_record_number(text, "fsize"),
                .shear = sb_record_number(text, "shear"),
                .gap = (sb_record_number(text, "spacing") - 1) / 2,
                .blank = sb_record_number(text, "wordspace"),
                .share = alignment == CENTRE ? 0.5 : alignment == RIGHT};
    s.room = sb_record_number(box, "w") / s.size;
    s.anchor.x = (sb_record_number(text, "xof") + sb_record_number(box, "x")) / s.size + s.room * s.share;
    s.anchor.y = (sb_record_number(text, "yof") + sb_record_number(box, "y")) / s.size;
    return s;
}

static const char *look_of(setter s, sb_str words) {
    enum { NUMBERS_A_CORNER = 11 };
    uint64_t corners = 0;
    for (sb_str rest = words; rest.size;)
        corners += glyph_of(&s, sb_utf8_take(&rest)).quads.count;
    if (!sb_blend_afford(s.blend, s.object, corners * NUMBERS_A_CORNER, "its text"))
        return NULL;
    s.mesh.arena = sb_arena_child(s.blend->arena);
    put_text(&s, words);
    const char *name = sb_blend_add_look(s.blend, s.text, &s.mesh, NULL);
    sb_arena_free(s.mesh.arena);
    return name;
}

static const char *counter_look(const setter *whole, uint32_t decimals) {
    static const char signs[SB_COUNTER_SIGNS + 1] = "0123456789-.";
    sb_blend *blend = whole->blend;
    setter s = *whole;
    s.anchor = (sb_vec3){0};
    s.share = 0;
    sb_counter counter = {.decimals = decimals, .anchor = sb_scale(whole->anchor, s.size), .share = whole->share};
    for (uint32_t i = 0; i < SB_COUNTER_SIGNS; i++) {
        counter.meshes[i] = look_of(s, (sb_str){signs + i, 1}) ? SB_LAST(blend->looks.list).mesh : SB_NONE;
        counter.widths[i] = glyph_of(&s, (uint8_t)signs[i]).advance * s.size;
    }
    const char *name =
        sb_unique_name(blend->arena, &blend->mesh_names, sb_blend_plain_name(blend, sb_blend_name(s.object)));
    sb_scene *scene = blend->importer->scene;
    sb_brick_looks_add(&blend->looks, scene, name, SB_NONE, sb_counter_asset(scene, name, &counter));
    return name;
}

// ---- The property `Text`

static sb_xml *find_child(const sb_xml *element, const char *tag, const char *attribute, const char *value) {
    for (uint32_t i = 0; element && i < element->children.count; i++) {
        sb_xml *child = &element->children.at[i];
        if ((!tag || sb_xml_is_nocase(child, tag)) &&
            (!attribute || strcmp(sb_xml_get_or(child, attribute, ""), value) == 0))
            return child;
    }
    return NULL;
}

// The element of the property that the engine shows in place of the text, if bricks or the clock can change it.
static sb_xml *changing_text(const sb_xml *element) {
    sb_xml *property = find_child(element, "property", "name", "Text");
    const sb_xml *actuators = find_child(element, "actuators", NULL, NULL);
    bool changes = find_child(actuators, "property", "property", "Text") ||
                   find_child(actuators, "random", "property", "Text") ||
                   find_child(actuators, NULL, "frame-property", "Text");
    return property && (changes || sb_attribute_is(property, "type", "timer")) ? property : NULL;
}

// The property starts as the number that the text spells.
static void describe_counter(const setter *s, sb_str words, sb_xml *property, sb_xml *element) {
    enum { DECIMALS = 6 };
    sb_arena *arena = s->blend->arena;
    bool is_whole = sb_attribute_is(property, "type", "int");
    double initial;
    if (!sb_number_parse(sb_str_trim(words), &initial))
        initial = 0;
    sb_element_set_number(arena, property, "value", is_whole ? trunc(initial) : initial);
    sb_element_set(arena, element, "asset", counter_look(s, is_whole ? 0 : DECIMALS));
    sb_xml input = sb_element("input", element->where);
    sb_element_set(arena, &input, "name", SB_COUNTER_INPUT);
    sb_element_set(arena, &input, "property", "Text");
    SB_PUSH(arena, &element->children, input);
}

void sb_blend_describe_text(sb_blend *blend, sb_sdna_record object, sb_xml *element) {
    enum { NUMBERS_A_COUNTER = 10000 };
    sb_sdna_record text = sb_blend_follow(blend, object, "data", "Curve");
    sb_str all = sb_str_of_bytes(sb_record_bytes(text, "str")), words;
    sb_str_cut(&all, 0, &words);
    sb_xml *property = changing_text(element);
    bool counts =
        property && !sb_attribute_is(property, "type", "string") && !sb_attribute_is(property, "type", "bool");
    if (property && !counts)
        sb_blend_report(blend, object, "keeps its first text; only a number follows the property 'Text'");
    if ((!words.size && !counts) || sb_record_number(text, "fsize") <= 0 ||
        !sb_blend_afford(blend, object, counts ? NUMBERS_A_COUNTER : words.size, "its text"))
        return;
    setter s = setter_for(blend, object, text);
    if (s.font && counts)
        describe_counter(&s, words, property, element);
    else if (s.font)
        sb_element_set(blend->arena, element, "asset", look_of(s, words));
}
