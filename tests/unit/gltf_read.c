// Reading other programs' glTF. Documents are written here with single quotes for double ones.
#include "support/support.h"

#define TRIANGLE 0, 0, 0, 1, 0, 0, 0, 1, 0
#define ONE_MESH "'nodes':[{'name':'a','mesh':0}],"
#define HALF_ROOT 0.70710678F

// A document being put together, whose accessors are numbered as they are added.
typedef struct draft {
    fixture *f;
    sb_writer binary, views, accessors;
    uint32_t view_count;
} draft;

static draft begin(void **state) {
    fixture *f = *state;
    return (draft){f, {.arena = f->arena}, {.arena = f->arena}, {.arena = f->arena}};
}

static uint32_t add_view(draft *d, const void *data, size_t size) {
    sb_print(&d->views, "%s{'buffer':0,'byteOffset':%u,'byteLength':%zu}", d->view_count ? "," : "",
             d->binary.bytes.count, size);
    sb_put(&d->binary, data, size);
    sb_pad(&d->binary, 4, 0);
    return d->view_count++;
}

static void add_accessor(draft *d, const char *json) {
    sb_print(&d->accessors, "%s{%s}", d->accessors.bytes.count ? "," : "", json);
}

static void add_floats(draft *d, size_t width, const float *values, size_t size) {
    const char *type = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : sb_sprintf(d->f->arena, "VEC%zu", width);
    add_accessor(d, sb_sprintf(d->f->arena, "'bufferView':%u,'componentType':5126,'type':'%s','count':%zu",
                               add_view(d, values, size), type, size / sizeof(float) / width));
}
#define FLOATS(d, width, ...) add_floats(d, width, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}))

static void add_document(fixture *f, const char *text) {
    char *copy = sb_copy(f->arena, text);
    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    add_file(f, "m.gltf", copy);
}

static sb_scene *load(draft *d, const char *rest) {
    add_binary_file(d->f, "the data.bin", d->binary.bytes);
    add_document(d->f,
                 sb_sprintf(d->f->arena,
                            "{'asset':{'version':'2.0'},'buffers':[{'uri':'the%%20data.bin','byteLength':%u}],"
                            "'bufferViews':[%s],'accessors':[%s],%s}",
                            d->binary.bytes.count, sb_writer_text(&d->views), sb_writer_text(&d->accessors), rest));
    return import_file(d->f, "m.gltf");
}

static sb_vec3 corner(const sb_scene *scene, uint32_t index) {
    const sb_mesh *mesh = &scene->meshes.at[0];
    return sb_vec3_load(mesh->vertices.at[mesh->indices.at[index]].position);
}

// Where the node `a` takes the point (1, 0, 0) with one input set.
static sb_vec3 tip_at(fixture *f, const sb_scene *scene, const char *input, double value) {
    sb_run run = start_run(f, scene);
    set_input(&run, input, value);
    sb_run_step(&run);
    return sb_affine_point(&get_pose(&run, "a")->world, (sb_vec3){1, 0, 0});
}

static const char *clip(fixture *f, const char *name, const char *path, const char *interpolation, int output) {
    return sb_sprintf(f->arena,
                      "{'name':'%s','channels':[{'sampler':0,'target':{'node':0,'path':'%s'}}],"
                      "'samplers':[{'input':0,'output':%d,'interpolation':'%s'}]}",
                      name, path, output, interpolation);
}

static sb_scene *load_clip(draft *d, const char *node, const char *path, const char *interpolation) {
    return load(d, sb_sprintf(d->f->arena, "'nodes':[{'name':'a'%s}],'animations':[%s]", node,
                              clip(d->f, "c", path, interpolation, 1)));
}

// ---- Nodes and meshes

