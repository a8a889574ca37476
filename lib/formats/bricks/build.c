// The builder's main sequence, and its first half: finding the objects, and making the machine's copies of them.
#include "formats/bricks/build.h"

#include "base/path.h"
#include "base/unicode.h"

enum { DEFAULT_COPIES = 32 };

void sb_brick_looks_add(sb_brick_looks *looks, const sb_scene *scene, const char *name, uint32_t mesh, uint32_t asset) {
    sb_brick_look look = {
        .mesh = mesh, .asset = asset, .box = mesh == SB_NONE ? SB_BOX_EMPTY : sb_mesh_box(&scene->meshes.at[mesh])};
    sb_map_put(&looks->names, sb_str_of(name), SB_PUSH(looks->names.arena, &looks->list, look));
}

// ---- Names

uint32_t sb_brick_prototype_find(sb_bricks_builder *b, const sb_xml *element, sb_str name) {
    uint32_t index = sb_map_get(&b->prototype_names, sb_str_of(sb_link_name(b->arena, name)));
    if (index == SB_NONE)
        sb_warn(b->diags, SB_DIAG_UNKNOWN_NAME, element->where, "<%s> names the object '%.*s', and there is none",
                element->name, SB_FMT(name));
    return index;
}

uint32_t sb_brick_object_seen_from(const sb_bricks_builder *b, uint32_t from, uint32_t prototype) {
    const sb_brick_copy *copy = &b->copies.at[from];
    if (copy->root != SB_NONE && prototype >= copy->root && prototype < b->prototypes.at[copy->root].end)
        return copy->first + (prototype - copy->root);
    return prototype == SB_NONE ? SB_NONE : b->prototypes.at[prototype].object;
}

uint32_t sb_brick_find(const sb_bricks_builder *b, uint32_t object, sb_brick_category list, sb_str name) {
    uint32_t place = sb_map_get(&b->copies.at[object].prototype->names[list], name);
    return place == SB_NONE ? SB_NONE : b->data.objects.at[object].first[list] + place;
}

static bool take_name(sb_bricks_builder *b, sb_map *names, const sb_xml *element, const char *name, uint32_t index) {
    uint32_t *slot = sb_map_slot(names, sb_str_of(name));
    if (*slot != SB_NONE) {
        sb_warn(b->diags, SB_DIAG_DUPLICATE, element->where, "the name '%.200s' is taken; it still means the first",
                name);
        return false;
    }
    *slot = index;
    return true;
}

// ---- Prototypes

static sb_brick_property property_of(sb_bricks_builder *b, const sb_xml *element) {
    uint32_t type = sb_attribute_choice(element, "type", "timer bool int float string", SB_BRICK_VALUE_FLOAT);
    sb_brick_property property = {.initial.type = type ? (sb_brick_value_type)type : SB_BRICK_VALUE_FLOAT,
                                  .timer = !type};
    if (type == SB_BRICK_VALUE_STRING)
        property.initial.text = sb_xml_get(element, "value");
    else if (type == SB_BRICK_VALUE_BOOL)
        property.initial.number = sb_attribute_flag(element, "value", false);
    else
        property.initial.number = sb_xml_number(element, "value", 0, b->diags);
    return property;
}

// A property that bricks use but no element declares exists from the start, without a value.
static void imply_property(sb_bricks_builder *b, sb_brick_prototype *p, const char *name) {
    uint32_t *slot = name ? sb_map_slot(&p->names[SB_BRICK_PROPERTIES], sb_str_of(name)) : NULL;
    if (slot && *slot == SB_NONE)
        *slot = SB_PUSH(b->arena, &p->properties, (sb_brick_named_property){.name = name});
}

