// OpenBVE routes: what is placed, and where.
#include "support/support.h"

#include "base/number.h"
#include "formats/main_assets.h"

#define OBJECTS "With Structure\n.FreeObj(0) a.csv\n.FreeObj(1) b.csv\nWith Track\n"
#define TRIANGLE "CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,0,1,0\nAddVertex,1,0,0\nAddFace,0,1,2\n"

static void set_option(fixture *f, const char *name, const char *value) {
    sb_option *options = SB_NEW(f->arena, sb_option, f->options.option_count + 1);
    for (size_t i = 0; i < f->options.option_count; i++)
        options[i] = f->options.options[i];
    options[f->options.option_count++] = (sb_option){.name = name, .value = value};
    f->options.options = options;
}

static sb_scene *try_route(fixture *f, const char *text) {
    const char *path = sb_sprintf(f->arena, "Railway/Route/%u.csv", f->files.count);
    add_file(f, "Railway/Object/a.csv", TRIANGLE);
    add_file(f, "Railway/Object/b.csv", TRIANGLE);
    add_file(f, path, text);
    return try_import(f, path);
}

// Each placement as `name x y z;`, in OpenBVE's axes.
static const char *placed(fixture *f, const sb_scene *scene) {
    assert_non_null(scene);
    const sb_asset *route = sb_scene_main(scene);
    sb_writer out = {.arena = f->arena};
    SB_EACH (const sb_placement, placement, route->placements) {
        sb_vec3 at = route->nodes.at[placement->node].rest.origin;
        sb_print(&out, "%s %s %s %s;", placement->name, sb_number_digits(0 - at.x, 6).at, sb_number_digits(at.y, 6).at,
                 sb_number_digits(at.z, 6).at);
    }
    return sb_writer_text(&out);
}

#define assert_places(f, text, expected) assert_string_equal(placed(f, try_route(f, text)), expected)

// ---- The cases

// What OpenBVE's own loader makes of a case, at 10:20:30 with every signal at red. There is no area where the case has
// built-in objects, which are stand-ins here. An object counts once, however many parts it has, and so does a
// viewpoint.
typedef struct reference {
    const char *file;
    uint32_t objects;
    uint32_t warnings; // for its errors, and for what it leaves out in silence
    double area;
    sb_vec3 centroid;
} reference;

