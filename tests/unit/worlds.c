// Worlds: cells, streaming and sleep, and that none of them changes what is drawn.
#include "support/support.h"

#include "../../lib/runtime/private/beats.h" // only this test sees the beats themselves
#include "base/hash.h"
#include "base/os/os.h"
#include "builder/mesh.h"
#include "formats/package/package_format.h"
#include "scene/cells.h"

#include <stdlib.h>

#define TOLERANCE_M 1e-3
#define SIDE_M 3000.0
enum { SITES = 900, SEED = 7 };

// ---- A world of every kind of object

static uint32_t add_mesh(sb_scene *scene, const char *name) {
    static const sb_vertex corners[] = {
        {{0, 0, 0}, {0, 0, 1}, {0, 0}}, {{3, 0, 0}, {0, 0, 1}, {1, 0}}, {{0, 3, 0}, {0, 0, 1}, {0, 1}}};
    static const uint32_t indices[] = {0, 1, 2};
    sb_material material = sb_material_default();
    material.alpha_mode = SB_ALPHA_BLEND; // so that the baker merges no meshes, and draws can be compared one by one
    sb_mesh mesh = {.name = name, .vertices = {(sb_vertex *)corners, 3}, .indices = {(uint32_t *)indices, 3}};
    sb_mesh_close_part(scene->arena, &mesh, SB_TRIANGLES, SB_PUSH(scene->arena, &scene->materials, material));
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

static uint32_t add_part(sb_builder *b, uint32_t parent, sb_vec3 at) {
    uint32_t node = sb_add_node(b, "part", parent);
    b->asset.nodes.at[node].mesh = add_mesh(b->scene, sb_sprintf(b->arena, "%s.%u", b->asset.name, node));
    b->asset.nodes.at[node].rest.origin = at;
    return node;
}

static sb_driver *drive(sb_builder *b, uint32_t node, sb_channel channel, const char *formula) {
    sb_add_driver(b, node, channel, (sb_vec3){0, 1, 0}, sb_formula_of(b, "%s", formula));
    return &SB_LAST(b->asset.drivers);
}

// An arm that one formula drives, with a tip.
static sb_builder arm(sb_scene *scene, sb_channel channel, const char *formula) {
    sb_builder b = sb_builder_begin(scene, formula);
    add_part(&b, add_part(&b, SB_NONE, (sb_vec3){0, 2, 0}), (sb_vec3){30, 0, 0});
    drive(&b, 0, channel, formula);
    return b;
}

static void add_switch(sb_scene *scene, const char *formula, double refresh_s) {
    sb_builder b = sb_builder_begin(scene, formula);
    uint32_t head = sb_add_node(&b, "head", SB_NONE),
             group = SB_PUSH(b.arena, &b.asset.groups, (sb_group){refresh_s, 2});
    for (uint32_t state = 0; state < 2; state++) {
        uint32_t node = add_part(&b, head, (sb_vec3){0, state, 0});
        b.asset.nodes.at[node].state = state;
    }
    drive(&b, head, SB_CHANNEL_STATE, formula)->group = group;
    drive(&b, head, SB_CHANNEL_TURN, "time / 7")->group = group;
    sb_builder_finish(&b);
}

static void add_arms(sb_scene *scene) {
    static const char *const turns[] = {"floor[time] * 0.10472", "value + delta * speed",
                                        "cameraDistance / 90",   "sin[time] * speed",
                                        "value + 0.03",          "section",
                                        "mod[time, 1.5] < 0.4",  "quotient[time + 0.2, 3] * speed"};
    for (size_t i = 0; i < SB_COUNT(turns); i++) {
        sb_builder b = arm(scene, SB_CHANNEL_TURN, turns[i]);
        sb_builder_finish(&b);
    }
    sb_builder b = arm(scene, SB_CHANNEL_TEXTURE_SHIFT, "0.3 * time");
    sb_builder_finish(&b);
    b = arm(scene, SB_CHANNEL_MOVE, "20 * speed");
    b.asset.drivers.at->damper = (sb_damper){2, 0.4};
    sb_builder_finish(&b);
    const sb_opcode randoms[] = {SB_OP_RANDOM, SB_OP_RANDOM_ONCE};
    for (size_t i = 0; i < SB_COUNT(randoms); i++) {
        b = arm(scene, SB_CHANNEL_MOVE, i ? "min[0, 5]" : "min[0, 4]");
        const sb_op ops[] = {{SB_OP_NUMBER}, {SB_OP_NUMBER, .number = 5}, {randoms[i]}};
        b.asset.drivers.at->formula = (sb_formula){sb_clone(b.arena, ops, 3, sizeof *ops), 3};
        sb_builder_finish(&b);
    }
}

static void add_kinds(sb_scene *scene) {
    sb_builder b = sb_builder_begin(scene, "house");
    add_part(&b, SB_NONE, (sb_vec3){0, 0, 0});
    sb_builder_finish(&b);
    b = sb_builder_begin(scene, "tree");
    add_part(&b, add_part(&b, SB_NONE, (sb_vec3){40, 0, 0}), (sb_vec3){0, 3, 1});
    b.asset.nodes.at[0].facing = SB_FACING_UPRIGHT;
    b.asset.nodes.at[0].own_distance = true;
    b.asset.nodes.at[0].far_m = 250;
    sb_builder_finish(&b);
    add_switch(scene, "if[cameraDistance < 150, 0, if[cameraDistance < 400, 1, -1]]", 0);
    add_switch(scene, "section - 1", 0);
    add_switch(scene, "value == 0", 0.3);
    add_arms(scene);
    for (uint32_t inner = 0, count = scene->assets.count; inner < count; inner++) {
        b = sb_builder_begin(scene, sb_sprintf(scene->arena, "holder%u", inner));
        sb_add_placement(&b, "inner", add_part(&b, SB_NONE, (sb_vec3){0, 1, 25}), inner);
        b.asset.nodes.at[0].far_m = inner % 2 ? 300 : 0;
        if (inner % 3 == 0)
            drive(&b, 0, SB_CHANNEL_TURN, "time / 3");
        sb_builder_finish(&b);
    }
}

static void add_site(sb_builder *b, uint32_t kinds, uint64_t *random) {
    sb_vec3 at = {SIDE_M * (sb_random_unit(random) - 0.5), 0, SIDE_M * (sb_random_unit(random) - 0.5)};
    uint32_t kind = (uint32_t)(sb_random_next(random) % (kinds + 1)), range = sb_random_next(random) % 8;
    const char *name = sb_sprintf(b->arena, "site%u", b->asset.nodes.count);
    uint32_t n = kind == kinds ? add_part(b, SB_NONE, at) : sb_add_node(b, name, SB_NONE);
    sb_node *node = &b->asset.nodes.at[n];
    node->rest =
        sb_affine_compose(at, sb_quat_rotation((sb_vec3){0, 1, 0}, at.x), (sb_vec3){at.z < 0 ? -2 : 0.5, 1, 1});
    node->own_distance = range > 1;
    node->near_m = range == 2 ? 100 : 0;
    node->far_m = range ? 100.0 * (range + 1) : 0;
    if (kind == kinds)
        return;
    uint32_t placement = sb_add_placement(b, name, n, kind);
    sb_bind(b, placement, "section", sb_formula_of(b, "mod[floor[time] + %u, 3]", n % 5));
    sb_track_span span = {(float)at.z - 20, (float)at.z + 20};
    SB_PUSH(b->arena, &b->asset.line.spans, n % 7 ? span : (sb_track_span){0});
}

// A line along z, whose viewer stands at the input `position`. The viewer comes last, so that it is renumbered.
static sb_scene *make_world(fixture *f, uint64_t random) {
    sb_scene *scene = sb_scene_new(f->arena);
    add_kinds(scene);
    uint32_t kinds = scene->assets.count;
    sb_builder b = sb_builder_begin(scene, "world");
    for (uint32_t i = 0; i < SITES; i++)
        add_site(&b, kinds, &random);
    sb_line *line = &b.asset.line;
    line->view_distance_m = 300;
    line->viewer_node = add_part(&b, SB_NONE, (sb_vec3){0, 0, 0});
    line->viewer_position = sb_input_named(&b, SB_STR("position"));
    drive(&b, line->viewer_node, SB_CHANNEL_MOVE, "position")->axis = (sb_vec3){0, 0, 1};
    return finish_scene(f, &b);
}

// ---- Opening and comparing

static void close_world(void *world) {
    sb_world_close(world);
}

static void close_package(void *package) {
    sb_package_close(package);
}

static void free_model(void *model) {
    sb_model_free(model);
}

static const sb_package *open_source(fixture *f, sb_source source) {
    sb_package *package = sb_package_open_source(&source, "world.sbpk", f->diags);
    sb_defer(f->arena, close_package, package);
    return package;
}

static const sb_package *open_bytes(fixture *f, sb_bytes bytes) {
    return open_source(f, (sb_source){.bytes = bytes.at, .size = bytes.count});
}

static sb_world *open_world(fixture *f, const sb_package *package) {
    sb_world *world = package ? sb_world_open(package, 0, SEED, f->diags) : NULL;
    sb_defer(f->arena, close_world, world);
    return world;
}

static sb_instance *instance_of(fixture *f, const sb_model *model) {
    assert_non_null(model);
    return sb_instance_init(sb_alloc_raw(f->arena, sb_instance_size(model), 1), model, SEED);
}

static sb_instance *plain_instance(fixture *f, const sb_scene *scene) {
    return instance_of(f, sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags));
}