static void collect_properties(sb_bricks_builder *b, sb_brick_prototype *p) {
    SB_EACH (const sb_xml, child, p->element->children) {
        const char *name = sb_xml_get_or(child, "name", "");
        if (sb_xml_is_nocase(child, "property") &&
            take_name(b, &p->names[SB_BRICK_PROPERTIES], child, name, p->properties.count))
            SB_PUSH(b->arena, &p->properties, (sb_brick_named_property){.name = name, .data = property_of(b, child)});
    }
    SB_EACH (const sb_xml, actuator, p->lists[SB_BRICK_ACTUATORS]->children) {
        if (sb_xml_is_nocase(actuator, "property") && !sb_attribute_is(actuator, "mode", "add"))
            imply_property(b, p, sb_xml_get(actuator, "property"));
        imply_property(b, p, sb_xml_get(actuator, "frame-property"));
    }
    // Bricks read this property in place of one that is never created. The sensors' remembered values follow it.
    p->first_memory = SB_PUSH(b->arena, &p->properties, (sb_brick_named_property){0}) + 1;
    SB_EACH (const sb_xml, sensor, p->lists[SB_BRICK_SENSORS]->children) {
        if (!sb_attribute_is(sensor, "test", "changed"))
            continue;
        uint32_t watched = sb_map_get(&p->names[SB_BRICK_PROPERTIES], sb_str_of(sb_xml_get_or(sensor, "property", "")));
        sb_brick_named_property memory = {.data.initial =
                                              p->properties.at[SB_MIN(watched, p->first_memory - 1)].data.initial};
        SB_PUSH(b->arena, &p->properties, memory);
    }
}

static void add_look(sb_bricks_builder *b, sb_brick_prototype *p, const char *name) {
    uint32_t *slot = sb_map_slot(&p->look_numbers, sb_str_of(name));
    if (*slot == SB_NONE)
        *slot = SB_PUSH(b->arena, &p->looks, name);
}

static uint32_t effect_of_action(const sb_bricks_builder *b, const sb_xml *element) {
    uint32_t action = sb_map_get(&b->action_names, sb_str_of(sb_xml_get_or(element, "action", "")));
    return action == SB_NONE ? 0 : b->actions.at[action].may;
}

static uint32_t effect_of(const sb_bricks_builder *b, const sb_xml *actuator) {
    if (sb_word_find("motion track confine orient camera steer look", sb_str_of(actuator->name)) != SB_NONE)
        return SB_MAY_MOVE;
    if (sb_xml_is_nocase(actuator, "visibility"))
        return SB_MAY_HIDE | (sb_attribute_flag(actuator, "recursive", false) ? SB_MAY_HIDE_BELOW : 0);
    return sb_xml_is_nocase(actuator, "parent")  ? SB_MAY_REPARENT
           : sb_xml_is_nocase(actuator, "end")   ? SB_MAY_END
           : sb_xml_is_nocase(actuator, "state") ? SB_MAY_CHANGE_STATE
                                                 : effect_of_action(b, actuator);
}

static void survey_bricks(sb_bricks_builder *b, sb_brick_prototype *p) {
    static const char *const tags[] = {"", "sensors", "controllers", "actuators"};
    static const sb_xml nothing;
    for (uint32_t list = 0; list < SB_BRICK_CATEGORIES; list++) {
        const sb_xml *element = sb_xml_child(p->element, tags[list]);
        p->lists[list] = element ? element : &nothing;
        p->names[list].arena = b->arena;
        SB_EACH (const sb_xml, brick, p->lists[list]->children)
            if (sb_xml_get(brick, "name"))
                take_name(b, &p->names[list], brick, sb_xml_get(brick, "name"),
                          (uint32_t)(brick - p->lists[list]->children.at));
    }
    add_look(b, p, sb_xml_get_or(p->element, "asset", ""));
    p->may = effect_of_action(b, p->element);
    SB_EACH (const sb_xml, sensor, p->lists[SB_BRICK_SENSORS]->children)
        if (sb_xml_is_nocase(sensor, "hover") && sb_attribute_flag(sensor, "alone", false))
            p->may |= SB_MAY_BE_POINTED_AT;
    SB_EACH (const sb_xml, actuator, p->lists[SB_BRICK_ACTUATORS]->children) {
        p->may |= effect_of(b, actuator);
        if (sb_xml_is_nocase(actuator, "replace"))
            add_look(b, p, sb_xml_get_or(actuator, "asset", ""));
        if (sb_xml_is_nocase(actuator, "message"))
            sb_map_put(&b->sent, sb_str_of(sb_xml_get_or(actuator, "subject", "")), 1);
    }
    if (!sb_attribute_flag(p->element, "tint", true))
        p->may &= ~(uint32_t)SB_MAY_TINT;
}

