// Clicks: finding them, what they set, and how packages and glTF extras hold them.
#include "support/support.h"

#include "play/clicks.h"
#include "scene/clicks.h"
#include "scene/stored.h"

// A lamp that toggles, a stand that cycles, and a panel with two areas, which shows while `lit` is on.
static sb_builder cab(sb_scene *scene) {
    sb_builder b = sb_builder_begin(scene, "cab");
    uint32_t lit = sb_declare(&b, (sb_signal){.name = "lit", .initial = 1, .max = 1});
    uint32_t way = sb_declare(&b, (sb_signal){.name = "way", .max = 3}), set = sb_input_named(&b, SB_STR("set"));
    uint32_t notch = sb_input_named(&b, SB_STR("notch")), horn = sb_input_named(&b, SB_STR("horn"));
    uint32_t lamp = sb_add_node(&b, "lamp", SB_NONE), stand = sb_add_node(&b, "stand", SB_NONE);
    uint32_t panel = sb_add_node(&b, "panel", SB_NONE);
    sb_add_node(&b, "bulb", lamp);
    sb_add_driver(&b, panel, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_formula_of(&b, "lit"));

    sb_click near = {.area = {.min = {0, 0, 0}, .max = {1, 1, 0}}},
             far = {.area = {.min = {0, 0, -2}, .max = {3, 1, -1}}};
    SB_PUSH(b.arena, &near.actions, (sb_click_action){.input = notch, .value = sb_formula_of(&b, "min[notch + 1, 4]")});
    SB_PUSH(b.arena, &far.actions,
            (sb_click_action){.input = horn, .value = sb_formula_of(&b, "2"), .momentary = true});
    sb_node *nodes = b.asset.nodes.at;
    nodes[panel].rest = sb_affine_compose((sb_vec3){0, 0, -5}, SB_QUAT_IDENTITY, (sb_vec3){2, 2, 2});
    SB_PUSH(b.arena, &nodes[panel].clicks, far);
    SB_PUSH(b.arena, &nodes[panel].clicks, near);
    SB_PUSH(b.arena, &nodes[lamp].clicks, sb_click_toggle(b.arena, lit));
    SB_PUSH(b.arena, &nodes[stand].clicks, sb_click_cycle(b.arena, &b.asset, way, set));
    return b;
}

static const char *effects_of(fixture *f, sb_run *run, sb_click_target target) {
    sb_writer text = {.arena = f->arena};
    sb_click_effects effects = sb_click_evaluate(f->arena, run->instance, &target);
    SB_EACH (const sb_click_effect, effect, effects)
        sb_print(&text, "%s=%g%s", effect->input, effect->value, effect->momentary ? " while held" : "");
    return sb_writer_text(&text);
}

static const char *click_mesh(fixture *f, sb_run *run, const char *node) {
    const sb_model *model = sb_instance_model(run->instance);
    return effects_of(f, run, sb_click_on_mesh(model, sb_model_find_node(model, node)));
}

static const char *click_ahead(fixture *f, sb_run *run, double x, double most_m) {
    return effects_of(f, run, sb_click_on_ray(run->instance, (sb_vec3){x, 1, 0}, (sb_vec3){0, 0, -1}, most_m));
}

static void assert_cab_works(fixture *f, const sb_scene *scene) {
    sb_run run = start_run(f, scene);
    set_input(&run, "notch", 2);
    set_input(&run, "set", 1);
    sb_run_step(&run);
    assert_string_equal(click_mesh(f, &run, "bulb"), "lit=0");
    assert_string_equal(click_mesh(f, &run, "stand"), "way=3");
    assert_string_equal(click_mesh(f, &run, "panel"), "");
    assert_string_equal(click_ahead(f, &run, 1, INFINITY), "notch=3");
    assert_string_equal(click_ahead(f, &run, 5, INFINITY), "horn=2 while held");
    assert_string_equal(click_ahead(f, &run, 5, 6.9), "");
    assert_string_equal(click_ahead(f, &run, 7, INFINITY), "");

    set_input(&run, "lit", 0);
    set_input(&run, "set", 2);
    sb_run_step(&run);
    assert_string_equal(click_mesh(f, &run, "lamp"), "lit=1");
    assert_string_equal(click_mesh(f, &run, "stand"), "way=1");
    assert_string_equal(click_ahead(f, &run, 1, INFINITY), "");
}

