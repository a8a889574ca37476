// What a Homeworld ship looks like: Remastered's pool, the materials of both layouts, and effects.
#include "support/support.h"

#include "formats/homeworld/hod_pool.h"
#include "hostile/made_hod.h"
#include "image/combine.h"
#include "scene/slots.h"

enum { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT };
#define GREY 0x848284FFU

static const sb_scene *import_hod(fixture *f, hod_layout layout, const char *shader) {
    f->files.count = 0;
    add_binary_file(f, "a.hod", made_hod(f->arena, layout, shader));
    return import_file(f, "a.hod");
}

// The middle of a quarter of one of the first material's images, as 0xRRGGBBAA.
static uint32_t color_of(fixture *f, const sb_scene *scene, sb_slot slot, uint32_t quarter) {
    uint32_t image = sb_material_texture(&scene->materials.at[0], slot).image;
    assert_int_not_equal(image, SB_NONE);
    sb_picture p;
    assert_null(sb_image_decode(f->arena, &scene->images.at[image], &p));
    sb_rgba t = p.texels[(quarter / 2 * 2 + 1) * p.height / 4 * p.width + (quarter % 2 * 2 + 1) * p.width / 4];
    return (uint32_t)t.r << 24 | (uint32_t)t.g << 16 | (uint32_t)t.b << 8 | t.a;
}

// ---- The pool

static bool unpack(fixture *f, const void *packed, uint32_t packed_size, uint32_t size, sb_reader *stream) {
    sb_writer chunk = {.arena = f->arena};
    sb_put_u32(&chunk, 3518);
    sb_put_u32(&chunk, packed_size);
    sb_put_u32(&chunk, size);
    sb_put(&chunk, packed, packed_size);
    sb_put(&chunk, (uint8_t[16]){0}, 16);
    sb_hod_pool pool;
    bool whole = sb_hod_unpack_pool(f->arena, sb_reader_of(chunk.bytes), &pool);
    *stream = pool.texels;
    return whole;
}

static void each_kind_of_match_is_unpacked(void **state) {
    // Four literals; then 3 from 4 back, 3 from 6 back, 5 from 1 back, 4 from 15 back and 7 from 2 back.
    uint8_t packed[] = {0xF0, 1, 0, 0x80, 'a', 'b', 'c', 'd', 0x10, 0x19, 0, 0x4A, 0, 0x0B, 15, 0, 0x27, 0x10, 0, 0};
    static const char plain[] = "abcdabcbcddddddabcdcdcdcdc";
    for (int has_end_mark = 0; has_end_mark < 2; has_end_mark++) {
        sb_reader stream;
        packed[3] = has_end_mark ? 0x80 : 0;
        assert_true(unpack(*state, packed, sizeof packed, sizeof plain - 1, &stream));
        assert_memory_equal(stream.data, plain, sizeof plain - 1);
    }
}

static void a_stream_ends_at_its_damage(void **state) {
    sb_reader stream;
    assert_false(unpack(*state, (uint8_t[]){4, 0, 0, 0x80, 'a', 'b', 3 << 2}, 7, 5, &stream)); // from before the start
    assert_int_equal(stream.size, 2);
    assert_false(unpack(*state, (uint8_t[]){0, 0, 0, 0x80, 'a'}, 5, UINT32_MAX, &stream));
    assert_int_equal(stream.size, 1);
}

static void remastered_meshes_are_those_of_the_classic_layout(void **state) {
    fixture *f = *state;
    const sb_scene *classic = import_hod(f, HOD_CLASSIC, "ship");
    assert_int_equal(classic->meshes.count, 3);
    for (hod_layout layout = HOD_STORED; layout <= HOD_PACKED; layout++) {
        const sb_scene *scene = import_hod(f, layout, "ship");
        assert_int_equal(scene->meshes.count, classic->meshes.count);
        for (uint32_t m = 0; m < scene->meshes.count; m++) {
            const sb_mesh *a = &classic->meshes.at[m], *b = &scene->meshes.at[m];
            assert_int_equal(b->indices.count, m ? 3 : 6);
            assert_memory_equal(a->indices.at, b->indices.at, a->indices.count * sizeof(uint32_t));
            assert_memory_equal(a->vertices.at, b->vertices.at, a->vertices.count * sizeof(sb_vertex));
            assert_memory_equal(b->streams.at[0].values.at, ((float[]){1, 0, 0, 1}), 4 * sizeof(float));
        }
        sb_run run = start_run(f, scene);
        set_input(&run, "cameraDistance", 1e4);
        sb_run_step(&run);
        assert_vec3(get_pose(&run, "door_LOD0")->world.origin, 0, 7, 0, 0);
        assert_true(get_pose(&run, "hull_LOD1")->visible && !get_pose(&run, "hull_LOD0")->visible);
    }
    assert_quiet(f);
}

