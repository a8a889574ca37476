// Homeworld's models and clips: .hod, .mad and DAE.
#include "support/support.h"

#include "base/hash.h"
#include "formats/format.h"
#include "formats/homeworld/hod_texture.h"
#include "hostile/made_hod.h"

static sb_bytes skiff_bytes(fixture *f, const char *extension) {
    sb_bytes bytes;
    const char *path = data_file(f, sb_sprintf(f->arena, "madstate/tst_skiff.%s", extension));
    assert_null(sb_os_disk.read(&sb_os_disk, f->arena, path, &bytes));
    return bytes;
}

typedef struct figures {
    uint64_t triangles;
    sb_vec3 centre; // of the surface
    double volume;  // negative if the faces are inside out
    sb_box box;
} figures;

static figures measure(fixture *f, const sb_scene *scene, double distance_m) {
    sb_run run = start_run(f, scene);
    set_input(&run, "cameraDistance", distance_m);
    sb_run_step(&run);
    figures all = {.box = SB_BOX_EMPTY};
    double area = 0;
    for (sb_draw draw = {0}; sb_instance_next_draw(run.instance, &draw);) {
        const sb_mesh *mesh = &scene->meshes.at[draw.mesh];
        for (uint32_t i = 0; i < mesh->indices.count; i += 3, all.triangles++) {
            sb_vec3 p[3];
            for (int c = 0; c < 3; c++) {
                p[c] = sb_affine_point(&draw.pose->world,
                                       sb_vec3_load(mesh->vertices.at[mesh->indices.at[i + c]].position));
                sb_box_add(&all.box, p[c]);
            }
            sb_vec3 normal = sb_cross(sb_sub(p[1], p[0]), sb_sub(p[2], p[0]));
            area += sb_length(normal);
            all.centre = sb_add(all.centre, sb_scale(sb_add(p[0], sb_add(p[1], p[2])), sb_length(normal) / 3));
            all.volume += sb_dot(p[0], normal) / 6;
        }
    }
    all.centre = sb_scale(all.centre, 1 / area);
    return all;
}

static void both_forms_of_the_skiff_agree_at_each_level(void **state) {
    fixture *f = *state;
    const sb_scene *hod = import_file(f, data_file(f, "madstate/tst_skiff.hod"));
    const sb_scene *dae = import_file(f, data_file(f, "madstate/tst_skiff.dae"));
    for (int far = 0; far < 2; far++) {
        figures a = measure(f, hod, far * 1e5), b = measure(f, dae, far * 1e5);
        assert_int_equal(a.triangles, far ? 30 + 48 : 84); // four meshes have only one level
        assert_int_equal(b.triangles, a.triangles);
        assert_vec3(a.centre, b.centre.x, b.centre.y, b.centre.z, 1e-5);
        assert_near(a.volume, b.volume, 1e-4);
        assert_true(a.volume > 20);
        assert_near(b.box.max.x, 1, 1e-6);
        assert_near(b.box.min.z, -4, 1e-6);
    }
    assert_quiet(f);
}

static void rotations_are_z_after_y_after_x(void **state) {
    fixture *f = *state;
    sb_run run = start_run(f, import_file(f, data_file(f, "madstate/tst_skiff.hod")));
    sb_run_step(&run);
    const sb_affine *world = &get_pose(&run, "Pod2")->world;
    double y = 20 * SB_DEGREE, z = 30 * SB_DEGREE;
    assert_vec3(world->origin, -0.5, -1, 0, 1e-6);
    assert_vec3(world->x, cos(y) * cos(z), cos(y) * sin(z), -sin(y), 1e-6);
    assert_near(get_signal(&run, "Pod2.rotateX"), 10 * SB_DEGREE, 1e-6);
}

static void a_distance_that_is_no_plain_number_is_reported(void **state) {
    static const char *const values[] = {"8\357\274\2165", "2 * 4", "far", "getShipNum(NewShipType, 'upLOD', 8)"};
    fixture *f = *state;
    add_binary_file(f, "a.hod", skiff_bytes(f, "hod"));
    for (size_t i = 0; i < SB_COUNT(values); i++) {
        f->files.count = 1;
        add_file(f, "a.ship", sb_sprintf(f->arena, "NewShipType.upLOD = %s\nNewShipType.upLOD = 9000;", values[i]));
        const sb_scene *scene = import_file(f, "a.hod");
        assert_reported(f, sb_sprintf(f->arena, "a.ship:1:21: warning: 'upLOD = %s' gives no plain number", values[i]));
        assert_int_equal(measure(f, scene, 20).triangles, 84);
        assert_int_equal(measure(f, scene, 800).triangles, 78); // the second level has not moved up
    }
    assert_reported(f, "U+FF0E");
}

