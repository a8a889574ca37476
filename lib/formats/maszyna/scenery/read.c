// A scenery's statements, and the nodes that are drawn: models and triangles.
#include "formats/maszyna/scenery/read.h"

#include "base/number.h"
#include "formats/format.h"
#include "formats/maszyna/model/triangles.h"

#define DEFAULT_CLOCK_S (10.5 * 3600)
#define LARGEST_SCALE 1e9

// ---- Words

const char *sb_mz_word(sb_mz_reader *r) {
    uint32_t *slot = sb_map_slot(&r->shared_names, r->in.token);
    if (*slot == SB_NONE) {
        const char *word = sb_mz_name(&r->in, r->arena);
        *slot = SB_PUSH(r->arena, &r->shared, word);
    }
    return r->shared.at[*slot];
}

const char *sb_mz_read_word(sb_mz_reader *r) {
    sb_mz_need(&r->in);
    return sb_mz_word(r);
}

const char *sb_mz_read_name(sb_mz_reader *r) {
    return sb_mz_until(&r->in, "none") ? sb_mz_word(r) : NULL;
}

bool sb_mz_within(sb_mz_reader *r, const char *end) {
    if (!sb_mz_until(&r->in, end))
        return false;
    if (!sb_mz_is(&r->in, "node") && !sb_mz_is(&r->in, "event") && !sb_mz_is(&r->in, "endorigin"))
        return true;
    sb_warn(r->diags, SB_DIAG_SIMULATOR_DIFFERS, r->in.statement_where,
            "'%s' is missing before the next statement, which the simulator would swallow", end);
    sb_mz_unread(&r->in, 0);
    return false;
}

void sb_mz_register(sb_mz_reader *r, sb_map *names, uint32_t index) {
    if (r->head.name)
        sb_map_put(names, sb_str_of(r->head.name), index);
}

// ---- Space

static sb_vec3 times(sb_vec3 a, sb_vec3 b) {
    return (sb_vec3){sb_clamp(a.x * b.x, -LARGEST_SCALE, LARGEST_SCALE),
                     sb_clamp(a.y * b.y, -LARGEST_SCALE, LARGEST_SCALE),
                     sb_clamp(a.z * b.z, -LARGEST_SCALE, LARGEST_SCALE)};
}

sb_affine sb_mz_rotation(sb_vec3 angles_deg) {
    sb_affine turn = sb_affine_rotation((sb_vec3){0, 1, 0}, angles_deg.y * SB_DEGREE);
    if (angles_deg.x == 0 && angles_deg.z == 0)
        return turn;
    sb_affine pitch = sb_affine_rotation((sb_vec3){1, 0, 0}, angles_deg.x * SB_DEGREE);
    sb_affine roll = sb_affine_rotation((sb_vec3){0, 0, 1}, angles_deg.z * SB_DEGREE);
    turn = sb_affine_mul(&turn, &pitch);
    return sb_affine_mul(&turn, &roll);
}

sb_vec3 sb_mz_read_position(sb_mz_reader *r) {
    sb_affine heading = sb_mz_rotation((sb_vec3){0, r->rotation_deg.y, 0});
    sb_vec3 turned = sb_affine_vector(&heading, sb_mz_vector(&r->in));
    return sb_add(SB_LAST(r->origins), times(SB_LAST(r->scales), turned));
}

static void read_origin(sb_mz_reader *r) {
    sb_vec3 origin = sb_add(SB_LAST(r->origins), sb_mz_vector(&r->in));
    SB_PUSH(r->arena, &r->origins, origin);
}

static sb_vec3 read_factors(sb_mz_reader *r) {
    sb_location where = r->in.where;
    sb_vec3 factors = sb_mz_vector(&r->in);
    if (r->in.failed || (factors.x > 0 && factors.y > 0 && factors.z > 0))
        return factors;
    sb_warn(r->diags, SB_DIAG_BAD_VALUE, where, "a scale must be above 0; this one is skipped, as in the simulator");
    return (sb_vec3){1, 1, 1};
}

static void read_scale(sb_mz_reader *r) {
    sb_vec3 scale = times(SB_LAST(r->scales), read_factors(r));
    SB_PUSH(r->arena, &r->scales, scale);
}

static void close_stack(sb_mz_reader *r, uint32_t *depth) {
    if (*depth > 1)
        --*depth;
    else
        sb_warn(r->diags, SB_DIAG_MISPLACED, r->in.where, "'%.*s' closes nothing", SB_FMT(r->in.token));
}