static void stray_bytes_after_the_last_chunk_are_no_damage(void **state) {
    fixture *f = *state;
    for (hod_layout layout = HOD_CLASSIC; layout <= HOD_PACKED; layout++) {
        sb_writer file = {.arena = f->arena, .bytes = made_hod(f->arena, layout, "ship")};
        sb_put_text(&file, "what an earlier, longer file left");
        f->files.count = 0;
        add_binary_file(f, "a.hod", file.bytes);
        assert_int_equal(import_file(f, "a.hod")->meshes.count, 3);
    }
    assert_quiet(f);
}

static void a_damaged_pool_is_reported(void **state) {
    fixture *f = *state;
    sb_bytes file = made_hod(f->arena, HOD_PACKED, "ship");
    assert_survives_damage(f, "b.hod", file);
    file.at[78] = 0xFF; // the first flags of the texels
    add_binary_file(f, "a.hod", file);
    assert_int_equal(import_file(f, "a.hod")->meshes.count, 3);
    assert_reported(f, "a.hod: byte 54: warning: the chunk 'POOL' is damaged");
    assert_reported(f, "the texture 'plates_DIFF' is empty, cut short");
}

// ---- Materials

static void the_hull_shines_where_its_glow_is_green(void **state) {
    fixture *f = *state;
    for (hod_layout layout = HOD_CLASSIC; layout <= HOD_PACKED; layout++) {
        const sb_scene *scene = import_hod(f, layout, "ship");
        assert_true(scene->materials.at[0].emission_adds);
        for (uint32_t quarter = TOP_LEFT; quarter <= BOTTOM_RIGHT; quarter++) {
            assert_int_equal(color_of(f, scene, SB_SLOT_BASE, quarter), GREY);
            assert_int_equal(color_of(f, scene, SB_SLOT_EMISSIVE, quarter), quarter == TOP_LEFT ? GREY : 0xFF);
        }
    }
}

static const sb_scene *through(fixture *f, const sb_scene *scene, const char *path) {
    export_file(f, scene, path);
    return import_file(f, path);
}

static void team_and_stripe_colours_are_inputs_that_other_formats_get_in_their_textures(void **state) {
    static const sb_setting red_and_blue[] = {{"team.red", 1},   {"team.green", 0},   {"team.blue", 0},
                                              {"stripe.red", 0}, {"stripe.green", 0}, {"stripe.blue", 1}};
    fixture *f = *state;
    f->options.settings = red_and_blue;
    f->options.setting_count = SB_COUNT(red_and_blue);
    for (hod_layout layout = HOD_CLASSIC; layout <= HOD_STORED; layout++) {
        const sb_scene *scene = through(f, import_hod(f, layout, "ship"), "a.sbpk");
        assert_int_equal(color_of(f, scene, SB_SLOT_BASE, TOP_RIGHT), GREY);
        scene = through(f, scene, "a.glb");
        assert_int_equal(color_of(f, scene, SB_SLOT_BASE, TOP_LEFT), GREY);
        assert_int_equal(color_of(f, scene, SB_SLOT_BASE, TOP_RIGHT), 0xFF0509FF);
        assert_int_equal(color_of(f, scene, SB_SLOT_BASE, BOTTOM_LEFT), 0x0905FFFF);
        assert_int_equal(color_of(f, scene, SB_SLOT_EMISSIVE, TOP_LEFT), GREY);
    }
    assert_null(strstr(diags_text(f), "warning"));
}

static void only_a_painted_ship_offers_colours(void **state) {
    fixture *f = *state;
    sb_run painted = start_run(f, import_hod(f, HOD_PACKED, "ship"));
    sb_run_step(&painted);
    assert_near(sb_instance_paint(painted.instance).team[2], 0.667, 1e-6);
    sb_run matte = start_run(f, import_hod(f, HOD_PACKED, "matte"));
    assert_int_equal(sb_instance_find(matte.instance, "team.red"), SB_NONE);
    assert_near(sb_instance_paint(matte.instance).team[2], 0.5, 0);
}

