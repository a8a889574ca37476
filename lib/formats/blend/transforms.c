// Where an object stands.
#include "formats/blend/blend.h"

enum { ON_OBJECT = 0, ON_ARMATURE = 4 }; // Object.partype

sb_affine sb_blend_matrix(sb_sdna_record record, const char *field) {
    sb_vec3 columns[4];
    for (uint32_t i = 0; i < 4; i++)
        columns[i] = (sb_vec3){sb_record_number_at(record, field, i * 4), sb_record_number_at(record, field, i * 4 + 1),
                               sb_record_number_at(record, field, i * 4 + 2)};
    return (sb_affine){columns[0], columns[1], columns[2], columns[3]};
}

sb_affine sb_blend_relative(const sb_affine *frame, const sb_affine *place) {
    sb_affine inverse;
    return sb_affine_invert(frame, &inverse) ? sb_affine_mul(&inverse, place) : *place;
}

// An object's rotation as Euler angles about X, then Y, then Z.
static sb_vec3 angles_of(sb_sdna_record object) {
    enum { AXIS_ANGLE = -1, QUATERNION, XYZ };
    static const char orders[][4] = {"XZY", "YXZ", "YZX", "ZXY", "ZYX"};
    int64_t mode = sb_record_has(object, "rotmode") ? sb_record_integer(object, "rotmode") : XYZ;
    sb_quat q = SB_QUAT_IDENTITY;
    if (mode == QUATERNION) {
        q = sb_quat_unit((sb_quat){sb_record_number_at(object, "quat", 1), sb_record_number_at(object, "quat", 2),
                                   sb_record_number_at(object, "quat", 3), sb_record_number(object, "quat")});
    } else if (mode == AXIS_ANGLE) {
        q = sb_quat_unit(sb_quat_rotation(sb_unit_or(sb_blend_vector(object, "rotAxis"), (sb_vec3){0}),
                                          sb_record_number(object, "rotAngle")));
    } else if (mode > XYZ && mode <= XYZ + (int64_t)SB_COUNT(orders)) {
        for (const char *axis = orders[mode - XYZ - 1]; *axis; axis++)
            q = sb_quat_mul(sb_quat_rotation((sb_vec3){*axis == 'X', *axis == 'Y', *axis == 'Z'},
                                             sb_record_number_at(object, "rot", (uint32_t)(*axis - 'X'))),
                            q);
    } else {
        return sb_blend_vector(object, "rot");
    }
    return sb_brick_angles_of_quat(q);
}

static sb_vec3 position_of(sb_sdna_record object) {
    return sb_add(sb_blend_vector(object, "loc"), sb_blend_vector(object, "dloc"));
}

// What lies between the object's transform and its parent in the description. Where that parent is a vertex,
// or is not the object's own, only the saved world matrices tell.
static sb_affine base_of(sb_blend *blend, const sb_blend_object *object) {
    sb_sdna_record record = object->record;
    sb_sdna_record parent = object->parent == SB_NONE ? (sb_sdna_record){0} : blend->objects.at[object->parent].record;
    bool follows = object->parent != SB_NONE && object->parent != object->instance;
    int64_t kind = sb_record_integer(record, "partype") & 15;
    if (follows && (kind == ON_OBJECT || kind == ON_ARMATURE))
        return sb_blend_matrix(record, "parentinv");
    if (follows && blend->objects.at[object->parent].bone_depth) { // a child hangs on the bone's tail
        sb_affine tail = sb_affine_translation((sb_vec3){0, sb_record_number(parent, "length"), 0});
        sb_affine inverse = sb_blend_matrix(record, "parentinv");
        return sb_affine_mul(&tail, &inverse);
    }

    sb_affine base = SB_AFFINE_IDENTITY, inverse, world = sb_blend_matrix(record, "obmat"),
              above = sb_blend_matrix(parent, "obmat");
    sb_affine transform = sb_affine_compose(position_of(record), sb_brick_quat_of_angles(angles_of(record)),
                                            sb_blend_vector(record, "size"));
    if (sb_record_part(record, "parent").type && sb_affine_invert(&transform, &inverse))
        base = sb_affine_mul(&world, &inverse);
    if (follows)
        return sb_blend_relative(&above, &base);
    for (uint32_t i = object->instance; i != SB_NONE; i = blend->objects.at[i].instance) {
        sb_sdna_record instance = blend->objects.at[i].record;
        base.origin = sb_sub(base.origin, sb_blend_vector(sb_blend_group_of(blend, instance), "dupli_ofs"));
        if (i == object->parent)
            break;
        above = sb_blend_matrix(instance, "obmat");
        base = sb_affine_mul(&above, &base);
    }
    return base;
}

void sb_blend_set_place(sb_blend *blend, sb_xml *element, const sb_affine *base, sb_vec3 position, sb_vec3 angles_rad,
                        sb_vec3 scale) {
    sb_element_set_vector(blend->arena, element, "position", position, (sb_vec3){0});
    sb_element_set_vector(blend->arena, element, "rotation", sb_scale(angles_rad, 1 / SB_DEGREE), (sb_vec3){0});
    sb_element_set_vector(blend->arena, element, "scale", scale, (sb_vec3){1, 1, 1});
    sb_element_set_matrix(blend->arena, element, "base", base);
}

void sb_blend_describe_place(sb_blend *blend, const sb_blend_object *object, sb_xml *element) {
    sb_affine base = base_of(blend, object);
    sb_blend_set_place(blend, element, &base, position_of(object->record), angles_of(object->record),
                       sb_blend_vector(object->record, "size"));
}