typedef struct drawn {
    const char *mesh;
    sb_pose pose;
    bool is_matched;
} drawn;
typedef SB_ARRAY(drawn) picture;

static int by_x(const void *first, const void *second) {
    double a = ((const drawn *)first)->pose.world.origin.x, b = ((const drawn *)second)->pose.world.origin.x;
    return (a > b) - (a < b);
}

// `world` is optional.
static picture picture_of(sb_arena *arena, sb_instance *instance, sb_world *world) {
    picture all = {0};
    SB_RESERVE(arena, &all, 1);
    for (sb_draw draw = {0}; world ? sb_world_next_draw(world, &draw) : sb_instance_next_draw(instance, &draw);)
        SB_PUSH(arena, &all, (drawn){sb_model_mesh(sb_instance_model(instance), draw.mesh)->name, *draw.pose});
    qsort(all.at, all.count, sizeof *all.at, by_x);
    return all;
}

static bool poses_agree(const sb_pose *a, const sb_pose *b) {
    const sb_vec3 probe = {1, 2, 3};
    double shift = a->uv_offset[1] - b->uv_offset[1];
    return sb_length(sb_sub(sb_affine_point(&a->world, probe), sb_affine_point(&b->world, probe))) < TOLERANCE_M &&
           fabs(shift - round(shift)) < 1e-3 && a->reversed == b->reversed && a->visible == b->visible &&
           a->color[3] == b->color[3] && a->emission == b->emission;
}

