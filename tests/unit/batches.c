// Batches and the quick way to poses, each held to the plain way over random scenes.
#include "../../lib/runtime/private/batch.h" // only this test sees the batches themselves
#include "base/hash.h"
#include "support/support.h"

enum { INPUTS = 3, SHAPES = 4, STEPS = 24 };

typedef struct maker {
    fixture *f;
    sb_builder builder;
    uint64_t details; // draws what may differ between like blocks
    uint32_t mesh;
} maker;

static uint32_t below(uint64_t *random, uint32_t count) {
    return (uint32_t)(sb_random_unit(random) * count);
}

static double some_number(uint64_t *random) {
    static const double awkward[] = {0, -0.0, 1, -1, 0.5, 1.5, 2, 2.5, -0.3, 1e308, 1e-310, 3e9};
    return below(random, 3) ? awkward[below(random, SB_COUNT(awkward))] : sb_random_unit(random) * 8 - 3;
}

static void add_operations(maker *m, uint64_t *shape, sb_formula *formula, int depth) {
    sb_opcode code;
    do
        code = (sb_opcode)below(shape, depth ? SB_OP_COUNT : SB_OP_CURVE);
    while ((code == SB_OP_MEMBER && !depth) || (code >= SB_OP_RANDOM && code < SB_OP_ADD && below(shape, 8)));
    for (uint32_t i = 0; i < sb_op_operands(code); i++)
        add_operations(m, shape, formula, depth - 1);
    uint64_t *source = below(shape, 2) ? shape : &m->details;
    uint32_t index = below(source, code == SB_OP_CURVE ? 2 : m->builder.asset.signals.count);
    SB_PUSH(m->builder.arena, formula, (sb_op){code, index, some_number(source)});
}

static sb_driver *add_driver(maker *m, uint64_t *shape, uint32_t node, sb_channel channel, uint32_t group) {
    static const sb_vec3 axes[] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}, {0.6, 0, 0.8}};
    sb_formula formula = {0};
    add_operations(m, shape, &formula, (int)below(shape, 4));
    // Kept small, so that poses can be compared to a tolerance.
    SB_PUSH(m->builder.arena, &formula, (sb_op){SB_OP_NUMBER, .number = 3});
    SB_PUSH(m->builder.arena, &formula, (sb_op){SB_OP_MOD});
    SB_PUSH(m->builder.arena, &formula, (sb_op){SB_OP_NUMBER, .number = 0.5});
    SB_PUSH(m->builder.arena, &formula, (sb_op){SB_OP_SUBTRACT});
    sb_add_driver(&m->builder, node, channel, axes[below(&m->details, SB_COUNT(axes))], formula);
    sb_driver *driver = &SB_LAST(m->builder.asset.drivers);
    driver->group = group;
    if (!below(shape, 5))
        driver->damper = (sb_damper){9, 0.5 * below(shape, 4)};
    return driver;
}

static uint32_t add_node(maker *m, uint32_t parent) {
    uint32_t index = sb_add_node(&m->builder, "n", parent);
    sb_node *node = &m->builder.asset.nodes.at[index];
    node->mesh = below(&m->details, 6) ? m->mesh : SB_NONE;
    switch (below(&m->details, 16)) {
    case 0: node->rest = sb_affine_rotation((sb_vec3){0, 1, 0}, 1); break;
    case 1: node->rest.x.x = -1; break;
    case 2: node->rest.origin = (sb_vec3){1, 2, 3}; break;
    case 3: node->hidden = true; break;
    case 4: node->far_m = 10; break;
    case 5: node->near_m = 6, node->own_distance = true; break;
    case 6: node->inside_out = true; break;
    default: break;
    }
    return index;
}

