// T3D: a flat list of submodels, each a run of `Key: value`.
//
// The simulator takes the keys in a fixed order and skips most labels unread. Here a label that is known counts
// wherever it stands, and any other stands for the key that the simulator would have read in its place.
#include "builder/meshopt.h"
#include "formats/maszyna/model/submodels.h"
#include "formats/maszyna/model/triangles.h"
#include "formats/maszyna/tokens.h"

#define LONGEST_EDGE_M 1000.0

typedef struct t3d_reader {
    sb_mz_tokens in;
    sb_diags *diags;
    sb_arena *scene_arena;
    sb_mz_submodels *submodels;
    SB_ARRAY(bool) y_up; // for each submodel: its own axes are the scenery's

    // Of the submodel being read:
    sb_mz_submodel part;
    bool has_matrix, has_vertices, has_user_data;
    sb_indices indices, masks;
    uint32_t groups; // all of the masks together
    SB_ARRAY(sb_vertex) corners;
} t3d_reader;

// ---- Geometry

static uint32_t read_count(t3d_reader *r) {
    double count = sb_mz_number(&r->in);
    if (count >= 0 && count < SB_NONE)
        return (uint32_t)count;
    sb_mz_fail(&r->in, SB_DIAG_BAD_VALUE, "'%.*s' cannot be a count or an index", SB_FMT(r->in.token));
    return 0;
}

static void skip_numbers(t3d_reader *r, uint64_t count) {
    while (count-- && !r->in.failed)
        sb_mz_number(&r->in);
}

static void read_vertex(t3d_reader *r, bool with_normal, sb_vertex *vertex) {
    double n[8];
    size_t count = with_normal ? 8 : 5;
    sb_mz_read_numbers(&r->in, n, count);
    *vertex =
        (sb_vertex){{(float)n[0], (float)n[1], (float)n[2]}, .uv = {(float)n[count - 2], (float)(1 - n[count - 1])}};
    if (with_normal)
        sb_vec3_store(vertex->normal, sb_unit_or((sb_vec3){n[3], n[4], n[5]}, (sb_vec3){0, 0, 0}));
}

static bool has_long_edge(const sb_vertex corners[3]) {
    for (int i = 0; i < 3; i++) {
        sb_vec3 edge = sb_sub(sb_vec3_load(corners[i].position), sb_vec3_load(corners[(i + 1) % 3].position));
        if (sb_dot(edge, edge) > LONGEST_EDGE_M * LONGEST_EDGE_M)
            return true;
    }
    return false;
}

// A mask of smoothing groups, or -1 if the corners bring their normals; then the corners.
static void read_triangle(t3d_reader *r) {
    int64_t mask = (int64_t)sb_mz_number(&r->in);
    sb_location where = r->in.where;
    SB_RESERVE(r->in.arena, &r->corners, 3);
    sb_vertex *corners = r->corners.at + r->corners.count;
    for (int i = 0; i < 3; i++) {
        read_vertex(r, mask == -1, &corners[i]);
        for (int axis = 0; axis < 3; axis++)
            corners[i].position[axis] += 0.0F; // -0 is the same place as 0
    }
    sb_vec3 normal = sb_mz_face_normal(&corners[0], &corners[1], &corners[2]);
    if (r->in.failed || sb_dot(normal, normal) == 0)
        return;
    if (has_long_edge(corners)) {
        sb_warn_once(r->diags, SB_DIAG_BAD_VALUE, where,
                     "a triangle has an edge of more than 1000 m; it is left out, as in the simulator");
        return;
    }
    uint32_t groups = mask == -1 ? 0 : (uint32_t)mask;
    if (!groups)
        sb_mz_shade_flat(corners, normal);
    r->groups |= groups;
    SB_PUSH(r->in.arena, &r->masks, groups);
    r->corners.count += 3;
}

static void keep_corners(t3d_reader *r) {
    SB_HAND_OVER(r->scene_arena, &r->corners);
    r->part.mesh.vertices.at = r->corners.at;
    r->part.mesh.vertices.count = r->corners.count;
}