static bool is_inside(const sb_frustum *frustum, sb_vec3 away) {
    for (size_t i = 0; frustum && i < SB_COUNT(frustum->inwards); i++)
        if (sb_dot(frustum->inwards[i], away) < 0)
            return false;
    return true;
}

// `actual` has nothing that `expected` lacks, and all of it that is in the frustum.
static void assert_same_picture(picture expected, picture actual, const sb_frustum *frustum, sb_vec3 camera) {
    drawn *first = expected.at, *end = expected.at + expected.count;
    SB_EACH (const drawn, got, actual) {
        while (first < end && first->pose.world.origin.x < got->pose.world.origin.x - TOLERANCE_M)
            first++;
        drawn *same = first;
        while (same < end &&
               (same->is_matched || strcmp(same->mesh, got->mesh) != 0 || !poses_agree(&same->pose, &got->pose)))
            same++;
        if (same == end)
            fail_test(got->mesh, __FILE__, __LINE__);
        same->is_matched = true;
    }
    SB_EACH (drawn, wanted, expected) {
        if (!wanted->is_matched && is_inside(frustum, sb_sub(wanted->pose.world.origin, camera)))
            fail_test(wanted->mesh, __FILE__, __LINE__);
        wanted->is_matched = false;
    }
}

// ---- A camera that moves and jumps

typedef struct journey {
    uint64_t random;
    sb_vec3 camera;
    double position_m, speed, delta_s;
    bool tells_distance;
    sb_frustum frustum;
} journey;