static void a_hierarchy_keeps_its_names_transforms_and_cameras(void **state) {
    draft d = begin(state);
    sb_scene *scene =
        load(&d, "'scene':0,'scenes':[{'nodes':[1]}],'cameras':[{'perspective':{'yfov':0.5}}],'nodes':["
                 "{'name':'eye','camera':0,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,1,0,0,1]},"
                 "{'children':[0],'translation':[0,0,5],'rotation':[0,0,1,1],'scale':[2,2,2]},{'name':'unused'}]");
    sb_run run = start_run(d.f, scene);
    assert_vec3(get_pose(&run, "eye")->world.origin, 0, 2, 5, 1e-12);
    assert_int_equal(sb_scene_main(scene)->nodes.count, 2);
    assert_near(sb_scene_main(scene)->views.at[0].fov_y_rad, 0.5, 0);
    assert_quiet(d.f);
}

static void strips_fans_and_loops_become_lists(void **state) {
    draft d = begin(state);
    FLOATS(&d, 3, TRIANGLE, 1, 1, 0);
    sb_scene *scene = load(&d, ONE_MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5},"
                                        "{'attributes':{'POSITION':0},'mode':2},{'attributes':{'POSITION':0},'mode':6},"
                                        "{'attributes':{'POSITION':0},'mode':0}]}]");
    const sb_mesh *mesh = &scene->meshes.at[0];
    const uint32_t counts[] = {6, 8, 6, 4};
    for (size_t i = 0; i < SB_COUNT(counts); i++)
        assert_int_equal(mesh->parts.at[i].index_count, counts[i]);
    for (size_t i = 0; i < 6; i++) // both of the strip's triangles face one way
        assert_vec3(sb_vec3_load(mesh->vertices.at[i].normal), 0, 0, 1, 0);
    assert_vec3(corner(scene, 13), 0, 0, 0, 0);
}

static void quantised_and_sparse_accessors_are_expanded(void **state) {
    draft d = begin(state);
    add_view(&d, (int16_t[]){0, 0, 0, 32767, 0, 0, 0, -32768, 0}, 18);
    add_view(&d, (uint8_t[]){1}, 1);
    add_view(&d, (int16_t[]){0, 0, 32767}, 6);
    add_accessor(&d,
                 "'bufferView':0,'componentType':5122,'normalized':true,'type':'VEC3','count':3,'sparse':{'count':1,"
                 "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':2}}");
    sb_scene *scene = load(&d, ONE_MESH "'extensionsRequired':['KHR_mesh_quantization'],"
                                        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}]");
    assert_vec3(corner(scene, 1), 0, 0, 1, 0);
    assert_vec3(corner(scene, 2), 0, -1, 0, 0);
    assert_quiet(d.f);
}

