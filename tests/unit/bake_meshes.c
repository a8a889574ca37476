// Merging, packing and generated levels of detail.
#include "support/support.h"

#include "builder/mesh.h"
#include "builder/meshopt.h"
#include "builder/vertices.h"

#define TOLERANCE_M 1e-4

enum { RED, GREEN, GLASS };

static sb_builder begin(fixture *f) {
    sb_scene *scene = sb_scene_new(f->arena);
    for (int m = RED; m <= GLASS; m++) {
        sb_material material = sb_material_default();
        material.color[m == GLASS ? 3 : m] = 0.5F;
        SB_PUSH(scene->arena, &scene->materials, material);
    }
    return sb_builder_begin(scene, "test");
}

static sb_scene *baked(fixture *f, const sb_scene *scene, sb_bake_plan plan) {
    sb_scene *copy = sb_scene_copy(f->arena, scene);
    plan.tolerance_m = TOLERANCE_M;
    sb_bake(copy, &plan, f->diags);
    const char *problem = sb_scene_validate(f->arena, copy);
    assert_string_equal(problem ? problem : "", "");
    return sb_scene_copy(f->arena, copy);
}

static uint32_t add_mesh_node(sb_builder *b, const char *name, uint32_t parent, sb_mesh mesh) {
    uint32_t node = sb_add_node(b, name, parent);
    b->asset.nodes.at[node].mesh = SB_PUSH(b->arena, &b->scene->meshes, mesh);
    return node;
}

// A triangle that faces +Z, at this depth.
static uint32_t add_plate(sb_builder *b, const char *name, uint32_t parent, uint32_t material, double z) {
    sb_mesh mesh = {name};
    for (uint32_t i = 0; i < 3; i++) {
        SB_PUSH(b->arena, &mesh.vertices, (sb_vertex){{i == 1, i == 2, 0}, {0, 0, 1}});
        SB_PUSH(b->arena, &mesh.indices, i);
    }
    sb_mesh_close_part(b->arena, &mesh, SB_TRIANGLES, material);
    uint32_t node = add_mesh_node(b, name, parent, mesh);
    b->asset.nodes.at[node].rest.origin.z = z;
    return node;
}

// Of radius 1, with a seam in its texture, two poles, and each half in its own material. No two faces share a vertex.
static sb_mesh globe(sb_arena *arena, uint32_t rings, bool faceted) {
    static const uint32_t corners[6][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 0}, {0, 1}, {1, 1}};
    sb_mesh mesh = {"globe"};
    for (uint32_t ring = 0; ring < rings; ring++) {
        for (uint32_t i = 0; i < 2 * rings * 6; i++) {
            uint32_t row = ring + corners[i % 6][0], column = i / 6 + corners[i % 6][1];
            double down = SB_PI * row / rings, round = SB_PI * (column % (2 * rings)) / rings;
            sb_vertex vertex = {.uv = {(float)column / (float)(2 * rings), (float)row / (float)rings}};
            sb_vec3_store(vertex.position, (sb_vec3){sin(down) * cos(round), cos(down), sin(down) * sin(round)});
            memcpy(vertex.normal, faceted && i % 6 ? SB_LAST(mesh.vertices).normal : vertex.position,
                   sizeof vertex.normal);
            uint32_t added = SB_PUSH(arena, &mesh.vertices, vertex);
            SB_PUSH(arena, &mesh.indices, added);
        }
        sb_mesh_close_part(arena, &mesh, SB_TRIANGLES, ring < rings / 2 ? RED : GREEN);
    }
    return mesh;
}

static const sb_mesh *mesh_of(const sb_scene *scene, uint32_t node) {
    uint32_t mesh = sb_scene_main(scene)->nodes.at[node].mesh;
    return mesh == SB_NONE ? NULL : &scene->meshes.at[mesh];
}