static void end_origin(sb_mz_reader *r) {
    close_stack(r, &r->origins.count);
}

static void end_scale(sb_mz_reader *r) {
    close_stack(r, &r->scales.count);
}

static void read_rotate(sb_mz_reader *r) {
    r->rotation_deg = sb_mz_vector(&r->in);
}

// ---- Models

static uint32_t read_file_name(sb_mz_reader *r) {
    const char *name = sb_mz_read_word(r);
    uint32_t *slot = sb_map_slot(&r->file_names, sb_str_of(name));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(r->arena, &r->scenery->files, (sb_mz_file){name, r->in.where});
    return *slot;
}

static uint32_t parse_tint(sb_str text) {
    uint32_t rgb = 0;
    text = sb_str_skip(text, sb_str_starts_nocase(text, "0x") ? 2 : 0);
    for (size_t i = 0; i < text.size; i++) {
        int digit = sb_hex_value(text.at[i]);
        if (digit < 0)
            return SB_NONE;
        rgb = (rgb << 4 | (uint32_t)digit) & 0xFFFFFF;
    }
    return rgb;
}

// A list of lights or of their colours runs until the next option.
static void read_model_options(sb_mz_reader *r, sb_mz_placed *model) {
    enum { NO_LIST, LIGHTS, TINTS } list = NO_LIST;
    double mode;
    while (sb_mz_within(r, "endmodel")) {
        if (sb_mz_is(&r->in, "lights"))
            list = LIGHTS;
        else if (sb_mz_is(&r->in, "lightcolors"))
            list = TINTS;
        else if (sb_mz_is(&r->in, "angles"))
            model->angles_deg = sb_mz_vector(&r->in);
        else if (sb_mz_is(&r->in, "scale"))
            model->scale = times(model->scale, read_factors(r));
        else if (sb_mz_is(&r->in, "notransition"))
            model->abrupt = true;
        else if (list == TINTS)
            SB_PUSH(r->arena, &model->tints, parse_tint(r->in.token));
        else if (list == LIGHTS) {
            sb_mz_unread(&r->in, 0);
            mode = sb_str_starts_nocase(r->in.token, "end") && sb_mz_next(&r->in) ? 0 : sb_mz_number(&r->in);
            SB_PUSH(r->arena, &model->lights, mode);
        } else
            sb_warn_once(r->diags, SB_DIAG_UNKNOWN_KEY, r->in.where, "a model has no option '%s'; it is skipped",
                         sb_mz_word(r));
    }
}

// The simulator takes the triangles of terrain as they are in its file, and no event can find it.
static void add_terrain(sb_mz_reader *r, const sb_mz_placed *model) {
    sb_mz_placed terrain = {model->head, model->file, .scale = {1, 1, 1}};
    if (sb_length(model->position) + sb_length(model->angles_deg) + sb_length(sb_sub(model->scale, terrain.scale)) > 0)
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, model->head.where,
                "a negative minimum distance makes this model terrain, which is not moved, turned or scaled");
    SB_PUSH(r->arena, &r->scenery->models, terrain);
}

static void read_model(sb_mz_reader *r) {
    sb_mz_placed model = {.head = r->head, .angles_deg = r->rotation_deg, .scale = SB_LAST(r->scales)};
    model.position = sb_mz_read_position(r);
    model.angles_deg.y += sb_mz_number(&r->in);
    model.file = read_file_name(r);
    if (!sb_mz_accept(&r->in, "endmodel")) {
        model.skin = sb_mz_read_name(r);
        read_model_options(r, &model);
    }
    if (model.head.min_m < 0)
        add_terrain(r, &model);
    else
        sb_mz_register(r, &r->scenery->model_names, SB_PUSH(r->arena, &r->scenery->models, model));
}

// ---- Triangles

static void read_shape_material(sb_mz_reader *r, sb_mz_shape *shape) {
    while (sb_mz_within(r, "endmaterial"))
        if (sb_mz_is(&r->in, "diffuse:"))
            shape->diffuse = sb_scale(sb_mz_vector(&r->in), 1 / 255.0);
}

