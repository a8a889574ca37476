// Submodels as T3D, with every key that the simulator reads, in its order.
#include "formats/maszyna/model/submodels.h"
#include "formats/maszyna/model/triangles.h"
#include "formats/spelling.h"

// The simulator drops longer triangles from a list, but not from the indexed form.
#define LONGEST_EDGE_M 999.0

typedef struct printer {
    sb_writer out;
    bool turns_vertices; // from Y up to Z up
} printer;

static sb_vec3 to_z_up(sb_vec3 v) {
    return (sb_vec3){-v.x, v.z, v.y};
}

static void put_key(printer *p, const char *key, const double *values, size_t count) {
    sb_print(&p->out, "%s: ", key);
    sb_put_decimals(&p->out, values, count, " ");
    sb_put_text(&p->out, "\r\n");
}

static void put_number(printer *p, const char *key, double value) {
    put_key(p, key, &value, 1);
}

// A colour that was a byte divided by 255 is written as that byte again.
static double color_level(double share) {
    double level = 255 * share;
    return fabs(level - rint(level)) < 1e-4 ? rint(level) : level;
}

static void put_color(printer *p, const char *key, sb_vec3 c) {
    put_key(p, key, (const double[]){color_level(c.x), color_level(c.y), color_level(c.z)}, 3);
}

static void put_vector(printer *p, sb_vec3 v) {
    sb_put_text(&p->out, "  ");
    sb_put_vector(&p->out, p->turns_vertices ? to_z_up(v) : v, " ");
}

// ---- Geometry

static void put_vertex(printer *p, const sb_vertex *vertex) {
    put_vector(p, sb_vec3_load(vertex->position));
    put_vector(p, sb_vec3_load(vertex->normal));
    sb_put_text(&p->out, "  ");
    sb_put_decimals(&p->out, (const double[]){vertex->uv[0], 1 - vertex->uv[1]}, 2, " ");
}

static bool fits_a_list(const sb_mz_submodel *part) {
    const sb_mesh *mesh = &part->mesh;
    for (uint32_t i = 0; part->primitive == SB_TRIANGLES && i < mesh->indices.count; i++) {
        const sb_vertex *from = &mesh->vertices.at[mesh->indices.at[i]];
        const sb_vertex *to = &mesh->vertices.at[mesh->indices.at[i % 3 == 2 ? i - 2 : i + 1]];
        if (sb_length(sb_sub(sb_vec3_load(to->position), sb_vec3_load(from->position))) > LONGEST_EDGE_M)
            return false;
    }
    return part->primitive == SB_TRIANGLES;
}

// The mask -1 says that the corners bring their normals.
static void put_list(printer *p, const sb_mesh *mesh) {
    put_number(p, "NumVerts", mesh->indices.count);
    for (uint32_t i = 0; i < mesh->indices.count; i++) {
        if (i % 3 == 0)
            sb_put_text(&p->out, "-1\r\n");
        put_vertex(p, &mesh->vertices.at[mesh->indices.at[i]]);
        sb_put_text(&p->out, "\r\n");
    }
}

static void put_indexed(printer *p, const sb_mz_submodel *part) {
    const sb_mesh *mesh = &part->mesh;
    put_number(p, "NumIndices", mesh->indices.count);
    for (uint32_t i = 0; i < mesh->indices.count; i++)
        sb_print(&p->out, " %u%s", mesh->indices.at[i], i % 3 == 2 || i + 1 == mesh->indices.count ? "\r\n" : "");
    put_number(p, "NumVerts", mesh->vertices.count);
    const sb_mz_tangent *tangents = sb_mz_tangents(p->out.arena, mesh, part->primitive);
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        put_vertex(p, &mesh->vertices.at[i]);
        put_vector(p, tangents[i].along_u);
        sb_put_text(&p->out, tangents[i].handedness < 0 ? " -1\r\n" : " 1\r\n");
    }
}

static void put_stars(printer *p, const sb_mesh *mesh) {
    put_number(p, "NumVerts", mesh->vertices.count);
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        sb_rgba c = mesh->colors.at[i];
        if (i % 3 == 0)
            sb_put_text(&p->out, "0\r\n");
        put_vector(p, sb_vec3_load(mesh->vertices.at[i].position));
        sb_print(&p->out, "  %d 0\r\n", c.r | c.g << 8 | c.b << 16);
    }
}

// ---- Keys

// An angle of a degree or less would be taken for a cosine.
static double cone(double cosine) {
    double angle = 2 * acos(sb_clamp(cosine, -1, 1)) / SB_DEGREE;
    return angle > 1.001 ? (float)angle : cosine;
}

