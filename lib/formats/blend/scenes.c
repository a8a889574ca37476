// Which objects a game has: those of its first scene and of the scenes that it can bring in, with their groups'
// members.
#include "formats/blend/blend.h"

enum { INSTANCES_GROUP = 256 }; // Object.transflag
enum { ON_BONE = 7 };           // Object.partype
enum { MAX_GROUP_DEPTH = 20 };

// This is a map's key, so it has no padding.
typedef struct object_key {
    const uint8_t *record;
    uint32_t scene, instance;
} object_key;

static uint32_t object_in(const sb_blend *blend, uint32_t scene, uint32_t instance, sb_sdna_record record) {
    object_key key = {.record = record.at, .scene = scene, .instance = instance};
    return sb_map_get(&blend->object_numbers, SB_KEY(key));
}

uint32_t sb_blend_object_for(const sb_blend *blend, uint32_t from, sb_sdna_record record) {
    uint32_t found = SB_NONE, scene = blend->objects.at[from].scene;
    while (from != SB_NONE && found == SB_NONE)
        found = object_in(blend, scene, from = blend->objects.at[from].instance, record);
    return found;
}

// ---- Collecting the objects

sb_sdna_record sb_blend_group_of(sb_blend *blend, sb_sdna_record object) {
    return sb_record_integer(object, "transflag") & INSTANCES_GROUP
               ? sb_blend_follow(blend, object, "dup_group", "Group")
               : (sb_sdna_record){0};
}

// Makes an object's name unique, even as links spell it, with `_` for each blank.
static const char *unique_name(sb_blend *blend, const char *name) {
    const char *folded = sb_link_name(blend->arena, sb_str_of(name));
    const char *unique = sb_unique_name(blend->arena, &blend->object_names, folded);
    return strcmp(unique, folded) == 0 ? name : unique;
}

uint32_t sb_blend_add_object(sb_blend *blend, sb_blend_object object, uint32_t owner, const char *name) {
    if (blend->objects.count == SB_LIMIT_BRICK_OBJECTS) {
        blend->failed =
            !SB_REPORT_LIMIT(blend->diags, sb_record_place(object.record), SB_LIMIT_BRICK_OBJECTS, "objects");
        return SB_NONE;
    }
    name = sb_blend_plain_name(blend, name);
    object.name = unique_name(
        blend, owner == SB_NONE ? name : sb_sprintf(blend->arena, "%s.%s", blend->objects.at[owner].name, name));
    return SB_PUSH(blend->arena, &blend->objects, object);
}

static void add_object(sb_blend *blend, sb_sdna_record record, uint32_t scene, uint32_t instance, bool is_template) {
    if (!record.type || blend->failed || object_in(blend, scene, instance, record) != SB_NONE)
        return;
    sb_blend_object object = {
        .record = record, .scene = scene, .instance = instance, .parent = SB_NONE, .is_template = is_template};
    object_key key = {.record = record.at, .scene = scene, .instance = instance};
    sb_map_put(&blend->object_numbers, SB_KEY(key),
               sb_blend_add_object(blend, object, instance, sb_blend_name(record)));
}

static void add_members(sb_blend *blend, uint32_t instance) {
    sb_sdna_record record = blend->objects.at[instance].record, group = sb_blend_group_of(blend, record);
    uint32_t depth = 0;
    for (uint32_t i = blend->objects.at[instance].instance; group.type && i != SB_NONE;
         i = blend->objects.at[i].instance)
        if (++depth == MAX_GROUP_DEPTH || sb_blend_group_of(blend, blend->objects.at[i].record).at == group.at) {
            sb_warn(blend->diags, SB_DIAG_INCLUDE_CYCLE, sb_record_place(record),
                    "the group '%.200s' lies inside itself or too deep; that instance is empty", sb_blend_name(group));
            return;
        }
    sb_records members = sb_record_list(group, "gobject");
    SB_EACH (const sb_sdna_record, member, members) {
        sb_sdna_record object = sb_blend_follow(blend, *member, "ob", "Object");
        if (sb_record_integer(object, "lay") & sb_record_integer(group, "layer"))
            add_object(blend, object, blend->objects.at[instance].scene, instance,
                       blend->objects.at[instance].is_template);
    }
}

