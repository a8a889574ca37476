#include "formats/openbve/csv/commands.h"

#include "base/number.h"
#include "formats/format.h"
#include "formats/openbve/common/numbers.h"
#include "formats/openbve/csv/model.h"
#include "formats/openbve/csv/statements.h"

#include <stdlib.h>

typedef struct command command;

typedef struct parser {
    sb_importer *importer;
    sb_diags *diags;
    sb_csv_scanner scanner;
    sb_csv_model model;
    const command *command; // the one being run
    bool failed;
    sb_csv_scanner from_start;
    double generated; // triangles, by this file
    bool only_counts; // a look-ahead pass, which only counts triangles
    bool has_looked_ahead;
    bool warned_of_no_builder, noted_other_dialect;

    bool hacks;
    sb_image last_key;
    sb_map two_sided_faces; // by their sorted points
    sb_indices sorted;
} parser;

// What tells apart the commands that share a function.
enum { ALL = 1, TWO_SIDED = 2, EMISSIVE = 4 };

struct command {
    sb_str names[2]; // in CSV and in B3D
    void (*run)(parser *p);
    uint32_t most_arguments;
    unsigned flags;
};

static sb_csv_builder *current_builder(parser *p) {
    return &SB_LAST(p->model.builders);
}

// ---- Arguments

static sb_location at_name(const parser *p) {
    return sb_csv_at(&p->scanner, p->scanner.name.at);
}

static sb_str text_argument(const parser *p, uint32_t i) {
    return i < p->scanner.arguments.count ? p->scanner.arguments.at[i].text : SB_STR("");
}

static sb_location at_argument(const parser *p, uint32_t i) {
    return i < p->scanner.arguments.count ? sb_csv_at(&p->scanner, text_argument(p, i).at) : at_name(p);
}

// A comma gets into a cell only between quotes.
static bool read_decimal_comma(sb_str text, double *value) {
    char digits[64];
    const char *comma = memchr(text.at, ',', text.size);
    if (!comma || text.size > sizeof digits)
        return false;
    memcpy(digits, text.at, text.size);
    digits[comma - text.at] = '.';
    return sb_number_parse((sb_str){digits, text.size}, value);
}

static bool read_odd_number(parser *p, uint32_t i, double *value) {
    sb_str text = text_argument(p, i);
    if (read_decimal_comma(text, value)) {
        sb_warn_once(p->diags, SB_DIAG_SEPARATOR, at_argument(p, i),
                     "numbers have decimal commas, as some spreadsheets save them; they are read here, but not by "
                     "OpenBVE");
        return true;
    }
    return sb_bve_number(p->diags, at_argument(p, i), text, value);
}

static double odd_number(parser *p, uint32_t i, double if_invalid) {
    double value;
    if (read_odd_number(p, i, &value))
        return value;
    sb_warn(p->diags, SB_DIAG_BAD_NUMBER, at_argument(p, i), "'%.*s' is not a number; %s is used",
            SB_FMT(text_argument(p, i)), sb_number_text(if_invalid).at);
    return if_invalid;
}

static inline double number_or(parser *p, uint32_t i, double if_absent, double if_invalid) {
    if (i >= p->scanner.arguments.count)
        return if_absent;
    const sb_csv_cell *cell = &p->scanner.arguments.at[i];
    if (cell->is_number)
        return cell->number;
    return cell->text.size ? odd_number(p, i, if_invalid) : if_absent;
}

static inline double number(parser *p, uint32_t i, double fallback) {
    return number_or(p, i, fallback, fallback);
}

static inline sb_vec3 vector(parser *p, uint32_t first) {
    double x = number(p, first, 0), y = number(p, first + 1, 0), z = number(p, first + 2, 0);
    return (sb_vec3){x, y, z};
}

static uint8_t color_component(parser *p, uint32_t i, double fallback) {
    double value = rint(number(p, i, fallback)), clamped = sb_clamp(value, 0, 255);
    if (clamped != value)
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, at_argument(p, i), "a colour runs from 0 to 255; '%.*s' is read as %d",
                SB_FMT(text_argument(p, i)), (int)clamped);
    return (uint8_t)clamped;
}