// Objects of one `shape` can share a batch.
static void add_object(maker *m, uint64_t shape) {
    static const sb_channel channels[] = {SB_CHANNEL_MOVE,    SB_CHANNEL_MOVE,          SB_CHANNEL_TURN,
                                          SB_CHANNEL_TURN,    SB_CHANNEL_SCALE,         SB_CHANNEL_VISIBLE,
                                          SB_CHANNEL_OPACITY, SB_CHANNEL_TEXTURE_SHIFT, SB_CHANNEL_EMISSION};
    sb_asset *asset = &m->builder.asset;
    uint32_t parent = below(&m->details, 2) && asset->nodes.count ? below(&m->details, asset->nodes.count) : SB_NONE;
    uint32_t node = add_node(m, parent), kind = below(&shape, 4), group = SB_NONE;
    double refresh_s = below(&shape, 2) * 0.02 * (1 + below(&m->details, 4));
    if (kind)
        group = SB_PUSH(m->builder.arena, &asset->groups, (sb_group){refresh_s, 2 + below(&m->details, 2)});
    if (kind > 1) {
        add_driver(m, &shape, node, SB_CHANNEL_STATE, group);
        for (uint32_t state = 0; state < 2; state++) {
            uint32_t child = add_node(m, node);
            asset->nodes.at[child].state = state;
        }
    }
    for (uint32_t level = 0, own = below(&m->details, 2); level < 3 && kind == 1; level++) {
        uint32_t child = add_node(m, node);
        asset->nodes.at[child].near_m = 4.0 * level;
        asset->nodes.at[child].far_m = level < 2 ? 4.0 * level + 5 : 0;
        asset->nodes.at[child].own_distance |= own;
    }
    for (uint32_t i = below(&shape, 4) + (kind < 2); i; i--)
        add_driver(m, &shape, node, channels[below(&shape, SB_COUNT(channels))], group);
    if (!below(&m->details, 12))
        add_driver(m, &shape, SB_NONE, SB_CHANNEL_SIGNAL, SB_NONE)->signal = INPUTS;
}

static void begin_asset(maker *m, sb_scene *scene, uint64_t seed, uint32_t objects) {
    static sb_key keys[] = {{0, 1, SB_LINEAR}, {1, 3, SB_CUBIC, 1, 2}, {2, -1, SB_STEP}, {3, 0.5, SB_STEP}};
    m->builder = sb_builder_begin(scene, "random");
    for (uint32_t i = 0; i < INPUTS; i++)
        sb_input_named(&m->builder, (sb_str){&"abc"[i], 1});
    sb_variable_named(&m->builder, "v", 1);
    SB_PUSH(scene->arena, &m->builder.asset.curves, (sb_curve){{keys, 4}});
    SB_PUSH(scene->arena, &m->builder.asset.curves, (sb_curve){{keys, 3}, 2.5});
    for (uint32_t i = 0; i < objects; i++)
        add_object(m, seed * SHAPES + below(&m->details, SHAPES));
}

// One asset has a few copies, and another enough for batches of its own; now and then, of several strips.
static const sb_model *random_model(fixture *f, uint64_t seed) {
    sb_scene *scene = sb_scene_new(f->arena);
    maker m = {.f = f, .details = ~seed, .mesh = SB_PUSH(scene->arena, &scene->meshes, (sb_mesh){"mesh"})};
    uint32_t placed[2], copies[] = {3, seed % 16 ? 35 : 203};
    for (int i = 0; i < 2; i++) {
        begin_asset(&m, scene, seed, 4);
        placed[i] = sb_builder_finish(&m.builder);
    }
    begin_asset(&m, scene, seed, 20);
    for (int i = 0; i < 2; i++)
        for (uint32_t c = 0; c < copies[i]; c++)
            sb_add_placement(&m.builder, sb_sprintf(f->arena, "%d.%u", i, c),
                             below(&m.details, m.builder.asset.nodes.count / 2), placed[i]);
    finish_scene(f, &m.builder);
    return sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags);
}

static sb_instance *new_instance(fixture *f, const sb_model *model) {
    return sb_instance_init(sb_alloc_raw(f->arena, sb_instance_size(model), 1), model, 7);
}

static void step_at_random(sb_instance *instance, uint64_t random) {
    const sb_model *model = sb_instance_model(instance);
    for (uint32_t i = 0; i < sb_model_count(model).placed_assets; i++)
        sb_instance_set(instance, below(&random, sb_model_count(model).signals), some_number(&random));
    if (!below(&random, 10))
        sb_instance_settle(instance);
    sb_instance_set_camera(instance, (sb_vec3){sb_random_unit(&random) * 14, 0, 0});
    sb_instance_step(instance, sb_random_unit(&random) / 16);
}