static void read_list(t3d_reader *r, uint32_t count) {
    if (count % 3)
        sb_mz_fail(&r->in, SB_DIAG_BAD_VALUE, "%u vertices do not make whole triangles", count);
    for (uint32_t i = 0; i < count && !r->in.failed; i += 3)
        read_triangle(r);
    if (!r->masks.count)
        return;
    sb_arena *scratch = sb_arena_child(r->in.arena);
    if (r->groups)
        sb_mz_smooth(scratch, r->corners.at, r->masks.at, r->masks.count);
    uint32_t threads = r->in.importer->options->threads;
    r->part.mesh = (sb_mesh){.indices = sb_weld_corners(r->scene_arena, r->corners.at, &r->corners.count, threads)};
    keep_corners(r);
    sb_arena_free(scratch);
}

static void keep_as_read(t3d_reader *r) {
    sb_mesh *mesh = &r->part.mesh;
    keep_corners(r);
    mesh->indices = r->indices;
    SB_UNSHARE(r->scene_arena, &mesh->indices);
    sb_mz_mend_normals(mesh, r->part.primitive);
}

static void read_indexed(t3d_reader *r, uint32_t count) {
    SB_EACH (const uint32_t, index, r->indices)
        if (*index >= count)
            sb_mz_fail(&r->in, SB_DIAG_BAD_INDEX, "an index is %u, but there are only %u vertices", *index, count);
    for (uint32_t i = 0; i < count && !r->in.failed; i++) {
        read_vertex(r, true, SB_EXTEND(r->in.arena, &r->corners, 1));
        skip_numbers(r, 4); // the tangent
    }
    if (!r->in.failed)
        keep_as_read(r);
}

// Laid out like a list of triangles, with a colour in place of u.
static void read_stars(t3d_reader *r, uint32_t count) {
    r->indices.count = 0;
    for (uint32_t i = 0; i < count && !r->in.failed; i++) {
        sb_vertex star = {0};
        skip_numbers(r, i % 3 == 0);
        sb_vec3_store(star.position, sb_mz_vector(&r->in));
        uint64_t rgb = (uint64_t)(int64_t)sb_mz_number(&r->in);
        skip_numbers(r, 1);
        SB_PUSH(r->in.arena, &r->corners, star);
        SB_PUSH(r->in.arena, &r->indices, i);
        SB_PUSH(r->scene_arena, &r->part.mesh.colors,
                (sb_rgba){(uint8_t)rgb, (uint8_t)(rgb >> 8), (uint8_t)(rgb >> 16), 255});
    }
    keep_as_read(r);
}

static void read_vertices(t3d_reader *r) {
    uint32_t count = read_count(r);
    if (r->part.type == SB_MZ_STARS)
        read_stars(r, count);
    else if (r->indices.count)
        read_indexed(r, count);
    else
        read_list(r, count);
    if (r->has_user_data)
        skip_numbers(r, 4 * (uint64_t)r->part.mesh.vertices.count);
    r->has_vertices = true;
}

static void read_indices(t3d_reader *r) {
    uint32_t count = read_count(r);
    if (count % 3 && r->part.primitive == SB_TRIANGLES)
        sb_mz_fail(&r->in, SB_DIAG_BAD_VALUE, "%u indices do not make whole triangles", count);
    for (r->indices.count = 0; count-- && !r->in.failed;) {
        uint32_t index = read_count(r);
        SB_PUSH(r->in.arena, &r->indices, index);
    }
}

// ---- Keys

static void read_type(t3d_reader *r) {
    static const struct {
        const char *word;
        sb_mz_type type;
        sb_primitive primitive;
    } types[] = {
        {"mesh", SB_MZ_MESH, SB_TRIANGLES},       {"point", SB_MZ_MESH, SB_POINTS},
        {"freespotlight", SB_MZ_SPOT, SB_POINTS}, {"stars", SB_MZ_STARS, SB_POINTS},
        {"text", SB_MZ_TEXT, SB_TRIANGLES},
    };
    sb_mz_need(&r->in);
    r->part.type = SB_MZ_TRANSFORM;
    for (size_t i = 0; i < SB_COUNT(types); i++) {
        if (sb_mz_is(&r->in, types[i].word)) {
            r->part.type = types[i].type;
            r->part.primitive = types[i].primitive;
        }
    }
}