static void still_parts_merge_by_material_and_keep_their_names(void **state) {
    sb_builder b = begin(*state);
    add_plate(&b, "a", SB_NONE, RED, 1);
    add_plate(&b, "b", SB_NONE, GREEN, 2);
    add_plate(&b, "c", 1, RED, 3);
    sb_scene *scene = baked(*state, finish_scene(*state, &b),
                            (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true});

    assert_string_equal(sb_scene_main(scene)->nodes.at[2].name, "c");
    assert_string_equal(sb_metadata_get(&sb_scene_main(scene)->nodes.at[0].metadata, "joined"), "b, c");
    assert_int_equal(scene->meshes.count, 1);
    const sb_mesh *mesh = mesh_of(scene, 0);
    assert_int_equal(mesh->parts.count, 2);
    assert_int_equal(mesh->parts.at[0].index_count, 6);
    assert_near(mesh->vertices.at[mesh->indices.at[3]].position[2], 4, 0);
}

static void layers_in_one_plane_keep_their_order(void **state) {
    sb_builder b = begin(*state);
    add_plate(&b, "panel", SB_NONE, RED, 1);
    add_plate(&b, "decal", SB_NONE, GREEN, 1);
    add_plate(&b, "letter", SB_NONE, RED, 1);
    uint32_t lamp = add_plate(&b, "lamp", SB_NONE, GREEN, 1);
    sb_add_driver(&b, lamp, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_formula_of(&b, "doors"));
    uint32_t rim = add_plate(&b, "rim", SB_NONE, RED, 1);
    sb_scene *scene = baked(*state, finish_scene(*state, &b),
                            (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true});

    for (uint32_t node = 0; node <= rim; node++)
        assert_int_equal(sb_mesh_triangles(mesh_of(scene, node)), 1);
}

static void a_mesh_with_layers_keeps_the_order_of_its_materials(void **state) {
    sb_builder b = begin(*state);
    add_plate(&b, "wall", SB_NONE, RED, 0);
    uint32_t sign = add_plate(&b, "sign", SB_NONE, GREEN, 1);
    sb_mesh *mesh = &SB_LAST(b.scene->meshes);
    for (uint32_t i = 0; i < 3; i++)
        SB_PUSH(b.arena, &mesh->indices, i);
    sb_mesh_close_part(b.arena, mesh, SB_TRIANGLES, RED);
    sb_scene *scene = baked(*state, finish_scene(*state, &b), (sb_bake_plan){.merge = true, .group_parts = true});

    assert_non_null(mesh_of(scene, sign));
    assert_int_equal(mesh_of(scene, sign)->parts.at[0].material, GREEN);
}

static void what_differs_in_motion_range_or_blending_stays_apart(void **state) {
    sb_builder b = begin(*state);
    add_plate(&b, "body", SB_NONE, RED, 0);
    uint32_t door = add_plate(&b, "door", 0, RED, 1), handle = add_plate(&b, "handle", door, RED, 1);
    uint32_t far = add_plate(&b, "far", 0, RED, 3), glass = add_plate(&b, "glass", 0, GLASS, 4);
    uint32_t seat = add_plate(&b, "seat", 0, RED, 5), again = sb_add_node(&b, "seat", 0);
    sb_add_driver(&b, door, SB_CHANNEL_MOVE, (sb_vec3){1, 0, 0}, sb_formula_of(&b, "doors"));
    b.asset.nodes.at[far].near_m = 100;
    b.asset.nodes.at[again].mesh = b.asset.nodes.at[seat].mesh;
    sb_scene *scene = baked(*state, finish_scene(*state, &b),
                            (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true});

    assert_int_equal(sb_mesh_triangles(mesh_of(scene, 0)), 1);
    assert_int_equal(sb_mesh_triangles(mesh_of(scene, door)), 2);
    assert_null(mesh_of(scene, handle));
    assert_non_null(mesh_of(scene, far));
    assert_non_null(mesh_of(scene, glass));
    assert_ptr_equal(mesh_of(scene, seat), mesh_of(scene, again));
}

static void what_the_pointer_works_stays_apart(void **state) {
    sb_builder b = begin(*state);
    add_plate(&b, "desk", SB_NONE, RED, 0);
    uint32_t button = add_plate(&b, "Button", 0, RED, 1);
    add_plate(&b, "label", button, RED, 1);
    add_plate(&b, "drawer", 0, RED, 3);
    sb_input_named(&b, SB_STR("hover.button"));
    sb_scene *scene = baked(*state, finish_scene(*state, &b),
                            (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true});

    assert_string_equal(sb_metadata_get(&sb_scene_main(scene)->nodes.at[0].metadata, "joined"), "drawer");
    assert_int_equal(sb_mesh_triangles(mesh_of(scene, button)), 2);
}