#define assert_same_bits(a, b) assert_memory_equal(&(double){a}, &(double){b}, sizeof(double))

static void assert_same_values(const sb_instance *a, const sb_instance *b) {
    for (sb_placed_asset placed = {0}; sb_model_next_asset(sb_instance_model(a), &placed);) {
        SB_EACH (const sb_driver, driver, placed.asset->drivers) {
            assert_same_bits(sb_instance_value(a, &placed, driver), sb_instance_value(b, &placed, driver));
            assert_same_bits(sb_instance_shown(a, &placed, driver), sb_instance_shown(b, &placed, driver));
        }
        for (uint32_t g = 0; g < placed.asset->groups.count; g++)
            assert_int_equal(sb_instance_state(a, &placed, g), sb_instance_state(b, &placed, g));
    }
}

static void batches_give_what_blocks_give_one_by_one(void **state) {
    fixture *f = *state;
    if (!sb_batches_can_run())
        skip();
    bool used[SB_DO_STOP_UNLESS + 1] = {0};
    for (uint64_t seed = 0; seed < 150; seed++) {
        const sb_model *model = random_model(f, seed);
        assert_true(model->runs_batches);
        sb_instance *batched = new_instance(f, model), *plain = new_instance(f, model);
        sb_indices every_asset = {0};
        for (uint32_t u = 0; u < sb_model_count(model).placed_assets; u++)
            SB_PUSH(f->arena, &every_asset, u);
        sb_instance_focus(plain, &every_asset);
        for (uint64_t step = 0; step < STEPS; step++) {
            step_at_random(batched, seed * STEPS + step);
            step_at_random(plain, seed * STEPS + step);
            assert_same_values(batched, plain);
        }
        SB_EACH (const sb_batch, batch, model->batches->all)
            SB_EACH (const sb_instruction, in, batch->code)
                used[in->code] = true;
    }
    for (uint32_t code = SB_OP_ADD; code < SB_COUNT(used); code++)
        assert_true(used[code] || code == SB_OP_GREATER || code == SB_OP_GREATER_EQUAL || code == SB_OP_NOT);
}

// ---- Poses

// The rule of scene.h, a matrix at a time.
static sb_affine plain_local(const sb_instance *instance, uint32_t node) {
    sb_placed_node at = sb_model_placed_node(sb_instance_model(instance), node);
    sb_affine local = at.node->rest;
    SB_EACH (const sb_driver, driver, at.owner.asset->drivers) {
        sb_affine motion = sb_driver_transform(driver, &(double){sb_instance_shown(instance, &at.owner, driver)});
        if (driver->node == at.index)
            local = sb_affine_mul(&local, &motion);
    }
    return local;
}

static void assert_affine(const sb_affine *m, const sb_affine *expected, double tolerance) {
    const sb_vec3 *of[][2] = {
        {&m->x, &expected->x}, {&m->y, &expected->y}, {&m->z, &expected->z}, {&m->origin, &expected->origin}};
    for (int i = 0; i < 4; i++)
        assert_vec3(*of[i][0], of[i][1]->x, of[i][1]->y, of[i][1]->z, tolerance * (1 + sb_length(*of[i][1])));
}

static void assert_follows_from_its_parent(sb_instance *instance, uint32_t node) {
    const sb_model *model = sb_instance_model(instance);
    uint32_t above = sb_model_parent(model, node);
    const sb_pose *pose = sb_instance_pose(instance, node);
    const sb_pose *parent = above == SB_NONE ? NULL : sb_instance_pose(instance, above);
    sb_affine local = plain_local(instance, node), world = parent ? sb_affine_mul(&parent->world, &local) : local;
    assert_affine(&pose->world, &world, 1e-12);
    assert_int_equal(pose->visible, (!parent || parent->visible) && sb_instance_shows(instance, node));
    if (fabs(sb_affine_determinant(&world)) > 1e-6)
        assert_int_equal(pose->reversed, sb_affine_determinant(&world) < 0 && !sb_model_node(model, node)->inside_out);
}

