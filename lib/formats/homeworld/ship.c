#include "formats/homeworld/ship.h"

#include "base/unicode.h"

const char sb_hw_channel_names[SB_HW_CHANNELS][11] = {"translateX", "translateY", "translateZ", "rotateX", "rotateY",
                                                      "rotateZ",    "scaleX",     "scaleY",     "scaleZ"};

// ---- Joints

sb_hw_joint sb_hw_joint_named(const char *name, uint32_t parent) {
    return (sb_hw_joint){.name = name, .parent = parent, .rest = {[SB_HW_SCALE] = 1, 1, 1}};
}

uint32_t sb_hw_add_joint(sb_hw_ship *ship, sb_hw_joint joint) {
    uint32_t index = SB_PUSH(ship->arena, &ship->joints, joint);
    uint32_t *first = sb_map_slot(&ship->joint_names, sb_str_of(joint.name));
    *first = SB_MIN(*first, index);
    return index;
}

uint32_t sb_hw_root(sb_hw_ship *ship) {
    return ship->joints.count ? 0 : sb_hw_add_joint(ship, sb_hw_joint_named("Root", SB_NONE));
}

uint32_t sb_hw_joint_or_root(sb_hw_ship *ship, const char *name) {
    uint32_t joint = sb_map_get(&ship->joint_names, sb_str_of(name));
    return joint == SB_NONE ? sb_hw_root(ship) : joint;
}

sb_affine sb_hw_joint_transform(const sb_hw_joint *joint) {
    const double *rest = joint->rest;
    sb_quat rotation = SB_QUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        sb_vec3 axis = {i == 0, i == 1, i == 2};
        rotation = sb_quat_mul(sb_quat_rotation(axis, rest[SB_HW_ROTATE + i] + joint->axis_rad[i]), rotation);
    }
    return sb_affine_compose((sb_vec3){rest[0], rest[1], rest[2]}, rotation,
                             (sb_vec3){rest[SB_HW_SCALE], rest[SB_HW_SCALE + 1], rest[SB_HW_SCALE + 2]});
}

// ---- Curves

bool sb_hw_afford_keys(sb_hw_ship *ship, uint64_t count, sb_location where) {
    ship->key_count += count;
    return ship->key_count <= SB_LIMIT_KEYFRAMES ||
           SB_REPORT_LIMIT(ship->importer->diags, where, SB_LIMIT_KEYFRAMES, "keys");
}

static uint32_t keys_before(const sb_curve *curve, double t_s) {
    uint32_t low = 0;
    for (uint32_t high = curve->keys.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (curve->keys.at[middle].x < t_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sb_curve sb_hw_keys_within(const sb_curve *curve, double from_s, double to_s) {
    uint32_t first = keys_before(curve, from_s), end = keys_before(curve, nextafter(to_s, INFINITY));
    return (sb_curve){.keys = {.at = curve->keys.at + first, .count = end > first ? end - first : 0}};
}

// Tangents are stored as floats, so they match the chord only to their precision.
void sb_hw_straighten(sb_curve *curve) {
    for (uint32_t i = 1; i < curve->keys.count; i++) {
        sb_key *from = &curve->keys.at[i - 1], *to = from + 1;
        double chord = to->x > from->x ? (to->y - from->y) / (to->x - from->x) : 0;
        if (from->interpolation == SB_CUBIC &&
            fmax(fabs(from->slope_out - chord), fabs(to->slope_in - chord)) <= 1e-6 * fabs(chord))
            from->interpolation = SB_LINEAR;
        if (from->interpolation != SB_CUBIC)
            from->slope_out = to->slope_in = 0;
    }
}

// ---- Meshes

static bool zero_unless_finite(float *values, int count) {
    bool finite = true;
    for (int i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
        values[i] = isfinite(values[i]) ? values[i] : 0;
    }
    return finite;
}

// A vertex with no normal gets the mean of its faces'.
static void mend_normals(sb_arena *arena, sb_mesh *mesh) {
    assert(mesh->vertices.at);
    sb_vec3 *sums = SB_NEW(arena, sb_vec3, mesh->vertices.count);
    for (uint32_t i = 0; i + 2 < mesh->indices.count; i += 3) {
        const uint32_t *corners = &mesh->indices.at[i];
        sb_vec3 a = sb_vec3_load(mesh->vertices.at[corners[0]].position);
        sb_vec3 normal = sb_cross(sb_sub(sb_vec3_load(mesh->vertices.at[corners[1]].position), a),
                                  sb_sub(sb_vec3_load(mesh->vertices.at[corners[2]].position), a));
        for (int corner = 0; corner < 3; corner++)
            sums[corners[corner]] = sb_add(sums[corners[corner]], normal);
    }
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        float *normal = mesh->vertices.at[i].normal;
        sb_vec3_store(normal, sb_unit_or(sb_vec3_load(normal), sb_unit_or(sums[i], (sb_vec3){0, 1, 0})));
    }
}

uint32_t sb_hw_add_mesh(sb_hw_ship *ship, sb_mesh mesh, sb_location where) {
    sb_scene *scene = ship->importer->scene;
    if (!mesh.parts.count)
        return SB_NONE;
    bool finite = true;
    SB_EACH (sb_vertex, vertex, mesh.vertices) {
        finite &= zero_unless_finite(vertex->position, 3);
        zero_unless_finite(vertex->uv, 2);
    }
    mesh.name = sb_utf8_repair(scene->arena, sb_str_of(mesh.name));
    if (!finite)
        sb_warn(ship->importer->diags, SB_DIAG_BAD_NUMBER, where,
                "the mesh '%s' has coordinates that are not numbers; 0 is used", mesh.name);
    sb_arena *scratch = sb_arena_child(ship->arena);
    mend_normals(scratch, &mesh);
    sb_arena_free(scratch);
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}