static void copies_of_a_large_mesh_stay_equal_for_the_package_to_share(void **state) {
    sb_builder b = begin(*state);
    add_mesh_node(&b, "left", SB_NONE, globe(b.arena, 8, false));
    add_mesh_node(&b, "right", SB_NONE, globe(b.arena, 8, false));
    b.asset.nodes.at[1].rest.origin.x = 3;
    sb_scene *scene = baked(*state, finish_scene(*state, &b),
                            (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true});

    const sb_mesh *left = mesh_of(scene, 0), *right = mesh_of(scene, 1);
    assert_non_null(right);
    assert_memory_equal(left->vertices.at, right->vertices.at, left->vertices.count * sizeof(sb_vertex));
}

static void packing_welds_and_stays_within_the_tolerance_at_any_scale(void **state) {
    for (int scale = 1; scale <= 1000; scale *= 10) {
        sb_builder b = begin(*state);
        sb_mesh source = globe(b.arena, 16, false);
        source.parts.at[0].material = source.parts.at[1].material = GLASS; // whose faces keep their order
        add_mesh_node(&b, "globe", SB_NONE, source);
        b.asset.nodes.at[0].rest = sb_affine_compose((sb_vec3){0}, SB_QUAT_IDENTITY, (sb_vec3){scale, scale, scale});
        sb_scene *once = baked(*state, finish_scene(*state, &b),
                               (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true});
        const sb_mesh *mesh = mesh_of(once, 0),
                      *again = mesh_of(
                          baked(*state, once, (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true}),
                          0);

        assert_int_equal(mesh->vertices.count, 17 * 33);
        assert_memory_equal(mesh->vertices.at, again->vertices.at, mesh->vertices.count * sizeof(sb_vertex));
        for (uint32_t i = 0; i < source.indices.count; i++) {
            const sb_vertex *was = &source.vertices.at[i], *is = &mesh->vertices.at[mesh->indices.at[i]];
            assert_near(sb_length(sb_sub(sb_vec3_load(was->position), sb_vec3_load(is->position))) * scale, 0,
                        TOLERANCE_M);
            assert_near(sb_length(sb_sub(sb_vec3_load(was->normal), sb_vec3_load(is->normal))), 0, 3e-4);
            assert_near(was->uv[0], is->uv[0], 1e-5);
        }
    }
}

// A flat grid of squares in a scattered order, which every seventh square then covers again with other coordinates.
static sb_mesh scattered_grid(sb_arena *arena, uint32_t material) {
    static const uint32_t corners[6][2] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    enum { SIDE = 20, SQUARES = SIDE * SIDE };
    sb_mesh mesh = {.name = "grid"};
    for (uint32_t layer = 0; layer < 2; layer++) {
        for (uint32_t i = 0; i < SQUARES; i += layer ? 7 : 1) {
            for (uint32_t k = 0, square = i * 173 % SQUARES; k < 6; k++) {
                uint32_t x = square % SIDE + corners[k][0], y = square / SIDE + corners[k][1];
                sb_vertex vertex = {.position = {(float)x, (float)y}, .normal = {0, 0, 1}, .uv = {(float)layer}};
                uint32_t added = SB_PUSH(arena, &mesh.vertices, vertex);
                SB_PUSH(arena, &mesh.indices, added);
            }
        }
    }
    sb_mesh_close_part(arena, &mesh, SB_TRIANGLES, material);
    return mesh;
}

static const sb_mesh *packed(fixture *f, sb_mesh mesh) {
    sb_builder b = begin(f);
    add_mesh_node(&b, "part", SB_NONE, mesh);
    return mesh_of(
        baked(f, finish_scene(f, &b), (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true}), 0);
}

static double cache_misses(fixture *f, const sb_mesh *mesh) {
    return sb_cache_misses(f->arena, mesh->indices.at, mesh->indices.count, mesh->vertices.count);
}