// Half of the jumps leave the line, from where all of it is seen.
static void travel(journey *j, uint32_t frame) {
    double stride_m = frame % 3 ? 9 : 0.2;
    j->camera.z += stride_m;
    j->position_m += stride_m;
    if (frame % 6 == 0) {
        j->position_m = SIDE_M * (sb_random_unit(&j->random) - 0.5);
        j->camera = (sb_vec3){(sb_random_unit(&j->random) - 0.5) * (frame % 12 ? SIDE_M : 100), 3, j->position_m};
        j->speed = 10 * sb_random_unit(&j->random);
    }
    j->delta_s = frame ? 0.4 * sb_random_unit(&j->random) : 0;
    j->tells_distance = frame % 29 > 25;
    double heading = 2 * SB_PI * sb_random_unit(&j->random);
    j->frustum = (sb_frustum){{{sin(heading), 0, cos(heading)}, {sin(heading + 2), 0, cos(heading + 2)}}};
}

// The camera moves on after the step, as it does when it rides on a node.
static void follow(const journey *j, sb_instance *instance) {
    sb_instance_set(instance, sb_instance_find(instance, "speed"), j->speed);
    sb_instance_set(instance, sb_instance_find(instance, "position"), j->position_m);
    if (j->tells_distance)
        sb_instance_set(instance, sb_instance_find(instance, "cameraDistance"), 120);
    else
        sb_instance_release(instance, sb_instance_find(instance, "cameraDistance"));
    sb_instance_set_camera(instance, sb_add(j->camera, (sb_vec3){0, 0, -30}));
    sb_instance_step(instance, j->delta_s);
    sb_instance_set_camera(instance, j->camera);
}

static void drop_spares(sb_world *world) {
    for (sb_piece piece; sb_world_spare(world, &piece);)
        sb_world_drop(world, piece);
}

static void assert_same_poses(sb_instance *expected, sb_instance *actual, uint64_t *random) {
    for (int i = 0; i < 20; i++) {
        uint32_t node = (uint32_t)(sb_random_next(random) % sb_model_node_count(sb_instance_model(expected)));
        assert_true(poses_agree(sb_instance_pose(expected, node), sb_instance_pose(actual, node)));
    }
}

// ---- Tests

static void a_baked_world_plays_like_its_source(void **state) {
    fixture *f = *state;
    const sb_scene *source = make_world(f, 1);
    const sb_package *package = open_bytes(f, export_file(f, source, "world.sbpk"));
    sb_world *world = open_world(f, package);
    assert_quiet(f);
    assert_true(sb_world_extent(world).max.x > SIDE_M / 3);
    sb_model *model = sb_model_load(package, 0, f->diags);
    sb_defer(f->arena, free_model, model);
    sb_instance *unbaked = plain_instance(f, source), *whole = instance_of(f, model);
    sb_instance *uncut = plain_instance(f, sb_model_scene(model));

    journey j = {.random = 2};
    for (uint32_t frame = 0; frame < 90; frame++) {
        travel(&j, frame);
        sb_instance *all[] = {unbaked, whole, uncut, sb_world_instance(world)};
        for (size_t i = 0; i < SB_COUNT(all); i++)
            follow(&j, all[i]);
        if (frame % 5 == 4) // some steps are never drawn
            continue;
        sb_arena *scratch = sb_arena_child(f->arena);
        picture expected = picture_of(scratch, unbaked, NULL);
        assert_true(expected.count > 20);
        assert_same_picture(expected, picture_of(scratch, whole, NULL), NULL, j.camera);
        const sb_frustum *frustum = frame % 2 ? &j.frustum : NULL;
        assert_true(sb_world_fill(world, frustum, f->diags));
        drop_spares(world);
        sb_world_look(world, frustum);
        assert_same_picture(expected, picture_of(scratch, sb_world_instance(world), world), frustum, j.camera);
        if (frame > 45)
            assert_same_poses(uncut, whole, &j.random);
        sb_arena_free(scratch);
    }
}