static void shaders_give_colored_glow_opacity_and_two_sides(void **state) {
    fixture *f = *state;
    assert_int_equal(color_of(f, import_hod(f, HOD_PACKED, "shipglow"), SB_SLOT_EMISSIVE, TOP_LEFT), 0x00FF00FF);
    const sb_scene *glass = import_hod(f, HOD_PACKED, "mattealpha2s");
    assert_int_equal(color_of(f, glass, SB_SLOT_BASE, TOP_LEFT), GREY);
    assert_int_equal(color_of(f, glass, SB_SLOT_BASE, TOP_RIGHT), GREY - 0xFF);
    assert_true(glass->materials.at[0].double_sided);
    assert_near(import_hod(f, HOD_CLASSIC, "innateSS")->materials.at[0].color[3], 0, 0);
}

static const sb_scene *import_dae(fixture *f) {
    add_binary_file(f, "hull_DIFF.png", sb_png_encode(f->arena, &(sb_picture){1, 1, &(sb_rgba){200, 100, 0, 255}}));
    add_binary_file(f, "Hull_glow.PNG", sb_png_encode(f->arena, &(sb_picture){1, 1, &(sb_rgba){51, 51, 51, 255}}));
    add_binary_file(f, "hull_TEAM.png", sb_png_encode(f->arena, &(sb_picture){1, 1, &(sb_rgba){9, 9, 9, 255}}));
    add_file(f, "a.dae",
             "<COLLADA><library_visual_scenes><visual_scene><node name='ROOT_LOD[0]'><node name='MULT[hull]'>"
             "<instance_geometry url='#g'/></node></node></visual_scene></library_visual_scenes>"
             "<image id='i'><init_from>hull_DIFF.png</init_from></image>"
             "<effect id='e'><profile_COMMON><technique><phong><diffuse><texture texture='i'/></diffuse></phong>"
             "</technique></profile_COMMON></effect>"
             "<material id='m' name='MAT[hull]_SHD[ship]'><instance_effect url='#e'/></material>"
             "<geometry id='g'><mesh><source id='p'><float_array>0 0 0 1 0 0 0 1 0</float_array></source>"
             "<triangles material='m'><input semantic='POSITION' source='#p'/><p>0 1 2</p></triangles>"
             "</mesh></geometry></COLLADA>");
    return import_file(f, "a.dae");
}

static void a_dae_finds_its_maps_beside_its_diffuse_image(void **state) {
    fixture *f = *state;
    const sb_scene *scene = import_dae(f);
    assert_int_equal(color_of(f, scene, SB_SLOT_EMISSIVE, TOP_LEFT), 0x281400FF);
    assert_int_equal(color_of(f, scene, SB_SLOT_PAINT, TOP_LEFT), 0x00FF00FF);
    assert_quiet(f);
}

// ---- Effects

#ifdef SB_WITH_LUA
static const char events[] =
    "effects = { animations = {\n"
    "  animation1 = { name = 'Steam', length = 4, loop = 0, parent = '', markers = {''} },\n"
    "  animation2 = { name = 'Lamp', length = 1, loop = 1 },\n"
    "  animation3 = { name = 'Death', length = 1, loop = 0 } },\n"
    "events = {\n"
    "  event1 = { {'anim', 'steam'}, {'animtime', '0.5'}, {'marker', 'Hinge'}, {'fx', 'puff'}, {'fx_scale', '2'} },\n"
    "  event2 = { {'anim', 'Steam'}, {'animtime', '0'}, {'marker', 'Root'}, {'fx', ''}, {'sound', 'hiss'} },\n"
    "  event3 = { {'anim', 'Lamp'}, {'animtime', '-1'}, {'marker', 'DoorR'}, {'fx', 'glow'} },\n"
    "  event4 = { {'anim', 'Death'}, {'animtime', '0'}, {'marker', 'nowhere'}, {'fx', 'boom'} } } }\n";

static const sb_scene *import_with_effects(fixture *f, hod_layout layout, const char *calls, const char *file) {
    f->files.count = 0;
    add_binary_file(f, "a.hod", made_hod(f->arena, layout, "ship"));
    add_file(f, "A.events", file);
    add_file(
        f, "a.madState",
        sb_sprintf(f->arena,
                   "function A_Open_OnSet(ship)\n%s\nend\nfunction A_Closed_OnSet(ship) endEffect(ship, 'Lamp') end",
                   calls));
    return import_file(f, "a.hod");
}