// Reads a shape's points. Each is followed by `end`, and the last by `endtri`.
static void read_points(sb_mz_reader *r) {
    sb_affine turn = sb_mz_rotation(r->rotation_deg);
    turn.origin = SB_LAST(r->origins);
    r->points.count = 0;
    while (sb_mz_within(r, "endtri")) {
        if (sb_str_starts_nocase(r->in.token, "end"))
            continue;
        sb_mz_unread(&r->in, 0);
        sb_mz_point point;
        point.position = sb_affine_point(&turn, sb_mz_vector(&r->in));
        point.normal = sb_affine_vector(&turn, sb_mz_vector(&r->in));
        point.u = sb_mz_number(&r->in);
        point.v = sb_mz_number(&r->in);
        SB_PUSH(r->arena, &r->points, point);
    }
}

// Zero if the triangle has no area.
static sb_vec3 normal_of(const sb_mz_point *points, const uint32_t corners[3]) {
    sb_vec3 a = points[corners[0]].position, b = points[corners[1]].position, c = points[corners[2]].position;
    return sb_unit_or(sb_cross(sb_sub(b, a), sb_sub(c, a)), (sb_vec3){0, 0, 0});
}

// Unlike in OpenGL, a strip or a fan drops a point that would make a degenerate triangle.
static void find_triangles(sb_mz_reader *r, sb_mz_topology topology) {
    bool is_list = topology == SB_MZ_LIST;
    r->corners.count = 0;
    for (uint32_t a = 0, b = 1, c = 2; c < r->points.count; c += is_list ? 3 : 1) {
        if (is_list) {
            a = c - 2;
            b = c - 1;
        }
        bool flipped = topology == SB_MZ_STRIP && c % 2;
        const uint32_t corners[] = {flipped ? b : a, flipped ? a : b, c};
        if (sb_length(normal_of(r->points.at, corners)) == 0)
            continue;
        memcpy(SB_EXTEND(r->arena, &r->corners, 3), corners, sizeof corners);
        a = topology == SB_MZ_FAN ? a : b;
        b = c;
    }
}

static void add_corners(sb_mz_reader *r, sb_mz_shape *shape) {
    sb_vec3 sum = {0, 0, 0};
    SB_EACH (const uint32_t, index, r->corners)
        sum = sb_add(sum, r->points.at[*index].position);
    shape->first_corner = r->scenery->corners.count;
    shape->corner_count = r->corners.count;
    shape->centre = sb_scale(sum, 1.0 / SB_MAX(shape->corner_count, 1));
    for (uint32_t i = 0; i < r->corners.count; i++) {
        const sb_mz_point *point = &r->points.at[r->corners.at[i]];
        sb_vertex corner = {.uv = {(float)point->u, (float)(1 - point->v)}};
        sb_vec3_store(corner.position, sb_sub(point->position, shape->centre));
        sb_vec3_store(corner.normal, sb_unit_or(point->normal, normal_of(r->points.at, &r->corners.at[i - i % 3])));
        SB_PUSH(r->arena, &r->scenery->corners, corner);
    }
}

static void read_shape(sb_mz_reader *r, sb_mz_topology topology) {
    sb_mz_shape shape = {.head = r->head, .diffuse = {0.8, 0.8, 0.8}};
    shape.head.min_m = fabs(shape.head.min_m); // the simulator squares it
    if (sb_mz_accept(&r->in, "material"))
        read_shape_material(r, &shape);
    shape.texture = sb_mz_read_name(r);
    read_points(r);
    if (!r->in.failed && (topology == SB_MZ_LIST ? r->points.count % 3 : r->points.count < 3))
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, r->head.where,
                "%u vertices do not make whole triangles; those left over are dropped", r->points.count);
    find_triangles(r, topology);
    add_corners(r, &shape);
    if (shape.corner_count)
        SB_PUSH(r->arena, &r->scenery->shapes, shape);
}

static void read_list(sb_mz_reader *r) {
    read_shape(r, SB_MZ_LIST);
}

static void read_strip(sb_mz_reader *r) {
    read_shape(r, SB_MZ_STRIP);
}

static void read_fan(sb_mz_reader *r) {
    read_shape(r, SB_MZ_FAN);
}

// ---- Statements

typedef struct keyword {
    const char *word;
    void (*read)(sb_mz_reader *r);
    const char *end;      // without `read`: the word that closes it, if any does
    const char *left_out; // what the user should know is not converted
} keyword;

