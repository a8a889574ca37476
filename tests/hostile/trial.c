#include "hostile/trial.h"

#include "base/os/process.h"
#include "base/path.h"
#include "pipeline/patterns.h"
#include "play/showcase.h"

#include <stdio.h>
#include <stdlib.h>

// Past these the time goes into honest work, and not into finding faults.
enum { MOST_NODES = 2000, MOST_TRIANGLES = 20000, MOST_STATE_BYTES = 32 << 20, PLAYED_STEPS = 12, CROWD_SIZE = 9 };

void trial_abort(const trial *t, const char *why) {
    for (uint32_t i = 0; i < sb_diags_count(t->diags); i++) {
        char line[1024];
        sb_diag_format(sb_diags_get(t->diags, i), line, sizeof line);
        fprintf(stderr, "%s\n", line);
    }
    fprintf(stderr, "FAULT with %s: %s\n", t->input.path, why);
    abort();
}

// ---- Playing

void trial_check_draw(trial *t, const sb_model *model, const sb_draw *draw) {
    const sb_mesh *mesh = sb_model_mesh(model, draw->mesh);
    if (!mesh || draw->node >= sb_model_node_count(model))
        trial_abort(t, "a draw names no mesh or no node");
    SB_EACH (const sb_part, part, mesh->parts) {
        const sb_material *material = sb_model_material(model, sb_draw_material(model, draw, part));
        if (!material || sb_model_alpha(model, material, NULL) == SB_ALPHA_AUTO)
            trial_abort(t, "a draw names no material that can be drawn");
    }
}

static void look_at_lighting(trial *t, const sb_model *model, sb_instance *instance) {
    sb_instance_ambience(instance);
    sb_instance_paint(instance);
    for (sb_shining at = {0}; sb_instance_next_lamp(instance, &at);)
        if (at.node >= sb_model_node_count(model) || !at.pose->visible)
            trial_abort(t, "a lamp shines from a node that is not shown");
    sb_viewpoint view;
    for (uint32_t i = 0; sb_model_view(model, i, &view); i++)
        if (view.node >= sb_model_node_count(model))
            trial_abort(t, "a view names no node");
    sb_surroundings around;
    if (sb_instance_surroundings(instance, &around) && around.background.image != SB_NONE &&
        !sb_model_image(model, around.background.image))
        trial_abort(t, "a background names no image");
}

void trial_look_at(trial *t, const sb_model *model, sb_instance *instance) {
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);)
        trial_check_draw(t, model, &draw);
    look_at_lighting(t, model, instance);
    sb_hit hit;
    if (sb_instance_pick(instance, (sb_vec3){0.2, 0.3, 9}, (sb_vec3){0, 0, -1}, 0, &hit) &&
        hit.triangle >= sb_model_mesh(model, hit.mesh)->indices.count)
        trial_abort(t, "a ray meets a face that is not there");
    sb_voice voice;
    for (uint32_t i = 0; sb_instance_voice(instance, i, &voice); i++)
        if (!sb_model_sound(model, voice.sound))
            trial_abort(t, "a voice names no sound");
    const sb_event *event;
    for (uint32_t i = 0; (event = sb_instance_event(instance, i)); i++)
        if (!event->kind || !event->name || !event->detail ||
            (event->node != SB_NONE && event->node >= sb_model_node_count(model)))
            trial_abort(t, "an event is incomplete");
}

// A host may pass any number.
static void abuse(trial *t, const sb_model *model, sb_instance *instance) {
    static const double values[] = {1, -1e300, NAN, 3e9, INFINITY, 0}, steps_s[] = {0.02, 0, 5};
    const sb_input *input;
    for (size_t round = 0; round < SB_COUNT(steps_s); round++) {
        for (uint32_t i = 0; (input = sb_model_input(model, i)); i++)
            sb_instance_set(instance, input->slot, values[(t->input.bytes.count + round + i) % SB_COUNT(values)]);
        sb_instance_step(instance, steps_s[round]);
    }
    trial_look_at(t, model, instance);
    if (sb_model_node_count(model)) {
        char name[64];
        sb_model_node_name(model, sb_model_node_count(model) - 1, name, sizeof name);
        sb_model_find_node(model, name);
        sb_instance_find(instance, name);
    }
}