static bool shows_at(sb_run *run, const char *node, double t_s) {
    sb_run_until(run, t_s);
    return get_pose(run, node)->visible;
}

static void an_effect_flashes_at_its_marker_and_its_moment(void **state) {
    fixture *f = *state;
    for (hod_layout layout = HOD_CLASSIC; layout <= HOD_STORED; layout++) {
        const sb_scene *scene = import_with_effects(f, layout, "startEffect(ship, 'STEAM')", events);
        sb_run run = start_run(f, scene);
        assert_false(shows_at(&run, "Steam_Hinge", 2.25));
        set_input(&run, "Open", 1);
        assert_false(shows_at(&run, "Steam_Hinge", 4.25));
        assert_true(shows_at(&run, "Steam_Hinge", 4.5));
        assert_vec3(get_pose(&run, "Steam_Hinge")->world.origin, 1, 7, 0, 0);
        assert_false(shows_at(&run, "Steam_Hinge", 5.25));
        assert_false(shows_at(&run, "Steam_Hinge", 8.5));
        assert_near(get_signal(&run, "effect.Steam"), -1, 0);
        assert_int_equal(sb_scene_main(scene)->nodes.count, 2 + 3 + 2); // a sound, and Death, get no node
        assert_near(sb_scene_main(scene)->clips.at[0].length_s, 4, 0);
    }
    assert_quiet(f);
}

static void a_looping_effect_shines_until_it_is_ended(void **state) {
    fixture *f = *state;
    sb_run run = start_run(f, import_with_effects(f, HOD_PACKED, "startEffect(ship, 'La' .. 'mp')", events));
    assert_false(shows_at(&run, "Lamp_DoorR", 1));
    set_input(&run, "Open", 1);
    assert_true(shows_at(&run, "Lamp_DoorR", 9));
    set_input(&run, "Closed", 1);
    assert_false(shows_at(&run, "Lamp_DoorR", 9.1));
    assert_reported(f, "A.events:9:63: warning: the model has no marker or joint 'nowhere'");
}

static void an_event_may_list_several_markers(void **state) {
    fixture *f = *state;
    const char *file =
        "effects = { animations = { a = { name = 'Lamp', length = 1, loop = 1 } }, events = {\n"
        "  e = { {'anim', 'Lamp'}, {'animtime', '-1'}, {'marker', 'Hinge, DoorR,'}, {'fx', 'glow'} } } }";
    sb_run run = start_run(f, import_with_effects(f, HOD_PACKED, "startEffect(ship, 'Lamp')", file));
    set_input(&run, "Open", 1);
    assert_true(shows_at(&run, "Lamp_Hinge", 1));
    assert_true(shows_at(&run, "Lamp_DoorR", 1));
    assert_quiet(f);
}

static void faults_in_effects_are_warnings_with_their_places(void **state) {
    fixture *f = *state;
    import_with_effects(f, HOD_PACKED, "startEffect(ship, 'Steem')", events);
    assert_reported(f,
                    "a.madState:2:19: warning: the ship's .events file has no effect 'Steem'; did you mean 'Steam'?");
    import_with_effects(f, HOD_PACKED, "", "effects = {\nanimations = {}\nevents = {} }");
    assert_reported(f, "A.events:3:1: warning: '}' expected");
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_kind_of_match_is_unpacked),
        TEST(a_stream_ends_at_its_damage),
        TEST(remastered_meshes_are_those_of_the_classic_layout),
        TEST(stray_bytes_after_the_last_chunk_are_no_damage),
        TEST(a_damaged_pool_is_reported),
        TEST(the_hull_shines_where_its_glow_is_green),
        TEST(team_and_stripe_colours_are_inputs_that_other_formats_get_in_their_textures),
        TEST(only_a_painted_ship_offers_colours),
        TEST(shaders_give_colored_glow_opacity_and_two_sides),
        TEST(a_dae_finds_its_maps_beside_its_diffuse_image),
#ifdef SB_WITH_LUA
        TEST(an_effect_flashes_at_its_marker_and_its_moment),
        TEST(a_looping_effect_shines_until_it_is_ended),
        TEST(an_event_may_list_several_markers),
        TEST(faults_in_effects_are_warnings_with_their_places),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