static void a_crowd_plays_like_its_copies_near_and_far(void **state) {
    fixture *f = *state;
    sb_scene *scene = sb_scene_new(f->arena);
    add_kinds(scene);
    sb_affine places[150];
    for (size_t i = 0; i < SB_COUNT(places); i++)
        places[i] = sb_affine_translation((sb_vec3){(double)i, 0, 20.0 * (double)i - SIDE_M / 2});
    for (uint32_t kind = 0; kind < scene->assets.count; kind++) {
        sb_model *crowd = sb_model_crowd(sb_model_new(f->arena, scene, kind, f->diags), places, SB_COUNT(places), NULL);
        sb_defer(f->arena, free_model, crowd);
        const sb_scene *made = sb_model_scene(crowd);
        sb_instance *cut = instance_of(f, crowd);
        sb_instance *uncut = instance_of(f, sb_model_new(f->arena, made, made->assets.count - 1, f->diags));
        journey j = {.random = kind};
        for (uint32_t frame = 0; frame < 14; frame++) {
            travel(&j, frame);
            follow(&j, cut);
            follow(&j, uncut);
            assert_same_picture(picture_of(f->arena, uncut, NULL), picture_of(f->arena, cut, NULL), NULL, j.camera);
            assert_true(sb_instance_get(cut, sb_instance_find(cut, "3/speed")) ==
                        sb_instance_get(uncut, sb_instance_find(uncut, "3/speed")));
        }
        assert_same_poses(uncut, cut, &j.random);
    }
}

static void a_world_comes_out_of_its_package_as_it_went_in(void **state) {
    fixture *f = *state;
    sb_scene *baked = sb_baked_copy(f->arena, make_world(f, 3), SB_BAKE_PACKAGE, &f->options, f->diags);
    sb_bytes in_cells = sb_package_build(f->arena, baked, NULL, &f->options);
    assert_non_null(sb_scene_main(baked)->cutting);
    baked->assets.at[baked->entries.at[0].asset].cutting = NULL;
    sb_bytes plain = sb_package_build(f->arena, baked, NULL, &f->options);

    const sb_package *package = sb_package_in(f->arena, in_cells, NULL, f->diags);
    sb_bytes linked = sb_package_link(f->arena, sb_package_chunks(package), 1, NULL, &f->options);
    const sb_scene *joined = sb_package_unpack(f->arena, open_bytes(f, linked), 0, f->diags);
    assert_quiet(f);
    sb_bytes again = sb_package_build(f->arena, joined, NULL, &f->options);
    assert_int_equal(again.count, plain.count);
    assert_memory_equal(again.at, plain.at, plain.count);
}

// A host that must fetch each range before it can give it.
typedef struct slow_host {
    sb_bytes file;
    bool *fetched, *asked; // for each byte
    size_t fetched_bytes;
} slow_host;

static bool read_if_fetched(void *context, uint64_t offset, size_t size, void *buffer) {
    slow_host *host = context;
    assert_true(offset + size <= host->file.count);
    memset(host->asked + offset, true, size);
    memcpy(buffer, host->file.at + offset, size);
    return !memchr(host->fetched + offset, false, size);
}

static void fetch(slow_host *host) {
    size_t before = host->fetched_bytes;
    for (size_t i = 0; i < host->file.count; i++)
        host->fetched_bytes += host->asked[i] && !host->fetched[i];
    memcpy(host->fetched, host->asked, host->file.count);
    assert_true(host->fetched_bytes > before);
}

static void a_host_can_supply_ranges_later(void **state) {
    fixture *f = *state;
    sb_bytes file = export_file(f, make_world(f, 4), "world.sbpk");
    slow_host host = {file, SB_NEW(f->arena, bool, file.count), SB_NEW(f->arena, bool, file.count)};
    sb_source source = {.size = file.count, .read = read_if_fetched, .context = &host};
    const sb_package *package;
    sb_world *world;
    int trips = 0;
    for (; !(package = open_source(f, source)); trips++)
        fetch(&host);
    for (; !(world = open_world(f, package)); trips++)
        fetch(&host);
    journey j = {.camera = {0, 3, 1200}, .position_m = 1200};
    follow(&j, sb_world_instance(world));
    for (; !sb_world_fill(world, NULL, f->diags); trips++) {
        sb_world_look(world, NULL);
        for (sb_draw draw = {0}; sb_world_next_draw(world, &draw);)
            assert_int_equal(sb_model_mesh(sb_world_model(world), draw.mesh)->vertices.count, 3);
        fetch(&host);
    }
    assert_in_range(trips, 6, 7); // header, table, list; record, its blobs; cells, and perhaps their meshes
    assert_true(host.fetched_bytes < file.count);
    for (uint32_t i = 0; i < sb_diags_count(f->diags); i++)
        assert_string_equal(sb_diags_get(f->diags, i)->code, "cannot-read");
}