static void clicks_work_as_built_and_from_packages_and_gltf(void **state) {
    fixture *f = *state;
    sb_builder builder = cab(sb_scene_new(f->arena));
    const sb_scene *scene = finish_scene(f, &builder);
    assert_cab_works(f, scene);
    export_file(f, scene, "cab.sbpk");
    assert_cab_works(f, import_file(f, "cab.sbpk"));
    export_file(f, scene, "cab.glb");
    assert_cab_works(f, import_file(f, "cab.glb"));
}

static void a_click_in_a_placement_sets_that_copys_input(void **state) {
    fixture *f = *state;
    sb_builder inner = cab(sb_scene_new(f->arena)), outer = sb_builder_begin(inner.scene, "train");
    sb_add_placement(&outer, "front", sb_add_node(&outer, "car", SB_NONE), sb_builder_finish(&inner));
    sb_run run = start_run(f, finish_scene(f, &outer));
    sb_run_step(&run);
    assert_string_equal(click_mesh(f, &run, "front/bulb"), "front/lit=0");
}

static void simple_clicks_are_stored_as_metadata_and_loaded_from_it(void **state) {
    fixture *f = *state;
    sb_asset asset = cab(sb_scene_new(f->arena)).asset;
    sb_node *stand = &asset.nodes.at[1];
    sb_metadata_add(f->arena, &stand->metadata, "other", "kept");
    *stand = sb_node_to_stored(f->arena, &asset, stand);
    assert_int_equal(stand->clicks.count, 0);
    assert_string_equal(sb_metadata_get(&stand->metadata, "click"), "way");
    assert_string_equal(sb_metadata_get(&stand->metadata, "click.way"), "set");
    sb_metadata_add(f->arena, &asset.nodes.at[3].metadata, "click", "no such input");

    sb_asset_from_stored(f->arena, &asset);
    assert_string_equal(sb_formula_print(f->arena, &asset, &stand->clicks.at->actions.at->value),
                        "if[set + 2 > 3, 1, set + 2]");
    assert_int_equal(stand->metadata.count, 1);
    assert_int_equal(asset.nodes.at[3].clicks.count, 0);
    assert_int_equal(asset.nodes.at[3].metadata.count, 1);
}

static void a_click_must_set_an_input(void **state) {
    fixture *f = *state;
    sb_builder builder = cab(sb_scene_new(f->arena));
    builder.asset.nodes.at[0].clicks.at->actions.at->input = sb_variable_named(&builder, "v", 0);
    assert_string_equal(sb_asset_validate(f->arena, builder.scene, &builder.asset), "node 0: a click sets no input");
}

static const char *click_desk(fixture *f, sb_run *run, double x, double y) {
    return effects_of(f, run, sb_click_on_ray(run->instance, (sb_vec3){x, y, 6.5}, (sb_vec3){0, 0, 1}, INFINITY));
}

static void a_maszyna_handle_has_two_halves_and_a_switch_toggles(void **state) {
    fixture *f = *state;
    sb_run run = start_run(f, import_file(f, data_file(f, "railcar/dynamic/sample/railcar/motor.mmd")));
    sb_run_step(&run);
    assert_string_equal(click_desk(f, &run, 0.5, 2.28), "powerNotch=1");
    assert_string_equal(click_desk(f, &run, 0.3, 2.16), "reverserNotch=-1");
    assert_string_equal(click_desk(f, &run, -0.5, 2.28), "brakeNotch=1emergencyBrake=0");
    assert_string_equal(click_mesh(f, &run, "leftswitch"), "leftDoorsTarget=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(clicks_work_as_built_and_from_packages_and_gltf),
        TEST(a_click_in_a_placement_sets_that_copys_input),
        TEST(simple_clicks_are_stored_as_metadata_and_loaded_from_it),
        TEST(a_click_must_set_an_input),
        TEST(a_maszyna_handle_has_two_halves_and_a_switch_toggles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