static const keyword *find_keyword(sb_mz_reader *r, const keyword *table, size_t count, const char *what) {
    for (size_t i = 0; i < count; i++) {
        if (!sb_mz_is(&r->in, table[i].word))
            continue;
        if (table[i].left_out)
            sb_warn_once(r->diags, SB_DIAG_UNSUPPORTED, r->in.statement_where, "%s are not converted",
                         table[i].left_out);
        return &table[i];
    }
    sb_suggestion meant = {0};
    for (size_t i = 0; i < count; i++)
        sb_suggest(&meant, r->in.token, table[i].word);
    sb_warn(r->diags, SB_DIAG_UNKNOWN_COMMAND, r->in.where, "unknown %s '%.*s' is skipped%s%s%s", what,
            SB_FMT(r->in.token), meant.word ? "; is '" : "", meant.word ? meant.word : "",
            meant.word ? "' meant?" : "");
    return NULL;
}

// Reads an overhead wire. Only its name is kept, since an event may show or hide it together with models.
static void read_wire(sb_mz_reader *r) {
    sb_mz_register(r, &r->scenery->wire_names, 0);
    while (sb_mz_within(r, "endtraction")) {
    }
}

static const keyword node_types[] = {
    {"model", read_model},
    {"triangles", read_list},
    {"triangle_strip", read_strip},
    {"triangle_fan", read_fan},
    {"track", sb_mz_read_track},
    {"dynamic", sb_mz_read_vehicle},
    {"memcell", sb_mz_read_cell},
    {"eventlauncher", sb_mz_read_launcher},
    {"traction", read_wire, .left_out = "overhead wires"},
    {"tractionpowersource", NULL, "end"},
    {"lines", NULL, "endline", "lines"},
    {"line_strip", NULL, "endline", "lines"},
    {"line_loop", NULL, "endline", "lines"},
    {"sound", NULL, "endsound", "sounds"},
};

static void read_node(sb_mz_reader *r) {
    sb_mz_begin(&r->in, "the node");
    r->head.where = r->in.where;
    r->head.max_m = sb_mz_number(&r->in);
    r->head.min_m = sb_mz_number(&r->in);
    r->head.name = sb_mz_until(&r->in, "none") ? sb_mz_name(&r->in, r->arena) : NULL;
    const keyword *type = sb_mz_need(&r->in) ? find_keyword(r, node_types, SB_COUNT(node_types), "kind of node") : NULL;
    if (type && type->read)
        type->read(r);
    else
        while (type ? sb_mz_within(r, type->end) : sb_mz_need(&r->in) && !sb_str_starts_nocase(r->in.token, "end")) {
        }
}

static void read_time(sb_mz_reader *r) {
    if (!sb_mz_within(r, "endtime"))
        return;
    if (!sb_clock_parse(r->in.token, &r->scenery->clock_s))
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, r->in.where, "'%.*s' is not a time such as 10:30", SB_FMT(r->in.token));
    while (sb_mz_within(r, "endtime")) {
    }
}

static void end_trainset(sb_mz_reader *r) {
    r->trainset = SB_NONE;
}

static void skip_word(sb_mz_reader *r) {
    sb_mz_need(&r->in);
}

static const keyword statements[] = {
    {"node", read_node},
    {"event", sb_mz_read_event},
    {"origin", read_origin},
    {"endorigin", end_origin},
    {"rotate", read_rotate},
    {"scale", read_scale},
    {"endscale", end_scale},
    {"time", read_time},
    {"trainset", sb_mz_read_trainset},
    {"endtrainset", end_trainset},
    {"firstinit"},
    {"group"},
    {"endgroup"},
    {"lua", skip_word, .left_out = "Lua scripts"},
    {"area", NULL, "endarea", "areas of isolated sections"},
    {"assignment", NULL, "endassignment"},
    {"atmo", NULL, "endatmo"},
    {"camera", NULL, "endcamera"},
    {"config", NULL, "endconfig"},
    {"description", NULL, "enddescription"},
    {"editorterrain", NULL, "endeditorterrain", "terrain files"},
    {"isolated", NULL, "endisolated"},
    {"light", NULL, "endlight"},
    {"sky", NULL, "endsky", "sky domes"},
    {"terrain", NULL, "endterrain", "terrain files"},
    {"test", NULL, "endtest"},
};

static void read_section(sb_mz_reader *r, const keyword *statement) {
    sb_mz_clause section = {statement->word, r->in.where};
    while (sb_mz_until(&r->in, statement->end)) {
        const char *word = sb_mz_word(r);
        SB_PUSH(r->arena, &section.words, word);
    }
    SB_PUSH(r->arena, &r->scenery->sections, section);
}

