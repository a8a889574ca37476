// Scenes, and how they look: their nodes, worlds, lamps and views.
#include "formats/bricks/build.h"

#include "base/color.h"

#define NEAREST_M 0.1

static double number_of(const sb_xml *element, const char *name, double fallback) {
    return sb_attribute_number(element, name, fallback);
}

static void read_color(const sb_xml *element, const char *name, double fallback, double (*convert)(double),
                       float out[3]) {
    sb_vec3 color = sb_attribute_vector(element, name, (sb_vec3){fallback, fallback, fallback});
    sb_vec3_store(out, (sb_vec3){convert(color.x), convert(color.y), convert(color.z)});
}

static double as_share(double x) {
    return sb_clamp(x, 0, 1);
}

// ---- Lamps and worlds

void sb_build_lamps(sb_bricks_builder *b, const sb_brick_copy *copy) {
    SB_EACH (const sb_xml, element, copy->prototype->element->children) {
        if (!sb_xml_is_nocase(element, "lamp"))
            continue;
        double falloff[2] = {0}, outer = cos(sb_clamp(number_of(element, "cone", 45), 0, 180) * SB_DEGREE / 2);
        sb_attribute_numbers(element, "falloff", falloff, 2);
        sb_lamp lamp = {.kind = sb_attribute_choice(element, "kind", "point spot sun sky", SB_LAMP_POINT),
                        .linear = (float)fmax(falloff[0], 0),
                        .quadratic = (float)fmax(falloff[1], 0),
                        .range_m = (float)fmax(number_of(element, "range", 0), 0),
                        .cos_inner = (float)(outer + (1 - outer) * as_share(number_of(element, "softness", 0.15))),
                        .cos_outer = (float)outer};
        read_color(element, "color", 1, sb_linear_of_srgb, lamp.color);
        sb_vec3_store(lamp.color, sb_scale(sb_vec3_load(lamp.color), number_of(element, "energy", 1)));
        SB_PUSH(b->builder.arena, &b->builder.asset.nodes.at[copy->node].lamps, lamp);
    }
}

static void add_world(sb_bricks_builder *b, const sb_xml *element, uint32_t signal) {
    double mist[2] = {0};
    sb_attribute_numbers(element, "mist", mist, 2);
    sb_ambience world = {.signal = signal, .fog = {.start_m = (float)mist[0], .end_m = (float)mist[1]}};
    read_color(element, "color", 0.25, as_share, world.color);
    read_color(element, "ambient", 0, sb_linear_of_srgb, world.ambient);
    memcpy(world.fog.color, world.color, sizeof world.color);
    SB_PUSH(b->builder.arena, &b->builder.asset.worlds, world);
}

// ---- Scenes

bool sb_collect_scenes(sb_bricks_builder *b) {
    SB_PUSH(b->arena, &b->scenes,
            (sb_brick_scene_use){.element = b->root, .name = sb_xml_get_or(b->root, "scene", "main")});
    SB_EACH (const sb_xml, element, b->root->children) {
        if (!sb_xml_is_nocase(element, "scene"))
            continue;
        if (b->scenes.count == SB_LIMIT_BRICKS_SCENES)
            return SB_REPORT_LIMIT(b->diags, element->where, SB_LIMIT_BRICKS_SCENES, "scenes");
        SB_PUSH(b->arena, &b->scenes,
                (sb_brick_scene_use){.element = element, .name = sb_xml_get_or(element, "name", "")});
    }
    return true;
}

uint32_t sb_brick_scene_find(const sb_bricks_builder *b, const char *name) {
    for (uint32_t i = 0; i < b->scenes.count; i++)
        if (strcmp(b->scenes.at[i].name, name) == 0)
            return i;
    return SB_NONE;
}

// The first scene can come back as an overlay too, but only if an actuator says so.
static bool may_be_laid_over(const sb_bricks_builder *b, const sb_brick_scene_use *scene) {
    SB_EACH (const sb_brick_prototype, p, b->prototypes)
        SB_EACH (const sb_xml, actuator, p->lists[SB_BRICK_ACTUATORS]->children)
            if (sb_attribute_choice(actuator, "do", "overlay background", SB_NONE) != SB_NONE &&
                (scene != b->scenes.at || sb_attribute_is(actuator, "scene", scene->name)))
                return true;
    return false;
}

