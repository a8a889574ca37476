// The actions of a .blend file, as far as they move or tint an object, pose its bones or weight its shape keys.
#include "formats/blend/blend.h"

enum { CONSTANT, LINEAR, BEZIER }; // BezTriple.ipo; higher ones are easing presets
enum { MUTED = 16 };               // FCurve.flag

static const char material_color[] = "diffuse_color";

bool sb_blend_plays_material(sb_blend *blend, sb_sdna_record object) {
    sb_records actuators = sb_record_list(object, "actuators");
    SB_EACH (const sb_sdna_record, actuator, actuators) {
        sb_sdna_record action = sb_blend_follow(blend, sb_record_part(*actuator, "data"), "act", "bAction");
        if (action.type && sb_blend_action(blend, action) &&
            sb_map_get(&blend->material_actions, SB_KEY(action.at)) != SB_NONE)
            return true;
    }
    return false;
}

// The name in a path such as `pose.bones["hand"].location`, if it begins with `start`. `path` is left at what follows.
static const char *take_name(sb_blend *blend, const char **path, const char *start) {
    const char *end = strstr(*path, "\"].");
    if (strncmp(*path, start, strlen(start)) != 0 || !end || end < *path + strlen(start))
        return NULL;
    const char *name = *path + strlen(start);
    *path = end + strlen("\"].");
    return sb_blend_plain_name(blend, sb_str_copy(blend->arena, (sb_str){name, (size_t)(end - name)}));
}

// Sets what a curve is for, and returns its channel or SB_NONE. Only a bone can turn by a quaternion.
static uint32_t describe_target(sb_blend *blend, sb_sdna_record curve, const char *path, sb_xml *element) {
    const char *bone = take_name(blend, &path, "pose.bones[\""), *shape = take_name(blend, &path, "key_blocks[\"");
    uint64_t index = (uint64_t)sb_record_integer(curve, "array_index");
    shape = shape ? shape : take_name(blend, &path, "keys[\""); // before 2.57
    sb_element_set(blend->arena, element, "bone", bone);
    sb_element_set(blend->arena, element, "shape", shape);
    if (shape)
        return strcmp(path, "value") == 0 ? SB_BRICK_CHANNEL_SHAPE : SB_NONE;
    if (bone && strcmp(path, "rotation_quaternion") == 0 && index < 4)
        return SB_BRICK_CHANNEL_QUATERNION + ((uint32_t)index + 3) % 4; // Blender has w first
    path = strcmp(path, material_color) == 0 ? "color" : path;
    uint32_t group = sb_word_find("location rotation_euler scale color", sb_str_of(path));
    return group == SB_NONE || index > (group == 3 ? 3 : 2) ? SB_NONE : group * 3 + (uint32_t)index;
}

static void point_of(const sb_blend *blend, sb_sdna_record key, uint32_t which, uint32_t channel, double point[2]) {
    point[0] = sb_record_number_at(key, "vec", which * 3);
    point[1] = sb_record_number_at(key, "vec", which * 3 + 1);
    if (channel >= SB_BRICK_TRANSFORM_ANGLES && channel < SB_BRICK_TRANSFORM_SCALE)
        point[1] /= SB_DEGREE;
    else if (channel >= SB_BRICK_TRANSFORM_COLOR && channel < SB_BRICK_TRANSFORM_COLOR + 3)
        point[1] = sb_blend_shade(blend, point[1]);
}

static sb_xml describe_key(sb_blend *blend, sb_sdna_record key, uint32_t channel, bool after_bezier) {
    sb_xml element = sb_element("key", sb_record_place(key));
    int64_t ipo = sb_record_integer(key, "ipo");
    double points[3][2];
    for (uint32_t i = 0; i < 3; i++)
        point_of(blend, key, i, channel, points[i]);
    sb_element_set_number(blend->arena, &element, "frame", points[1][0]);
    sb_element_set_number(blend->arena, &element, "value", points[1][1]);
    if (ipo != LINEAR)
        sb_element_set(blend->arena, &element, "then", ipo == CONSTANT ? "step" : "bezier");
    if (after_bezier || ipo == BEZIER)
        sb_element_set_numbers(blend->arena, &element, "left", points[0], 2);
    if (ipo == BEZIER)
        sb_element_set_numbers(blend->arena, &element, "right", points[2], 2);
    return element;
}

static void leave_out(sb_blend *blend, sb_sdna_record action, const char *what) {
    sb_warn(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(action), "the action '%.200s' plays without its %.200s",
            sb_blend_name(action), what);
}

static void describe_curve(sb_blend *blend, sb_sdna_record action, sb_sdna_record curve, sb_xml *holder) {
    const char *path = sb_record_text(curve, "rna_path");
    sb_xml element = sb_element("curve", sb_record_place(curve));
    uint32_t channel = describe_target(blend, curve, path, &element);
    if (sb_record_integer(curve, "flag") & MUTED)
        return;
    if (channel == SB_NONE) {
        leave_out(blend, action, sb_sprintf(blend->arena, "curves for '%s'", path));
        return;
    }
    if (strcmp(path, material_color) == 0)
        sb_map_put(&blend->material_actions, SB_KEY(action.at), 1);
    sb_element_set_choice(blend->arena, &element, "channel", SB_CHANNEL_WORDS, channel);
    sb_element_set(blend->arena, &element, "extend", sb_record_integer(curve, "extend") ? "linear" : NULL);
    sb_sdna_record keys = sb_record_part(curve, "bezt");
    int64_t count = SB_MIN(sb_record_integer(curve, "totvert"), sb_record_count(keys)), before = CONSTANT;
    for (uint32_t i = 0; i < count && sb_sdna_step(curve.file); i++) {
        sb_xml key = describe_key(blend, sb_record_item(keys, i), channel, before == BEZIER);
        SB_PUSH(blend->arena, &element.children, key);
        before = sb_record_integer(sb_record_item(keys, i), "ipo");
        if (before > BEZIER)
            leave_out(blend, action, "easing presets; those spans ease in and out");
    }
    if (sb_record_list(curve, "modifiers").count)
        leave_out(blend, action, "curve modifiers");
    if (element.children.count)
        SB_PUSH(blend->arena, &holder->children, element);
}

const char *sb_blend_action(sb_blend *blend, sb_sdna_record action) {
    if (!action.type)
        return NULL;
    uint32_t *number = sb_map_slot(&blend->action_numbers, SB_KEY(action.at));
    if (*number == SB_NONE) {
        sb_xml element = sb_element("action", sb_record_place(action));
        sb_element_set(
            blend->arena, &element, "name",
            sb_unique_name(blend->arena, &blend->action_names, sb_blend_plain_name(blend, sb_blend_name(action))));
        sb_records curves = sb_record_list(action, "curves");
        SB_EACH (const sb_sdna_record, curve, curves)
            describe_curve(blend, action, *curve, &element);
        *number = SB_PUSH(blend->arena, &blend->actions, element);
    }
    return sb_xml_get(&blend->actions.at[*number], "name");
}