static void read_name(t3d_reader *r) {
    sb_mz_need(&r->in);
    r->part.name = sb_mz_text(&r->in, r->submodels->arena);
}

static void read_anim(t3d_reader *r) {
    sb_mz_need(&r->in);
    r->part.anim = sb_mz_anim_named(r->in.token);
    if (r->part.anim != SB_MZ_ANIM_TRUE)
        return;
    sb_suggestion meant = {0};
    for (sb_mz_anim anim = SB_MZ_ANIM_SECONDS_JUMP; anim < SB_MZ_ANIM_TRUE; anim++)
        sb_suggest(&meant, r->in.token, sb_mz_anim_word(anim));
    if (meant.word)
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, r->in.where, "'%.*s' is no animation and acts as 'true'; is '%s' meant?",
                SB_FMT(r->in.token), meant.word);
}

static void read_self_illum(t3d_reader *r) {
    if (sb_mz_accept(&r->in, "true"))
        r->part.self_illum = SB_MZ_ALWAYS;
    else if (!sb_mz_accept(&r->in, "false"))
        r->part.self_illum = sb_mz_number(&r->in);
}

// The opacity is a share or a percentage, and only decides whether the submodel is blended.
static void read_opacity(t3d_reader *r) {
    double opacity = sb_mz_number(&r->in);
    r->part.pass = (opacity > 1 ? opacity / 100 : opacity) < 0.999 ? SB_MZ_BLENDED : SB_MZ_CUT_OUT;
}

static void read_map(t3d_reader *r) {
    sb_mz_need(&r->in);
    const char *map = sb_mz_name(&r->in, r->submodels->arena);
    if (strstr(map, "replacableskin"))
        r->part.skin = 1;
    else if (map[0] == '-' && map[1] >= '1' && map[1] <= '4' && !map[2])
        r->part.skin = (uint32_t)(map[1] - '0');
    else if (strcmp(map, "none") != 0)
        r->part.map = map;
}

static void read_transform(t3d_reader *r) {
    sb_affine *m = &r->part.matrix;
    sb_vec3 *columns[] = {&m->x, &m->y, &m->z, &m->origin};
    for (size_t i = 0; i < SB_COUNT(columns); i++) {
        *columns[i] = sb_mz_vector(&r->in);
        skip_numbers(r, 1);
    }
    r->has_matrix = true;
}

static void read_user_data(t3d_reader *r) {
    r->has_user_data = sb_mz_boolean(&r->in);
}

typedef enum value_kind { OWN, IGNORED, NUMBER, PERCENT, CONE, COLOR, BOOLEAN } value_kind;

enum { MESHES = 1 << SB_MZ_MESH, SPOTS = 1 << SB_MZ_SPOT, STARS = 1 << SB_MZ_STARS, ALL = 0xFF };

typedef struct t3d_key {
    const char *label;
    unsigned required; // the types of submodel that must have it
    value_kind kind;
    size_t field;
    void (*read)(t3d_reader *r);
} t3d_key;

#define FIELD(name) offsetof(sb_mz_submodel, name)