static void skins_and_morph_targets_deform_a_mesh(void **state) {
    draft d = begin(state);
    FLOATS(&d, 3, TRIANGLE);
    FLOATS(&d, 3, 0, 0, 2, 0, 0, 2, 0, 0, 2);
    FLOATS(&d, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    FLOATS(&d, 4, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    FLOATS(&d, 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1);
    sb_scene *scene = load(
        &d, "'nodes':[{'mesh':0,'skin':0},{'translation':[0,4,0]}],"
            "'skins':[{'joints':[1],'inverseBindMatrices':4}],'meshes':[{'name':'m','weights':[0.5],"
            "'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3},'targets':[{'POSITION':1}]}]}]");
    sb_run run = start_run(d.f, scene);
    sb_run_step(&run);
    sb_vertex vertices[3];
    sb_instance_deform(run.instance, 0, vertices);
    assert_vec3(sb_vec3_load(vertices[1].position), 1, 3, 1, 1e-6);
    assert_vec3(corner(scene, 1), 1, 0, 0, 0);
    assert_quiet(d.f);
}

static void a_material_keeps_its_colour_texture_and_transform(void **state) {
    draft d = begin(state);
    FLOATS(&d, 3, TRIANGLE);
    FLOATS(&d, 2, 0, 0, 1, 0, 0, 1);
    sb_scene *scene =
        load(&d, ONE_MESH
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_1':1},'material':0}]}],"
             "'materials':[{'alphaMode':'MASK','alphaCutoff':0.25,'doubleSided':true,'emissiveFactor':[0,1,0],"
             "'pbrMetallicRoughness':{'baseColorFactor':[0.21586,0,1,0.5],'baseColorTexture':{'index':0,'texCoord':1,"
             "'extensions':{'KHR_texture_transform':{'offset':[0.5,0],'scale':[2,3],'rotation':1.5707963268}}}}}],"
             "'textures':[{'source':0,'sampler':0}],'samplers':[{'wrapT':33071}],'images':[{'uri':"
             "'data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs='}]");
    const sb_material *m = &scene->materials.at[0];
    assert_near(m->color[0], 128 / 255.0, 1e-5);
    assert_true(m->color[3] == 0.5F && m->emissive[1] == 1 && m->alpha_mode == SB_ALPHA_MASK &&
                m->alpha_cutoff == 0.25F);
    assert_true(m->double_sided && !m->clamp_u && m->clamp_v && m->image == 0);
    assert_near(scene->meshes.at[0].vertices.at[1].uv[0], 0.5, 1e-6);
    assert_near(scene->meshes.at[0].vertices.at[1].uv[1], -2, 1e-6);
    assert_quiet(d.f);
}

// ---- Keyframes

static void translations_follow_each_interpolation(void **state) {
    const char *const node = ",'translation':[5,0,0],'rotation':[0,0,1,1],'scale':[2,2,2]";
    draft d = begin(state);
    FLOATS(&d, 1, 0, 2);
    FLOATS(&d, 3, 5, 0, 0, 9, 0, 0);
    assert_vec3(tip_at(d.f, load_clip(&d, node, "translation", "LINEAR"), "clip.c", 0.25), 6, 2, 0, 1e-9);
    assert_vec3(tip_at(d.f, load_clip(&d, node, "translation", "STEP"), "clip.c", 0.99), 5, 2, 0, 1e-9);

    d = begin(state);
    FLOATS(&d, 1, 0, 2);
    FLOATS(&d, 3, 0, 0, 0, 5, 0, 0, 0, 0, 4, 0, 0, 0, 9, 0, 0, 0, 0, 0);
    assert_vec3(tip_at(d.f, load_clip(&d, node, "translation", "CUBICSPLINE"), "clip.c", 0.5), 7, 2, 1, 1e-9);
}

static void a_hinge_becomes_one_turn_that_can_pass_a_full_circle(void **state) {
    draft d = begin(state);
    FLOATS(&d, 1, 0, 1, 2, 3);
    FLOATS(&d, 4, 0, 0, 0, 1, 0, 0, 0.8660254F, 0.5F, 0, 0, 0.8660254F, -0.5F, 0, 0, 0, 1);
    sb_scene *scene = load_clip(&d, "", "rotation", "LINEAR");
    const sb_asset *asset = sb_scene_main(scene);
    assert_true(asset->drivers.count == 1 && asset->drivers.at[0].channel == SB_CHANNEL_TURN);
    assert_true(asset->clips.count == 1 && asset->clips.at[0].length_s == 3);
    assert_vec3(tip_at(d.f, scene, "clip.c", 0.75), 0, -1, 0, 1e-6);
}

static void a_tumble_follows_slerp_and_keeps_an_uneven_scale(void **state) {
    draft d = begin(state);
    FLOATS(&d, 1, 0, 1);
    FLOATS(&d, 4, 0, HALF_ROOT, 0, HALF_ROOT, 0, 0, HALF_ROOT, HALF_ROOT);
    sb_scene *scene = load_clip(&d, ",'scale':[3,1,1]", "rotation", "LINEAR");
    sb_quat q = sb_quat_slerp(sb_quat_unit((sb_quat){0, 1, 0, 1}), sb_quat_unit((sb_quat){0, 0, 1, 1}), 0.31);
    sb_affine expected = sb_affine_compose((sb_vec3){0}, q, (sb_vec3){3, 1, 1});
    assert_vec3(tip_at(d.f, scene, "clip.c", 0.31), expected.x.x, expected.x.y, expected.x.z, 1e-5);
}

static void the_last_clip_that_is_playing_has_the_property(void **state) {
    draft d = begin(state);
    FLOATS(&d, 1, 0, 1);
    FLOATS(&d, 3, 1, 1, 1, 3, 3, 3);
    FLOATS(&d, 3, 10, 1, 1, 20, 1, 1);
    sb_scene *scene =
        load(&d, sb_sprintf(d.f->arena, "'nodes':[{'name':'a'}],'animations':[%s,%s]",
                            clip(d.f, "Open", "scale", "LINEAR", 1), clip(d.f, "Burst", "scale", "LINEAR", 2)));
    assert_near(tip_at(d.f, scene, "clip.Open", 0.5).x, 2, 0);
    assert_near(tip_at(d.f, scene, "clip.Burst", 0.5).x, 15, 0);
    assert_near(tip_at(d.f, scene, "clip.Burst", 0).x, 1, 0);
}

// ---- Bad files

static void a_bad_container_is_refused_with_its_reason(void **state) {
    fixture *f = *state;
#define ASSET "{'asset':{'version':'2.0'},"
    static const char *const cases[][2] = {
        {"{\n'asset' 1}", "m.gltf:2:9: error: this is not valid JSON"},
        {"", "the file is empty"},
        {"\xEF\xBB\xBF[]", "it has no asset.version"},
        {"{'asset':{'version':'1.0'}}", "this is glTF 1.0"},
        {ASSET "'extensionsRequired':['KHR_technique_webgl']}", "requires the extension 'KHR_technique"},
        {ASSET "'buffers':[{'uri':'gone.bin'}]}", "cannot find 'gone.bin'"},
        {ASSET "'buffers':[{'uri':'data:;base64,!!'}]}", "is not Base64"},
        {ASSET "'buffers':[{'uri':'data:;base64,AAAA','byteLength':4}]}", "buffers[0] has 3 bytes, not 4"},
        {ASSET ONE_MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
                        "'accessors':[{'componentType':5126,'type':'VEC3','count':4000000000}]}",
         "SB_LIMIT_GENERATED_TRIANGLES"},
        {"glTF\2", "the file ends after 5 bytes"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        add_document(f, cases[i][0]);
        assert_null(try_import(f, "m.gltf"));
        assert_reported(f, cases[i][1]);
    }
}

static void a_bad_part_is_reported_and_the_rest_loads(void **state) {
    draft d = begin(state);
    FLOATS(&d, 3, TRIANGLE);
    FLOATS(&d, 1, 7, 1, 0);
    add_accessor(&d, "'bufferView':0,'componentType':5126,'type':'VEC3','count':4");
    sb_scene *scene = load(
        &d,
        "'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0,'children':[0,9],'extras':{'simbake':'{'}}],"
        "'meshes':[{'name':'m','primitives':[{'attributes':{'POSITION':2}},{'attributes':{'POSITION':0},'indices':1},"
        "{'attributes':{'POSITION':0},'material':3}]}],'animations':[{'name':'c','samplers':[{'input':1,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}},{'sampler':0,'target':{'node':0,'path':'skew'}"
        "}]}]");
    assert_int_equal(sb_mesh_triangles(&scene->meshes.at[0]), 1);
    static const char *const reports[] = {"nodes[0] is in the hierarchy twice", "there is no nodes[9]",
                                          "is not as simbake wrote it",         "accessors[2] does not lie in",
                                          "names none of its 3 vertices",       "there is no materials[3]",
                                          "has times that run backwards",       "animates '/nodes/0/skew'"};
    for (size_t i = 0; i < SB_COUNT(reports); i++)
        assert_reported(d.f, reports[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_hierarchy_keeps_its_names_transforms_and_cameras),
        TEST(strips_fans_and_loops_become_lists),
        TEST(quantised_and_sparse_accessors_are_expanded),
        TEST(skins_and_morph_targets_deform_a_mesh),
        TEST(a_material_keeps_its_colour_texture_and_transform),
        TEST(translations_follow_each_interpolation),
        TEST(a_hinge_becomes_one_turn_that_can_pass_a_full_circle),
        TEST(a_tumble_follows_slerp_and_keeps_an_uneven_scale),
        TEST(the_last_clip_that_is_playing_has_the_property),
        TEST(a_bad_container_is_refused_with_its_reason),
        TEST(a_bad_part_is_reported_and_the_rest_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
