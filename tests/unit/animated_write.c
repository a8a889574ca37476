// The .animated writer, on what only other formats have: hierarchy, placements, variables, curves and ranges.
#include "support/support.h"

#include "base/hash.h"
#include "builder/formula_build.h"

static const sb_vec3 x_axis = {1, 0, 0}, y_axis = {0, 1, 0}, z_axis = {0, 0, 1}, no_axis = {0, 0, 0};

// A builder in a scene whose mesh 0 is one lopsided triangle.
static sb_builder begin(fixture *f) {
    add_file(f, "part.csv",
             "CreateMeshBuilder\nAddVertex,0.1,0.2,0.3\nAddVertex,0,1,0\nAddVertex,2,0,0.5\nAddFace,0,1,2\n"
             "SetEmissiveColor,200,0,0\n");
    sb_scene *scene = import_file(f, "part.csv");
    scene->entries.count = 0;
    return sb_builder_begin(scene, "thing");
}

static uint32_t add_part(sb_builder *b, const char *name, uint32_t parent, sb_vec3 origin) {
    uint32_t node = sb_add_node(b, name, parent);
    b->asset.nodes.at[node].mesh = 0;
    b->asset.nodes.at[node].rest.origin = origin;
    return node;
}

static void drive(sb_builder *b, uint32_t node, sb_channel channel, sb_vec3 axis, const char *formula) {
    sb_add_driver(b, node, channel, axis, sb_formula_of(b, "%s", formula));
}

static const char *written(fixture *f, const sb_scene *scene) {
    return sb_str_copy(f->arena, sb_str_of_bytes(export_file(f, scene, "out.animated")));
}

// Sums over what is drawn, which tell where each corner is and which way each face looks.
typedef struct picture {
    double count, glow;
    sb_vec3 corners, squares, fronts;
} picture;

static picture picture_of(const sb_scene *scene, sb_run *run) {
    picture p = {0};
    for (sb_draw draw = {0}; sb_instance_next_draw(run->instance, &draw);) {
        const sb_mesh *mesh = &scene->meshes.at[draw.mesh];
        for (uint32_t i = 0; i < mesh->indices.count; i += 3) {
            p.count++;
            sb_vec3 c[3];
            for (uint32_t k = 0; k < 3; k++) {
                c[k] = sb_affine_point(&draw.pose->world,
                                       sb_vec3_load(mesh->vertices.at[mesh->indices.at[i + k]].position));
                p.corners = sb_add(p.corners, c[k]);
                p.squares = sb_add(p.squares, (sb_vec3){c[k].x * c[k].y, c[k].y * c[k].z, c[k].z * c[k].x});
            }
            sb_vec3 front = sb_cross(sb_sub(c[1], c[0]), sb_sub(c[2], c[0]));
            p.fronts = sb_add(p.fronts, sb_scale(front, draw.pose->reversed ? -1 : 1));
            p.glow += scene->materials.at[mesh->parts.at[0].material].emissive[0] * draw.pose->emission;
        }
    }
    return p;
}

static void feed(sb_run *run, double t) {
    const sb_setting inputs[] = {{"doors", t / 2},
                                 {"speed", 3 - t},
                                 {"odometer", t * (3 - t / 2 - 1.0 / 128)},
                                 {"section", floor(t * 2)},
                                 {"cameraDistance", t * 100}};
    for (size_t i = 0; i < SB_COUNT(inputs); i++)
        sb_instance_set(run->instance, sb_instance_find(run->instance, inputs[i].name), inputs[i].value);
    sb_run_step(run);
}

