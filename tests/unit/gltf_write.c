// A scene with one of everything, written as glTF and read back: by its extras, and by its keyframes alone.
#include "support/support.h"

#include "base/hash.h"
#include "builder/mesh.h"
#include "image/image.h"

#define RUN_S 4

static const sb_vec3 along_x = {1, 0, 0}, along_y = {0, 1, 0};

static uint32_t add_image(sb_scene *scene, const char *name, sb_rgba texel) {
    sb_image image = {.name = name, .data = sb_png_encode(scene->arena, &(sb_picture){1, 1, &texel})};
    return SB_PUSH(scene->arena, &scene->images, image);
}

// Materials 0 to 2, and a mesh with a triangle, a line and a point.
static void add_shared(sb_scene *scene) {
    sb_material lamp = sb_material_default(), skin = lamp, glow = lamp;
    lamp.name = "lamp";
    lamp.image = add_image(scene, "day.png", (sb_rgba){200, 100, 0, 255});
    lamp.night_image = add_image(scene, "night.png", (sb_rgba){0, 0, 50, 255});
    lamp.emissive[0] = 0.5F;
    skin.name = "skin";
    skin.color[1] = 0.25F;
    glow.name = "glow";
    glow.alpha_mode = SB_ALPHA_ADD;
    glow.glow_half_distance_m = 200;
    glow.glow_exponent = 4;
    SB_PUSH(scene->arena, &scene->materials, lamp);
    SB_PUSH(scene->arena, &scene->materials, skin);
    SB_PUSH(scene->arena, &scene->materials, glow);

    sb_mesh mesh = {.name = "shape"};
    for (uint32_t i = 0; i < 3; i++) {
        sb_vertex vertex = {.normal = {0, 0, 1}};
        vertex.position[i] = 1;
        SB_PUSH(scene->arena, &mesh.vertices, vertex);
        SB_PUSH(scene->arena, &mesh.colors, (sb_rgba){1, 128, 255, 255});
    }
    for (uint32_t kind = SB_TRIANGLES; kind <= SB_POINTS; kind++) {
        for (uint32_t i = 0; i < 3 - kind; i++)
            SB_PUSH(scene->arena, &mesh.indices, i);
        sb_mesh_close_part(scene->arena, &mesh, (sb_primitive)kind, kind == SB_POINTS ? 2 : 0);
    }
    SB_PUSH(scene->arena, &scene->meshes, mesh);
}

static sb_node *add_part(sb_builder *b, const char *name, uint32_t parent) {
    uint32_t node = sb_add_node(b, name, parent);
    b->asset.nodes.at[node].mesh = 0;
    b->asset.nodes.at[node].rest.origin = (sb_vec3){0, 0, 1 + node};
    return &b->asset.nodes.at[node];
}

// Drives the node that was added last.
static void drive(sb_builder *b, sb_channel channel, sb_vec3 axis, const char *formula) {
    sb_add_driver(b, b->asset.nodes.count - 1, channel, axis, sb_formula_of(b, "%s", formula));
}

static uint32_t add_lamp(sb_scene *scene) {
    sb_builder b = sb_builder_begin(scene, "lamp");
    add_part(&b, "arm", SB_NONE)->rest.y = (sb_vec3){0.5, 2, 0.25};
    drive(&b, SB_CHANNEL_TURN, along_x, "value + delta * (3 + speed)");
    add_part(&b, "bulb", 0)->rest.x = (sb_vec3){-2, 0, 0};
    drive(&b, SB_CHANNEL_VISIBLE, along_x, "mod[time, 1] < 0.5");
    drive(&b, SB_CHANNEL_EMISSION, along_x, "elapsed > 1");
    return sb_builder_finish(&b);
}