static const reference references[] = {
    {"freeobj.csv", 4, 0, 23.75, {-0.1964912, 1.451754, 40.35}},
    {"freeobj-angles.csv", 5, 0, 37.5, {-3.939986, 2.135211, 56.7707}},
    {"freeobj-ground.csv", 3, 0, 19.375, {5.368536, 2.635901, 40.62181}},
    {"curve.csv", 32, 0, 761.7626, {73.05527, 0.08742634, 365.178}},
    {"cant.csv", 33, 0, 786.0936, {-55.35561, 0.08724806, 390.6312}},
    {"turn.csv", 30, 0, 729.9315, {22.79135, 0.08166667, 371.2691}},
    {"pitch.csv", 60, 0, 3092.432, {-173.2019, 10.01372, 319.3322}},
    {"height.csv", 32, 0, 2520.0, {0.4185185, -3.390625, 399.537}},
    {"block-length.csv", 71, 0, 316.875, {129.9299, 0.3491124, 278.0389}},
    {"units.csv", 58, 0, 1377.539, {-62.63318, 16.27493, 363.7027}},
    {"start.csv", 30, 0, 713.1005, {-286.2764, 0.08781938, 205.9787}},
    {"rails.csv", 7, 1, 232.8008, {-1.467953, 0.09808535, 68.3323}},
    {"rails-curve.csv", 6, 0, 178.6724, {-24.36563, 4.143306, 55.0304}},
    {"rails-restart.csv", 4, 0, 166.7788, {-3.791155, 0.6114875, 64.39232}},
    {"rail-types.csv", 33, 1, 872.3357, {0.008665321, 0.08166667, 387.0212}},
    {"ground.csv", 33, 1, 3387.506, {1.079691, -0.4454979, 411.2054}},
    {"walls-dikes.csv", 12, 1, 390.7363, {-3.484305, 0.2692373, 88.5428}},
    {"poles.csv", 7, 0, 99.01202, {-35.51184, 3.871653, 104.5919}},
    {"poles-builtin.csv", 4, 0},
    {"forms.csv", 17, 0, 871.0496, {-1.57455, 0.9852634, 118.5048}},
    {"roofs.csv", 23, 0, 1006.064, {-1.752452, 2.25892, 70.45448}},
    {"cracks.csv", 4, 0, 621.3265, {-1.107387, -0.2283763, 54.04158}},
    {"beacons.csv", 4, 0, 9.631722, {-0.475485, 0.9962181, 66.605}},
    {"transponders.csv", 7, 0},
    {"signal-animated.csv", 2, 0, 15.0, {-0.3087475, 1.666667, 23.32602}},
    {"signal-textures.csv", 2, 0, 2.6, {1.615385, 4.607692, 16.86923}},
    {"signal-builtin.csv", 13, 0},
    {"limits.csv", 9, 0},
    {"stations.csv", 3, 0},
    {"switches.csv", 34, 0, 856.966, {-0.310093, 0.08166667, 347.4971}},
    {"atmosphere.csv", 3, 0, 15.0, {-0.2, 0.6666667, 13.36667}},
    {"weather.csv", 29, 0, 154.5816, {-0.4452824, 36.20141, 352.5034}},
    {"animated.csv", 2, 0, 15.88172, {2.06423, 4.789685, 18.67847}},
    {"syntax.csv", 5, 1, 29.15117, {-3.371228, 0.9062962, 33.95965}},
    {"preprocess.csv", 5, 0, 29.15117, {-0.07138389, 0.628374, 46.81917}},
    {"include.csv", 7, 0, 40.0, {-26.5952, 0.7395833, 66.36292}},
    {"faults.csv", 5, 11, 32.27617, {-0.1114264, 1.142004, 57.13556}},
    {"rw-syntax.rw", 60, 0, 3319.7, {-125.8734, 16.58039, 334.1802}},
    {"rw-forms.rw", 13, 0, 474.2609, {-2.553156, 2.454534, 49.33587}},
};

static double measure(fixture *f, const sb_scene *scene, sb_vec3 *centroid) {
    f->options.has_clock = true;
    f->options.clock_s = 37230;
    sb_run run = start_run(f, scene);
    sb_instance_set(run.instance, sb_instance_find(run.instance, "section"), 0);
    sb_run_step(&run);
    double area = 0;
    sb_vec3 moment = {0};
    for (sb_draw draw = {0}; sb_instance_next_draw(run.instance, &draw);) {
        const sb_mesh *mesh = &scene->meshes.at[draw.mesh];
        for (uint32_t i = 0; i < mesh->indices.count; i += 3) {
            sb_vec3 p[3];
            for (uint32_t k = 0; k < 3; k++)
                p[k] = sb_affine_point(&draw.pose->world,
                                       sb_vec3_load(mesh->vertices.at[mesh->indices.at[i + k]].position));
            double size = sb_length(sb_cross(sb_sub(p[1], p[0]), sb_sub(p[2], p[0]))) / 2;
            area += size;
            moment = sb_add(moment, sb_scale(sb_add(sb_add(p[0], p[1]), p[2]), size / 3));
        }
    }
    *centroid = sb_scale(moment, 1 / area);
    return area;
}

static void each_case_is_as_openbve_loads_it(void **state) {
    fixture *f = *state;
    set_option(f, "compatibility", "none");
    for (const reference *row = references; row < references + SB_COUNT(references); row++) {
        print_message("%s\n", row->file);
        f->diags = sb_diags_in(f->arena);
        sb_scene *scene =
            import_file(f, data_file(f, sb_sprintf(f->arena, "openbve/routes/Railway/Route/%s", row->file)));
        assert_int_equal(sb_scene_main(scene)->placements.count, row->objects);
        assert_int_equal(sb_diags_tally(f->diags, SB_WARNING), row->warnings);
        if (row->area == 0)
            continue;
        sb_vec3 centroid;
        assert_near(measure(f, scene, &centroid), row->area, row->area * 1e-5);
        assert_vec3(centroid, row->centroid.x, row->centroid.y, row->centroid.z, 1e-3);
    }
}