// The keys, in the order in which the simulator reads them.
static const t3d_key keys[] = {
    {"Type", ALL, .read = read_type},
    {"Name", ALL, .read = read_name},
    {"Anim", ALL, .read = read_anim},
    {"Ambient", MESHES, COLOR, FIELD(ambient)},
    {"Diffuse", ALL, COLOR, FIELD(diffuse)},
    {"Specular", MESHES, COLOR, FIELD(specular)},
    {"SelfIllum", ALL, .read = read_self_illum},
    {"NearAttenStart", SPOTS, NUMBER, FIELD(spot.near_start_m)},
    {"NearAttenEnd", SPOTS, NUMBER, FIELD(spot.near_end_m)},
    {"UseNearAtten", SPOTS, BOOLEAN, FIELD(spot.use_near)},
    {"FarAttenDecayType", SPOTS, NUMBER, FIELD(spot.decay_type)},
    {"FarAttenDecay", 0, NUMBER, FIELD(spot.decay_type)},
    {"FarDecayRadius", SPOTS, NUMBER, FIELD(spot.decay_radius_m)},
    {"FalloffAngle", SPOTS, CONE, FIELD(spot.cos_falloff)},
    {"HotspotAngle", SPOTS, CONE, FIELD(spot.cos_hotspot)},
    {"HotspotPower", 0, PERCENT, FIELD(spot.power)},
    {"Wire", MESHES, IGNORED},
    {"WireSize", MESHES, IGNORED},
    {"Opacity", MESHES, .read = read_opacity},
    {"Map", MESHES, .read = read_map},
    {"MaxDistance", ALL, NUMBER, FIELD(max_m)},
    {"MinDistance", ALL, NUMBER, FIELD(min_m)},
    {"Transform", ALL, .read = read_transform},
    {"UserData", 0, .read = read_user_data},
    {"NumIndices", 0, .read = read_indices},
    {"NumVerts", MESHES | STARS, .read = read_vertices},
};

static void read_value(t3d_reader *r, const t3d_key *key) {
    void *field = (char *)&r->part + key->field;
    switch (key->kind) {
    case OWN: key->read(r); break;
    case IGNORED: sb_mz_need(&r->in); break;
    case NUMBER: *(double *)field = sb_mz_number(&r->in); break;
    case PERCENT: *(double *)field = sb_mz_number(&r->in) / 100; break;
    case CONE: *(double *)field = sb_mz_cone_cosine(sb_mz_number(&r->in)); break;
    case COLOR: *(sb_vec3 *)field = sb_scale(sb_mz_vector(&r->in), 1 / 255.0); break;
    case BOOLEAN: *(bool *)field = sb_mz_boolean(&r->in); break;
    }
}

// Whether the token is this label. A value that follows the colon without a space is pushed back, to be read next.
static bool take_label(t3d_reader *r, const char *label) {
    size_t size = strlen(label);
    sb_str token = r->in.token;
    if (!sb_str_starts_nocase(token, label) || (token.size > size && token.at[size] != ':'))
        return false;
    if (token.size > size + 1) {
        sb_warn_once(r->diags, SB_DIAG_SIMULATOR_DIFFERS, r->in.where, "the simulator needs a space after '%s:'",
                     label);
        sb_mz_unread(&r->in, size + 1);
    }
    return true;
}

// The key that the current token names or stands for, where `next` follows the last one read. NULL after a failure.
static const t3d_key *take_key(t3d_reader *r, size_t next) {
    for (size_t i = 0; i < SB_COUNT(keys); i++)
        if (take_label(r, keys[(next + i) % SB_COUNT(keys)].label))
            return &keys[(next + i) % SB_COUNT(keys)];
    while (next < SB_COUNT(keys) && !(keys[next].required & 1U << r->part.type))
        next++;
    if (next == SB_COUNT(keys) || !sb_str_ends_nocase(r->in.token, ":")) {
        sb_mz_fail(&r->in, SB_DIAG_SYNTAX, "expected '%s:', not '%.*s'",
                   next < SB_COUNT(keys) ? keys[next].label : "Parent", SB_FMT(r->in.token));
        return NULL;
    }
    sb_warn_once(r->diags, SB_DIAG_UNKNOWN_KEY, r->in.where, "unknown key '%.*s'; by its place it is taken for '%s:'",
                 SB_FMT(r->in.token), keys[next].label);
    return &keys[next];
}

// ---- Submodels

static sb_vec3 to_y_up(sb_vec3 v) {
    return (sb_vec3){0 - v.x, v.z, v.y};
}

// Converts a submodel from Z up to Y up. Going down from a root, the rotation is applied to the vertices as long as
// submodels have no transform of their own, and then to the first matrix. That decides which axes an event sees.
// Returns whether the children still need it.
static bool turn_upright(sb_mz_submodel *part) {
    sb_affine *m = &part->matrix;
    if (part->anim != SB_MZ_ANIM_FALSE || !sb_affine_is_identity(m)) {
        *m = (sb_affine){to_y_up(m->x), to_y_up(m->y), to_y_up(m->z), to_y_up(m->origin)};
        return false;
    }
    SB_EACH (sb_vertex, vertex, part->mesh.vertices) {
        sb_vec3_store(vertex->position, to_y_up(sb_vec3_load(vertex->position)));
        sb_vec3_store(vertex->normal, to_y_up(sb_vec3_load(vertex->normal)));
    }
    return true;
}