static sb_rgba opaque_color(parser *p) {
    uint8_t r = color_component(p, 0, 0), g = color_component(p, 1, 0), b = color_component(p, 2, 0);
    return (sb_rgba){r, g, b, 255};
}

// The position of an argument in a list such as "false, true"; SB_NONE if it is absent or not there.
static uint32_t choice(parser *p, uint32_t i, const char *words) {
    sb_str text = text_argument(p, i), rest = sb_str_of(words), word;
    for (uint32_t position = 0; rest.size; position++) {
        sb_str_cut(&rest, ',', &word);
        if (sb_str_equal_nocase(text, sb_str_trim(word)))
            return position;
    }
    if (text.size)
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, at_argument(p, i), "'%.*s' is none of %s; the default is used",
                SB_FMT(text), words);
    return SB_NONE;
}

static uint32_t nearest_point(parser *p, uint32_t i, double index, const char *consequence) {
    uint32_t first = current_builder(p)->first_point, count = p->model.polygons.points.count - first;
    index = rint(index);
    if (index >= 0 && index < count)
        return first + (uint32_t)index;
    sb_warn(p->diags, SB_DIAG_BAD_INDEX, at_argument(p, i),
            "there is no vertex %s: the mesh builder has %u so far, numbered from 0; %s", sb_number_text(index).at,
            count, consequence);
    return SB_NONE;
}

// The model's point for a vertex index of the current builder; or SB_NONE, after a warning.
static inline uint32_t point_of(parser *p, uint32_t i, double index, const char *consequence) {
    uint32_t first = current_builder(p)->first_point, count = p->model.polygons.points.count - first;
    bool is_exact = index >= 0 && index < count && index == (uint32_t)index;
    return is_exact ? first + (uint32_t)index : nearest_point(p, i, index, consequence);
}

// ---- Geometry

static void begin_builder(parser *p) {
    sb_csv_begin_builder(&p->model);
}

// The first builder is the implicit one.
static void expect_builder(parser *p) {
    if (p->model.builders.count > 1 || p->warned_of_no_builder)
        return;
    p->warned_of_no_builder = true;
    sb_warn(p->diags, SB_DIAG_MISPLACED, at_name(p), "'%.*s' comes before any %s; one is assumed",
            SB_FMT(p->scanner.name), p->scanner.b3d ? "[MeshBuilder]" : "CreateMeshBuilder");
}

// Decimal commas would make a vertex's last numbers pass for a normal. But `1,0,-1,0,-1,0` may well have one.
static void add_vertex(parser *p) {
    expect_builder(p);
    sb_vec3 position = vector(p, 0), normal = vector(p, 3);
    uint32_t count = p->scanner.arguments.count;
    if (count > 3 && !(count == 6 && fabs(sb_dot(normal, normal) - 1) < 0.01)) {
        sb_str first = text_argument(p, 0), last = SB_LAST(p->scanner.arguments).text;
        sb_bve_warn_of_split_numbers(p->diags, at_argument(p, 0), sb_str_between(first.at, last.at + last.size), 3);
    }
    sb_csv_add_vertex(&p->model, position, normal);
}

static bool read_face_index(parser *p, uint32_t i, double *index) {
    const sb_csv_cell *cell = &p->scanner.arguments.at[i];
    *index = cell->is_number ? cell->number : 0;
    if (cell->is_number || read_odd_number(p, i, index) || (p->hacks && sb_str_is_nocase(cell->text, "o")))
        return true;
    if (i || cell->text.size)
        return false;
    if (!p->hacks)
        sb_warn(p->diags, SB_DIAG_SIMULATOR_DIFFERS, at_argument(p, i),
                "the first index is missing; 0 is used, but OpenBVE may drop the face");
    return true;
}

// Adds a face's corners to the polygons, and returns how many of them count.
static uint32_t read_corners(parser *p) {
    sb_csv_model *model = &p->model;
    for (uint32_t i = 0; i < p->scanner.arguments.count; i++) {
        double index;
        if (!read_face_index(p, i, &index)) {
            sb_warn(p->diags, SB_DIAG_BAD_NUMBER, at_argument(p, i), "'%.*s' is not a vertex index; %s",
                    SB_FMT(text_argument(p, i)),
                    i < 3 ? "the face is left out" : "the face ends before it, but OpenBVE may drop the face");
            return i;
        }
        uint32_t point = point_of(p, i, index, "the face is left out");
        if (point == SB_NONE)
            return 0;
        SB_PUSH(model->arena, &model->polygons.corners, model->written.at[point]);
    }
    return p->scanner.arguments.count;
}