static void pieces_are_freed_and_spared_in_order(void **state) {
    fixture *f = *state;
    sb_world *world = open_world(f, open_bytes(f, export_file(f, make_world(f, 5), "world.sbpk")));
    assert_int_equal(sb_world_bytes(world), 0);
    assert_true(sb_world_fill(world, NULL, f->diags)); // with no camera, that is everything
    size_t all = sb_world_bytes(world);
    sb_piece piece;
    assert_false(sb_world_spare(world, &piece));

    follow(&(journey){.camera = {0, 3, 1200}, .position_m = 1200}, sb_world_instance(world));
    assert_int_equal(sb_world_survey(world, NULL, 0), 0);
    drop_spares(world);
    assert_in_range(sb_world_bytes(world), 1, all - 1);
    assert_int_equal(sb_world_survey(world, NULL, 0), 0);
    assert_true(sb_world_survey(world, NULL, SIDE_M) > 0 && sb_world_missing(world, 0, &piece));
    assert_false(sb_world_has(world, piece));
    sb_world_add(world, sb_world_load(world, piece, f->diags));
    sb_world_add(world, sb_world_load(world, piece, f->diags));
    assert_true(sb_world_has(world, piece));
    assert_quiet(f);
    assert_null(sb_world_load(world, (sb_piece){SB_PIECE_IMAGE, 0}, f->diags));
    assert_reported(f, "no such piece");
}

static void a_chunk_is_checked_when_it_is_used(void **state) {
    fixture *f = *state;
    sb_bytes file = export_file(f, make_world(f, 6), "world.sbpk");
    uint32_t opened = 0;
    const sb_chunks *chunks = sb_package_chunks(sb_package_in(f->arena, file, NULL, f->diags));
    SB_EACH (const sb_chunk, chunk, *chunks) {
        chunk->stored.at[chunk->stored.count / 2] ^= 1;
        assert_null(sb_package_open(file.at, file.count, NULL, NULL));
        const sb_package *package = open_bytes(f, file);
        sb_world *world = open_world(f, package);
        opened += world != NULL;
        assert_false(world && sb_world_fill(world, NULL, f->diags) &&
                     sb_package_unpack(f->arena, package, 0, f->diags));
        chunk->stored.at[chunk->stored.count / 2] ^= 1;
    }
    assert_true(opened > 10);
    for (uint32_t i = 0; i < sb_diags_count(f->diags); i++)
        assert_contains(sb_diags_get(f->diags, i)->message, "fails its checksum");
}

static bool has_chunk(const sb_chunks *chunks, const sb_chunk *wanted) {
    SB_EACH (const sb_chunk, chunk, *chunks)
        if (sb_str_equal(sb_str_of_bytes(chunk->stored), sb_str_of_bytes(wanted->stored)))
            return true;
    return false;
}

static void an_edit_changes_only_its_cell(void **state) {
    fixture *f = *state;
    sb_scene *scene = make_world(f, 8);
    const sb_chunks *before = sb_package_chunks(open_bytes(f, export_file(f, scene, "before.sbpk")));
    const sb_asset *asset = sb_scene_main(scene);
    const sb_placement *house = asset->placements.at;
    while (house->asset)
        house++;
    asset->nodes.at[house->node].rest.origin.y += 50;
    uint32_t changed = 0;
    const sb_chunks *after = sb_package_chunks(open_bytes(f, export_file(f, scene, "after.sbpk")));
    SB_EACH (const sb_chunk, chunk, *after)
        changed += !has_chunk(before, chunk);
    assert_int_equal(changed, 2); // the cell, and the list of the cells' bounds
}

// ---- Sleep