static void the_ship_file_gives_the_distances(void **state) {
    fixture *f = *state;
    add_binary_file(f, "a.hod", skiff_bytes(f, "hod"));
    add_file(f, "A.ship", "-- NewShipType.upLOD = 5\nNewShipType.upLOD = 800\nNewShipType.downLOD = 815");
    const sb_scene *scene = import_file(f, "a.hod");
    assert_int_equal(measure(f, scene, 799).triangles, 84);
    assert_int_equal(measure(f, scene, 800).triangles, 78);
}

#ifdef SB_WITH_LUA
static void clips_alone_make_their_own_joints_and_can_be_played(void **state) {
    fixture *f = *state;
    add_binary_file(f, "a.mad", skiff_bytes(f, "mad"));
    sb_run run = start_run(f, import_file(f, "a.mad"));
    set_input(&run, "play.Raise", 1);
    sb_run_until(&run, 0.5);
    assert_vec3(get_pose(&run, "Mast")->world.origin, 0, 1.3125, 0, 1e-6);
    sb_run_until(&run, 9);
    assert_vec3(get_pose(&run, "Mast")->world.origin, 0, 3, 0, 1e-6);
}
#endif

// ---- .hod

static void put_counted(sb_writer *out, const char *text) {
    sb_put_u32(out, (uint32_t)strlen(text));
    sb_put_text(out, text);
}

static void put_form(sb_writer *out, const char *name, sb_bytes payload) {
    sb_put_text(out, "FORM");
    for (int shift = 24; shift >= 0; shift -= 8)
        sb_put_u8(out, (uint8_t)((payload.count + 4) >> shift));
    sb_put_text(out, name);
    sb_put(out, payload.at, payload.count);
}

static void the_dae_is_preferred_only_for_clips_that_no_mad_gives(void **state) {
    fixture *f = *state;
    add_binary_file(f, "a.hod", made_hod(f->arena, HOD_PACKED, "ship"));
    add_binary_file(f, "a.dae", skiff_bytes(f, "dae"));
    add_file(f, "a.madState", "");
    assert_int_equal(measure(f, import_file(f, "a.hod"), 0).triangles, 3);
    assert_int_equal(measure(f, import_file(f, "a.madState"), 0).triangles, 84);
    add_binary_file(f, "a.mad", skiff_bytes(f, "mad"));
    assert_int_equal(measure(f, import_file(f, "a.madState"), 0).triangles, 3);
    assert_reported(f, "warning: a clip moves the joint 'DoorL', which the model lacks");
}

static void a_sky_and_its_lighting_are_no_ships(void **state) {
    fixture *f = *state;
    sb_writer sky = {.arena = f->arena}, lights = sky, lighting = sky;
    put_form(&sky, "VERS", sb_bytes_of("\350\3\0", 4));
    put_form(&sky, "BGMS", sb_bytes_of("", 1));
    put_form(&lights, "LITE", sb_bytes_of("", 1));
    put_form(&lighting, "VERS", sb_bytes_of("\0\2\0", 4));
    put_form(&lighting, "NAME", sb_bytes_of("Homeworld2 Multi Mesh File", 26));
    put_form(&lighting, "HVMD", lights.bytes);
    add_binary_file(f, "sky.hod", sky.bytes);
    add_binary_file(f, "sky_light.hod", lighting.bytes);
    assert_null(try_import(f, "sky.hod"));
    assert_reported(f, "is a sky, not a ship [not-an-asset]");
    assert_null(try_import(f, "sky_light.hod"));
    assert_reported(f, "is the lighting of a sky, not a ship [not-an-asset]");
}

static void a_hulls_texture_loses_its_alpha_and_keeps_its_colours(void **state) {
    fixture *f = *state;
    sb_writer chunk = {.arena = f->arena};
    put_counted(&chunk, "C:\\art\\hull.tga");
    sb_put_text(&chunk, "DXT5");
    sb_put(&chunk, (uint32_t[]){1, 4, 4, 0, 0}, 20);
    sb_put(&chunk, (uint8_t[]){0x1F, 0, 0, 0xF8, 0xE4, 0xE4, 0xE4, 0xE4}, 8); // blue is the lesser end

    sb_hod_texture texture = sb_hod_take_texture(f->arena, sb_reader_of(chunk.bytes), NULL);
    sb_picture pictures[2];
    for (int opaque = 0; opaque < 2; opaque++)
        assert_null(sb_image_decode(f->arena, sb_hod_texture_image(f->arena, &texture, opaque), &pictures[opaque]));
    for (int i = 0; i < 16; i++) {
        assert_memory_equal(&pictures[0].texels[i], &pictures[1].texels[i], 3);
        assert_int_equal(pictures[1].texels[i].a - pictures[0].texels[i].a, 255);
    }
}