static bool repeats_two_sided_face(parser *p, const sb_bve_corner *corners, uint32_t count) {
    p->sorted.count = 0;
    for (uint32_t i = 0; i < count; i++)
        SB_PUSH(p->model.arena, &p->sorted, corners[i].point);
    qsort(p->sorted.at, count, sizeof *p->sorted.at, sb_compare_indices);
    uint32_t *seen = sb_map_slot(&p->two_sided_faces, (sb_str){(char *)p->sorted.at, count * sizeof *p->sorted.at});
    bool repeats = *seen != SB_NONE;
    *seen = 1;
    return repeats;
}

static void add_face(parser *p) {
    if (p->scanner.arguments.count < 3) {
        sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, at_name(p),
                "a face needs at least three vertex indices, not %u; it is left out", p->scanner.arguments.count);
        return;
    }
    sb_bve_polygons *polygons = &p->model.polygons;
    bool two_sided = p->command->flags & TWO_SIDED;
    uint32_t first = polygons->corners.count, count = read_corners(p);
    if (count < 3 || (two_sided && p->hacks && repeats_two_sided_face(p, &polygons->corners.at[first], count)))
        polygons->corners.count = first;
    else
        sb_csv_add_face(&p->model, count, two_sided);
}

// The fourth and fifth arguments are for the light map.
static void set_coordinates(parser *p) {
    uint32_t point = point_of(p, 0, number(p, 0, 0), "the line is skipped");
    for (uint32_t axis = 0; axis < 2 && point != SB_NONE; axis++)
        p->model.polygons.points.at[point].uv[axis] = (float)number(p, 1 + axis, 0);
}

static double generated_by_whole_file(const parser *p);

// Many cylinders would take gigabytes before they reached the limit, so once a file has generated many triangles, its
// total is counted first.
static bool may_generate(parser *p, double triangles) {
    enum { SUSPICIOUS_TRIANGLES = 200000 };
    p->generated += triangles;
    if (p->only_counts)
        return false;
    double *so_far = sb_import_state(p->importer, "bve.generated", sizeof *so_far), to_come = 0;
    *so_far += triangles;
    if (p->generated > SUSPICIOUS_TRIANGLES && !p->has_looked_ahead) {
        p->has_looked_ahead = true;
        to_come = fmax(generated_by_whole_file(p) - p->generated, 0);
    }
    if (*so_far + to_come <= SB_LIMIT_GENERATED_TRIANGLES)
        return true;
    p->failed = true;
    return SB_REPORT_LIMIT(p->diags, at_name(p), SB_LIMIT_GENERATED_TRIANGLES, "generated triangles");
}

static void add_cube(parser *p) {
    expect_builder(p);
    double x = number_or(p, 0, 0, 1), y = number_or(p, 1, x, 1), z = number_or(p, 2, x, 1);
    if (may_generate(p, 12))
        sb_csv_add_cube(&p->model, (sb_vec3){x, y, z});
}

static void add_cylinder(parser *p) {
    enum { DEFAULT_SIDES = 8 };
    expect_builder(p);
    double sides = rint(number(p, 0, DEFAULT_SIDES));
    if (sides < 2) {
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, at_argument(p, 0), "a cylinder needs at least 2 sides, not '%.*s'; %s",
                SB_FMT(text_argument(p, 0)), p->hacks ? "it is left out" : "it gets 8");
        if (p->hacks)
            return;
        sides = DEFAULT_SIDES;
    }
    double top = number_or(p, 1, 0, 1), bottom = number_or(p, 2, 0, 1), height = number(p, 3, 1);
    if (may_generate(p, sides * (2 + (top > 0) + (bottom > 0))))
        sb_csv_add_cylinder(&p->model, (uint32_t)sides, top, bottom, height);
}

// ---- Transforms

