// The view of a model that writers and the player get, the channel table, signal roles and the validator's codes.
#include "support/support.h"

#include "scene/roles.h"

static sb_formula number(fixture *f, double value) {
    sb_formula formula = {0};
    SB_PUSH(f->arena, &formula, (sb_op){.code = SB_OP_NUMBER, .number = value});
    return formula;
}

// A car with two doors, and between them a placed asset that has no nodes. A door's drivers are interleaved.
static const sb_model *car_model(fixture *f) {
    sb_scene *scene = sb_scene_new(f->arena);
    sb_builder door = sb_builder_begin(scene, "door");
    uint32_t leaf = sb_add_node(&door, "leaf", SB_NONE), handle = sb_add_node(&door, "handle", leaf);
    sb_add_driver(&door, leaf, SB_CHANNEL_MOVE, (sb_vec3){1, 0, 0}, number(f, 1));
    sb_add_driver(&door, handle, SB_CHANNEL_TURN, (sb_vec3){0, 0, 1}, number(f, 2));
    sb_add_driver(&door, leaf, SB_CHANNEL_OPACITY, (sb_vec3){0}, number(f, 3));
    sb_input_named(&door, SB_STR("open"));
    uint32_t door_asset = sb_builder_finish(&door);
    sb_builder empty = sb_builder_begin(scene, "empty");
    uint32_t empty_asset = sb_builder_finish(&empty);

    sb_builder car = sb_builder_begin(scene, "car");
    uint32_t body = sb_add_node(&car, "body", SB_NONE);
    sb_add_placement(&car, "front", body, door_asset);
    sb_add_placement(&car, "nothing", body, empty_asset);
    sb_bind(&car, sb_add_placement(&car, "rear", body, door_asset), "open", number(f, 4));
    sb_declare(&car, (sb_signal){.name = "rear/open", .kind = SB_SIGNAL_WATCH});
    return sb_instance_model(start_run(f, finish_scene(f, &car)).instance);
}

static void the_iterator_gives_every_node_once_with_its_drivers_in_order(void **state) {
    fixture *f = *state;
    const sb_model *model = car_model(f);
    sb_instance *instance = sb_instance_init(sb_alloc_raw(f->arena, sb_instance_size(model), 1), model, 0);
    sb_instance_step(instance, 0);
    sb_writer seen = {.arena = f->arena};
    for (sb_placed_node at = {0}; sb_model_next_node(model, &at);) {
        char name[32];
        sb_model_node_name(model, at.id, name, sizeof name);
        sb_print(&seen, "%s in %s", name, at.parent == SB_NONE ? "-" : sb_model_node(model, at.parent)->name);
        for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
            sb_print(&seen, " %s=%g", sb_channel_name(driver->channel), sb_instance_shown(instance, &at.owner, driver));
        sb_put_text(&seen, "; ");
        assert_true(at.parent == SB_NONE || at.parent < at.id);
        assert_int_equal(sb_model_placed_node(model, at.id).owner.id, at.owner.id);
    }
    assert_string_equal(sb_writer_text(&seen), "body in -; "
                                               "front/leaf in body move=1 opacity=3; front/handle in leaf turn=2; "
                                               "rear/leaf in body move=1 opacity=3; rear/handle in leaf turn=2; ");
    assert_int_equal(sb_model_count(model).placed_assets, 4);
    assert_int_equal(sb_model_count(model).drivers, 6);
}

static void a_signal_says_where_its_value_comes_from(void **state) {
    const sb_model *model = car_model(*state);
    sb_placed_asset car = sb_model_placed_asset(model, 0);
    uint32_t open, watched = sb_signal_source_of(&car, sb_asset_find_signal(&car, "rear/open")).watched_slot;
    sb_placed_asset rear = sb_model_signal_owner(model, watched, &open);
    assert_string_equal(rear.placement->name, "rear");
    assert_int_equal(sb_signal_slot(&rear, open), watched);
    assert_near(sb_signal_source_of(&rear, open).binding->at[0].number, 4, 0);
    assert_int_equal(sb_signal_source_of(&rear, open).parent_signal, sb_asset_find_signal(&car, "open"));
}