// ---- DAE

static const char *dae_with(fixture *f, const char *nodes, const char *rest) {
    return sb_sprintf(f->arena,
                      "<COLLADA><library_visual_scenes><visual_scene><node name='ROOT_LOD[0]'>%s</node>"
                      "</visual_scene></library_visual_scenes>%s</COLLADA>",
                      nodes, rest);
}

static void joints_may_have_odd_names_matrices_and_plain_parents(void **state) {
    fixture *f = *state;
    add_file(f, "a.dae",
             dae_with(f,
                      "<node name='group'><translate>1 0 0</translate><node name='JNT[arm_[1].L]_TAGS[x]'>"
                      "<matrix>0 -1 0 0  1 0 0 2  0 0 1 0  0 0 0 1</matrix></node></node>",
                      ""));
    sb_run run = start_run(f, import_file(f, "a.dae"));
    assert_vec3(get_pose(&run, "arm_[1].L")->world.origin, 1, 2, 0, 1e-12);
    assert_vec3(get_pose(&run, "arm_[1].L")->world.x, 0, 1, 0, 1e-12);
}

static void bezier_handles_may_be_in_frames_and_anywhere(void **state) {
    fixture *f = *state;
    add_file(f, "a.dae",
             dae_with(f,
                      "<node name='JNT[a.b]' id='JNT[a.b]'/><node name='ANIM[Go]'><node name='SUB_PARAMS'>"
                      "<node name='STF[30]'/><node name='ENF[60]'/></node></node>",
                      "<library_animations><animation><source id='t'><float_array>1 2</float_array></source>"
                      "<source id='v'><float_array>0 8</float_array></source>"
                      "<source id='k'><Name_array>BEZIER BEZIER</Name_array></source>"
                      "<source id='i'><float_array>20 0 57 8</float_array></source>"
                      "<source id='o'><float_array>48 0 70 8</float_array></source><sampler id='s'>"
                      "<input semantic='INPUT' source='#t'/><input semantic='OUTPUT' source='#v'/>"
                      "<input semantic='INTERPOLATION' source='#k'/><input semantic='IN_TANGENT' source='#i'/>"
                      "<input semantic='OUT_TANGENT' source='#o'/></sampler>"
                      "<channel source='#s' target='JNT[a.b]/translate.X'/></animation></library_animations>"));
    const sb_asset *asset = sb_scene_main(import_file(f, "a.dae"));
    assert_near(asset->clips.at[0].length_s, 1, 0);
    const sb_curve *curve = &asset->curves.at[asset->clips.at[0].tracks.at[0].curve];
    for (int step = 0; step <= 10; step++) {
        double u = step / 10.0, first = 3 * u * (1 - u) * (1 - u), second = 3 * u * u * (1 - u);
        assert_near(sb_curve_at(curve, first * 0.6 + second * 0.9 + u * u * u), 8 * (second + u * u * u), 0.02);
    }
}

static void an_images_url_is_unescaped(void **state) {
    fixture *f = *state;
    sb_bytes png;
    assert_null(sb_os_disk.read(&sb_os_disk, f->arena, data_file(f, "maszyna/textures/corners.png"), &png));
    add_binary_file(f, "h\xC3\xBClle (1).png", png);
    add_file(
        f, "a.dae",
        dae_with(f, "<node name='MULT[hull]'><instance_geometry url='#g'/></node>",
                 "<image id='i'><init_from>file:///C:/art/h%C3%BClle%20%281%29.png</init_from></image>"
                 "<effect id='e'><profile_COMMON><technique><phong><diffuse><texture texture='i'/></diffuse></phong>"
                 "</technique></profile_COMMON></effect><material id='m'><instance_effect url='#e'/></material>"
                 "<geometry id='g'><mesh><source id='p'><float_array>0 0 0 1 0 0 0 1 0</float_array></source>"
                 "<triangles material='m'><input semantic='POSITION' source='#p'/><p>0 1 "
                 "2</p></triangles></mesh></geometry>"));
    assert_int_equal(import_file(f, "a.dae")->images.count, 1);
    assert_quiet(f);
}