static void what_is_drawn_is_every_visible_mesh_at_its_pose(void **state) {
    fixture *f = *state;
    uint32_t drawn = 0;
    for (uint64_t seed = 1; seed < 40; seed++) {
        const sb_model *model = random_model(f, seed);
        sb_instance *only_drawn = new_instance(f, model), *posed = new_instance(f, model);
        for (uint64_t step = 0; step < STEPS; step++) {
            step_at_random(only_drawn, seed * STEPS + step);
            step_at_random(posed, seed * STEPS + step);
            sb_draw draw = {0};
            for (uint32_t node = 0; node < sb_model_node_count(model); node++) {
                assert_follows_from_its_parent(posed, node);
                const sb_pose *pose = sb_instance_pose(posed, node);
                if (!pose->visible || sb_model_node(model, node)->mesh == SB_NONE)
                    continue;
                assert_true(sb_instance_next_draw(only_drawn, &draw) && draw.node == node && draw.pose->visible);
                assert_int_equal(draw.placement, sb_model_placed_node(model, node).owner.id);
                assert_affine(&draw.pose->world, &pose->world, 0);
                assert_memory_equal(draw.pose->color, pose->color, offsetof(sb_pose, visible) - sizeof pose->world);
                assert_int_equal(draw.pose->reversed, pose->reversed);
                drawn++;
            }
            assert_false(sb_instance_next_draw(only_drawn, &draw));
        }
        uint32_t last = sb_model_node_count(model) - 1; // first asked for now, whether it is shown or not
        assert_affine(&sb_instance_pose(only_drawn, last)->world, &sb_instance_pose(posed, last)->world, 0);
    }
    assert_true(drawn > 20000);
}

static const sb_model *model_of(fixture *f, const char *animated) {
    add_file(f, "a.csv", "CreateMeshBuilder\nCube, 1\n");
    add_file(f, "a.animated", animated);
    const sb_scene *scene = import_file(f, "a.animated");
    return sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags);
}

static const sb_affine *turned_by(sb_instance *instance, double angle_rad) {
    sb_instance_set(instance, sb_instance_find(instance, "speed"), angle_rad);
    sb_instance_step(instance, 0);
    return &sb_instance_pose(instance, 0)->world;
}

static void turns_are_right_at_any_angle(void **state) {
    fixture *f = *state;
    sb_instance *instance = new_instance(f, model_of(f, "[Object]\nStates = a.csv\nRotateZFunction = speed\n"));
    uint64_t random = 1;
    for (int i = 0; i < 20000; i++) {
        double angle = i < 64 ? (i - 32) * SB_PI / 4 : (sb_random_unit(&random) - 0.5) * pow(10, i % 6 - 3);
        const sb_affine *world = turned_by(instance, i % 100 == 99 ? 1e12 + angle : angle);
        sb_affine expected = plain_local(instance, 0);
        assert_affine(world, &expected, 4e-16);
    }

    // These were worked out to 80 places: the angle, sine and cosine. MinGW's C library has only 66 bits of pi.
    static const double large[][3] = {
        {9047.8125, 0.0256548463483917, 0.9996708602629369},
        {-542867.25, -0.03944944429940712, 0.9992215676938063},
        {10000000.0, 0.4205477931907825, -0.9072703861817396},
        {99999999.5, 0.9918062563530962, 0.12775112468724714},
    };
    double sense = turned_by(instance, 1)->x.y > 0 ? 1 : -1;
    for (size_t i = 0; i < SB_COUNT(large); i++)
        assert_vec3(turned_by(instance, large[i][0])->x, large[i][2], sense * large[i][1], 0, 1e-12);
}

static void a_crowd_shares_its_inputs_unless_a_copy_has_its_own(void **state) {
    fixture *f = *state;
    sb_affine places[40];
    for (int i = 0; i < 40; i++)
        places[i] = sb_affine_translation((sb_vec3){0, 0, 10.0 * i});
    const sb_model *one = model_of(f, "[Object]\nStates = a.csv\nTranslateYFunction = 2 * speed\n");
    sb_model *crowd = sb_model_crowd(one, places, 40, f->diags);
    assert_string_equal(sb_model_input(crowd, 0)->name, "speed");
    sb_instance *instance = new_instance(f, crowd);
    sb_instance_set(instance, sb_instance_find(instance, "speed"), 1);
    sb_instance_set(instance, sb_instance_find(instance, "17/speed"), 4);
    sb_instance_step(instance, 0);
    assert_vec3(sb_instance_pose(instance, sb_model_find_node(crowd, "39/a"))->world.origin, 0, 2, 390, 0);
    assert_vec3(sb_instance_pose(instance, sb_model_find_node(crowd, "17/a"))->world.origin, 0, 8, 170, 0);
    sb_model_free(crowd);

    assert_null(sb_model_crowd(one, places, SB_LIMIT_NODES + 1, f->diags));
    assert_reported(f, "SB_LIMIT_NODES");
}