bool trial_is_small(const sb_model *model) {
    return sb_model_node_count(model) <= MOST_NODES && sb_instance_size(model) <= MOST_STATE_BYTES;
}

static void free_model(void *model) {
    sb_model_free(model);
}

// Like copies are stepped side by side, by code of its own.
static void play_crowd(trial *t, const sb_model *one) {
    sb_affine places[CROWD_SIZE];
    for (size_t i = 0; i < CROWD_SIZE; i++)
        places[i] = SB_AFFINE_IDENTITY;
    sb_model *crowd = sb_model_crowd(one, places, CROWD_SIZE, t->diags);
    if (!crowd)
        return;
    sb_defer(t->arena, free_model, crowd);
    abuse(t, crowd, sb_instance_init(sb_alloc_raw(t->arena, sb_instance_size(crowd), 1), crowd, 1));
}

void trial_play(trial *t, const sb_model *model) {
    if (!trial_is_small(model))
        return;
    sb_play play;
    if (!sb_play_of(t->arena, &t->files, &t->options, &play, t->diags))
        return;
    sb_drive showcase = play.drive ? *play.drive : sb_showcase(t->arena, model, 1);
    sb_run run = sb_run_start(t->arena, model, &(sb_play){.drive = &showcase, .rate_hz = 1}, t->diags);
    sb_instance_set_camera(run.instance, (sb_vec3){1, 2, 3});
    sb_run_until(&run, PLAYED_STEPS);
    trial_look_at(t, model, run.instance);
    abuse(t, model, run.instance);
    if (!sb_model_has_machines(model))
        play_crowd(t, model);
}

// ---- Writing

static void read_back(trial *t, sb_arena *arena, sb_outputs written) {
    shelf_disk disk = shelf_with(((const shelf_disk *)t->files.disk)->shelf, written);
    sb_files files = sb_files_on(arena, &disk.disk);
    if (!sb_read(arena, &files, written.at[0].path, NULL, t->diags))
        trial_abort(t, sb_sprintf(arena, "%s does not read back", written.at[0].path));
}

static bool has_machines(const sb_scene *scene) {
    SB_EACH (const sb_asset, asset, scene->assets)
        if (asset->machines.count)
            return true;
    return false;
}

static void write_as(trial *t, const sb_scene *scene, size_t writer) {
    static const struct {
        const char *path;
        sb_option clips;
        sb_textures textures;
        uint32_t lod_levels;
        bool surveys;
    } writers[WRITER_COUNT] = {
        {"a.glb", {"clips", "run"}},
        {"a.gltf", {"clips", "all"}, .surveys = true},
        {"a.sbpk"},
        {"a.sbpk", .textures = SB_TEXTURES_GPU, .lod_levels = 2},
        {"a.animated"},
        {"a.csv"},
        {"a.b3d", .lod_levels = 1},
        {"a.x"},
        {"a.t3d", .surveys = true},
        {"a.e3d", .surveys = true},
        {"scenery/a.scn", .surveys = true},
        {"Railway/Route/a.csv"},
        {"dynamic/a/a.mmd", .surveys = true},
        {"Train/a/extensions.cfg", .surveys = true},
        {"a.bricks"},
    };
    if (writers[writer].surveys && !t->plan.patient && has_machines(scene))
        return;
    const sb_options options = {
        .options = &writers[writer].clips,
        .option_count = writers[writer].clips.name != NULL,
        .rate_hz = 4,
        .has_duration = true,
        .duration_s = 1,
        .textures = writers[writer].textures,
        .lod_levels = writers[writer].lod_levels,
        .threads = 1,
    };
    sb_outputs written;
    sb_arena *scratch = sb_arena_child(t->arena);
    if (sb_export_scene(scratch, &t->files, scene, writers[writer].path, &options, &written, NULL, t->diags))
        read_back(t, scratch, written);
    else if (!sb_diags_tally(t->diags, SB_ERROR))
        trial_abort(t, "a writer failed without a word");
    sb_arena_free(scratch);
}

