// Armatures. Each bone becomes an object below its armature's, and a mesh that follows them names them as its joints.
#include "formats/blend/blend.h"

enum { NO_DEFORM = 1 << 12 };                     // Bone.flag
enum { BY_GROUPS = 1 };                           // ArmatureModifierData.deformflag
enum { ON_ARMATURE = 4 };                         // Object.partype
enum { QUATERNION, XYZ };                         // bPoseChannel.rotmode
enum { DEEPEST = SB_LIMIT_BRICKS_DEPTH / 4 * 3 }; // which leaves room for the objects above and below

// ---- Bones

static sb_str bone_key(sb_blend *blend, uint32_t armature, const char *name) {
    return sb_str_of(sb_sprintf(blend->arena, "%u %s", armature, name));
}

uint32_t sb_blend_bone(sb_blend *blend, uint32_t armature, const char *name) {
    return sb_map_get(&blend->bones, bone_key(blend, armature, name));
}

static void add_bones(sb_blend *blend, uint32_t armature, sb_records bones, uint32_t parent) {
    SB_EACH (const sb_sdna_record, bone, bones) {
        const char *name = sb_record_text(*bone, "name");
        if (blend->failed || sb_blend_bone(blend, armature, name) != SB_NONE)
            return;
        const sb_blend_object *owner = &blend->objects.at[armature], *above = &blend->objects.at[parent];
        if (above->bone_depth == DEEPEST)
            sb_blend_report(blend, owner->record, "has a very long chain of bones, whose last ones move separately");
        sb_blend_object object = {.record = *bone,
                                  .scene = owner->scene,
                                  .instance = owner->instance,
                                  .parent = above->bone_depth == DEEPEST ? above->parent : parent,
                                  .is_template = owner->is_template,
                                  .bone_depth = SB_MIN(above->bone_depth + 1, DEEPEST)};
        sb_map_put(&blend->bones, bone_key(blend, armature, name), sb_blend_add_object(blend, object, armature, name));
    }
}

void sb_blend_add_bones(sb_blend *blend, uint32_t armature) {
    sb_sdna_record record = blend->objects.at[armature].record;
    uint32_t first = blend->objects.count;
    add_bones(blend, armature, sb_record_list(sb_blend_follow(blend, record, "data", "bArmature"), "bonebase"),
              armature);
    for (uint32_t i = first; i < blend->objects.count; i++)
        add_bones(blend, armature, sb_record_list(blend->objects.at[i].record, "childbase"), i);

    bool constrained = false;
    sb_records channels =
        blend->objects.count > first ? sb_record_list(sb_record_part(record, "pose"), "chanbase") : (sb_records){0};
    SB_EACH (const sb_sdna_record, channel, channels) {
        uint32_t bone = sb_blend_bone(blend, armature, sb_record_text(*channel, "name"));
        if (bone != SB_NONE)
            blend->objects.at[bone].channel = *channel;
        constrained |= sb_record_list(*channel, "constraints").count > 0;
    }
    if (constrained)
        sb_blend_report(blend, record, "has constraints on its bones, which shape only the pose that it starts in");
}

// A bone's place in its armature, at rest or as it was posed when the file was saved, with every constraint.
static sb_affine place_of(const sb_blend_object *bone, bool posed) {
    sb_affine pose = sb_blend_matrix(bone->channel, "pose_mat");
    return !bone->bone_depth                                 ? SB_AFFINE_IDENTITY
           : posed && fabs(sb_affine_determinant(&pose)) > 0 ? pose
                                                             : sb_blend_matrix(bone->record, "arm_mat");
}

static sb_affine place_in_parent(const sb_blend *blend, const sb_blend_object *bone, bool posed) {
    sb_affine own = place_of(bone, posed), above = place_of(&blend->objects.at[bone->parent], posed);
    return sb_blend_relative(&above, &own);
}

void sb_blend_describe_bone(sb_blend *blend, const sb_blend_object *bone, sb_xml *element) {
    sb_affine rest = place_in_parent(blend, bone, false), posed = place_in_parent(blend, bone, true);
    sb_affine pose = sb_blend_relative(&rest, &posed);
    sb_vec3 position, scale;
    sb_quat rotation;
    sb_affine_decompose(&pose, &position, &rotation, &scale);
    sb_element_set(blend->arena, element, "bone", sb_blend_plain_name(blend, sb_record_text(bone->record, "name")));
    sb_element_set(blend->arena, element, "turns",
                   sb_record_integer(bone->channel, "rotmode") == QUATERNION ? "quaternion" : NULL);
    sb_blend_set_place(blend, element, &rest, position, sb_brick_angles_of_quat(rotation), scale);
}

