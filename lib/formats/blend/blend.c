// The .blend reader: a scene's objects, their transforms, and how the game engine treated them.
#include "formats/bricks/bricks_format.h"

#include "formats/blend/blend.h"

enum { MESH = 1, CURVE, SURFACE, TEXT, METABALL, LAMP = 10, CAMERA, ARMATURE = 25 }; // Object.type
enum { NOT_RENDERED = 4, INSTANCES_GROUP = 256, INSTANCES_OTHERWISE = 8 | 16 | 512 };
enum { DYNAMIC = 1, ACTOR = 4 };         // Object.gameflag
enum { ON_OBJECT = 0, ON_ARMATURE = 4 }; // Object.partype
enum { MAX_GROUP_DEPTH = 20, CUTTING_STEPS = 200000000 };

// This is a map's key, so it has no padding.
typedef struct object_key {
    const uint8_t *record;
    uintptr_t instance;
} object_key;

static uint32_t object_in(const sb_blend *blend, uint32_t instance, sb_sdna_record record) {
    object_key key = {.record = record.at, .instance = instance};
    return sb_map_get(&blend->object_numbers, SB_KEY(key));
}

uint32_t sb_blend_object_for(const sb_blend *blend, uint32_t from, sb_sdna_record record) {
    uint32_t found = SB_NONE;
    while (from != SB_NONE && found == SB_NONE)
        found = object_in(blend, from = blend->objects.at[from].instance, record);
    return found;
}

// ---- Collecting the objects