static void transform(parser *p, sb_affine points, sb_affine normals, bool reverses) {
    sb_csv_transform_so_far(&p->model, &(sb_csv_transform){points, normals, reverses}, p->command->flags & ALL);
}

static sb_affine scaling(double x, double y, double z) {
    return (sb_affine){.x.x = x, .y.y = y, .z.z = z};
}

static void translate(parser *p) {
    transform(p, sb_affine_translation(vector(p, 0)), SB_AFFINE_IDENTITY, false);
}

static double scale_factor(parser *p, uint32_t i) {
    double factor = number(p, i, 1);
    if (factor != 0)
        return factor;
    sb_warn(p->diags, SB_DIAG_BAD_VALUE, at_argument(p, i), "a scale factor may not be 0; 1 is used");
    return 1;
}

static void scale(parser *p) {
    double x = scale_factor(p, 0), y = scale_factor(p, 1), z = scale_factor(p, 2);
    transform(p, scaling(x, y, z), scaling(1 / x, 1 / y, 1 / z), (x < 0) ^ (y < 0) ^ (z < 0));
}

static void rotate(parser *p) {
    sb_vec3 axis = sb_unit_or(vector(p, 0), (sb_vec3){1, 0, 0});
    sb_affine rotation = sb_affine_rotation(axis, number(p, 3, 0) * SB_DEGREE);
    transform(p, rotation, rotation, false);
}

// Moves a point along `shift` by as much as it lies along `measure`.
static sb_affine shearing(sb_vec3 measure, sb_vec3 shift) {
    return (sb_affine){
        .x = sb_add((sb_vec3){1, 0, 0}, sb_scale(shift, measure.x)),
        .y = sb_add((sb_vec3){0, 1, 0}, sb_scale(shift, measure.y)),
        .z = sb_add((sb_vec3){0, 0, 1}, sb_scale(shift, measure.z)),
    };
}

static void shear(parser *p) {
    sb_vec3 d = sb_unit_or(vector(p, 0), (sb_vec3){0}), s = sb_unit_or(vector(p, 3), (sb_vec3){0});
    double ratio = number(p, 6, 0);
    transform(p, shearing(d, sb_scale(s, ratio)), shearing(s, sb_scale(d, -ratio)), false);
}

static sb_affine mirroring(sb_vec3 flags) {
    return scaling(flags.x != 0 ? -1 : 1, flags.y != 0 ? -1 : 1, flags.z != 0 ? -1 : 1);
}

static void mirror(parser *p) {
    sb_affine points = mirroring(vector(p, 0));
    transform(p, points, p->scanner.arguments.count > 3 ? mirroring(vector(p, 3)) : points,
              sb_affine_determinant(&points) < 0);
}

// ---- Materials

static void set_color(parser *p) {
    bool emissive = p->command->flags & EMISSIVE;
    sb_rgba color = opaque_color(p);
    uint8_t alpha = color_component(p, 3, 255);
    if (!emissive && (alpha || !p->hacks))
        color.a = alpha;
    sb_csv_paint_so_far(&p->model, emissive ? SB_CSV_EMISSIVE : SB_CSV_COLOR, color, p->command->flags & ALL);
}

static sb_csv_texture texture_argument(parser *p, uint32_t i) {
    sb_str name = text_argument(p, i);
    sb_location where = at_argument(p, i);
    bool is_none = !name.size || (i == 1 && sb_str_is_nocase(name, "."));
    return (sb_csv_texture){is_none ? NULL : sb_bve_find_texture(p->importer, name, where), where};
}

static void load_texture(parser *p) {
    sb_csv_builder *builder = current_builder(p);
    if (!text_argument(p, 0).size)
        sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, at_name(p), "'%.*s' names no %s; the faces stay untextured",
                SB_FMT(p->scanner.name), p->scanner.arguments.count ? "day texture" : "file");
    builder->day = texture_argument(p, 0);
    builder->night = texture_argument(p, 1);
    builder->material.unlit = p->hacks && builder->day.path && builder->night.path;
}