static void a_copy_in_a_crowd_reads_members_as_it_would_alone(void **state) {
    fixture *f = *state;
    const sb_model *one = model_of(f, "[Object]\nStates = a.csv\nTranslateYFunction = speed[1]\n"
                                      "TranslateZFunction = speed[2 + doors]\n");
    sb_model *crowd = sb_model_crowd(one, (sb_affine[]){SB_AFFINE_IDENTITY, SB_AFFINE_IDENTITY}, 2, f->diags);
    sb_instance *instance = new_instance(f, crowd);
    sb_instance_set(instance, sb_instance_find(instance, "speed"), 1);
    sb_instance_set(instance, sb_instance_find(instance, "1/speed"), 4);
    sb_instance_step(instance, 0);
    assert_vec3(sb_instance_pose(instance, sb_model_find_node(crowd, "0/a"))->world.origin, 0, 1, 1, 0);
    assert_vec3(sb_instance_pose(instance, sb_model_find_node(crowd, "1/a"))->world.origin, 0, 4, 4, 0);
    sb_instance_set(instance, sb_instance_find(instance, "speed[1]"), 7);
    sb_instance_set(instance, sb_instance_find(instance, "speed[2]"), 8);
    sb_instance_step(instance, 0);
    assert_vec3(sb_instance_pose(instance, sb_model_find_node(crowd, "1/a"))->world.origin, 0, 7, 8, 0);
    sb_model_free(crowd);
}

static void a_long_formula_takes_no_room_in_each_copy(void **state) {
    enum { COPIES = 1000, TERMS = 500 };
    static sb_key keys[] = {{0, 0, SB_LINEAR}, {1, 2, SB_LINEAR}};
    fixture *f = *state;
    sb_scene *scene = sb_scene_new(f->arena);
    sb_builder builder = sb_builder_begin(scene, "long");
    SB_PUSH(scene->arena, &builder.asset.curves, (sb_curve){{keys, 2}});
    sb_writer text = {.arena = f->arena};
    for (int i = 0; i < TERMS; i++)
        sb_print(&text, "curve[0, a*%d] + a*%d + ", i, i);
    sb_add_driver(&builder, sb_add_node(&builder, "n", SB_NONE), SB_CHANNEL_MOVE, (sb_vec3){1, 0, 0},
                  sb_formula_of(&builder, "%s0", sb_writer_text(&text)));
    const sb_model *one = sb_model_new(f->arena, finish_scene(f, &builder), 0, f->diags);
    sb_model *crowd = sb_model_crowd(one, SB_NEW(f->arena, sb_affine, COPIES), COPIES, f->diags);
    assert_true(crowd->state_slot_count < (uint64_t)10 * COPIES);
    SB_EACH (const sb_batch, batch, crowd->batches->all)
        SB_EACH (const sb_instruction, in, batch->code)
            assert_true(in->code != SB_OP_CURVE || in->curve_step == 0);

    sb_instance *instance = new_instance(f, crowd);
    sb_instance_set(instance, sb_instance_find(instance, "a"), 1);
    sb_instance_step(instance, 0);
    sb_placed_asset last = sb_model_placed_asset(crowd, COPIES);
    assert_near(sb_instance_value(instance, &last, last.asset->drivers.at), (TERMS - 1) * (2 + TERMS / 2.0), 0);
    sb_model_free(crowd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(batches_give_what_blocks_give_one_by_one),
        TEST(what_is_drawn_is_every_visible_mesh_at_its_pose),
        TEST(turns_are_right_at_any_angle),
        TEST(a_crowd_shares_its_inputs_unless_a_copy_has_its_own),
        TEST(a_copy_in_a_crowd_reads_members_as_it_would_alone),
        TEST(a_long_formula_takes_no_room_in_each_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