static void only_homeworlds_dae_is_claimed(void **state) {
    fixture *f = *state;
    add_file(f, "plain.dae", "<COLLADA/>");
    add_file(f, "ship.dae", dae_with(f, "", ""));
    sb_files files = sb_files_on(f->arena, &f->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(f->arena), f->arena, &files, &f->options, f->diags);
    assert_string_equal(sb_format_to_read(&importer, "plain.dae")->name, "collada");
    assert_string_equal(sb_format_to_read(&importer, "ship.dae")->name, "homeworld");
}

// ---- Damage

static void damage_is_an_error_only_in_the_file_that_was_given(void **state) {
    fixture *f = *state;
    add_binary_file(f, "a.hod", skiff_bytes(f, "hod"));
    add_binary_file(f, "a.mad", sb_bytes_of(skiff_bytes(f, "mad").at, 600));
    add_file(f, "first.mad", "Mellonn");
    assert_non_null(try_import(f, "a.hod"));
    assert_reported(f, "a.mad: byte 600: warning: the file ends before its clips do");
    assert_null(try_import(f, "a.mad"));
    assert_null(try_import(f, "first.mad"));
    assert_reported(f, "first.mad: error: this .mad file is of the first Homeworld");
}

// Each is a valid scene, or a failure with its reason.
static void assert_survives(const char *path, sb_bytes bytes, bool must_complain) {
    void *state;
    fixture_open(&state);
    fixture *f = state;
    add_binary_file(f, path, bytes);
    const sb_scene *scene = try_import(f, path);
    if (scene) {
        assert_null(sb_scene_validate(f->arena, scene));
        sb_run run = start_run(f, scene);
        sb_run_step(&run);
    }
    assert_null(strstr(diags_text(f), "[internal]"));
    if (!scene || must_complain)
        assert_true(strstr(diags_text(f), "error: ") || strstr(diags_text(f), "warning: "));
    fixture_close(&state);
}

static void cut_and_changed_files_give_a_scene_or_a_message(void **state) {
    static const char *const paths[] = {"a.mad", "a.hod"};
    uint64_t seed = 1;
    for (size_t p = 0; p < SB_COUNT(paths); p++) {
        sb_bytes bytes = skiff_bytes(*state, paths[p] + 2);
        for (uint32_t size = 0; size < bytes.count; size += 1 + bytes.count / 300)
            assert_survives(paths[p], sb_bytes_of(bytes.at, size), true);
        for (int round = 0; round < 1500; round++) {
            uint8_t *byte = &bytes.at[(size_t)(sb_random_unit(&seed) * bytes.count)], was = *byte;
            *byte = round % 2 ? 0xFF : (uint8_t)sb_random_next(&seed);
            assert_survives(paths[p], bytes, false);
            *byte = was;
        }
    }
}

static void a_dae_with_changed_words_gives_a_scene_or_a_message(void **state) {
    sb_bytes bytes = skiff_bytes(*state, "dae");
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        sb_bytes changed = bytes;
        SB_UNSHARE(((fixture *)*state)->arena, &changed);
        for (int i = 0; i < 600; i++) {
            uint8_t *byte = &changed.at[100 + sb_random_next(&seed) % (bytes.count - 100)];
            if (sb_is_digit((char)*byte))
                *byte = (uint8_t) "9e- 0x"[sb_random_next(&seed) % 6];
        }
        assert_survives("a.dae", changed, false);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(both_forms_of_the_skiff_agree_at_each_level),
        TEST(rotations_are_z_after_y_after_x),
        TEST(a_distance_that_is_no_plain_number_is_reported),
        TEST(the_ship_file_gives_the_distances),
#ifdef SB_WITH_LUA
        TEST(clips_alone_make_their_own_joints_and_can_be_played),
#endif
        TEST(the_dae_is_preferred_only_for_clips_that_no_mad_gives),
        TEST(a_sky_and_its_lighting_are_no_ships),
        TEST(a_hulls_texture_loses_its_alpha_and_keeps_its_colours),
        TEST(joints_may_have_odd_names_matrices_and_plain_parents),
        TEST(bezier_handles_may_be_in_frames_and_anywhere),
        TEST(an_images_url_is_unescaped),
        TEST(only_homeworlds_dae_is_claimed),
        TEST(damage_is_an_error_only_in_the_file_that_was_given),
        TEST(cut_and_changed_files_give_a_scene_or_a_message),
        TEST(a_dae_with_changed_words_gives_a_scene_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