static void faces_are_ordered_for_the_cache_but_decals_stay_on_top(void **state) {
    fixture *f = *state;
    sb_mesh source = scattered_grid(f->arena, RED);
    const sb_mesh *mesh = packed(f, source), *glass = packed(f, scattered_grid(f->arena, GLASS));
    assert_int_equal(mesh->indices.count, source.indices.count);
    assert_true(cache_misses(f, mesh) < 0.75 * cache_misses(f, glass));
    for (uint32_t i = 0; i < source.indices.count; i++) {
        assert_memory_equal(&glass->vertices.at[glass->indices.at[i]], &source.vertices.at[i], sizeof(sb_vertex));
        assert_true(mesh->vertices.at[mesh->indices.at[i]].uv[0] == source.vertices.at[i].uv[0]);
    }
}

static void streams_follow_their_vertices_through_merging_and_welding(void **state) {
    enum { SETS = 20 }; // more than the library compares at once
    sb_builder b = begin(*state);
    add_plate(&b, "bare", SB_NONE, RED, 0);
    add_plate(&b, "mapped", SB_NONE, RED, 0);
    for (uint32_t set = 1; set <= SETS; set++) {
        sb_stream *stream = sb_mesh_add_stream(b.arena, &b.scene->meshes.at[1], SB_ATTRIBUTE_UV, set);
        sb_mesh_pad(b.arena, &b.scene->meshes.at[1]);
        stream->values.at[5] = set == SETS ? 0.5F : 0;
    }
    const sb_mesh *mesh = mesh_of(baked(*state, finish_scene(*state, &b),
                                        (sb_bake_plan){.merge = true, .group_parts = true, .pack_meshes = true}),
                                  0);
    assert_memory_equal(mesh->indices.at, ((uint32_t[]){0, 1, 2, 0, 1, 3}), 6 * sizeof(uint32_t));
    assert_memory_equal(sb_mesh_stream(mesh, SB_ATTRIBUTE_UV, SETS)->values.at, ((float[8]){[7] = 0.5F}), 32);
}

static void three_levels_leave_a_hundredth_of_a_smooth_mesh(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    add_mesh_node(&b, "globe", SB_NONE, globe(b.arena, 60, false));
    sb_scene *scene = baked(f, finish_scene(f, &b), (sb_bake_plan){.lod_levels = 3});
    assert_quiet(f);

    const sb_asset *asset = sb_scene_main(scene);
    assert_int_equal(asset->nodes.count, 5);
    for (uint32_t n = 1; n < 4; n++)
        assert_true(asset->nodes.at[n].far_m > asset->nodes.at[n].near_m &&
                    asset->nodes.at[n].far_m == asset->nodes.at[n + 1].near_m);
    const sb_mesh *last = mesh_of(scene, 4);
    assert_in_range(sb_mesh_triangles(last), 50, sb_mesh_triangles(mesh_of(scene, 1)) / 100);
    assert_int_equal(last->parts.count, 2);
    for (uint32_t i = 0; i < last->indices.count; i++) {
        const sb_vertex *corner = &last->vertices.at[last->indices.at[i]];
        assert_true(i < last->parts.at[1].first_index ? corner->uv[1] <= 0.5F : corner->uv[1] >= 0.5F);
        assert_near(corner->uv[0], last->vertices.at[last->indices.at[i - i % 3]].uv[0], 0.5);
    }
    assert_int_equal(sb_scene_main(baked(f, scene, (sb_bake_plan){.lod_levels = 3}))->nodes.count, 5);
}

static void seams_that_prevent_levels_are_reported(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    add_mesh_node(&b, "gem", SB_NONE, globe(b.arena, 20, true));
    baked(f, finish_scene(f, &b), (sb_bake_plan){.lod_levels = 3});
    assert_reported(f, "'gem' gets no levels of detail");
    assert_reported(f, "seams");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(still_parts_merge_by_material_and_keep_their_names),
        TEST(a_mesh_with_layers_keeps_the_order_of_its_materials),
        TEST(layers_in_one_plane_keep_their_order),
        TEST(what_differs_in_motion_range_or_blending_stays_apart),
        TEST(what_the_pointer_works_stays_apart),
        TEST(copies_of_a_large_mesh_stay_equal_for_the_package_to_share),
        TEST(packing_welds_and_stays_within_the_tolerance_at_any_scale),
        TEST(faces_are_ordered_for_the_cache_but_decals_stay_on_top),
        TEST(streams_follow_their_vertices_through_merging_and_welding),
        TEST(three_levels_leave_a_hundredth_of_a_smooth_mesh),
        TEST(seams_that_prevent_levels_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