// One unknown word is usually the start of many, such as the values of a statement that is not known.
static void skip_to_statement(sb_mz_reader *r) {
    while (sb_mz_next(&r->in)) {
        for (size_t i = 0; i < SB_COUNT(statements); i++) {
            if (sb_mz_is(&r->in, statements[i].word)) {
                sb_mz_unread(&r->in, 0);
                return;
            }
        }
    }
}

// Reads at most `*count` statements, and sets that to the number of the last that was known and whole. Returns whether
// any was known.
static bool read_statements(sb_mz_reader *r, uint32_t *count) {
    uint32_t most = *count;
    *count = 0;
    bool any_known = false;
    for (uint32_t nodes = 0, begun = 0; begun++ < most && sb_mz_next(&r->in);) {
        if (!any_known && sb_mz_is(&r->in, "parent:"))
            return sb_mz_fail(&r->in, SB_DIAG_NOT_AN_ASSET,
                              "this is part of a model; convert the T3D that includes it");
        sb_mz_begin(&r->in, "the statement");
        const keyword *statement = find_keyword(r, statements, SB_COUNT(statements), "statement");
        any_known |= statement != NULL;
        if (!statement)
            skip_to_statement(r);
        else if (statement->read == read_node && ++nodes > SB_LIMIT_NODES)
            sb_mz_fail(&r->in, SB_DIAG_LIMIT, "more than %u nodes (SB_LIMIT_NODES)", SB_LIMIT_NODES);
        else if (statement->read)
            statement->read(r);
        else if (statement->end)
            read_section(r, statement);
        *count = statement && !r->in.was_cut ? begun : *count;
    }
    return any_known;
}

static void add_parameters(sb_mz_tokens *in, const char *text) {
    while (text && *(text += strspn(text, " ;"))) {
        size_t size = strcspn(text, " ;");
        sb_mz_add_parameter(in, (sb_str){text, size});
        text += size;
    }
}

// `count` is as for read_statements(). It becomes SB_NONE unless the last statement is cut off.
static bool read_file(sb_mz_install *install, const char *path, sb_mz_scenery *scenery, uint32_t *count) {
    sb_importer *importer = install->importer;
    sb_arena *scratch = sb_arena_child(install->arena);
    sb_map names = {.arena = install->arena}, spellings = {.arena = scratch};
    *scenery = (sb_mz_scenery){.clock_s = DEFAULT_CLOCK_S,
                               .model_names = names,
                               .cell_names = names,
                               .event_names = names,
                               .track_names = names,
                               .wire_names = names};
    sb_mz_reader r = {.arena = install->arena,
                      .diags = importer->diags,
                      .scenery = scenery,
                      .trainset = SB_NONE,
                      .file_names = spellings,
                      .shared_names = spellings};
    SB_PUSH(r.arena, &r.origins, (sb_vec3){0, 0, 0});
    SB_PUSH(r.arena, &r.scales, (sb_vec3){1, 1, 1});

    const char *folder = sb_mz_folder(install, "scenery");
    bool opened = sb_mz_open(&r.in, importer, scratch, path, folder ? folder : install->input_folder);
    if (opened) {
        add_parameters(&r.in, sb_option_get(importer->options, "parameters"));
        r.in.forgives_cut = true;
        uint32_t whole = *count;
        bool any_known = read_statements(&r, &whole);
        *count = r.in.was_cut ? whole : SB_NONE;
        if (!any_known && r.in.statement_where.file)
            sb_mz_fail(&r.in, SB_DIAG_NOT_AN_ASSET,
                       "this is not a MaSzyna scenery: none of its words starts a statement");
        else if (!any_known && !r.in.failed)
            sb_warn(r.diags, SB_DIAG_MISSING_ARGUMENT, sb_in_file(path), "this scenery has no statements");
    }
    sb_arena_free(scratch);
    return opened && !r.in.failed;
}

// A statement enters the scenery's lists and names as it is read. So to be rid of one that is cut off, the file is read
// again up to there, with nothing more to report.
bool sb_mz_scenery_read(sb_mz_install *install, const char *path, sb_mz_scenery *scenery) {
    sb_importer *importer = install->importer;
    uint32_t whole = SB_NONE;
    bool read = read_file(install, path, scenery, &whole);
    if (read || whole == SB_NONE)
        return read;
    if (!whole)
        return sb_import_refuse(importer, SB_DIAG_CUT_SHORT, sb_in_file(path), "this scenery has no whole statement");
    sb_diags *diags = importer->diags;
    importer->diags = sb_diags_in(install->arena);
    read = read_file(install, path, scenery, &whole);
    importer->diags = diags;
    return read;
}