// ---- Text

static void a_route_reads_the_same_however_it_was_saved(void **state) {
    static const char *const texts[] = {
        "With Structure\n.FreeObj(1) b.csv\nWith Track\n10, .FreeObj 0;1;2\n",
        "\xEF\xBB\xBFWith Structure\r\n.FreeObj(1) b.csv\r\nWith Track\r\n10, .FreeObj 0;1;2",
        "With Structure\r.FreeObj(1) B.CSV\rWith Track\r10,\t.FreeObj\t0 ; 1 ; 2\r",
        "With Structure,,,\n.FreeObj(1) b.csv,,,\n,,,\nWith Track,,,\n10,.FreeObj 0;1;2,,\n",
        "\"With Structure\",\n\".FreeObj(1) b.csv\",\n\"With Track\",\n10,\".FreeObj 0;1;2\"\n",
        ("Structure. FreeObj(1).Load(b.csv)\n\xC2\xA0 10,\xE3\x80\x80Track.FreeObj\xC2\xA0(0;1;2);a comment\n"),
    };
    fixture *f = *state;
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        assert_places(f, texts[i], "b 2 0 10;");
    assert_quiet(f);
}

static void names_may_hold_parentheses(void **state) {
    fixture *f = *state;
    add_file(f, "Railway/Object/d(2009)/(c).csv", TRIANGLE);
    sb_scene *scene = try_route(f, "Structure.FreeObj(0).Load(d(2009)\\(c).csv)\nWith Track\n"
                                   "0, .FreeObj 0;0, .Sta (New) Town; 9.3015; T:9:45, .Sta(Old (Low) Town; P)\n");
    assert_string_equal(placed(f, scene), "(c) 0 0 0;");
    const sb_station *stations = sb_scene_main(scene)->line.stations.at;
    assert_string_equal(stations[0].name, "(New) Town");
    assert_near(stations[0].arrival_s, 34215, 0);
    assert_near(stations[0].departure_s, 35100, 0);
    assert_true(stations[0].terminus && stations[1].passed);
    assert_string_equal(stations[1].name, "Old (Low) Town");
    assert_quiet(f);
}

static void only_one_branch_of_a_condition_runs(void **state) {
    fixture *f = *state;
    assert_places(f,
                  OBJECTS "0, $If(0), .FreeObj 0;0;1, $ElseIf(1), .FreeObj 0;0;2, $ElseIf(1), .FreeObj 0;0;3\n"
                          "$Else(), .FreeObj 0;0;4, $EndIf()\n",
                  "a 2 0 0;");
    assert_quiet(f);
}

static void chance_follows_the_seed(void **state) {
    static const char text[] = OBJECTS "0, .FreeObj 0;0;$Rnd(1;999999)\n$Include(x.txt; 0; y.txt; 1)\n";
    fixture *f = *state;
    add_file(f, "Railway/Route/x.txt", "5, .FreeObj 0;0");
    add_file(f, "Railway/Route/y.txt", "7, .FreeObj 0;1");
    const char *first = placed(f, try_route(f, text));
    assert_contains(first, ";b 0 0 7;");
    assert_places(f, text, first);
    set_option(f, "seed", "2");
    assert_string_not_equal(placed(f, try_route(f, text)), first);
}

static void faults_are_located_and_the_rest_loads(void **state) {
    fixture *f = *state;
    assert_places(f, OBJECTS "0, .FreeObj 0; 0; wide, .FreeObjj 0;0\n25 .Curve 0\n50, .FreeObj 3;0, $Sub(4)\n$If(1)\n",
                  "a 0 0 0;");
    assert_reported(f, "0.csv:5:19: warning: 'wide' in Track.FreeObj is not a number; 0 is used");
    assert_reported(f, "0.csv:5:25: warning: unknown command 'Track.FreeObjj'; did you mean 'Track.FreeObj'?");
    assert_reported(f, "0.csv:6:1: warning: '25 .Curve 0' is skipped: a track position stands alone");
    assert_reported(f, "0.csv:7:5: warning: rail 3 is not there in this block");
    assert_reported(f, "0.csv:7:19: warning: $Sub(4) has not been set");
    assert_reported(f, "0.csv:8:1: warning: this $If has no $EndIf");
}