static sb_sdna_record group_of(sb_blend *blend, sb_sdna_record object) {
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

static void add_object(sb_blend *blend, sb_sdna_record record, uint32_t instance, bool is_template) {
    if (!record.type || blend->failed || object_in(blend, instance, record) != SB_NONE)
        return;
    if (blend->objects.count == SB_LIMIT_BRICK_OBJECTS) {
        blend->failed = !SB_REPORT_LIMIT(blend->diags, sb_record_place(record), SB_LIMIT_BRICK_OBJECTS, "objects");
        return;
    }
    const char *name = sb_blend_plain_name(blend, sb_blend_name(record));
    if (instance != SB_NONE)
        name = sb_sprintf(blend->arena, "%s.%s", blend->objects.at[instance].name, name);
    sb_blend_object object = {.record = record,
                              .name = unique_name(blend, name),
                              .instance = instance,
                              .parent = SB_NONE,
                              .is_template = is_template};
    object_key key = {.record = record.at, .instance = instance};
    sb_map_put(&blend->object_numbers, SB_KEY(key), SB_PUSH(blend->arena, &blend->objects, object));
}

static void add_members(sb_blend *blend, uint32_t instance) {
    sb_sdna_record record = blend->objects.at[instance].record, group = group_of(blend, record);
    uint32_t depth = 0;
    for (uint32_t i = blend->objects.at[instance].instance; group.type && i != SB_NONE;
         i = blend->objects.at[i].instance)
        if (++depth == MAX_GROUP_DEPTH || group_of(blend, blend->objects.at[i].record).at == group.at) {
            sb_warn(blend->diags, SB_DIAG_INCLUDE_CYCLE, sb_record_place(record),
                    "the group '%.200s' lies inside itself or too deep; that instance is empty", sb_blend_name(group));
            return;
        }
    sb_records members = sb_record_list(group, "gobject");
    SB_EACH (const sb_sdna_record, member, members) {
        sb_sdna_record object = sb_blend_follow(blend, *member, "ob", "Object");
        if (sb_record_integer(object, "lay") & sb_record_integer(group, "layer"))
            add_object(blend, object, instance, blend->objects.at[instance].is_template);
    }
}

static void add_objects(sb_blend *blend) {
    sb_sdna_record scene = blend->scene;
    for (uint32_t depth = 0; scene.type && depth < MAX_GROUP_DEPTH; depth++) {
        sb_records bases = sb_record_list(scene, "base");
        SB_EACH (const sb_sdna_record, base, bases) {
            sb_sdna_record object = sb_blend_follow(blend, *base, "object", "Object");
            // A linked object's own layers are those of its library.
            int64_t layers = sb_record_integer(object.file == base->file ? object : *base, "lay");
            add_object(blend, object, SB_NONE, !(layers & sb_record_integer(blend->scene, "lay") & 0xFFFFF));
        }
        scene = sb_blend_follow(blend, scene, "set", "Scene");
    }
    sb_records loose = blend->scene.type ? (sb_records){0} : sb_sdna_all(blend->file, "OB");
    SB_EACH (const sb_sdna_record, object, loose)
        add_object(blend, *object, SB_NONE, false);
    for (uint32_t i = 0; i < blend->objects.count; i++)
        add_members(blend, i);
}

// A group's members do not follow their instance as it moves, so they become its children only if it has no actuators
// or is a template.
static uint32_t parent_of(sb_blend *blend, const sb_blend_object *object) {
    uint32_t parent = object_in(blend, object->instance, sb_blend_follow(blend, object->record, "parent", "Object"));
    if (parent != SB_NONE && blend->objects.at[parent].is_template == object->is_template)
        return parent;
    if (object->instance == SB_NONE)
        return SB_NONE;
    sb_sdna_record instance = blend->objects.at[object->instance].record;
    return object->is_template || !sb_record_list(instance, "actuators").count ? object->instance : SB_NONE;
}

static bool link_objects(sb_blend *blend) {
    SB_EACH (sb_blend_object, object, blend->objects)
        object->parent = parent_of(blend, object);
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

// ---- Transforms

static sb_affine matrix_of(sb_sdna_record record, const char *field) {
    sb_vec3 columns[4];
    for (uint32_t i = 0; i < 4; i++)
        columns[i] = (sb_vec3){sb_record_number_at(record, field, i * 4), sb_record_number_at(record, field, i * 4 + 1),
                               sb_record_number_at(record, field, i * 4 + 2)};
    return (sb_affine){columns[0], columns[1], columns[2], columns[3]};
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

// What lies between the object's transform and its parent in the description. Where that parent is a bone or a vertex,
// or is not the object's own, only the saved world matrices tell.
static sb_affine base_of(sb_blend *blend, const sb_blend_object *object) {
    sb_sdna_record record = object->record;
    sb_sdna_record parent = object->parent == SB_NONE ? (sb_sdna_record){0} : blend->objects.at[object->parent].record;
    bool follows = object->parent != SB_NONE && object->parent != object->instance;
    int64_t kind = sb_record_integer(record, "partype") & 15;
    if (follows && (kind == ON_OBJECT || kind == ON_ARMATURE))
        return matrix_of(record, "parentinv");

    sb_affine base = SB_AFFINE_IDENTITY, inverse, world = matrix_of(record, "obmat"),
              above = matrix_of(parent, "obmat");
    sb_affine transform = sb_affine_compose(position_of(record), sb_brick_quat_of_angles(angles_of(record)),
                                            sb_blend_vector(record, "size"));
    if (sb_record_part(record, "parent").type && sb_affine_invert(&transform, &inverse))
        base = sb_affine_mul(&world, &inverse);
    if (follows)
        return sb_affine_invert(&above, &inverse) ? sb_affine_mul(&inverse, &base) : base;
    for (uint32_t i = object->instance; i != SB_NONE; i = blend->objects.at[i].instance) {
        sb_sdna_record instance = blend->objects.at[i].record;
        base.origin = sb_sub(base.origin, sb_blend_vector(group_of(blend, instance), "dupli_ofs"));
        if (i == object->parent)
            break;
        above = matrix_of(instance, "obmat");
        base = sb_affine_mul(&above, &base);
    }
    return base;
}

static void describe_place(sb_blend *blend, const sb_blend_object *object, sb_xml *element) {
    sb_sdna_record record = object->record;
    sb_element_set_vector(blend->arena, element, "position", position_of(record), (sb_vec3){0});
    sb_element_set_vector(blend->arena, element, "rotation", sb_scale(angles_of(record), 1 / SB_DEGREE), (sb_vec3){0});
    sb_element_set_vector(blend->arena, element, "scale", sb_blend_vector(record, "size"), (sb_vec3){1, 1, 1});
    sb_affine base = base_of(blend, object);
    double numbers[12];
    memcpy(numbers, &base, sizeof numbers);
    if (!sb_affine_is_identity(&base))
        sb_element_set_numbers(blend->arena, element, "base", numbers, SB_COUNT(numbers));
}

// ---- Object types

static void report(sb_blend *blend, sb_sdna_record object, const char *what) {
    sb_warn(blend->diags, SB_DIAG_UNSUPPORTED, sb_record_place(object), "'%.200s' %s", sb_blend_name(object), what);
}

static void report_losses(sb_blend *blend, sb_sdna_record object) {
    int64_t type = sb_record_integer(object, "type");
    if (type == ARMATURE)
        report(blend, object, "is an armature; its bones move nothing");
    if (type >= CURVE && type <= METABALL)
        report(blend, object,
               type == TEXT ? "is a text, and is not drawn" : "is a curve, surface or metaball, and is not drawn");
    if (type == LAMP)
        sb_note(blend->diags, SB_DIAG_UNSUPPORTED, sb_in_file(blend->file->path),
                "lamps are kept as nodes, and give no light");
    if (sb_record_integer(object, "gameflag") & DYNAMIC)
        report(blend, object, "is a dynamic body; without physics only its bricks move it");
    if (sb_record_integer(object, "transflag") & INSTANCES_OTHERWISE)
        report(blend, object,
               "is repeated along frames, vertices or faces; as in the game engine, the copies are left out");
    if (sb_record_list(object, "lodlevels").count > 1)
        report(blend, object, "has levels of detail; only the nearest is kept");
    if (sb_record_list(object, "constraints").count)
        report(blend, object, "has constraints, which are not applied");
    sb_records modifiers = sb_record_list(object, "modifiers");
    SB_EACH (const sb_sdna_record, modifier, modifiers)
        report(blend, object,
               sb_sprintf(blend->arena, "has the modifier '%s', which is not applied",
                          sb_record_text(sb_record_part(*modifier, "modifier"), "name")));
}

// The field of view. Blender measures a lens against the picture's longer side.
static double fov_of(const sb_blend *blend, sb_sdna_record camera) {
    sb_sdna_record render = sb_record_part(blend->scene, "r");
    double width = sb_record_number(render, "xsch"), height = sb_record_number(render, "ysch");
    double sensor_mm = sb_record_has(camera, "sensor_x") ? sb_record_number(camera, "sensor_x") : 32;
    sensor_mm *= height > 0 && width > height ? height / width : 1;
    return sb_clamp(2 * atan2(sensor_mm / 2, sb_record_number(camera, "lens")) / SB_DEGREE, 1, 170);
}

static void describe_color(sb_blend *blend, sb_sdna_record record, sb_sdna_record mesh, sb_xml *element) {
    sb_sdna_record material = sb_blend_animated_material(blend, record, mesh);
    if (!material.type && mesh.type && sb_blend_plays_material(blend, record))
        report(blend, record, "plays curves for a material's colour, which need one material without an image");
    if (!material.type && !sb_blend_shows_color(blend, record, mesh)) {
        if (sb_xml_get(element, "action") || sb_record_list(record, "actuators").count)
            sb_element_set(blend->arena, element, "tint", "false");
        return;
    }
    static const char *const channels[] = {"r", "g", "b"};
    double color[] = {0, 0, 0, material.type ? 1 : sb_clamp(sb_record_number_at(record, "col", 3), 0, 1)};
    for (uint32_t i = 0; i < SB_COUNT(channels); i++)
        color[i] = sb_srgb_of_linear(material.type ? sb_record_number(material, channels[i])
                                                   : sb_record_number_at(record, "col", i));
    sb_element_set_numbers(blend->arena, element, "color", color, SB_COUNT(color));
}

static void describe_look(sb_blend *blend, sb_sdna_record record, sb_xml *element) {
    int64_t type = sb_record_integer(record, "type");
    sb_sdna_record mesh = type == MESH ? sb_blend_follow(blend, record, "data", "Mesh") : (sb_sdna_record){0};
    sb_element_set(blend->arena, element, "asset", sb_blend_look(blend, record, mesh));
    if (type == CAMERA)
        sb_element_set_number(blend->arena, element, "fov",
                              fov_of(blend, sb_blend_follow(blend, record, "data", "Camera")));
    const char *action =
        sb_blend_action(blend, sb_blend_follow(blend, sb_record_part(record, "adt"), "action", "bAction"));
    sb_element_set(blend->arena, element, "action", action);
    describe_color(blend, record, mesh, element);
    sb_element_set(blend->arena, element, "visible",
                   sb_record_integer(record, "restrictflag") & NOT_RENDERED ? "false" : NULL);
}

static sb_xml describe_object(sb_blend *blend, uint32_t index) {
    sb_arena *arena = blend->arena;
    const sb_blend_object *object = &blend->objects.at[index];
    sb_sdna_record record = object->record;
    sb_xml element = sb_element("object", sb_record_place(record));
    sb_element_set(arena, &element, "name", object->name);
    if (object->is_template && object->parent == SB_NONE) {
        sb_element_set(arena, &element, "template", "true");
        sb_element_set(arena, &element, "copies", sb_option_get(blend->importer->options, "copies"));
    }
    describe_look(blend, record, &element);
    describe_place(blend, object, &element);
    uint32_t states =
        (uint32_t)sb_record_integer(record, sb_record_integer(record, "init_state") ? "init_state" : "state");
    if (states > 1)
        sb_element_set_states(arena, &element, "states", states);
    sb_element_set(arena, &element, "actor", sb_record_integer(record, "gameflag") & ACTOR ? "true" : NULL);
    sb_element_set(arena, &element, "address",
                   strcmp(object->name, sb_blend_name(record)) ? sb_blend_name(record) : NULL);
    report_losses(blend, record);
    sb_blend_describe_logic(blend, index, &element);
    SB_EACH (const uint32_t, child, object->children) {
        sb_xml below = describe_object(blend, *child);
        SB_PUSH(arena, &element.children, below);
    }
    return element;
}

// ---- The scene

static bool choose_scene(sb_blend *blend) {
    const char *wanted = sb_option_get(blend->importer->options, "scene");
    sb_records scenes = sb_sdna_all(blend->file, "SC");
    sb_sdna_record current = sb_blend_follow(blend, blend->file->globals, "curscene", "Scene");
    blend->scene = wanted ? (sb_sdna_record){0} : current.type || !scenes.count ? current : scenes.at[0];
    sb_writer others = {.arena = blend->arena};
    SB_EACH (const sb_sdna_record, scene, scenes)
        if (wanted && !blend->scene.type && sb_str_is_nocase(sb_str_of(wanted), sb_blend_name(*scene)))
            blend->scene = *scene;
        else if (scene->at != blend->scene.at)
            sb_print(&others, "%s'%s'", others.bytes.count ? ", " : "", sb_blend_name(*scene));
    sb_location where = sb_in_file(blend->file->path);
    if (wanted && !blend->scene.type)
        return sb_import_refuse(blend->importer, SB_DIAG_UNKNOWN_NAME, where,
                                "there is no scene '%.200s'; the file has %.600s", wanted, sb_writer_text(&others));
    if (others.bytes.count && !wanted)
        sb_warn(blend->diags, SB_DIAG_UNSUPPORTED, where,
                "only the scene '%.200s' is read; the option scene=NAME picks %.600s", sb_blend_name(blend->scene),
                sb_writer_text(&others));
    return true;
}

static sb_xml describe_scene(sb_blend *blend) {
    sb_arena *arena = blend->arena;
    sb_sdna_record render = sb_record_part(blend->scene, "r");
    double rate = sb_record_number(sb_record_part(blend->scene, "gm"), "ticrate");
    double fps = sb_record_number(render, "frs_sec"), fps_base = sb_record_number(render, "frs_sec_base");
    uint32_t camera = object_in(blend, SB_NONE, sb_blend_follow(blend, blend->scene, "camera", "Object"));
    sb_xml root = sb_element("bricks", sb_in_file(blend->file->path));
    sb_element_set(arena, &root, "version", "1");
    sb_element_set(arena, &root, "up", "z");
    sb_element_set_number(arena, &root, "rate", rate >= 1 ? SB_MIN(rate, SB_BRICKS_MAX_RATE_HZ) : 60);
    sb_element_set_number(arena, &root, "fps", fps >= 1 ? fps / (fps_base > 1e-3 ? fps_base : 1) : 24);
    sb_element_set(arena, &root, "camera", camera == SB_NONE ? NULL : blend->objects.at[camera].name);
    sb_blend_survey_bricks(blend);
    for (uint32_t i = 0; i < blend->objects.count; i++)
        if (blend->objects.at[i].parent == SB_NONE) {
            sb_xml object = describe_object(blend, i);
            SB_PUSH(arena, &root.children, object);
        }
    SB_EACH (const sb_xml, action, blend->actions)
        SB_PUSH(arena, &root.children, *action);
    return root;
}

// Counts every brick in the file, whether or not it is in a scene.
static void count_bricks(sb_sdna_file *file, uint32_t counts[3]) {
    sb_records objects = sb_sdna_all(file, "OB");
    SB_EACH (const sb_sdna_record, object, objects) {
        counts[0] += sb_record_list(*object, "sensors").count;
        counts[1] += sb_record_list(*object, "controllers").count;
        counts[2] += sb_record_list(*object, "actuators").count;
    }
}

static bool is_whole(sb_blend *blend) {
    sb_sdna_file *tangled = blend->file->tangled ? blend->file : NULL;
    SB_EACH (const sb_blend_library, library, blend->libraries)
        if (library->file && library->file->tangled)
            tangled = library->file;
    if (tangled)
        return sb_import_refuse(blend->importer, SB_DIAG_DAMAGED, sb_in_file(tangled->path),
                                "a list runs in a ring, or is used far more often than a file of this size could");
    if (!blend->cutting_steps)
        sb_warn(blend->diags, SB_DIAG_LIMIT, sb_in_file(blend->file->path),
                "concave faces have too many corners; some are cut as if they were convex");
    return !blend->failed;
}

static uint32_t read_file(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes bytes) {
    const sb_map empty = {.arena = arena};
    const char *copies = sb_option_get(importer->options, "copies");
    sb_sdna_fault fault;
    sb_blend blend = {.importer = importer,
                      .arena = arena,
                      .diags = importer->diags,
                      .file = sb_sdna_open(arena, path, bytes, &fault),
                      .library_paths = empty,
                      .object_numbers = empty,
                      .object_names = {arena, .ignore_case = true},
                      .looks.names = empty,
                      .meshes = empty,
                      .mesh_names = empty,
                      .images = empty,
                      .cutting_steps = CUTTING_STEPS,
                      .action_numbers = empty,
                      .action_names = empty,
                      .material_actions = empty,
                      .bricks = empty,
                      .feeds = empty};
    if (!blend.file) {
        sb_import_refuse(importer, fault.code, sb_at_byte(path, fault.offset), "%s", fault.message);
        return SB_NONE;
    }
    if (copies && (!*copies || strspn(copies, "0123456789") != strlen(copies) || strlen(copies) > 9)) {
        sb_fail(importer->diags, SB_DIAG_BAD_VALUE, SB_NOWHERE, "the option copies=%.200s needs a whole number",
                copies);
        return SB_NONE;
    }
    if (blend.file->version < 250)
        sb_warn(blend.diags, SB_DIAG_UNSUPPORTED, sb_in_file(path),
                "the file is from Blender 2.%u; its animation is lost unless it is first saved by 2.50 to 2.79",
                blend.file->version % 100);
    if (!choose_scene(&blend))
        return SB_NONE;
    add_objects(&blend);
    if (blend.failed || !link_objects(&blend))
        return SB_NONE;
    uint32_t counts[3] = {0};
    count_bricks(blend.file, counts);
    sb_xml root = describe_scene(&blend);
    return is_whole(&blend) ? sb_bricks_build(importer, arena, &root, path, &blend.looks, counts) : SB_NONE;
}

static uint32_t read_blend(sb_importer *importer, const char *path) {
    sb_arena *arena = sb_arena_child(importer->arena);
    sb_bytes bytes;
    uint32_t asset = sb_import_bytes(importer, arena, path, &bytes) ? read_file(importer, arena, path, bytes) : SB_NONE;
    sb_arena_free(arena);
    return asset;
}

const sb_format sb_format_blend = {
    .name = "blend",
    .title = "Blender 2.50 to 2.79, with logic bricks",
    .extensions = "blend",
    .read = read_blend,
    .options =
        (const sb_format_option[]){{"scene", "NAME", "which scene to read, if not the one that the game starts in"},
                                   {"copies", "N", "how many of each object can be added at once; 32"},
                                   {0}},
};