static void set_key(parser *p) {
    bool reuses = p->hacks && p->last_key.keyed;
    if (!p->scanner.arguments.count)
        sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, at_name(p), "'%.*s' names no colour; %s is used",
                SB_FMT(p->scanner.name), reuses ? "the one before" : "black");
    if (p->scanner.arguments.count || !reuses)
        p->last_key = (sb_image){.keyed = true, .key = opaque_color(p)};
    current_builder(p)->key = p->last_key;
}

static void set_blend_mode(parser *p) {
    sb_material *material = &current_builder(p)->material;
    uint32_t mode = choice(p, 0, "Normal, Additive, Glow");
    double half_distance = number(p, 1, 0);
    uint32_t exponent = choice(p, 2, "DivideExponent2, DivideExponent4") == 0 ? 2 : 4;
    material->alpha_mode = mode == 1 || mode == 2 ? SB_ALPHA_ADD : SB_ALPHA_AUTO;
    material->glow_half_distance_m = half_distance > 0 ? (float)rint(sb_clamp(half_distance, 1, 4095)) : 0;
    material->glow_exponent = half_distance > 0 ? exponent : sb_material_default().glow_exponent;
}

static void set_wrap_mode(parser *p) {
    sb_csv_builder *builder = current_builder(p);
    uint32_t mode = choice(p, 0, "ClampClamp, ClampRepeat, RepeatClamp, RepeatRepeat");
    builder->wrap_given = mode != SB_NONE;
    builder->material.clamp_u = mode < 2;
    builder->material.clamp_v = mode % 2 == 0;
}

static void set_crossfading(parser *p) {
    current_builder(p)->material.crossfade = choice(p, 0, "false, true") == 1;
}

static void do_nothing(parser *p) {
    (void)p;
}

static void report_unsupported(parser *p) {
    sb_warn(p->diags, SB_DIAG_UNSUPPORTED, at_name(p), "'%.*s' is not converted; the faces are kept without it",
            SB_FMT(p->scanner.name));
}

static void disable_shadows(parser *p) {
    if (choice(p, 0, "false, true") == 1)
        report_unsupported(p);
}

// ---- The table, commonest first

// clang-format off
#define NAMES(csv, b3d) {{csv, sizeof(csv) - 1}, {b3d, sizeof(b3d) - 1}}
static const command commands[] = {
    {NAMES("AddVertex", "Vertex"),                           add_vertex,         6},
    {NAMES("SetTextureCoordinates", "Coordinates"),          set_coordinates,    5},
    {NAMES("AddFace", "Face"),                               add_face,           SB_NONE},
    {NAMES("AddFace2", "Face2"),                             add_face,           SB_NONE, TWO_SIDED},
    {NAMES("CreateMeshBuilder", "MeshBuilder"),              begin_builder,      0},
    {NAMES("LoadTexture", "Load"),                           load_texture,       2},
    {NAMES("SetColor", "Color"),                             set_color,          4},
    {NAMES("SetDecalTransparentColor", "Transparent"),       set_key,            3},
    {NAMES("GenerateNormals", "Texture"),                    do_nothing,         SB_NONE},
    {NAMES("SetEmissiveColor", "EmissiveColor"),             set_color,          4, EMISSIVE},
    {NAMES("Translate", "Translate"),                        translate,          3},
    {NAMES("TranslateAll", "TranslateAll"),                  translate,          3, ALL},
    {NAMES("Rotate", "Rotate"),                              rotate,             4},
    {NAMES("RotateAll", "RotateAll"),                        rotate,             4, ALL},
    {NAMES("Scale", "Scale"),                                scale,              3},
    {NAMES("ScaleAll", "ScaleAll"),                          scale,              3, ALL},
    {NAMES("Cube", "Cube"),                                  add_cube,           3},
    {NAMES("Cylinder", "Cylinder"),                          add_cylinder,       4},
    {NAMES("SetBlendMode", "BlendMode"),                     set_blend_mode,     3},
    {NAMES("SetBlendingMode", "BlendingMode"),               set_blend_mode,     3},
    {NAMES("SetWrapMode", "WrapMode"),                       set_wrap_mode,      1},
    {NAMES("EnableCrossfading", "Crossfading"),              set_crossfading,    1},
    {NAMES("Shear", "Shear"),                                shear,              7},
    {NAMES("ShearAll", "ShearAll"),                          shear,              7, ALL},
    {NAMES("Mirror", "Mirror"),                              mirror,             6},
    {NAMES("MirrorAll", "MirrorAll"),                        mirror,             6, ALL},
    {NAMES("SetColorAll", "ColorAll"),                       set_color,          4, ALL},
    {NAMES("SetEmissiveColorAll", "EmissiveColorAll"),       set_color,          4, EMISSIVE | ALL},
    {NAMES("DisableShadowCasting", "DisableShadowCasting"),  disable_shadows,    1},
    {NAMES("LoadLightMap", "LightMap"),                      report_unsupported, 1},
    {NAMES("SetText", "Text"),                               report_unsupported, SB_NONE},
    {NAMES("SetFont", "Font"),                               report_unsupported, 1},
    {NAMES("SetTextColor", "TextColor"),                     report_unsupported, 4},
    {NAMES("SetBackgroundColor", "BackgroundColor"),         report_unsupported, 4},
    {NAMES("SetTextPadding", "TextPadding"),                 report_unsupported, 2},
};
// clang-format on