static void a_missing_folder_is_named_in_place_of_its_many_files(void **state) {
    fixture *f = *state;
    sb_writer text = {.arena = f->arena};
    for (int i = 0; i < 10; i++)
        sb_print(&text, "Structure.FreeObj(%d) Pack\\%c.csv\n", i, 'k' + i);
    sb_put_text(&text, "0, Track.Curve 0");
    assert_places(f, sb_writer_text(&text), "");
    assert_int_equal(sb_diags_count(f->diags), 4);
    assert_reported(f, "0.csv:1:22: warning: cannot find the object 'Pack\\k.csv'");
    assert_reported(f, "0.csv:4:22: warning: cannot find the folder 'Pack', so this object and any further ones");
}

static void an_include_cycle_is_refused(void **state) {
    fixture *f = *state;
    add_file(f, "Railway/Route/x.txt", "$Include(x.txt)");
    assert_null(try_route(f, OBJECTS "0, .FreeObj 0;0\n$Include(x.txt)"));
    assert_reported(f, "x.txt:1:1: error: a file includes itself: x.txt -> x.txt");
}

static void a_file_with_no_track_is_refused_by_its_cause(void **state) {
    fixture *f = *state;
    assert_null(try_route(f, "With Structure\n.FreeObj(0) a.csv\n"));
    assert_true(sb_says_not_an_asset(f->diags));
    assert_null(try_route(f, "With Track;\n0;\".FreeObj 0;0\"\n"));
    assert_reported(f, "error: this route's cells are not separated by commas");
}

// ---- Objects

static void options_keep_a_part_where_it_is(void **state) {
    static const char text[] =
        "Structure.Rail(0) b.csv\n" OBJECTS "0, .FreeObj 0;0\n30, .FreeObj 0;0\n50, .FreeObj 0;0\n";
    fixture *f = *state;
    set_option(f, "range", "25..50");
    assert_places(f, text, "b 0 0 25;a 0 0 30;");
    set_option(f, "structures", "freeobj");
    assert_places(f, text, "a 0 0 30;");
    set_option(f, "range", "50..25");
    assert_null(try_route(f, text));
    assert_reported(f, "the option 'range' takes two rising track positions");
}

static void objects_get_the_repairs_for_old_content(void **state) {
    static const char *const texts[] = {"", "Options.EnableBveTsHacks 0\n"};
    fixture *f = *state;
    add_file(f, "Railway/Object/clear.csv", TRIANGLE "SetColor,9,9,9,0\n");
    for (size_t i = 0; i < SB_COUNT(texts); i++) {
        sb_scene *scene =
            try_route(f, sb_sprintf(f->arena, "%sStructure.Rail(0) clear.csv\n0, Track.Curve 0", texts[i]));
        assert_near(scene->materials.at[0].color[3], i == 0, 0);
    }
}

static void equal_infills_share_a_mesh(void **state) {
    fixture *f = *state;
    add_file(
        f, "Railway/Object/fill.csv",
        "CreateMeshBuilder\nAddVertex,2,0,0\nAddVertex,2,0,25\nAddVertex,1,0,25\nAddVertex,1,0,0\nAddFace,3,2,1,0");
    sb_scene *scene = try_route(f, "Structure.CrackL(0) fill.csv\nStructure.CrackR(0) fill.csv\nWith Track\n"
                                   "0, .Rail 1;5, .Crack 0;1\n25, .Crack 0;1\n50, .Crack 0;1\n");
    assert_int_equal(sb_scene_main(scene)->placements.count, 3);
    assert_int_equal(scene->meshes.count, 2);
    assert_near(sb_mesh_box(&scene->meshes.at[1]).min.x, -4, 1e-6);
}