static void a_clock_keeps_its_value_until_its_next_beat(void **state) {
    fixture *f = *state;
    static const struct {
        const char *formula;
        bool is_stepped;
    } clocks[] = {{"floor[time] * 0.1", true},
                  {"floor[mod[time, 60]] + floor[mod[time / 60, 60]]", true},
                  {"round[3 - time * 0.7] + ceiling[time / 3]", true},
                  {"mod[time * 2 + 0.3, 1.5] * 2 < 1.1", true},
                  {"mod[mod[time, 6], 1.5] > 1", true},
                  {"if[time > 50, speed, quotient[time, 7]]", true},
                  {"floor[mod[time, 2.5]]", false},
                  {"floor[time * speed]", false},
                  {"floor[100 / time]", false},
                  {"sin[time] > 0", false},
                  {"time - floor[time]", false}};
    uint64_t random = SEED;
    for (size_t i = 0; i < SB_COUNT(clocks); i++) {
        sb_builder b = arm(sb_scene_new(f->arena), SB_CHANNEL_TURN, clocks[i].formula);
        sb_beats beats = sb_beats_of(f->arena, &b.asset);
        assert_int_equal(beats.is_stepped, clocks[i].is_stepped);
        double slept_s = 0, speed = 100;
        for (int trial = 0; beats.is_stepped && trial < 400; trial++) {
            sb_scope now = {.signals = &speed, .time_s = trial % 2 ? trial / 4.0 : 100 * sb_random_unit(&random)};
            sb_scope later = now;
            later.time_s = sb_clamp(sb_next_beat_s(&beats, now.time_s), now.time_s, 200);
            slept_s += later.time_s - now.time_s;
            const sb_formula *formula = &b.asset.drivers.at->formula;
            assert_true(sb_formula_eval(formula, &now) == sb_formula_eval(formula, &later));
        }
        assert_true(!beats.is_stepped || slept_s > 20);
    }
}

// ---- Stand-ins

enum { DOME_STEPS = 16, DOMES_A_SIDE = 24 };
#define DOME_RADIUS_M 4.0
#define SPACING_M 512.0