// Writes the scene, reads it as OpenBVE would, and plays both for two and a half seconds. Returns the text.
static const char *assert_plays_alike(fixture *f, sb_builder *b, double tolerance) {
    const sb_scene *scene = finish_scene(f, b);
    const char *text = written(f, scene);
    uint32_t reported = sb_diags_count(f->diags);
    const sb_scene *back = import_file(f, "out.animated");
    assert_int_equal(sb_diags_count(f->diags), reported);
    sb_run before = start_run(f, scene), after = start_run(f, back);
    for (int step = 0; step <= 160; step++) {
        feed(&before, step / 64.0);
        feed(&after, step / 64.0);
        picture want = picture_of(scene, &before), got = picture_of(back, &after);
        assert_near(got.count, want.count, 0);
        assert_near(got.glow, want.glow, 1e-6);
        assert_vec3(got.corners, want.corners.x, want.corners.y, want.corners.z, tolerance);
        assert_vec3(got.squares, want.squares.x, want.squares.y, want.squares.z, tolerance * 10);
        assert_vec3(got.fronts, want.fronts.x, want.fronts.y, want.fronts.z, tolerance * 10);
    }
    return text;
}

// ---- Hierarchy

static void a_pantograph_is_composed(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t lower = add_part(&b, "lower", SB_NONE, (sb_vec3){0, 4, 0}),
             upper = add_part(&b, "upper", lower, (sb_vec3){0, 0, 2});
    drive(&b, lower, SB_CHANNEL_TURN, x_axis, "doors");
    drive(&b, upper, SB_CHANNEL_TURN, x_axis, "-2 * doors");
    assert_string_equal(
        assert_plays_alike(f, &b, 1e-5),
        "; lower\n[Object]\nStates = out_animated/lower.csv\nPosition = 0, 4, 0\nRotateXFunction = doors\n\n"
        "; upper\n[Object]\nStates = out_animated/lower.csv\nPosition = 0, 4, 0\n"
        "TranslateYFunction = 2*(-sin[doors])\nTranslateZFunction = 2*cos[doors]\n"
        "RotateXFunction = doors - 2*doors\n");
    assert_quiet(f);
}

static sb_vec3 random_vector(uint64_t *seed) {
    double x = sb_random_unit(seed) - 0.5, y = sb_random_unit(seed) - 0.5, z = sb_random_unit(seed) - 0.5;
    return (sb_vec3){x, y, z};
}

static void any_chain_of_moves_and_turns_is_composed(void **state) {
    static const char *const formulas[] = {"doors * 3", "speed", "sin[time]", "section - 2", "0.7"};
    fixture *f = *state;
    uint64_t seed = 3;
    for (int round = 0; round < 40; round++) {
        sb_builder b = begin(f);
        uint32_t node = SB_NONE;
        for (int depth = 0; depth < 5; depth++) {
            node = add_part(&b, "link", node, no_axis);
            double size = round % 5 == depth ? -1.5 : 1;
            sb_quat turn = sb_quat_rotation(sb_unit_or(random_vector(&seed), x_axis), round % 2 * depth);
            b.asset.nodes.at[node].rest = sb_affine_compose(random_vector(&seed), turn, (sb_vec3){size, size, size});
            sb_vec3 axis = round % 3 ? sb_unit_or(random_vector(&seed), x_axis) : depth % 2 ? y_axis : z_axis;
            sb_channel channel = sb_random_next(&seed) % 4 ? SB_CHANNEL_TURN : SB_CHANNEL_MOVE;
            drive(&b, node, channel, axis, formulas[sb_random_next(&seed) % SB_COUNT(formulas)]);
        }
        drive(&b, node, SB_CHANNEL_SCALE, (sb_vec3){1, 1, 1}, "1 + doors");
        assert_plays_alike(f, &b, 1e-4);
    }
    assert_quiet(f);
}

static void a_scale_on_a_turned_node_keeps_its_axis(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t node = add_part(&b, "piston", SB_NONE, no_axis);
    b.asset.nodes.at[node].rest = sb_affine_rotation((sb_vec3){0, 0.6, 0.8}, 1);
    drive(&b, node, SB_CHANNEL_SCALE, y_axis, "1 + doors");
    drive(&b, add_part(&b, "tip", node, y_axis), SB_CHANNEL_MOVE, y_axis, "speed");
    assert_plays_alike(f, &b, 1e-5);
    assert_quiet(f);
}