static const command *find_in_dialect(sb_str name, bool b3d) {
    for (const command *c = commands; c < commands + SB_COUNT(commands); c++) {
        sb_str known = c->names[b3d];
        if (known.size == name.size && (memcmp(known.at, name.at, name.size) == 0 || sb_str_equal_nocase(known, name)))
            return c;
    }
    return NULL;
}

static bool is_csv_command(sb_str name) {
    return find_in_dialect(name, false) != NULL;
}

static sb_str without_brackets(sb_str name) {
    while (name.size && name.at[0] == '[')
        name = sb_str_skip(name, 1);
    while (name.size && name.at[name.size - 1] == ']')
        name.size--;
    return name;
}

static const command *find_command(sb_str name) {
    const command *found = find_in_dialect(without_brackets(name), false);
    return found ? found : find_in_dialect(without_brackets(name), true);
}

// ---- Running

static sb_str first_word(sb_str text) {
    size_t size = 0;
    while (size < text.size && !sb_is_space(text.at[size]))
        size++;
    return sb_str_first(text, size);
}

static void report_unknown(parser *p) {
    sb_str name = p->scanner.name, word = first_word(name);
    if (find_command(word)) {
        sb_warn(p->diags, SB_DIAG_SEPARATOR, sb_csv_at(&p->scanner, word.at + word.size),
                "in a CSV file a comma follows '%.*s', not a %s; the line is skipped", SB_FMT(word),
                name.at[word.size] == '\t' ? "tab" : "blank");
        return;
    }
    sb_suggestion best = {0};
    for (size_t i = 0; i < SB_COUNT(commands); i++)
        sb_suggest(&best, without_brackets(name), commands[i].names[p->scanner.b3d].at);
    if (best.word)
        sb_warn(p->diags, SB_DIAG_UNKNOWN_COMMAND, at_name(p), "unknown command '%.*s'; did you mean '%s'?",
                SB_FMT(name), best.word);
    else
        sb_warn(p->diags, SB_DIAG_UNKNOWN_COMMAND, at_name(p), "unknown command '%.*s'", SB_FMT(name));
}

static const command *find_in_other_dialect(parser *p, sb_str name) {
    bool b3d = p->scanner.b3d;
    const command *found = find_in_dialect(name, !b3d);
    if (found && !p->noted_other_dialect)
        sb_note(p->diags, SB_DIAG_SYNTAX, at_name(p), "'%.*s' is the %s spelling of '%s'; it works all the same",
                SB_FMT(name), b3d ? "CSV" : "B3D", found->names[b3d].at);
    p->noted_other_dialect |= found != NULL;
    return found;
}

static void run_statement(parser *p) {
    const sb_csv_scanner *s = &p->scanner;
    sb_str name = without_brackets(s->name);
    bool repeats = p->command && sb_str_equal(name, p->command->names[s->b3d]);
    const command *c = repeats ? p->command : find_in_dialect(name, s->b3d);
    p->command = c = c ? c : find_in_other_dialect(p, name);
    if (!c) {
        report_unknown(p);
        return;
    }
    if (s->comma_after_name && s->arguments.count && c->most_arguments) {
        sb_warn(p->diags, SB_DIAG_SEPARATOR, sb_csv_at(s, s->name.at + s->name.size),
                "in a B3D file a blank follows '%.*s', not a comma; the line is skipped", SB_FMT(s->name));
        return;
    }
    if (s->arguments.count > c->most_arguments)
        sb_warn(p->diags, SB_DIAG_EXTRA_ARGUMENTS, at_argument(p, c->most_arguments),
                "'%.*s' takes at most %u arguments; the rest are ignored", SB_FMT(s->name), c->most_arguments);
    c->run(p);
}