// Flat shaded, as scenery is.
static uint32_t add_dome(sb_scene *scene) {
    static const int corners[][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    sb_mesh mesh = {.name = "dome"};
    for (int i = 0; i < DOME_STEPS * DOME_STEPS * 6; i++) {
        int quad = i / 6, row = quad / DOME_STEPS + corners[i % 6][1], column = quad % DOME_STEPS + corners[i % 6][0];
        double round = 2 * SB_PI * column / DOME_STEPS, up = SB_PI / 2 * row / (DOME_STEPS + 1);
        sb_vertex vertex = {.normal = {0, 1, 0}, .uv = {(float)quad, 0}};
        sb_vec3_store(vertex.position,
                      sb_scale((sb_vec3){cos(round) * cos(up), sin(up), sin(round) * cos(up)}, DOME_RADIUS_M));
        uint32_t index = SB_PUSH(scene->arena, &mesh.vertices, vertex);
        SB_PUSH(scene->arena, &mesh.indices, index);
    }
    uint32_t material = SB_PUSH(scene->arena, &scene->materials, sb_material_default());
    sb_mesh_close_part(scene->arena, &mesh, SB_TRIANGLES, material);
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

static sb_world *open_domes(fixture *f) {
    sb_scene *scene = sb_scene_new(f->arena);
    sb_builder b = sb_builder_begin(scene, "dome");
    uint32_t node = sb_add_node(&b, "dome", SB_NONE);
    b.asset.nodes.at[node].mesh = add_dome(scene);
    uint32_t dome = sb_builder_finish(&b);
    b = sb_builder_begin(scene, "domes");
    for (int row = 0; row < DOMES_A_SIDE; row++) {
        for (int column = 0; column < DOMES_A_SIDE; column++) {
            node = sb_add_node(&b, "site", SB_NONE);
            b.asset.nodes.at[node].rest.origin = (sb_vec3){SPACING_M * column, 0, SPACING_M * row};
            sb_add_placement(&b, sb_sprintf(b.arena, "site%u", node), node, dome);
        }
    }
    return open_world(f, open_bytes(f, export_file(f, finish_scene(f, &b), "domes.sbpk")));
}

typedef struct view_of_domes {
    uint32_t draws, triangles, domes;
} view_of_domes;

// Every vertex that is drawn lies on a dome, to within a pixel.
static view_of_domes look_at_domes(fixture *f, sb_world *world, sb_vec3 camera) {
    sb_instance_set_camera(sb_world_instance(world), camera);
    assert_true(sb_world_fill(world, NULL, f->diags));
    drop_spares(world);
    sb_world_look(world, NULL);
    view_of_domes view = {0};
    bool seen[DOMES_A_SIDE][DOMES_A_SIDE] = {0};
    for (sb_draw draw = {0}; sb_world_next_draw(world, &draw); view.draws++) {
        const sb_mesh *mesh = sb_model_mesh(sb_world_model(world), draw.mesh);
        view.triangles += mesh->indices.count / 3;
        SB_EACH (const sb_vertex, vertex, mesh->vertices) {
            sb_vec3 at = sb_affine_point(&draw.pose->world, sb_vec3_load(vertex->position));
            double column = round(at.x / SPACING_M), row = round(at.z / SPACING_M);
            sb_vec3 centre = {column * SPACING_M, 0, row * SPACING_M};
            assert_true(fabs(sb_length(sb_sub(at, centre)) - DOME_RADIUS_M) <
                        SB_PIXEL_RAD * sb_length(sb_sub(at, camera)));
            view.domes += !seen[(int)row][(int)column];
            seen[(int)row][(int)column] = true;
        }
    }
    return view;
}

static void far_cells_are_drawn_as_their_stand_ins(void **state) {
    fixture *f = *state;
    sb_world *world = open_domes(f);
    assert_quiet(f);
    const uint32_t all = DOMES_A_SIDE * DOMES_A_SIDE;
    sb_world_set_pixel(world, 0);
    view_of_domes whole = look_at_domes(f, world, (sb_vec3){0, 20000, 0});
    assert_int_equal(whole.draws, all);

    sb_world_set_pixel(world, SB_PIXEL_RAD);
    view_of_domes far = look_at_domes(f, world, (sb_vec3){0, 20000, 0});
    assert_int_equal(far.domes, all);
    assert_true(far.draws < all / 10 && far.triangles < whole.triangles / 5);
    assert_false(sb_world_has(world, (sb_piece){SB_PIECE_CELL, 0}));

    view_of_domes near = look_at_domes(f, world, (sb_vec3){0, 50, -500});
    assert_int_equal(near.domes, all);
    assert_in_range(near.draws, far.draws + 1, all - 1);
}

static void a_released_world_still_streams(void **state) {
    fixture *f = *state;
    sb_bytes file;
    assert_null(sb_os_read(f->arena, data_file(f, "packages/version-1-world.sbpk"), &file));
    const sb_package *package = open_bytes(f, file);
    sb_world *world = open_world(f, package);
    sb_model *model = sb_model_load(package, 0, f->diags);
    sb_defer(f->arena, free_model, model);
    sb_instance *whole = instance_of(f, model), *streamed = sb_world_instance(world);
    const journey on_line = {.camera = {0, 3, 50}, .position_m = 50}, far_above = {.camera = {0, 30000, 0}};

    follow(&on_line, whole);
    follow(&on_line, streamed);
    assert_true(sb_world_fill(world, NULL, f->diags));
    sb_world_look(world, NULL);
    assert_same_picture(picture_of(f->arena, whole, NULL), picture_of(f->arena, streamed, world), NULL, on_line.camera);

    follow(&far_above, streamed);
    assert_true(sb_world_fill(world, NULL, f->diags));
    sb_world_look(world, NULL);
    uint32_t stand_ins = 0;
    picture far = picture_of(f->arena, streamed, world);
    SB_EACH (const drawn, draw, far)
        stand_ins += strcmp(draw->mesh, "stand-in") == 0;
    assert_true(stand_ins > 0);
    assert_quiet(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_baked_world_plays_like_its_source),
        TEST(a_crowd_plays_like_its_copies_near_and_far),
        TEST(a_world_comes_out_of_its_package_as_it_went_in),
        TEST(a_host_can_supply_ranges_later),
        TEST(pieces_are_freed_and_spared_in_order),
        TEST(a_chunk_is_checked_when_it_is_used),
        TEST(an_edit_changes_only_its_cell),
        TEST(a_clock_keeps_its_value_until_its_next_beat),
        TEST(far_cells_are_drawn_as_their_stand_ins),
        TEST(a_released_world_still_streams),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