static void put_spot(printer *p, const sb_mz_spot *spot) {
    put_number(p, "NearAttenStart", spot->near_start_m);
    put_number(p, "NearAttenEnd", spot->near_end_m);
    sb_print(&p->out, "UseNearAtten: %s\r\n", spot->use_near ? "true" : "false");
    put_number(p, "FarAttenDecayType", rint(spot->decay_type));
    put_number(p, "FarDecayRadius", spot->decay_radius_m);
    put_number(p, "FalloffAngle", cone(spot->cos_falloff));
    put_number(p, "HotspotAngle", cone(spot->cos_hotspot));
    if (spot->power != 1)
        put_number(p, "HotspotPower", 100 * spot->power);
}

static void put_look(printer *p, const sb_mz_submodel *part, bool is_mesh) {
    if (is_mesh)
        put_color(p, "Ambient", part->ambient);
    put_color(p, "Diffuse", part->diffuse);
    if (is_mesh)
        put_color(p, "Specular", part->specular);
    if (part->self_illum == SB_MZ_ALWAYS || part->self_illum == SB_MZ_NEVER)
        sb_print(&p->out, "SelfIllum: %s\r\n", part->self_illum == SB_MZ_ALWAYS ? "true" : "false");
    else
        put_number(p, "SelfIllum", part->self_illum);
    if (part->type == SB_MZ_SPOT)
        put_spot(p, &part->spot);
    if (!is_mesh)
        return;
    sb_print(&p->out, "Wire: false\r\nWireSize: 1\r\nOpacity: %d\r\n", part->pass == SB_MZ_BLENDED ? 0 : 100);
    if (part->skin)
        put_number(p, "Map", -(double)part->skin);
    else
        sb_print(&p->out, "Map: %s\r\n", part->map ? part->map : "none");
}

// Rounding leaves 6e-17 where a turn means 0, which is below the last decimal that is written.
static void put_transform(printer *p, const sb_affine *m, bool turned) {
    const sb_vec3 columns[] = {m->x, m->y, m->z, m->origin};
    sb_put_text(&p->out, "Transform:\r\n");
    for (size_t i = 0; i < SB_COUNT(columns); i++) {
        sb_put_text(&p->out, "  ");
        sb_put_vector(&p->out, turned ? to_z_up(columns[i]) : columns[i], " ");
        sb_put_text(&p->out, i == 3 ? " 1\r\n" : " 0\r\n");
    }
}

static const char *type_word(const sb_mz_submodel *part) {
    static const char *const words[] = {[SB_MZ_MESH] = "Mesh",
                                        [SB_MZ_TRANSFORM] = "Mesh",
                                        [SB_MZ_SPOT] = "FreeSpotLight",
                                        [SB_MZ_STARS] = "Stars",
                                        [SB_MZ_TEXT] = "Text"};
    return part->type == SB_MZ_MESH && part->primitive == SB_POINTS ? "Point" : words[part->type];
}

// The simulator rotates a model from Z up once on each path down from a root: in the vertices as long as submodels have
// no transform of their own, and then in the first matrix. `upright` is whether that rotation is still to come; the
// result says the same for the children.
static bool put_submodel(printer *p, const sb_mz_submodel *part, const char *parent, bool upright) {
    bool is_mesh = part->type == SB_MZ_MESH || part->type == SB_MZ_TRANSFORM;
    p->turns_vertices =
        upright && part->anim == SB_MZ_ANIM_FALSE && part->type != SB_MZ_SPOT && sb_affine_is_identity(&part->matrix);
    sb_print(&p->out, "Parent: %s\r\nType: %s\r\nName: %s\r\nAnim: %s\r\n", parent, type_word(part), part->name,
             sb_mz_anim_word(part->anim));
    put_look(p, part, is_mesh);
    put_number(p, "MaxDistance", part->max_m);
    put_number(p, "MinDistance", part->min_m);
    put_transform(p, &part->matrix, upright && !p->turns_vertices);
    if (part->type == SB_MZ_STARS)
        put_stars(p, &part->mesh);
    else if (is_mesh && fits_a_list(part))
        put_list(p, &part->mesh);
    else if (is_mesh)
        put_indexed(p, part);
    sb_put_text(&p->out, "\r\n");
    return p->turns_vertices;
}

sb_bytes sb_mz_t3d_bytes(sb_arena *arena, const sb_mz_submodels *submodels) {
    printer p = {.out.arena = arena};
    const sb_mz_submodel *list = submodels->list.at;
    bool *upright = SB_NEW(arena, bool, submodels->list.count);
    for (uint32_t i = 0; i < submodels->list.count; i++) {
        uint32_t parent = list[i].parent;
        upright[i] = parent == SB_NONE ? put_submodel(&p, &list[i], "none", true)
                                       : put_submodel(&p, &list[i], list[parent].name, upright[parent]);
    }
    return p.out.bytes;
}