static void name_parts(sb_bricks_builder *b, uint32_t index) {
    sb_brick_prototype *p = &b->prototypes.at[index];
    SB_EACH (const sb_xml, child, p->element->children)
        if (sb_xml_is_nocase(child, "shape"))
            take_name(b, &p->shapes, child, sb_xml_get_or(child, "name", ""), p->shape_count++);
    uint32_t armature = index;
    while (armature != SB_NONE && sb_xml_get(b->prototypes.at[armature].element, "bone"))
        armature = b->prototypes.at[armature].parent;
    if (armature != index && armature != SB_NONE)
        take_name(b, &b->prototypes.at[armature].bones, p->element, sb_xml_get_or(p->element, "bone", ""),
                  index - armature);
}

static bool collect(sb_bricks_builder *b, const sb_xml *holder, uint32_t scene, uint32_t parent, uint32_t depth) {
    SB_EACH (const sb_xml, element, holder->children) {
        if (!sb_xml_is_nocase(element, "object"))
            continue;
        if (depth > SB_LIMIT_BRICKS_DEPTH)
            return SB_REPORT_LIMIT(b->diags, element->where, SB_LIMIT_BRICKS_DEPTH, "objects inside each other");
        sb_brick_prototype p = {.element = element,
                                .name = sb_xml_get_or(element, "name", "object"),
                                .parent = parent,
                                .scene = scene,
                                .object = SB_NONE,
                                .pool = SB_NONE,
                                .look_numbers.arena = b->arena,
                                .bones.arena = b->arena,
                                .shapes.arena = b->arena};
        p.is_template =
            parent == SB_NONE ? sb_attribute_flag(element, "template", false) : b->prototypes.at[parent].is_template;
        survey_bricks(b, &p);
        collect_properties(b, &p);
        uint32_t index = SB_PUSH(b->arena, &b->prototypes, p);
        take_name(b, &b->prototype_names, element, sb_link_name(b->arena, sb_str_of(p.name)), index);
        name_parts(b, index);
        if (!collect(b, element, scene, index, depth + 1))
            return false;
        b->prototypes.at[index].end = b->prototypes.count;
    }
    return true;
}

static void mark_added(sb_bricks_builder *b) {
    SB_EACH (const sb_brick_prototype, p, b->prototypes)
        SB_EACH (const sb_xml, actuator, p->lists[SB_BRICK_ACTUATORS]->children) {
            const char *name = sb_xml_is_nocase(actuator, "add") ? sb_xml_get(actuator, "object") : NULL;
            uint32_t target = name ? sb_brick_prototype_find(b, actuator, sb_str_of(name)) : SB_NONE;
            if (target != SB_NONE)
                b->prototypes.at[target].is_added = true;
        }
}

// ---- The machine's objects

static sb_brick_object object_of(const sb_brick_prototype *p) {
    const sb_xml *element = p->element;
    sb_brick_object object = {
        .base = sb_attribute_matrix(element, "base"),
        .scene = p->scene,
        .transform = {.position = sb_attribute_vector(element, "position", (sb_vec3){0}),
                      .angles = sb_scale(sb_attribute_vector(element, "rotation", (sb_vec3){0}), SB_DEGREE),
                      .scale = sb_attribute_vector(element, "scale", (sb_vec3){1, 1, 1}),
                      .color = {1, 1, 1, 1}},
        .states = sb_attribute_states(element, "states", 1),
        .hidden = !sb_attribute_flag(element, "visible", true),
    };
    sb_attribute_numbers(element, "color", object.transform.color, 4);
    for (uint32_t list = 0; list < SB_BRICK_CATEGORIES; list++)
        object.owns[list] = list == SB_BRICK_PROPERTIES ? p->properties.count : p->lists[list]->children.count;
    return object;
}