static void states_ranges_and_conditions_nest(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t head = add_part(&b, "head", SB_NONE, x_axis), picker = head;
    b.asset.nodes.at[head].far_m = 230;
    for (uint32_t level = 0; level < 2; level++) {
        drive(&b, picker, SB_CHANNEL_STATE, no_axis, level ? "mod[time * 8, 2]" : "section - 1");
        SB_LAST(b.asset.drivers).group = SB_PUSH(b.arena, &b.asset.groups, (sb_group){.state_count = 2});
        uint32_t first = add_part(&b, "first", picker, y_axis), second = add_part(&b, "second", picker, z_axis);
        b.asset.nodes.at[first].state = 0;
        b.asset.nodes.at[second].state = 1;
        b.asset.nodes.at[first].near_m = 70;
        picker = second;
    }
    uint32_t wheel = add_part(&b, "wheel", head, no_axis);
    drive(&b, wheel, SB_CHANNEL_VISIBLE, no_axis, "!(section == 1)");
    drive(&b, wheel, SB_CHANNEL_TURN, x_axis, "value + delta * speed");
    drive(&b, add_part(&b, "lamp", head, no_axis), SB_CHANNEL_EMISSION, no_axis, "section > 2");
    assert_contains(assert_plays_alike(f, &b, 1e-5), ".csv,null\n");
    assert_quiet(f);
}

static void a_computed_member_becomes_a_choice_among_the_declared(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    drive(&b, add_part(&b, "arm", SB_NONE, no_axis), SB_CHANNEL_MOVE, x_axis, "lamp[1] - lamp[2] + 3 * lamp[section]");
    sb_formula first = sb_formula_of(&b, "doors"), second = sb_formula_of(&b, "speed");
    b.asset.signals.at[sb_find_signal(&b, SB_STR("lamp[1]"))].follows = first;
    b.asset.signals.at[sb_find_signal(&b, SB_STR("lamp[2]"))].follows = second;
    const char *text = written(f, finish_scene(f, &b));
    sb_run run = start_run(f, import_file(f, "out.animated"));
    assert_null(strstr(text, "lamp"));
    set_input(&run, "doors", 1);
    set_input(&run, "speed", 10);
    for (int section = 0; section < 3; section++) {
        set_input(&run, "section", section);
        sb_run_step(&run);
        assert_vec3(picture_of(sb_model_scene(sb_instance_model(run.instance)), &run).corners,
                    3 * (-9 + 3 * (section == 1) + 30 * (section == 2)) - 2.1, 1.2, 0.8, 1e-5);
    }
}

static void a_watched_signal_is_worked_out_in_place(void **state) {
    fixture *f = *state;
    sb_builder door = begin(f);
    sb_add_computed(&door, "travel", sb_formula_of(&door, "doors * doors"));
    uint32_t asset = sb_builder_finish(&door);
    sb_builder b = sb_builder_begin(door.scene, "car");
    sb_add_placement(&b, "front", sb_add_node(&b, "frame", SB_NONE), asset);
    sb_declare(&b, (sb_signal){"front/travel", .kind = SB_SIGNAL_WATCH, .family = SB_NONE});
    drive(&b, add_part(&b, "step", SB_NONE, no_axis), SB_CHANNEL_MOVE, y_axis, "'front/travel'");
    assert_contains(written(f, finish_scene(f, &b)), "TranslateYFunction = doors*doors\n");
}

static void placements_are_expanded_with_their_bindings(void **state) {
    fixture *f = *state;
    sb_builder door = begin(f);
    sb_add_computed(&door, "travel", sb_formula_of(&door, "open * open + speed"));
    drive(&door, add_part(&door, "leaf", SB_NONE, no_axis), SB_CHANNEL_MOVE, z_axis, "travel");
    uint32_t asset = sb_builder_finish(&door);
    sb_builder b = sb_builder_begin(door.scene, "car");
    for (int i = 0; i < 2; i++) {
        uint32_t node = sb_add_node(&b, "frame", SB_NONE);
        b.asset.nodes.at[node].rest.origin.z = 5.0 * i;
        sb_bind(&b, sb_add_placement(&b, i ? "rear" : "front", node, asset), "open",
                sb_formula_of(&b, "doors * %d", i + 2));
    }
    const char *text = assert_plays_alike(f, &b, 1e-5);
    assert_contains(text, "States = out_animated/leaf.csv\nPosition = 0, 0, 5\nTranslateZFunction = ");
    assert_quiet(f);
}