// A single scene needs no nodes or variables of its own.
void sb_build_scene_nodes(sb_bricks_builder *b, uint32_t root) {
    SB_EACH (sb_brick_scene_use, use, b->scenes) {
        const sb_xml *world = sb_xml_child(use->element, "world");
        sb_brick_scene scene = {.role_signal = SB_NONE, .outer_signal = SB_NONE, .inner_signal = SB_NONE};
        use->node = root;
        if (b->scenes.count > 1) {
            const char *name = sb_sprintf(b->arena, "scene.%s", use->name);
            use->node = sb_build_node(b, name, root);
            scene.role_signal = sb_build_variable(b, name, use == b->scenes.at);
            sb_build_variable(b, sb_sprintf(b->arena, "%s.main", name), use == b->scenes.at);
            sb_build_driver(b, use->node, SB_CHANNEL_VISIBLE, (sb_vec3){0}, scene.role_signal);
            if (may_be_laid_over(b, use)) {
                scene.outer_signal = sb_build_pose(b, use->node, (sb_vec3){0}, SB_QUAT_IDENTITY, (sb_vec3){1, 1, 1});
                use->node = sb_build_node(b, sb_sprintf(b->arena, "%s.view", name), use->node);
                scene.inner_signal = sb_build_pose(b, use->node, (sb_vec3){0}, SB_QUAT_IDENTITY, (sb_vec3){1, 1, 1});
            }
            SB_PUSH(b->arena, &b->data.scenes, scene);
        }
        if (world)
            add_world(b, world, b->scenes.count > 1 ? scene.role_signal + 1 : SB_NONE);
    }
}

// ---- Views

static uint32_t camera_of(sb_bricks_builder *b, const sb_xml *scene) {
    const char *name = sb_xml_get(scene, "camera");
    uint32_t prototype = name ? sb_brick_prototype_find(b, scene, sb_str_of(name)) : SB_NONE;
    return prototype == SB_NONE ? SB_NONE : b->prototypes.at[prototype].object;
}

static sb_view view_of(const sb_brick_copy *copy) {
    const sb_xml *element = copy->prototype->element;
    double aspect = sb_clamp(number_of(element, "aspect", 0), 0, 1000);
    double half_height_m = fmax(number_of(element, "height", 0), 0) / 2;
    return (sb_view){.name = copy->name,
                     .node = copy->node,
                     .fov_y_rad = sb_clamp(number_of(element, "fov", 45), 1, 170) * SB_DEGREE,
                     .half_width_m = half_height_m * (aspect > 0 ? aspect : 1),
                     .half_height_m = half_height_m,
                     .aspect = aspect};
}

// How near and how far a scene's meshes are from its camera at the start.
static void measure_depth(const sb_bricks_builder *b, uint32_t index, sb_brick_scene *scene) {
    sb_affine to_camera = SB_AFFINE_IDENTITY;
    sb_vec3 position, scale;
    sb_quat rotation;
    sb_affine_decompose(&b->copies.at[scene->camera].world, &position, &rotation, &scale);
    sb_affine place = sb_affine_compose(position, rotation, (sb_vec3){1, 1, 1});
    sb_affine_invert(&place, &to_camera);
    scene->near_m = INFINITY;
    for (uint32_t i = 0; i < b->copies.count; i++) {
        const sb_brick_object *object = &b->data.objects.at[i];
        sb_affine seen = sb_affine_mul(&to_camera, &b->copies.at[i].world);
        sb_box box = SB_BOX_EMPTY;
        if (object->scene == index && b->copies.at[i].root == SB_NONE && *b->copies.at[i].prototype->looks.at[0])
            sb_box_add_box(&box, &object->box, &seen);
        if (box.min.z < -NEAREST_M) {
            scene->near_m = fmin(scene->near_m, fmax(-box.max.z, NEAREST_M));
            scene->far_m = fmax(scene->far_m, -box.min.z);
        }
    }
    scene->far_m = fmax(scene->far_m, 1);
    scene->near_m = fmin(scene->near_m, scene->far_m);
}

// The machine fits one scene's picture to another's by their cameras.
static void note_cameras(sb_bricks_builder *b) {
    for (uint32_t i = 0; i < b->copies.count; i++) {
        sb_view view = view_of(&b->copies.at[i]);
        sb_brick_object *object = &b->data.objects.at[i];
        object->orthographic = view.half_height_m > 0;
        object->half_width =
            (object->orthographic ? view.half_height_m : tan(view.fov_y_rad / 2)) * (view.aspect > 0 ? view.aspect : 1);
    }
    for (uint32_t i = 0; i < b->scenes.count; i++) {
        sb_brick_scene *scene = &b->data.scenes.at[i];
        scene->camera = camera_of(b, b->scenes.at[i].element);
        scene->camera_node = scene->camera == SB_NONE ? SB_NONE : b->copies.at[scene->camera].node;
        if (scene->camera != SB_NONE)
            measure_depth(b, i, scene);
    }
}

void sb_build_views(sb_bricks_builder *b) {
    sb_asset *asset = &b->builder.asset;
    uint32_t first = camera_of(b, b->root);
    if (first != SB_NONE)
        SB_PUSH(b->builder.arena, &asset->views, view_of(&b->copies.at[first]));
    asset->interior = first != SB_NONE;
    for (uint32_t i = 0; i < b->copies.count && b->copies.at[i].root == SB_NONE; i++) {
        const sb_xml *element = b->copies.at[i].prototype->element;
        if (i != first && (sb_xml_get(element, "fov") || sb_xml_get(element, "height")))
            SB_PUSH(b->builder.arena, &asset->views, view_of(&b->copies.at[i]));
    }
    if (b->data.scenes.count)
        note_cameras(b);
}