static sb_scene *everything(fixture *f) {
    sb_scene *scene = sb_scene_new(f->arena);
    add_shared(scene);
    uint32_t lamp = add_lamp(scene);
    sb_builder b = sb_builder_begin(scene, "everything");
    sb_add_computed(&b, "phase", sb_formula_of(&b, "elapsed * 0.7"));
    add_part(&b, "tumbler", SB_NONE);
    static const char *const quaternion[] = {"sin[phase]", "0.3", "phase - 1", "cos[3 * phase]"};
    for (uint32_t i = 0; i < 4; i++)
        drive(&b, (sb_channel)(SB_CHANNEL_QUAT_X + i), (sb_vec3){0}, quaternion[i]);
    add_part(&b, "belt", 0);
    drive(&b, SB_CHANNEL_MOVE, (sb_vec3){1, 2, 0}, "sin[2 * phase]");
    drive(&b, SB_CHANNEL_TEXTURE_SHIFT, along_y, "phase");
    drive(&b, SB_CHANNEL_OPACITY, along_x, "1 - elapsed / 8");
    add_part(&b, "mirror", SB_NONE)->inside_out = true;
    drive(&b, SB_CHANNEL_SCALE, along_x, "elapsed - 2.01");
    add_part(&b, "far", SB_NONE)->near_m = 100;
    add_part(&b, "belt", SB_NONE)->facing = SB_FACING_UPRIGHT;
    SB_PUSH(b.arena, &b.asset.views, (sb_view){"driver", 4, 0.75});
    for (uint32_t i = 0; i < 3; i++)
        sb_add_placement(&b, sb_sprintf(b.arena, "lamp%u", i), i ? 4 : 0, lamp);
    sb_bind(&b, 1, "speed", sb_formula_of(&b, "phase + random[0, 1, 1]"));
    SB_PUSH(b.arena, &b.asset.placements.at[2].overrides, (sb_material_override){0, 1});
    return finish_scene(f, &b);
}

// Sums over all that is drawn, which do not depend on how the scene is laid out.
typedef struct figures {
    sb_vec3 corners, facing;
    double green, alpha, emission, v;
} figures;

static figures figures_of(sb_instance *instance) {
    const sb_model *model = sb_instance_model(instance);
    figures sum = {0};
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);) {
        const sb_mesh *mesh = sb_model_mesh(model, draw.mesh);
        SB_EACH (const sb_part, part, mesh->parts) {
            const sb_material *material = sb_model_material(model, sb_draw_material(model, &draw, part));
            sb_vec3 p[3] = {{0}};
            for (uint32_t i = 0; i < part->index_count; i++) {
                const sb_vertex *vertex = &mesh->vertices.at[mesh->indices.at[part->first_index + i]];
                p[i] = sb_affine_point(&draw.pose->world, sb_vec3_load(vertex->position));
                sum.corners = sb_add(sum.corners, p[i]);
                sum.v += material->image == SB_NONE ? 0 : vertex->uv[1] + draw.pose->uv_offset[1];
            }
            sb_vec3 normal = sb_cross(sb_sub(p[1], p[0]), sb_sub(p[2], p[0]));
            if (part->primitive == SB_TRIANGLES)
                sum.facing = sb_add(sum.facing, sb_scale(normal, draw.pose->reversed ? -1 : 1));
            sum.green += material->color[1] * draw.pose->color[1];
            sum.alpha += material->color[3] * draw.pose->color[3];
            sum.emission += material->emissive[0] * draw.pose->emission;
        }
    }
    return sum;
}

static void assert_alike(figures a, figures b, double tolerance) {
    assert_vec3(a.corners, b.corners.x, b.corners.y, b.corners.z, tolerance);
    assert_vec3(a.facing, b.facing.x, b.facing.y, b.facing.z, tolerance);
    assert_near(a.green, b.green, tolerance);
    assert_near(a.alpha, b.alpha, tolerance);
    assert_near(a.emission, b.emission, tolerance);
    assert_near(a.v, b.v, tolerance);
}

static sb_bytes write_run(fixture *f, const sb_scene *scene, const char *path) {
    f->options.has_duration = true;
    f->options.duration_s = RUN_S;
    return export_file(f, scene, path);
}

static void the_first_clip_shows_what_the_runtime_does(void **state) {
    fixture *f = *state;
    sb_scene *scene = everything(f);
    write_run(f, scene, "out.glb");
    f->options = (sb_options){.options = &(sb_option){"extras", "off"}, .option_count = 1};
    sb_run original = start_run(f, scene), played = start_run(f, import_file(f, "out.glb"));
    for (int step = 0; step <= RUN_S * 64; step++) {
        set_input(&played, "clip.drive", step / 64.0 / RUN_S + 1e-12);
        sb_run_step(&original);
        sb_run_step(&played);
        assert_alike(figures_of(played.instance), figures_of(original.instance), 2e-3); // some sixty corners
    }
}