static void begin_submodel(t3d_reader *r) {
    sb_mz_begin(&r->in, "the submodel");
    r->part = sb_mz_submodel_default();
    r->part.where = r->in.where;
    r->has_matrix = r->has_vertices = r->has_user_data = false;
    r->indices.count = r->masks.count = r->corners.count = r->groups = 0;
    if (!sb_mz_until(&r->in, "none"))
        return;
    const char *parent = sb_mz_text(&r->in, r->in.arena);
    r->part.parent = sb_mz_submodel_find(r->submodels, sb_str_of(parent));
    if (r->part.parent == SB_NONE)
        sb_warn(r->diags, SB_DIAG_UNKNOWN_NAME, r->in.where, "no earlier submodel is named '%s'; this becomes a root",
                parent);
}

static bool is_complete(const t3d_reader *r) {
    return r->has_matrix && (r->has_vertices || !((MESHES | STARS) & 1U << r->part.type));
}

static void end_submodel(t3d_reader *r) {
    sb_mz_submodel *part = &r->part;
    if (!is_complete(r))
        sb_warn(r->diags, SB_DIAG_MISSING_ARGUMENT, part->where, "the submodel '%s' has no '%s:'", part->name,
                r->has_matrix ? "NumVerts" : "Transform");
    part->min_m = fabs(part->min_m);
    part->max_m = part->max_m > 0 ? part->max_m : SB_MZ_FARTHEST_M;
    bool y_up = (part->parent == SB_NONE || r->y_up.at[part->parent]) && turn_upright(part);
    SB_PUSH(r->in.arena, &r->y_up, y_up);
    sb_mz_submodel_add(r->submodels, *part);
}

// Returns whether another submodel follows.
static bool read_submodel(t3d_reader *r) {
    bool more;
    size_t next = 0;
    begin_submodel(r);
    while ((more = is_complete(r) ? sb_mz_next(&r->in) : sb_mz_need(&r->in)) && !take_label(r, "Parent")) {
        if (r->has_vertices)
            return sb_mz_fail(&r->in, SB_DIAG_SYNTAX, "expected 'Parent:' after the last vertex of '%s', not '%.*s'",
                              r->part.name, SB_FMT(r->in.token));
        const t3d_key *key = take_key(r, next);
        if (!key)
            return false;
        read_value(r, key);
        next = (size_t)(key - keys) + 1;
    }
    if (r->in.failed)
        return false;
    if (r->submodels->list.count == SB_LIMIT_NODES)
        return sb_mz_fail(&r->in, SB_DIAG_LIMIT, "more than %u submodels (SB_LIMIT_NODES)", SB_LIMIT_NODES);
    end_submodel(r);
    return more;
}

bool sb_mz_read_t3d(sb_mz_install *install, const char *path, sb_mz_submodels *submodels) {
    sb_importer *importer = install->importer;
    sb_arena *arena = sb_arena_child(install->arena);
    t3d_reader r = {.diags = importer->diags, .scene_arena = importer->scene->arena, .submodels = submodels};
    bool opened = sb_mz_open(&r.in, importer, arena, path, install->root);
    if (opened && sb_mz_next(&r.in)) {
        if (!take_label(&r, "Parent"))
            sb_mz_fail(&r.in, SB_DIAG_SYNTAX, "a model starts with 'Parent:', not '%.*s'", SB_FMT(r.in.token));
        while (!r.in.failed && read_submodel(&r)) {
        }
    } else if (opened && !r.in.failed) {
        sb_warn(r.diags, SB_DIAG_MISSING_ARGUMENT, sb_in_file(path), "this model has no submodels");
    }
    sb_arena_free(arena);
    return opened && !r.in.failed;
}