static double generated_by_whole_file(const parser *p) {
    parser ahead = {.importer = p->importer, .scanner = p->from_start, .only_counts = true, .hacks = p->hacks};
    ahead.scanner.diags = NULL;
    while (sb_csv_next(&ahead.scanner)) {
        const command *c = find_command(ahead.scanner.name);
        if (c && (c->run == add_cube || c->run == add_cylinder))
            run_statement(&ahead);
    }
    return ahead.generated;
}

// ---- Object or not

static bool is_route_command(sb_str name) {
    static const char *const starts[] = {"With ", "Route.", "Structure.", "Track.", "Options.", "Train.", "$Include"};
    for (size_t i = 0; i < SB_COUNT(starts); i++)
        if (sb_str_starts_nocase(name, starts[i]))
            return true;
    return name.size > 1 && name.at[0] == '.' && sb_is_letter(name.at[1]);
}

static const char a_route[] = "is a route, not an object";

// Routes and tables are .csv files too. Returns what the text is, or NULL for an object: one with any object command,
// or a placeholder with no command at all. The scanner is a copy.
static const char *other_kind_of_file(sb_csv_scanner scanner) {
    static const char unknown[] = "has no object commands, so it is not an OpenBVE object";
    sb_str text = scanner.lines.rest;
    if (sb_str_starts_nocase(text, "BveTs"))
        return "is a BVE 5 table or map, not an object";
    if (sb_str_starts_nocase(text, "BB3D"))
        return "is a Blitz3D model, not an OpenBVE object";
    const char *kind = NULL;
    scanner.diags = NULL;
    while (sb_csv_next(&scanner)) {
        if (find_command(first_word(scanner.name)))
            return NULL;
        if (sb_str_is_nocase(scanner.name, "[Object]") || sb_str_is_nocase(scanner.name, "[Include]"))
            kind = "is an animated object, and must have the extension .animated";
        else if (is_route_command(scanner.name) || is_route_command(sb_str_trim(scanner.row.text)) ||
                 (scanner.arguments.count && is_route_command(scanner.arguments.at[0].text)))
            kind = a_route;
        else if (!kind)
            kind = unknown;
    }
    return kind;
}

static uint32_t read_text(sb_importer *importer, sb_arena *scratch, const char *path, sb_str text) {
    parser p = {
        .importer = importer,
        .diags = importer->diags,
        .scanner = {scratch, importer->diags, sb_has_extension(path, "b3d"), is_csv_command, sb_lines_of(path, text)},
        .model.arena = scratch,
        .hacks = sb_option_is(importer->options, "bve-hacks", "on"),
        .two_sided_faces.arena = scratch,
    };
    p.from_start = p.scanner;
    const char *kind = other_kind_of_file(p.scanner);
    if (kind == a_route && !p.scanner.b3d && importer->open_files.count == 1) // it lies outside a folder Route
        return sb_format_named("route")->read(importer, path);
    if (kind) {
        sb_import_refuse(importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(path), "this file %s", kind);
        return SB_NONE;
    }
    sb_csv_begin_builder(&p.model);
    while (!p.failed && sb_csv_next(&p.scanner))
        run_statement(&p);
    if (p.failed)
        return SB_NONE;
    sb_csv_finish(&p.model, importer);
    return sb_bve_add_object(importer, &p.model.polygons, path);
}

uint32_t sb_csv_read(sb_importer *importer, const char *path) {
    sb_arena *scratch = sb_arena_child(importer->arena);
    sb_str text;
    uint32_t asset =
        sb_import_text(importer, scratch, path, &text) ? read_text(importer, scratch, path, text) : SB_NONE;
    sb_arena_free(scratch);
    return asset;
}