// ---- Skins

static sb_sdna_record armature_of(sb_blend *blend, sb_sdna_record object) {
    sb_records modifiers = sb_record_list(object, "modifiers");
    SB_EACH (const sb_sdna_record, modifier, modifiers) {
        if (!sb_record_is(*modifier, "ArmatureModifierData") || !sb_blend_modifier_is_on(*modifier))
            continue;
        if (sb_record_integer(*modifier, "deformflag") & BY_GROUPS)
            return sb_blend_follow(blend, *modifier, "object", "Object");
    }
    return (sb_record_integer(object, "partype") & 15) == ON_ARMATURE
               ? sb_blend_follow(blend, object, "parent", "Object")
               : (sb_sdna_record){0};
}

void sb_blend_find_skin(sb_blend *blend, uint32_t index) {
    sb_blend_object *object = &blend->objects.at[index];
    sb_blend_skin skin = {.armature = sb_blend_object_for(blend, index, armature_of(blend, object->record))};
    if (skin.armature == SB_NONE)
        return;
    sb_records groups = sb_record_list(object->record, "defbase");
    SB_EACH (const sb_sdna_record, group, groups) {
        uint32_t bone = sb_blend_bone(blend, skin.armature, sb_record_text(*group, "name"));
        bool deforms = bone != SB_NONE && !(sb_record_integer(blend->objects.at[bone].record, "flag") & NO_DEFORM);
        uint32_t joint = deforms ? SB_PUSH(blend->arena, &skin.bones, bone) : SB_NONE;
        SB_PUSH(blend->arena, &skin.groups, joint);
    }
    if (skin.bones.count)
        object->skin = skin;
    else
        sb_blend_report(blend, object->record, "has no vertex groups for its armature's bones, and does not bend");
}

void sb_blend_describe_skin(sb_blend *blend, const sb_blend_object *object, sb_xml *element) {
    sb_affine own = sb_blend_matrix(object->record, "obmat");
    SB_EACH (const uint32_t, index, object->skin.bones) {
        const sb_blend_object *bone = &blend->objects.at[*index];
        sb_affine rig = sb_blend_matrix(blend->objects.at[object->skin.armature].record, "obmat");
        sb_affine rest = place_of(bone, false), world = sb_affine_mul(&rig, &rest),
                  bind = sb_blend_relative(&world, &own);
        sb_xml joint = sb_element("joint", sb_record_place(bone->record));
        sb_element_set(blend->arena, &joint, "object", bone->name);
        sb_element_set_matrix(blend->arena, &joint, "bind", &bind);
        SB_PUSH(blend->arena, &element->children, joint);
    }
}

// The name for the other side of a body: `hand.R` for `hand.L`, `r_foot.001` for `l_foot.001`, `RightEye` for
// `LeftEye`.
static const char *other_side(sb_arena *arena, const char *name) {
    static const char *const words[] = {"left", "right", "Left", "Right", "LEFT", "RIGHT", "l", "r", "L", "R"};
    static const char separators[] = "._- "; // strchr() also finds the NUL
    for (size_t i = 0; i < SB_COUNT(words); i++)
        for (const char *at = name; (at = strstr(at, words[i])); at++)
            if (words[i][1] || ((at == name || strchr(separators, at[-1])) && strchr(separators, at[1])))
                return sb_sprintf(arena, "%.*s%s%s", (int)(at - name), name, words[i ^ 1], at + strlen(words[i]));
    return name;
}

const uint32_t *sb_blend_joint_images(sb_blend *blend, const sb_blend_skin *skin, bool swaps_sides) {
    uint32_t *images = SB_NEW(blend->arena, uint32_t, skin->bones.count);
    sb_map joints = {.arena = blend->arena};
    for (uint32_t joint = 0; joint < skin->bones.count && swaps_sides; joint++)
        sb_map_put(&joints, sb_str_of(sb_record_text(blend->objects.at[skin->bones.at[joint]].record, "name")), joint);
    for (uint32_t joint = 0; joint < skin->bones.count; joint++) {
        const char *name = sb_record_text(blend->objects.at[skin->bones.at[joint]].record, "name");
        uint32_t image = sb_map_get(&joints, sb_str_of(other_side(blend->arena, name)));
        images[joint] = image == SB_NONE ? joint : image;
    }
    return images;
}
