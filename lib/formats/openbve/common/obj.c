// The simulator takes the file's numbers as its own, left-handed ones, unless a comment names a program that it knows
// to be right-handed. Every face has two sides, and colours are as they are shown.
#include "formats/openbve/common/obj.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/openbve/common/paths.h"
#include "formats/openbve/common/polygons.h"

typedef struct reader {
    sb_importer *importer;
    sb_arena *scratch;
    sb_lines lines;

    bool right_handed, mirrors_u;
    double unit_m;
    SB_ARRAY(sb_vec3) positions, coordinates;
    SB_ARRAY(sb_material) materials;
    sb_map material_names, libraries;
    uint32_t material; // the one being used or described, or SB_NONE
    sb_bve_polygons polygons;
} reader;

typedef struct statement {
    const char *names;
    void (*run)(reader *r, sb_str arguments); // NULL for what the simulator passes over
} statement;

// ---- Words

// OpenBVE also trims no-break and ideographic spaces.
static sb_str take_word(sb_str *rest) {
    sb_str word = sb_text_take_word(rest);
    *rest = sb_text_trim(*rest);
    return word;
}

static sb_location place_of(const reader *r, sb_str text) {
    return sb_lines_at(&r->lines, text.at);
}

// A number that is absent is `fallback`.
static sb_vec3 read_vector(reader *r, sb_str arguments, double fallback) {
    double v[] = {fallback, fallback, fallback};
    for (size_t i = 0; i < SB_COUNT(v) && arguments.size; i++) {
        sb_str word = take_word(&arguments);
        if (!sb_number_parse(word, &v[i])) {
            sb_warn(r->importer->diags, SB_DIAG_BAD_NUMBER, place_of(r, word), "'%.*s' is not a number; 0 is used",
                    SB_FMT(word));
            v[i] = 0;
        }
    }
    return (sb_vec3){v[0], v[1], v[2]};
}

static bool mentions(sb_str text, const char *word) {
    for (; text.size; text = sb_str_skip(text, 1))
        if (sb_str_starts_nocase(text, word))
            return true;
    return false;
}

static void read_comment(reader *r, sb_str comment) {
    r->right_handed |= mentions(comment, "Blender") || mentions(comment, "BlockBench") || mentions(comment, "SketchUp");
    r->mirrors_u |= mentions(comment, "SketchUp");
    if (sb_str_starts_nocase(sb_str_trim(comment), "File units"))
        r->unit_m = mentions(comment, "millimeters") ? 0.001 : mentions(comment, "centimeters") ? 0.01 : 1;
}

// `on_comment` may be NULL. Returns false if the file cannot be read.
static bool run_file(reader *r, const char *path, const statement *statements, size_t count,
                     void (*on_comment)(reader *r, sb_str comment)) {
    sb_str text;
    if (!sb_import_text(r->importer, r->scratch, path, &text))
        return false;
    sb_lines outer = r->lines;
    for (r->lines = sb_lines_of(path, text); sb_lines_next(&r->lines);) {
        sb_str comment = r->lines.line, arguments;
        if (sb_str_cut(&comment, '#', &arguments) && on_comment)
            on_comment(r, comment);
        arguments = sb_text_trim(arguments);
        sb_str name = take_word(&arguments);
        size_t i = 0;
        while (i < count && !sb_str_among_nocase(name, statements[i].names, ' '))
            i++;
        if (i < count && statements[i].run)
            statements[i].run(r, arguments);
        else if (i == count && name.size)
            sb_warn(r->importer->diags, SB_DIAG_UNKNOWN_COMMAND, place_of(r, name),
                    "OpenBVE does not read '%.*s'; the line is skipped", SB_FMT(name));
    }
    r->lines = outer;
    return true;
}

// ---- Materials

static void begin_material(reader *r, sb_str name) {
    r->material = SB_PUSH(r->scratch, &r->materials, sb_material_default());
    sb_map_put(&r->material_names, name, r->material);
}

static float shown(double value) {
    return (float)(floor(sb_clamp(value, 0, 1) * 255) / 255);
}

static void set_color(reader *r, sb_str arguments) {
    sb_vec3 color = read_vector(r, arguments, 1);
    if (r->material != SB_NONE)
        sb_vec3_store(r->materials.at[r->material].color, (sb_vec3){shown(color.x), shown(color.y), shown(color.z)});
}

static void set_opacity(reader *r, sb_str arguments) {
    if (r->material != SB_NONE)
        r->materials.at[r->material].color[3] = shown(read_vector(r, arguments, 1).x);
}

// The name is the last word, after any options; or else all of them.
static void set_texture(reader *r, sb_str arguments) {
    sb_str rest = arguments, last = arguments;
    while (rest.size)
        last = take_word(&rest);
    sb_location where = place_of(r, arguments);
    const char *path = sb_bve_find(r->importer, where.file, last);
    path = path ? path : sb_bve_find_texture(r->importer, arguments, where);
    if (path && r->material != SB_NONE)
        r->materials.at[r->material].image = sb_import_image(r->importer, path, (sb_image){0}, where);
}

static void read_library(reader *r, sb_str name) {
    static const statement statements[] = {
        {"newmtl", begin_material},           {"Kd", set_color}, {"d", set_opacity}, {"map_Kd map_Ka", set_texture},
        {"Ka Ks Ke Ns Ni Tf Tr illum", NULL},
    };
    sb_location where = place_of(r, name);
    const char *path = sb_bve_find(r->importer, where.file, name);
    uint32_t in_use = r->material;
    r->material = SB_NONE;
    if (!path) {
        sb_warn(r->importer->diags, SB_DIAG_MISSING_FILE, where, "cannot find '%.*s'; the faces are white",
                SB_FMT(name));
    } else if (sb_map_get(&r->libraries, sb_str_of(path)) == SB_NONE && sb_import_enter(r->importer, path, where)) {
        sb_map_put(&r->libraries, sb_str_of(path), 0);
        run_file(r, path, statements, SB_COUNT(statements), NULL);
        sb_import_leave(r->importer);
    }
    r->material = in_use;
}