// A file without scenes shows all its objects.
static void add_objects(sb_blend *blend, uint32_t index) {
    sb_sdna_record own = blend->scenes.at[index].record, scene = own;
    uint32_t first = blend->objects.count;
    for (uint32_t depth = 0; scene.type && depth < MAX_GROUP_DEPTH; depth++) {
        sb_records bases = sb_record_list(scene, "base");
        SB_EACH (const sb_sdna_record, base, bases) {
            sb_sdna_record object = sb_blend_follow(blend, *base, "object", "Object");
            // A linked object's own layers are those of its library.
            int64_t layers = sb_record_integer(object.file == base->file ? object : *base, "lay");
            add_object(blend, object, index, SB_NONE, !(layers & sb_record_integer(own, "lay") & 0xFFFFF));
        }
        scene = sb_blend_follow(blend, scene, "set", "Scene");
    }
    sb_records loose = own.type ? (sb_records){0} : sb_sdna_all(blend->file, "OB");
    SB_EACH (const sb_sdna_record, object, loose)
        add_object(blend, *object, index, SB_NONE, false);
    for (uint32_t i = first; i < blend->objects.count; i++) {
        add_members(blend, i);
        if (sb_record_integer(blend->objects.at[i].record, "type") == SB_BLEND_ARMATURE)
            sb_blend_add_bones(blend, i);
    }
    blend->scenes.at[index].camera = object_in(blend, index, SB_NONE, sb_blend_follow(blend, own, "camera", "Object"));
}

// ---- Scenes

static uint32_t add_scene(sb_blend *blend, sb_sdna_record record) {
    uint32_t *number = sb_map_slot(&blend->scene_numbers, SB_KEY(record.at));
    if (*number == SB_NONE)
        *number = SB_PUSH(blend->arena, &blend->scenes, (sb_blend_scene){.record = record});
    return *number;
}

static void add_scenes_of(sb_blend *blend, sb_sdna_record object) {
    enum { SCENE_ACTUATOR = 11, REPLACE = 1, OVERLAY = 3, BACKGROUND = 4 };
    sb_records actuators = sb_record_list(object, "actuators");
    SB_EACH (const sb_sdna_record, actuator, actuators) {
        sb_sdna_record data = sb_record_part(*actuator, "data");
        int64_t mode = sb_record_integer(*actuator, "type") == SCENE_ACTUATOR ? sb_record_integer(data, "type") : 0;
        sb_sdna_record scene = mode == REPLACE || mode == OVERLAY || mode == BACKGROUND
                                   ? sb_blend_follow(blend, data, "scene", "Scene")
                                   : (sb_sdna_record){0};
        if (!scene.type)
            continue;
        uint32_t index = add_scene(blend, scene);
        blend->scenes.at[index].is_main |= mode == REPLACE;
    }
}

// ---- Parents

// A group's members do not follow their instance as it moves, so they become its children only if it has no actuators
// or is a template.
static uint32_t parent_of(sb_blend *blend, const sb_blend_object *object) {
    uint32_t parent =
        object_in(blend, object->scene, object->instance, sb_blend_follow(blend, object->record, "parent", "Object"));
    if (parent != SB_NONE && (sb_record_integer(object->record, "partype") & 15) == ON_BONE) {
        uint32_t bone = sb_blend_bone(blend, parent, sb_record_text(object->record, "parsubstr"));
        parent = bone == SB_NONE ? parent : bone;
    }
    if (parent != SB_NONE && blend->objects.at[parent].is_template == object->is_template)
        return parent;
    if (object->instance == SB_NONE)
        return SB_NONE;
    sb_sdna_record instance = blend->objects.at[object->instance].record;
    return object->is_template || !sb_record_list(instance, "actuators").count ? object->instance : SB_NONE;
}

static bool link_objects(sb_blend *blend) {
    SB_EACH (sb_blend_object, object, blend->objects)
        object->parent = object->bone_depth ? object->parent : parent_of(blend, object);
    for (uint32_t i = 0; i < blend->objects.count; i++) {
        const sb_blend_object *object = &blend->objects.at[i];
        uint32_t depth = 0;
        for (uint32_t above = object->parent; above != SB_NONE; above = blend->objects.at[above].parent)
            if (++depth > SB_LIMIT_BRICKS_DEPTH)
                return SB_REPORT_LIMIT(blend->diags, sb_record_place(object->record), SB_LIMIT_BRICKS_DEPTH,
                                       "parents above an object, or a ring of them");
        if (object->parent != SB_NONE)
            SB_PUSH(blend->arena, &blend->objects.at[object->parent].children, i);
    }
    return true;
}

bool sb_blend_collect(sb_blend *blend, sb_sdna_record first) {
    add_scene(blend, first);
    blend->scenes.at[0].is_main = true;
    for (uint32_t scene = 0, object = 0; scene < blend->scenes.count; scene++)
        for (add_objects(blend, scene); object < blend->objects.count; object++)
            add_scenes_of(blend, blend->objects.at[object].record);
    SB_EACH (sb_blend_scene, scene, blend->scenes)
        scene->is_flat = !scene->is_main && scene->camera != SB_NONE &&
                         sb_blend_is_orthographic(blend, blend->objects.at[scene->camera].record);
    for (uint32_t i = 0; i < blend->objects.count; i++)
        if (sb_record_integer(blend->objects.at[i].record, "type") == SB_BLEND_MESH)
            sb_blend_find_skin(blend, i);
    return !blend->failed && link_objects(blend);
}