static void stand_ins_get_one_note(void **state) {
    fixture *f = *state;
    set_option(f, "compatibility", "none");
    assert_places(f, "With Track\n0, .Limit 45;-1, .Relay 3;-1, .Tr 0\n",
                  "limit_straight -2.2 0 0;limit_45 -2.2 0 0;signal_post 3 0 0;repeater 3 4.8 0;s 0 0 0;");
    assert_int_equal(sb_diags_count(f->diags), 1);
    assert_reported(f, "0.csv:2:4: note: plain stand-ins are used");
}

static void the_compatibility_folder_gives_objects_and_replacements(void **state) {
    fixture *f = *state;
    add_file(f, "own/stop.csv", TRIANGLE);
    add_file(f, "own/Old/new.csv", TRIANGLE);
    add_file(f, "own/CompatibilityObjects.xml", "<a><Compatibility><ObjectList>l.xml</ObjectList></Compatibility></a>");
    add_file(f, "own/l.xml",
             "<a><ObjectList><Object><Name>x.csv;Gone.csv</Name><Path>Old\\new.csv</Path></Object></ObjectList></a>");
    set_option(f, "compatibility", "own");
    sb_scene *scene = try_route(f, "Structure.FreeObj(0) gone.csv\nWith Track\n5, .FreeObj 0;0, .Sta A, .Stop 1\n");
    assert_string_equal(placed(f, scene), "new 0 0 5;stop 1.8 0 5;");
    assert_int_equal(sb_mesh_triangles(&SB_LAST(scene->meshes)), 1);
    assert_int_equal(sb_diags_tally(f->diags, SB_WARNING), 0);
    set_option(f, "compatibility", "elsewhere");
    assert_null(try_route(f, "0, Track.Curve 0"));
}

static void the_parts_of_a_route_are_no_main_assets(void **state) {
    static const char *const files[][2] = {
        {"Route/line.csv", "$Include(objects.csv)\n$Include(rails.csv)"},
        {"Route/objects.csv", "With Structure\n.Rail(0) track.csv"},
        {"Route/rails.csv", "With Track\n0, .Curve 0"},
        {"Route/signs.csv", "Options.UnitOfSpeed 1.6\nWith Track\n0, .Limit 40"},
    };
    fixture *f = *state;
    sb_names names = {0};
    for (size_t i = 0; i < SB_COUNT(files); i++) {
        add_file(f, sb_sprintf(f->arena, "Railway/%s", files[i][0]), files[i][1]);
        SB_PUSH(f->arena, &names, files[i][0]);
    }
    sb_files disk = sb_files_on(f->arena, &f->disk);
    sb_importer importer = sb_importer_for(sb_scene_new(f->arena), f->arena, &disk, &f->options, f->diags);
    sb_names found = sb_main_assets(&importer, f->arena, "Railway", &names);
    assert_int_equal(found.count, 2);
    assert_string_equal(found.at[0], "Route/line.csv");
    assert_string_equal(found.at[1], "Route/signs.csv");
}

static void a_route_may_lie_beside_its_objects(void **state) {
    fixture *f = *state;
    add_file(f, "line/a.csv", TRIANGLE);
    add_file(f, "line/line.csv", "Structure.FreeObj(0) a.csv\n3, Track.FreeObj 0;0\n");
    assert_string_equal(placed(f, try_import(f, "line/line.csv")), "a 0 0 3;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_case_is_as_openbve_loads_it),
        TEST(a_route_reads_the_same_however_it_was_saved),
        TEST(names_may_hold_parentheses),
        TEST(only_one_branch_of_a_condition_runs),
        TEST(chance_follows_the_seed),
        TEST(faults_are_located_and_the_rest_loads),
        TEST(a_missing_folder_is_named_in_place_of_its_many_files),
        TEST(an_include_cycle_is_refused),
        TEST(a_file_with_no_track_is_refused_by_its_cause),
        TEST(options_keep_a_part_where_it_is),
        TEST(objects_get_the_repairs_for_old_content),
        TEST(equal_infills_share_a_mesh),
        TEST(stand_ins_get_one_note),
        TEST(the_compatibility_folder_gives_objects_and_replacements),
        TEST(the_parts_of_a_route_are_no_main_assets),
        TEST(a_route_may_lie_beside_its_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