// ---- Curves

static uint32_t add_curve(sb_builder *b, const sb_key *keys, size_t count, double period) {
    sb_curve curve = {{sb_clone(b->arena, keys, count, sizeof *keys), (uint32_t)count}, period};
    return SB_PUSH(b->arena, &b->asset.curves, curve);
}

static void curves_become_arithmetic(void **state) {
    static const sb_key keys[] = {{0.1, 1, SB_LINEAR},       {0.2, 2, SB_LINEAR},     {0.3, 3, SB_STEP},
                                  {0.5, -1, SB_CUBIC, 0, 4}, {0.8, 1, SB_LINEAR, -2}, {0.875, 2, SB_LINEAR},
                                  {0.875, 0, SB_STEP}};
    fixture *f = *state;
    sb_builder b = begin(f);
    add_curve(&b, keys, SB_COUNT(keys), 0);
    add_curve(&b, keys, SB_COUNT(keys), 1);
    uint32_t node = add_part(&b, "arm", SB_NONE, no_axis);
    drive(&b, node, SB_CHANNEL_MOVE, x_axis, "curve[0, doors]");
    drive(&b, node, SB_CHANNEL_MOVE, y_axis, "curve[1, time]");
    assert_plays_alike(f, &b, 1e-5);
    assert_quiet(f);
}

static void add_keyed_rotation(sb_builder *b, const sb_quat *poses, size_t count) {
    uint32_t node = add_part(b, "door", SB_NONE, x_axis);
    for (uint32_t axis = 0; axis < 4; axis++) {
        sb_key keys[8];
        for (size_t i = 0; i < count; i++)
            keys[i] = (sb_key){(double)i / (double)(count - 1),
                               (double[]){poses[i].x, poses[i].y, poses[i].z, poses[i].w}[axis], SB_LINEAR};
        sb_formula x = sb_formula_of(b, "doors");
        sb_add_driver(b, node, SB_CHANNEL_QUAT_X + axis, no_axis,
                      sb_formula_curve(b->arena, add_curve(b, keys, count, 0), x));
    }
}

static void a_keyframed_hinge_becomes_one_angle(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    sb_quat poses[8];
    for (size_t i = 0; i < SB_COUNT(poses); i++)
        poses[i] = sb_quat_mul(sb_quat_rotation(x_axis, SB_PI / 2), sb_quat_rotation(z_axis, 0.6 * (double)i));
    add_keyed_rotation(&b, poses, SB_COUNT(poses));
    const char *text = assert_plays_alike(f, &b, 3e-4);
    assert_contains(text, "RotateYFunction");
    assert_true(!strstr(text, "RotateX") && !strstr(text, "RotateZ"));
    assert_quiet(f);
}

static void any_quaternion_becomes_three_angles(void **state) {
    static const char *const parts[] = {"sin[doors * 4]", "speed - 2", "0.3", "cos[time]"};
    fixture *f = *state;
    sb_builder b = begin(f);
    add_keyed_rotation(
        &b, (sb_quat[]){sb_quat_rotation(x_axis, 0.2), sb_quat_rotation(y_axis, 1), sb_quat_rotation(z_axis, 1)}, 3);
    uint32_t node = add_part(&b, "tumbler", SB_NONE, no_axis);
    for (uint32_t i = 0; i < 4; i++)
        drive(&b, node, SB_CHANNEL_QUAT_X + i, no_axis, parts[i]);
    assert_plays_alike(f, &b, 1e-3);
    assert_quiet(f);
}

// ---- What OpenBVE lacks or misreads