static void every_channel_has_a_row_whose_neutral_value_changes_nothing(void **state) {
    (void)state;
    for (sb_channel channel = 0; channel < SB_CHANNEL_COUNT; channel++) {
        const sb_channel_info *info = &sb_channels[channel];
        assert_non_null(info->name);
        assert_true(info->component < info->width);
        if (!sb_channel_begins_motion(channel))
            continue;
        double values[4];
        for (uint32_t i = 0; i < info->width; i++)
            values[i] = info[i].neutral;
        sb_affine motion = sb_driver_transform(&(sb_driver){.channel = channel, .axis = {0, 1, 0}}, values);
        assert_true(sb_affine_is_identity(&motion));
    }
}

// Neither kind of file has a field for a role.
static void roles_come_back_from_packages_and_gltf_extras(void **state) {
    fixture *f = *state;
    static const struct {
        const char *name, *target;
        sb_signal_role role;
    } cases[] = {
        {"Darkness", "", SB_ROLE_DARKNESS},
        {"clip.Open", "Open", SB_ROLE_CLIP},
        {"HOVER.car/door", "car/door", SB_ROLE_HOVER},
        {"simbake.shared.7", "7", SB_ROLE_SUBEXPRESSION},
        {"darkness2", "darkness2", SB_ROLE_NONE},
        {"clipper", "clipper", SB_ROLE_NONE},
    };
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "roles");
    sb_add_node(&builder, "part", SB_NONE);
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        sb_input_named(&builder, sb_str_of(cases[i].name));
    const sb_scene *built = finish_scene(f, &builder);
    export_file(f, built, "roles.sbpk");
    export_file(f, built, "roles.glb");

    const sb_scene *scenes[] = {built, import_file(f, "roles.sbpk"), import_file(f, "roles.glb")};
    for (size_t s = 0; s < SB_COUNT(scenes); s++) {
        assert_int_equal(sb_scene_main(scenes[s])->signals.count, SB_COUNT(cases));
        for (size_t i = 0; i < SB_COUNT(cases); i++) {
            const sb_signal *signal = &sb_scene_main(scenes[s])->signals.at[i];
            assert_int_equal(signal->role, cases[i].role);
            assert_string_equal(sb_role_target(sb_str_of(signal->name)).at, cases[i].target);
        }
    }
}

static void the_validator_tells_an_unknown_machine_from_damage(void **state) {
    fixture *f = *state;
    sb_builder builder = sb_builder_begin(sb_scene_new(f->arena), "a");
    sb_add_node(&builder, "part", SB_NONE);
    sb_scene *scene = finish_scene(f, &builder);
    assert_int_equal(sb_scene_check(f->arena, scene, sb_machine_check).code, SB_VALID);

    SB_PUSH(f->arena, &scene->assets.at[0].machines, (sb_machine){.kind = "weather", .version = 1});
    sb_problem problem = sb_scene_check(f->arena, scene, sb_machine_check);
    assert_int_equal(problem.code, SB_UNKNOWN_MACHINE);
    assert_string_equal(problem.machine->kind, "weather");

    scene->assets.at[0].nodes.at[0].mesh = 9;
    problem = sb_scene_check(f->arena, scene, sb_machine_check);
    assert_int_equal(problem.code, SB_INVALID);
    assert_string_equal(problem.text, "asset 0: node 0: no such mesh");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_iterator_gives_every_node_once_with_its_drivers_in_order),
        TEST(a_signal_says_where_its_value_comes_from),
        TEST(every_channel_has_a_row_whose_neutral_value_changes_nothing),
        TEST(roles_come_back_from_packages_and_gltf_extras),
        TEST(the_validator_tells_an_unknown_machine_from_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