static uint32_t add_object(sb_bricks_builder *b, sb_brick_copy copy) {
    uint32_t index = SB_PUSH(b->arena, &b->copies, copy);
    sb_brick_object object = object_of(copy.prototype);
    object.parent = index == copy.first ? SB_NONE : sb_brick_object_seen_from(b, index, copy.prototype->parent);
    for (uint32_t list = 0; index && list < SB_BRICK_CATEGORIES; list++)
        object.first[list] = SB_LAST(b->data.objects).first[list] + SB_LAST(b->data.objects).owns[list];
    return SB_PUSH(b->arena, &b->data.objects, object);
}

// A template that no actuator adds still gets one copy, so that its bricks are checked and its meshes kept.
static uint32_t copies_of(const sb_brick_prototype *p) {
    if (!p->is_template)
        return 0;
    return p->is_added ? SB_MAX(sb_attribute_count(p->element, "copies", DEFAULT_COPIES), 1) : p->parent == SB_NONE;
}

// Roughly, the memory that a copy takes, counted in bricks.
static uint64_t weight_of(const sb_brick_prototype *p) {
    uint64_t weight = p->properties.count + p->looks.count;
    SB_EACH (const sb_xml, child, p->element->children)
        weight += sb_word_find("shape joint lamp", sb_str_of(child->name)) != SB_NONE;
    for (uint32_t list = SB_BRICK_SENSORS; list < SB_BRICK_CATEGORIES; list++)
        SB_EACH (const sb_xml, brick, p->lists[list]->children) {
            weight++;
            SB_EACH (const sb_xml_attribute, attribute, brick->attributes)
                weight += strlen(attribute->value) / 16;
        }
    return weight;
}

static bool is_within_limits(sb_bricks_builder *b) {
    uint64_t objects = 0, bricks = 0, *before = SB_NEW(b->arena, uint64_t, b->prototypes.count + 1);
    for (uint32_t i = 0; i < b->prototypes.count; i++)
        before[i + 1] = before[i] + weight_of(&b->prototypes.at[i]);
    for (uint32_t i = 0; i < b->prototypes.count; i++) {
        const sb_brick_prototype *p = &b->prototypes.at[i];
        uint64_t copies = p->is_template ? copies_of(p) : p->parent == SB_NONE;
        if ((objects += copies * (p->end - i)) > SB_LIMIT_BRICK_OBJECTS)
            return SB_REPORT_LIMIT(b->diags, p->element->where, SB_LIMIT_BRICK_OBJECTS, "objects and copies");
        if ((bricks += copies * (before[p->end] - before[i])) > SB_LIMIT_BRICKS)
            return SB_REPORT_LIMIT(b->diags, p->element->where, SB_LIMIT_BRICKS, "bricks and copies");
    }
    return true;
}

static void add_objects(sb_bricks_builder *b) {
    SB_EACH (sb_brick_prototype, p, b->prototypes)
        if (!p->is_template)
            p->object = add_object(b, (sb_brick_copy){.prototype = p, .root = SB_NONE, .first = SB_NONE});
    for (uint32_t root = 0; root < b->prototypes.count; root++) {
        sb_brick_prototype *p = &b->prototypes.at[root];
        sb_brick_pool pool = {.first = b->copies.count, .size = p->end - root, .copies = copies_of(p)};
        if (pool.copies)
            p->pool = SB_PUSH(b->arena, &b->data.pools, pool);
        for (uint32_t n = 0; n < pool.copies; n++)
            for (uint32_t i = 0; i < pool.size; i++)
                add_object(b, (sb_brick_copy){.prototype = p + i,
                                              .root = root,
                                              .first = pool.first + n * pool.size,
                                              .repeated = n > 0,
                                              .unused = !p->is_added});
    }
}