static void use_material(reader *r, sb_str name) {
    r->material = sb_map_get(&r->material_names, name);
    if (r->material == SB_NONE && r->libraries.count)
        sb_warn(r->importer->diags, SB_DIAG_UNKNOWN_NAME, place_of(r, name),
                "there is no material '%.*s'; its faces are white", SB_FMT(name));
}

// ---- Geometry

static sb_vec3 in_simulator(const reader *r, sb_vec3 v) {
    return r->right_handed ? sb_bve_flip(v) : v;
}

static void add_position(reader *r, sb_str arguments) {
    SB_PUSH(r->scratch, &r->positions, in_simulator(r, sb_scale(read_vector(r, arguments, 0), r->unit_m)));
}

static void add_coordinates(reader *r, sb_str arguments) {
    sb_vec3 uv = read_vector(r, arguments, 0);
    // The simulator negates them, which on a repeating image comes to the same.
    SB_PUSH(r->scratch, &r->coordinates,
            (sb_vec3){r->mirrors_u ? 1 - uv.x : uv.x, r->right_handed ? 1 - uv.y : uv.y, 0});
}

static void add_normal(reader *r, sb_str arguments) {
    sb_vec3 normal = sb_unit_or(in_simulator(r, read_vector(r, arguments, 0)), (sb_vec3){0});
    sb_bve_add_normal(r->scratch, &r->polygons, normal);
}

// Takes the next of `position/coordinates/normal`, which count from 1, or back from -1. SB_NONE if it is absent or
// wrong.
static uint32_t take_index(reader *r, sb_str *corner, uint32_t count) {
    sb_str text;
    sb_str_cut(corner, '/', &text);
    int64_t index = 0;
    if (sb_integer_scan(text, &index) == text.size && index != 0 && index <= count && -index <= count)
        return (uint32_t)(index > 0 ? index - 1 : count + index);
    if (text.size)
        sb_warn(r->importer->diags, SB_DIAG_BAD_INDEX, place_of(r, text), "'%.*s' is not from 1 to %u; it is ignored",
                SB_FMT(text), count);
    return SB_NONE;
}

static void add_corner(reader *r, sb_str corner) {
    uint32_t position = take_index(r, &corner, r->positions.count);
    uint32_t coordinates = take_index(r, &corner, r->coordinates.count);
    uint32_t normal = take_index(r, &corner, r->polygons.normals.count);
    if (position == SB_NONE)
        return;
    sb_vec3 uv = coordinates == SB_NONE ? (sb_vec3){0} : r->coordinates.at[coordinates];
    sb_bve_point point = {.position = r->positions.at[position], .uv = {(float)uv.x, (float)uv.y}};
    uint32_t index = SB_PUSH(r->scratch, &r->polygons.points, point);
    SB_PUSH(r->scratch, &r->polygons.corners, (sb_bve_corner){.point = index, .normal = normal});
}

static void add_face(reader *r, sb_str arguments) {
    sb_bve_face face = {.first_corner = r->polygons.corners.count};
    while (arguments.size)
        add_corner(r, take_word(&arguments));
    face.corner_count = r->polygons.corners.count - face.first_corner;
    for (uint32_t i = 0; r->right_handed && i < face.corner_count / 2; i++) {
        sb_bve_corner *a = &r->polygons.corners.at[face.first_corner + i], *b = &SB_LAST(r->polygons.corners) - i;
        sb_bve_corner first = *a;
        *a = *b;
        *b = first;
    }
    sb_material material = r->material == SB_NONE ? sb_material_default() : r->materials.at[r->material];
    material.double_sided = true;
    face.material = sb_bve_add_material(r->importer, material);
    SB_PUSH(r->scratch, &r->polygons.faces, face);
}

static uint32_t read_obj(sb_importer *importer, const char *path, const void *context) {
    static const statement statements[] = {
        {"v", add_position},      {"vt", add_coordinates},  {"vn", add_normal}, {"f", add_face},
        {"usemtl", use_material}, {"mtllib", read_library}, {"o g s", NULL},
    };
    (void)context;
    sb_arena *scratch = sb_arena_child(importer->arena);
    reader r = {.importer = importer,
                .scratch = scratch,
                .unit_m = 1,
                .material_names = {.arena = scratch, .ignore_case = true},
                .libraries = {.arena = scratch},
                .material = SB_NONE};
    bool read = run_file(&r, path, statements, SB_COUNT(statements), read_comment);
    if (read && !r.polygons.faces.count)
        sb_warn(importer->diags, SB_DIAG_CUT_SHORT, sb_in_file(path), "the file has no faces, and shows nothing");
    uint32_t asset = read ? sb_bve_add_object(importer, &r.polygons, path) : SB_NONE;
    sb_arena_free(scratch);
    return asset;
}

uint32_t sb_bve_import_object(sb_importer *importer, const char *path, sb_location where) {
    static const sb_part_reader obj = {.name = "openbve.obj", .read = read_obj};
    return sb_has_extension(path, "obj") ? sb_import_part(importer, &obj, path, where)
                                         : sb_import_asset(importer, path, where);
}