bool trial_use(trial *t, const sb_scene *scene) {
    if (!scene || (!t->plan.play && !t->plan.writers))
        return scene != NULL;
    const sb_model *model = sb_model_new(t->arena, scene, scene->entries.at[0].asset, t->diags);
    sb_summary size = {0};
    sb_scene_count(scene, &size);
    if (!model || !trial_is_small(model) || size.triangles > MOST_TRIANGLES)
        return true;
    if (t->plan.play)
        trial_play(t, model);
    for (size_t i = 0; i < WRITER_COUNT; i++)
        if (t->plan.writers >> i & 1)
            write_as(t, scene, i);
    return true;
}

// ---- Running

bench bench_open(sb_arena *arena) {
    bench b = {shelf_load(arena)};
    if (sb_os_temporary_folder(arena, &b.folder))
        abort();
    return b;
}

const target *target_named(sb_str name) {
    const target *found = targets;
    while (found->name && !sb_str_is_nocase(name, found->name))
        found++;
    return found->name ? found : NULL;
}

sb_outputs target_seeds(sb_arena *arena, const bench *b, const target *of) {
    sb_outputs seeds = {0};
    sb_names folders = sb_patterns_parse(arena, of->folders);
    SB_EACH (const sb_output, file, b->shelf->files)
        if (sb_has_extension(file->path, of->extensions) && sb_patterns_match(arena, &folders, file->path))
            SB_PUSH(arena, &seeds, *file);
    if (of->make_seeds)
        of->make_seeds(arena, b->shelf, b->folder, &seeds);
    return seeds;
}

bool input_unpack(sb_arena *arena, const target *of, sb_bytes packed, sb_output *input) {
    enum { LONGEST_PATH = 100 };
    sb_str rest = sb_str_of_bytes(packed), path;
    if (!sb_str_cut(&rest, '\n', &path) || path.size > LONGEST_PATH)
        return false;
    *input = (sb_output){sb_str_copy(arena, path), sb_bytes_of(rest.at, rest.size)};
    return sb_has_extension(input->path, of->extensions);
}

typedef struct attempt {
    trial trial;
    const target *target;
} attempt;

static bool run_attempt(void *context) {
    attempt *a = context;
    return a->target->run(&a->trial);
}

sb_outcome trial_run(const bench *b, const target *of, sb_output input, trial_plan plan) {
    shelf_disk disk = shelf_with(b->shelf, (sb_outputs){&input, 1});
    sb_arena *arena = sb_arena_new();
    attempt a = {{arena, sb_diags_new(), sb_files_on(arena, &disk.disk), input, plan, b->folder, {.threads = 1}}, of};
    const trial *t = &a.trial;
    sb_arena_fail_at(arena, plan.fail_at);
    sb_outcome outcome = sb_try(arena, run_attempt, &a);
    sb_arena_free(arena);
    if (outcome == SB_FAILED && !sb_diags_tally(t->diags, SB_ERROR))
        trial_abort(t, "the input was refused without a word");
    if (outcome == SB_OUT_OF_MEMORY && !plan.fail_at)
        trial_abort(t, "memory ran out");
    for (uint32_t i = 0; i < sb_diags_count(t->diags); i++)
        if (sb_diag_is(sb_diags_get(t->diags, i), SB_DIAG_INTERNAL))
            trial_abort(t, sb_diags_get(t->diags, i)->message);
    sb_diags_free(t->diags);
    return outcome;
}

// libsndfile leaks its decoder's tables when an Ogg file's headers are damaged.
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the sanitizer's name
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:vorbis_info_init\n";
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