// ---- The whole

static void add_bricks(sb_bricks_builder *b) {
    for (uint32_t i = 0; i < b->copies.count; i++) {
        b->diags = b->copies.at[i].repeated ? NULL : b->importer->diags;
        sb_build_sensors(b, i);
        sb_build_controllers(b, i);
        sb_build_actuators(b, i);
    }
    b->diags = b->importer->diags;
    for (uint32_t i = 0; i < b->copies.count; i++)
        sb_build_bindings(b, i);
}

static bool add_machine(sb_bricks_builder *b) {
    const sb_bricks *data = &b->data;
    bool timers = false;
    SB_EACH (const sb_brick_property, property, data->properties)
        timers |= property->timer;
    if (!data->controllers.count && !timers)
        return true;
    uint32_t index = sb_add_machine(&b->builder, &sb_bricks_machine, data);
    sb_problem problem;
    return sb_machine_unpack(b->arena, &b->builder.asset.machines.at[index], &b->builder.asset, &problem) ||
           sb_fail(b->diags, SB_DIAG_LIMIT, b->root->where, "%s", problem.text);
}

static void keep_description(sb_bricks_builder *b) {
    // The writer gives the root its own `parts`.
    sb_xml root = *b->root;
    memset(&root.attributes, 0, sizeof root.attributes);
    SB_EACH (const sb_xml_attribute, attribute, b->root->attributes)
        if (strcmp(attribute->name, "parts") != 0)
            sb_element_set(b->arena, &root, attribute->name, attribute->value);
    sb_writer text = {.arena = b->arena};
    sb_element_print(&text, &root, 0);
    sb_metadata_add(b->builder.arena, &b->builder.asset.metadata, SB_BRICK_KEY_DESCRIPTION, sb_writer_text(&text));
}

uint32_t sb_bricks_build(sb_importer *importer, sb_arena *arena, const sb_xml *root, const char *path,
                         sb_brick_looks *looks, const uint32_t *counts) {
    const sb_map exact = {.arena = arena}, loose = {.arena = arena, .ignore_case = true};
    sb_bricks_builder b = {.importer = importer,
                           .arena = arena,
                           .diags = importer->diags,
                           .root = root,
                           .folder = sb_path_folder(arena, path),
                           .looks = looks,
                           .z_up = sb_attribute_is(root, "up", "z"),
                           .prototype_names = exact,
                           .action_names = exact,
                           .fitted_actions = exact,
                           .node_names = loose,
                           .variable_names = loose,
                           .mailboxes = exact,
                           .generators = exact,
                           .actor_sets = exact,
                           .bound = loose,
                           .sent = exact,
                           .posted = exact};
    b.builder = sb_builder_begin(importer->scene, sb_utf8_repair(arena, sb_path_stem(path)));
    b.data.rate_hz = sb_clamp(sb_attribute_number(root, "rate", 60), 1, SB_BRICKS_MAX_RATE_HZ);
    b.data.action_rate_hz = sb_clamp(sb_attribute_number(root, "fps", 24), 1e-3, 1e6);
    b.data.up_axis = b.z_up ? 2 : 1;

    sb_build_actions(&b);
    if (!sb_collect_scenes(&b))
        return SB_NONE;
    for (uint32_t scene = 0; scene < b.scenes.count; scene++)
        if (!collect(&b, b.scenes.at[scene].element, scene, SB_NONE, 0))
            return SB_NONE;
    mark_added(&b);
    if (!is_within_limits(&b) || !sb_fit_actions(&b))
        return SB_NONE;
    add_objects(&b);
    sb_build_nodes(&b);
    add_bricks(&b);
    sb_build_clips(&b);
    sb_build_census(&b, counts);
    keep_description(&b);
    return add_machine(&b) ? sb_builder_finish(&b.builder) : SB_NONE;
}
