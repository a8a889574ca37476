// Nodes for the machine's objects, with variables and drivers only for what some brick can change.
//
// A node hides and tints its descendants, and can never change its parent; an object does neither, and can be
// reparented. So an object's node is a child of its parent's only where that makes no difference. Otherwise it is a
// child of its scene's, and the machine writes its world transform.
#include "formats/bricks/build.h"

#include "builder/formula_build.h"

enum { ROOT_NODE };

static const sb_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const sb_affine z_up_to_y_up = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                       y_up_to_z_up = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};

static uint32_t add_variable(sb_bricks_builder *b, const sb_brick_copy *copy, const char *suffix, double initial) {
    return sb_build_variable(b, sb_sprintf(b->arena, "%s.%s", copy->name, suffix), initial);
}

void sb_build_driver(sb_bricks_builder *b, uint32_t node, sb_channel channel, sb_vec3 axis, uint32_t signal) {
    sb_add_driver(&b->builder, node, channel, axis, sb_formula_signal(b->builder.arena, signal));
}

uint32_t sb_build_node(sb_bricks_builder *b, const char *name, uint32_t parent) {
    return sb_add_node(&b->builder, sb_unique_name(b->arena, &b->node_names, name), parent);
}

static sb_node *node_at(sb_bricks_builder *b, uint32_t node) {
    return &b->builder.asset.nodes.at[node];
}

// ---- Looks

static sb_brick_look find_look(sb_bricks_builder *b, const sb_xml *element, const char *name) {
    if (sb_map_get(&b->looks->names, sb_str_of(name)) == SB_NONE) {
        const char *path = *name ? sb_files_find(b->importer->files, b->folder, sb_str_of(name)) : NULL;
        if (*name && !path)
            sb_warn(b->diags, SB_DIAG_MISSING_FILE, element->where, "there is no '%.200s'; the object is kept, empty",
                    name);
        uint32_t asset = path ? sb_import_asset(b->importer, path, element->where) : SB_NONE;
        sb_brick_looks_add(b->looks, b->importer->scene, name, SB_NONE, asset);
    }
    return b->looks->list.at[sb_map_get(&b->looks->names, sb_str_of(name))];
}

static void show_look(sb_bricks_builder *b, sb_brick_copy *copy, uint32_t node, const char *name) {
    sb_brick_look look = find_look(b, copy->prototype->element, name);
    if (look.asset != SB_NONE && b->z_up) {
        node = sb_build_node(b, sb_sprintf(b->arena, "%s.upright", copy->name), node);
        node_at(b, node)->rest = y_up_to_z_up;
    }
    node_at(b, node)->mesh = look.mesh;
    if (look.asset != SB_NONE && copy->placement == SB_NONE)
        copy->placement = sb_add_placement(&b->builder, copy->name, node, look.asset);
    else if (look.asset != SB_NONE)
        sb_add_placement(&b->builder, node_at(b, node)->name, node, look.asset);
    if (look.asset != SB_NONE || look.mesh != SB_NONE)
        sb_metadata_add(b->builder.arena, &node_at(b, node)->metadata, SB_BRICK_KEY_LOOK, name);
}

// `hidden` hides the object's own meshes permanently, but not its children.
static void add_looks(sb_bricks_builder *b, sb_brick_copy *copy, sb_brick_object *object, bool hidden) {
    const sb_names *looks = &copy->prototype->looks;
    sb_box box = find_look(b, copy->prototype->element, looks->at[0]).box;
    object->box = sb_box_is_empty(&box) ? (sb_box){0} : box;
    if (looks->count == 1 && !hidden) {
        show_look(b, copy, copy->node, looks->at[0]);
        return;
    }
    if (looks->count > 1)
        object->look_signal = add_variable(b, copy, "look", 0);
    sb_arena *arena = b->builder.arena;
    for (uint32_t i = *looks->at[0] ? 0 : 1; i < looks->count; i++) {
        uint32_t node = sb_build_node(b, sb_sprintf(b->arena, "%s.look%u", copy->name, i), copy->node);
        node_at(b, node)->hidden = hidden;
        copy->mesh_node = i ? copy->mesh_node : node;
        if (looks->count > 1)
            sb_add_driver(&b->builder, node, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                          sb_formula_binary(arena, sb_formula_signal(arena, object->look_signal), SB_OP_EQUAL,
                                            sb_formula_number(arena, i)));
        show_look(b, copy, node, looks->at[i]);
    }
}

// ---- Drivers