static void formulas_avoid_what_openbve_misreads(void **state) {
    static const char *const rows[][2] = {
        {"speed * !doors", "speed*(doors == 0)"},
        {"cars < speed", "speed > cars"},
        {"speed * -2", "speed*(-2)"},
        {"speed * 1e-7", "speed*0.0000001"},
        {"(speed / doors) / 2", "(speed/doors)/2"},
        {"min[speed, doors, 1]", "1]"},
        {"curveRadius", "curveRadius[0]"},
        {"emergencyReservoir", "equalizingReservoir"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        sb_builder b = begin(f);
        drive(&b, add_part(&b, "a", SB_NONE, no_axis), SB_CHANNEL_MOVE, y_axis, rows[i][0]);
        assert_contains(assert_plays_alike(f, &b, 1e-5), sb_sprintf(f->arena, "%s\n", rows[i][1]));
    }
}

static void arithmetic_on_a_switch_folds_to_a_choice(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    sb_add_computed(&b, "mode", sb_formula_of(&b, "2.5 * (section > 1)"));
    drive(&b, add_part(&b, "a", SB_NONE, no_axis), SB_CHANNEL_MOVE, y_axis, "if[mode > 2, floor[mode] + mode, 7]");
    assert_contains(assert_plays_alike(f, &b, 1e-5), "TranslateYFunction = if[section > 1, 4.5, 7]\n");
}

static void shared_memory_follows_the_clock_or_the_odometer(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t wheel = add_part(&b, "wheel", SB_NONE, no_axis), fan = add_part(&b, "fan", SB_NONE, no_axis);
    drive(&b, wheel, SB_CHANNEL_TURN, x_axis, "value + delta * speed / 0.5");
    drive(&b, fan, SB_CHANNEL_TURN, y_axis, "mod[value + 2 * delta, 6.283185307179586]");
    drive(&b, add_part(&b, "rod", wheel, y_axis), SB_CHANNEL_MOVE, x_axis, "doors");
    drive(&b, add_part(&b, "tip", fan, x_axis), SB_CHANNEL_MOVE, y_axis, "doors");
    const char *text = assert_plays_alike(f, &b, 1e-5);
    assert_contains(text, "sin[odometer/0.5]");
    assert_contains(text, "cos[mod[2*time, ");
    assert_reported(f, "rod: OpenBVE's formulas cannot share what they remember");
}

static void foreign_inputs_are_held_or_replaced(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    drive(&b, add_part(&b, "lamp", SB_NONE, no_axis), SB_CHANNEL_VISIBLE, no_axis, "light[0] & darkness > 0.5");
    const sb_scene *scene = finish_scene(f, &b);
    assert_string_equal(written(f, scene), "; nothing is shown\n");
    assert_int_equal(sb_diags_count(f->diags), 1);
    assert_reported(f, "OpenBVE has no 'light[0]', so it stays at 0");

    f->options = (sb_options){.settings = &(sb_setting){"light[0]", 1}, .setting_count = 1};
    written(f, scene);
    assert_reported(f, "lamp: OpenBVE has no 'darkness'");
    const sb_scene *back = import_file(f, "out.animated");
    for (int hour = 0; hour < 24; hour++) {
        f->options = (sb_options){.has_clock = true, .clock_s = hour * 3600.0};
        sb_run run = start_run(f, back);
        sb_run_step(&run);
        assert_near(picture_of(back, &run).count, hour <= 5 || hour >= 19, 0);
    }
}

static void a_billboard_turns_to_the_camera(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t node = add_part(&b, "tree", SB_NONE, no_axis);
    b.asset.nodes.at[node].facing = SB_FACING_FULL;
    const sb_scene *scene = finish_scene(f, &b);
    written(f, scene);
    const sb_scene *scenes[] = {scene, import_file(f, "out.animated")};
    sb_vec3 corners[2];
    for (size_t i = 0; i < 2; i++) {
        sb_run run = start_run(f, scenes[i]);
        sb_instance_set_camera(run.instance, (sb_vec3){3, 4, 5});
        sb_run_step(&run);
        corners[i] = picture_of(scenes[i], &run).corners;
    }
    assert_vec3(corners[1], corners[0].x, corners[0].y, corners[0].z, 1e-5);
}

static void the_rest_is_reported(void **state) {
    fixture *f = *state;
    sb_builder b = begin(f);
    uint32_t arm = add_part(&b, "arm", SB_NONE, no_axis), hand = add_part(&b, "hand", arm, y_axis);
    drive(&b, arm, SB_CHANNEL_TURN, x_axis, "doors");
    SB_LAST(b.asset.drivers).damper = (sb_damper){2, 1};
    drive(&b, hand, SB_CHANNEL_MOVE, x_axis, "elapsed");
    drive(&b, hand, SB_CHANNEL_COLOR, x_axis, "doors");
    drive(&b, hand, SB_CHANNEL_OPACITY, no_axis, "doors");
    sb_add_computed(&b, "v0", sb_formula_of(&b, "speed"));
    for (int i = 1; i <= 40; i++)
        sb_add_computed(&b, sb_sprintf(f->arena, "v%d", i), sb_formula_of(&b, "sin[v%d] + v%d", i - 1, i - 1));
    drive(&b, add_part(&b, "knot", SB_NONE, no_axis), SB_CHANNEL_MOVE, y_axis, "v40");
    SB_PUSH(b.arena, &b.asset.clips, (sb_clip){"Open", 1});
    assert_contains(written(f, finish_scene(f, &b)), "RotateXDamping = 2, 1\n");
    assert_reported(f, "hand: it rides on a damped turn");
    assert_reported(f, "hand: OpenBVE does not know when the motion began");
    assert_reported(f, "hand: OpenBVE cannot change a colour");
    assert_reported(f, "hand: OpenBVE cannot fade a part");
    assert_reported(f, "knot: written out, its TranslateYFunction has over 12000 operations");
    assert_reported(f, "nothing plays the clip 'Open'");
}

static void sounds_followers_and_timetables_come_back(void **state) {
    fixture *f = *state;
    add_file(f, "box.csv", "CreateMeshBuilder\nCube,1\n");
    sb_bytes sound;
    assert_null(sb_os_read(f->arena, data_file(f, "cabs/click.wav"), &sound));
    add_binary_file(f, "a.wav", sound);
    const char *text =
        "[Object]\nStates = box.csv\nPosition = 1, 2, 3\nTrackFollowerFunction = value + delta\nAxles = 4, -2\n"
        "[Object]\nStates = box.csv\nTextureOverride = Timetable\n"
        "[Object]\nStates = null, box.csv\nStateFunction = doors\n"
        "[StateChangeSound]\nFileNames = , a.wav\nPosition = 0, 1, 0\n";
    add_file(f, "in.animated", text);
    const char *again = written(f, import_file(f, "in.animated"));
    assert_contains(again, "Position = 1, 2, 3\nTrackFollowerFunction = value + delta\nAxles = 4, -2\n");
    assert_contains(again, "TextureOverride = Timetable\n");
    assert_contains(again, "[StateChangeSound]\nFileNames = , out_animated/sounds/a.wav\nPosition = 0, 1, 0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_pantograph_is_composed),
        TEST(any_chain_of_moves_and_turns_is_composed),
        TEST(a_scale_on_a_turned_node_keeps_its_axis),
        TEST(states_ranges_and_conditions_nest),
        TEST(a_computed_member_becomes_a_choice_among_the_declared),
        TEST(a_watched_signal_is_worked_out_in_place),
        TEST(placements_are_expanded_with_their_bindings),
        TEST(curves_become_arithmetic),
        TEST(a_keyframed_hinge_becomes_one_angle),
        TEST(any_quaternion_becomes_three_angles),
        TEST(formulas_avoid_what_openbve_misreads),
        TEST(arithmetic_on_a_switch_folds_to_a_choice),
        TEST(shared_memory_follows_the_clock_or_the_odometer),
        TEST(foreign_inputs_are_held_or_replaced),
        TEST(a_billboard_turns_to_the_camera),
        TEST(the_rest_is_reported),
        TEST(sounds_followers_and_timetables_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