static void extras_bring_the_behaviour_back(void **state) {
    fixture *f = *state;
    sb_scene *scene = everything(f);
    write_run(f, scene, "out.gltf");
    sb_scene *back = import_file(f, "out.gltf");
    sb_run original = start_run(f, scene), played = start_run(f, back);
    for (int step = 0; step < 3 * RUN_S * 64; step++) {
        sb_run *runs[] = {&original, &played};
        for (size_t i = 0; i < 2; i++) {
            set_input(runs[i], "speed", step / 100.0);
            set_input(runs[i], "cameraDistance", step);
            sb_run_step(runs[i]);
        }
        assert_alike(figures_of(played.instance), figures_of(original.instance), 1e-3);
    }

    const sb_asset *asset = sb_scene_main(back);
    assert_int_equal(back->assets.count, 3); // the lamp with another skin is an asset of its own
    assert_true(asset->nodes.count == 5 && asset->placements.count == 3 && asset->clips.count == 0);
    assert_string_equal(asset->views.at[0].name, "driver");
    const sb_node *seat = &asset->nodes.at[asset->views.at[0].node];
    assert_true(strcmp(seat->name, "belt") == 0 && seat->facing == SB_FACING_UPRIGHT);
    const sb_mesh *mesh = &back->meshes.at[seat->mesh];
    assert_memory_equal(mesh->colors.at, scene->meshes.at[0].colors.at, 3 * sizeof(sb_rgba));
    const sb_material *lamp = &back->materials.at[mesh->parts.at[0].material];
    const sb_material *glow = &back->materials.at[mesh->parts.at[2].material];
    assert_memory_equal(back->images.at[lamp->night_image].data.at, scene->images.at[1].data.at,
                        scene->images.at[1].data.count);
    assert_true(glow->alpha_mode == SB_ALPHA_ADD && glow->glow_half_distance_m == 200 && glow->glow_exponent == 4);
    assert_int_equal(sb_diags_tally(f->diags, SB_WARNING), 0);
}

static void the_same_scene_gives_the_same_bytes(void **state) {
    fixture *f = *state;
    sb_bytes first = export_file(f, everything(f), "a.glb");
    f->options.threads = 1;
    assert_true(sb_str_equal(sb_str_of_bytes(first), sb_str_of_bytes(export_file(f, everything(f), "b.glb"))));
}

// Digits are swapped for digits, so that the JSON still parses and the fault reaches what lies behind it.
static void a_damaged_file_gives_a_valid_scene_or_a_reason(void **state) {
    fixture *f = *state;
    f->options.has_duration = true;
    f->options.duration_s = 0.25;
    sb_bytes good = export_file(f, everything(f), "good.glb");
    add_binary_file(f, "bad.glb", good);
    sb_bytes bad = SB_LAST(f->files).bytes;
    uint64_t random = 1;
    for (int round = 0; round < 300; round++) {
        memcpy(bad.at, good.at, good.count);
        for (int changes = 0; changes < 1 + round % 8;) {
            uint8_t *byte = &bad.at[sb_random_next(&random) % bad.count];
            if (sb_is_digit((char)*byte) || *byte >= 0x80) {
                *byte = (uint8_t)(*byte >= 0x80 ? sb_random_next(&random) : '1' + sb_random_next(&random) % 9);
                changes++;
            }
        }
        f->options = (sb_options){.options = &(sb_option){"extras", round % 2 ? "on" : "off"}, .option_count = 1};
        sb_scene_free(try_import(f, "bad.glb"));
    }
    assert_null(strstr(diags_text(f), "[internal]"));
    assert_reported(f, "--option extras=off reads the file without it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_first_clip_shows_what_the_runtime_does),
        TEST(extras_bring_the_behaviour_back),
        TEST(the_same_scene_gives_the_same_bytes),
        TEST(a_damaged_file_gives_a_valid_scene_or_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