uint32_t sb_build_pose(sb_bricks_builder *b, uint32_t node, sb_vec3 position, sb_quat rotation, sb_vec3 scale) {
    static const char *const names[SB_BRICK_POSE_VARIABLES] = {"x", "y", "z", "qx", "qy", "qz", "qw", "sx", "sy", "sz"};
    const double initial[] = {position.x, position.y, position.z, rotation.x, rotation.y,
                              rotation.z, rotation.w, scale.x,    scale.y,    scale.z};
    uint32_t first = b->builder.asset.signals.count;
    for (uint32_t i = 0; i < SB_BRICK_POSE_VARIABLES; i++) {
        uint32_t signal =
            sb_build_variable(b, sb_sprintf(b->arena, "%s.pose.%s", node_at(b, node)->name, names[i]), initial[i]);
        if (i < 3)
            sb_build_driver(b, node, SB_CHANNEL_MOVE, axes[i], signal);
        else if (i < 7)
            sb_build_driver(b, node, (sb_channel)(SB_CHANNEL_QUAT_X + i - 3), (sb_vec3){0}, signal);
        else
            sb_build_driver(b, node, SB_CHANNEL_SCALE, axes[i - 7], signal);
    }
    return first;
}

static void add_pose(sb_bricks_builder *b, const sb_brick_copy *copy, sb_brick_object *object) {
    sb_vec3 p = object->transform.position, s = object->transform.scale;
    sb_quat q = sb_brick_quat_of_angles(object->transform.angles);
    if (!object->nested)
        sb_affine_decompose(&copy->world, &p, &q, &s);
    object->pose_signal = sb_build_pose(b, copy->node, p, q, s);
}

static bool is_tinted(const sb_brick_copy *copy, const sb_brick_object *object) {
    const double *color = object->transform.color;
    return copy->may & SB_MAY_TINT || color[0] != 1 || color[1] != 1 || color[2] != 1 || color[3] != 1;
}

static void add_color(sb_bricks_builder *b, const sb_brick_copy *copy, sb_brick_object *object) {
    static const char *const names[] = {"color.r", "color.g", "color.b", "color.a"};
    if (copy->may & SB_MAY_TINT)
        object->color_signal = b->builder.asset.signals.count;
    for (uint32_t i = 0; i < SB_COUNT(names); i++) {
        double initial = object->transform.color[i];
        sb_formula formula = copy->may & SB_MAY_TINT
                                 ? sb_formula_signal(b->builder.arena, add_variable(b, copy, names[i], initial))
                                 : sb_formula_number(b->builder.arena, initial);
        if (copy->may & SB_MAY_TINT || initial != 1)
            sb_add_driver(&b->builder, copy->node, i < 3 ? SB_CHANNEL_COLOR : SB_CHANNEL_OPACITY,
                          i < 3 ? axes[i] : (sb_vec3){0}, formula);
    }
}

// ---- Objects

static void add_properties(sb_bricks_builder *b, const sb_brick_copy *copy) {
    SB_EACH (const sb_brick_named_property, from, copy->prototype->properties) {
        sb_brick_property property = from->data;
        double initial = property.initial.type == SB_BRICK_VALUE_STRING ? -1 : property.initial.number;
        property.signal = from->name && !copy->unused ? add_variable(b, copy, from->name, initial) : SB_NONE;
        SB_PUSH(b->arena, &b->data.properties, property);
    }
}

// Propagates the ancestors' `may` flags to an object, and decides whether its node can be a child of its parent's.
static void inherit(sb_bricks_builder *b, sb_brick_copy *copy, sb_brick_object *object) {
    const sb_brick_copy *parent = object->parent == SB_NONE ? NULL : &b->copies.at[object->parent];
    bool added = copy->root != SB_NONE && !parent;
    copy->may = copy->prototype->may | (added ? SB_MAY_END : 0);
    if (copy->may & SB_MAY_REPARENT || (parent && parent->may & SB_MAY_HIDE_BELOW))
        copy->may |= SB_MAY_HIDE | SB_MAY_HIDE_BELOW | SB_MAY_END;
    if (parent)
        copy->may |= parent->may & SB_MAY_END;
    object->nested = !added && !(copy->may & SB_MAY_REPARENT);
    if (parent &&
        (parent->may & (SB_MAY_HIDE | SB_MAY_BE_POINTED_AT) || is_tinted(parent, &b->data.objects.at[object->parent])))
        object->nested = false;
    copy->world_moves = added || copy->may & (SB_MAY_MOVE | SB_MAY_REPARENT) || (parent && parent->world_moves);

    sb_affine transform = sb_affine_compose(object->transform.position,
                                            sb_brick_quat_of_angles(object->transform.angles), object->transform.scale);
    copy->frame = parent ? sb_affine_mul(&parent->world, &object->base) : object->base;
    copy->world = sb_affine_mul(&copy->frame, &transform);
    if (!sb_affine_is_bounded(&copy->frame) || !sb_affine_is_bounded(&copy->world))
        copy->frame = copy->world = SB_AFFINE_IDENTITY;
    copy->node = sb_build_node(b, copy->prototype->name,
                               parent && object->nested ? parent->node : b->scenes.at[object->scene].node);
    copy->name = node_at(b, copy->node)->name;
    copy->mesh_node = copy->node;
    node_at(b, copy->node)->rest = object->nested ? sb_affine_mul(&object->base, &transform) : copy->world;
}

static void add_object_node(sb_bricks_builder *b, sb_brick_copy *copy, sb_brick_object *object) {
    inherit(b, copy, object);
    object->pose_signal = object->color_signal = object->shown_signal = SB_NONE;
    object->look_signal = object->states_signal = copy->placement = SB_NONE;
    add_properties(b, copy);
    if (copy->unused) {
        node_at(b, copy->node)->hidden = true;
        return;
    }
    if (copy->may & SB_MAY_CHANGE_STATE)
        object->states_signal = add_variable(b, copy, "states", object->states);
    if (object->nested ? copy->may & SB_MAY_MOVE : copy->world_moves) {
        node_at(b, copy->node)->rest = object->nested ? object->base : SB_AFFINE_IDENTITY;
        add_pose(b, copy, object);
    }
    if (is_tinted(copy, object))
        add_color(b, copy, object);
    bool ends_apart = copy->may & SB_MAY_END && (!object->nested || copy->prototype->may & SB_MAY_END);
    if (copy->may & SB_MAY_HIDE || ends_apart) {
        object->shown_signal = add_variable(b, copy, "shown", !object->hidden && copy->root == SB_NONE);
        sb_build_driver(b, copy->node, SB_CHANNEL_VISIBLE, (sb_vec3){0}, object->shown_signal);
    }
}

// An object that no brick can show again is hidden by its nodes, and not by the machine. Returns true if it has
// children, so that only the nodes of its looks may be hidden.
static bool hide_permanently(sb_bricks_builder *b, const sb_brick_copy *copy, sb_brick_object *object) {
    if (!object->hidden || copy->prototype->may & (SB_MAY_HIDE | SB_MAY_REPARENT) || copy->may & SB_MAY_HIDE)
        return false;
    object->hidden = false;
    if (object->shown_signal != SB_NONE)
        b->builder.asset.signals.at[object->shown_signal].initial = copy->root == SB_NONE;
    if (copy->prototype->end > copy->prototype - b->prototypes.at + 1)
        return true;
    node_at(b, copy->node)->hidden = true;
    return false;
}

static void add_shapes(sb_bricks_builder *b, const sb_brick_copy *copy, sb_brick_object *object) {
    SB_EACH (const sb_xml, shape, copy->prototype->element->children) {
        if (!sb_xml_is_nocase(shape, "shape"))
            continue;
        const char *name = sb_sprintf(b->arena, "shape.%s", sb_xml_get_or(shape, "name", ""));
        uint32_t signal = add_variable(b, copy, name, sb_attribute_number(shape, "value", 0));
        sb_build_driver(b, copy->mesh_node, SB_CHANNEL_MORPH, (sb_vec3){object->shape_count, 0, 0}, signal);
        object->shape_signal = signal - object->shape_count++;
    }
}

// A joint that is not there stays with the mesh.
static void add_joints(sb_bricks_builder *b, uint32_t index) {
    const sb_brick_copy *copy = &b->copies.at[index];
    SB_EACH (const sb_xml, element, copy->prototype->element->children) {
        if (!sb_xml_is_nocase(element, "joint"))
            continue;
        uint32_t prototype = sb_brick_prototype_find(b, element, sb_str_of(sb_xml_get_or(element, "object", "")));
        uint32_t bone = sb_brick_object_seen_from(b, index, prototype);
        sb_joint joint = bone == SB_NONE ? (sb_joint){copy->mesh_node, SB_AFFINE_IDENTITY}
                                         : (sb_joint){b->copies.at[bone].node, sb_attribute_matrix(element, "bind")};
        SB_PUSH(b->builder.arena, &node_at(b, copy->mesh_node)->joints, joint);
    }
}

void sb_build_nodes(sb_bricks_builder *b) {
    // Objects take their names first, so that it is the helper nodes that get a suffix.
    const char *name = b->builder.asset.name;
    SB_EACH (const sb_brick_prototype, p, b->prototypes)
        if (sb_str_is_nocase(sb_str_of(p->name), name))
            name = sb_sprintf(b->arena, "%s.root", name);
    sb_build_node(b, name, SB_NONE);
    node_at(b, ROOT_NODE)->rest = b->z_up ? z_up_to_y_up : SB_AFFINE_IDENTITY;
    sb_build_scene_nodes(b, ROOT_NODE);
    for (uint32_t i = 0; i < b->copies.count; i++) {
        sb_brick_copy *copy = &b->copies.at[i];
        sb_brick_object *object = &b->data.objects.at[i];
        add_object_node(b, copy, object);
        add_looks(b, copy, object, hide_permanently(b, copy, object));
        add_shapes(b, copy, object);
        sb_build_lamps(b, copy);
        if (copy->placement != SB_NONE && b->builder.asset.clock_s == 0)
            b->builder.asset.clock_s =
                b->importer->scene->assets.at[b->builder.asset.placements.at[copy->placement].asset].clock_s;
    }
    for (uint32_t i = 0; i < b->copies.count; i++)
        add_joints(b, i);
    sb_build_views(b);
}
