#include "target.h"

#include "runtime/showcase.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

// Past this the time goes into honest work, and not into finding faults.
enum { MOST_NODES = 2000, MOST_TRIANGLES = 20000 };

typedef struct trial {
    fixture *f;
    const char *name;
    sb_bytes bytes;
} trial;

static const sb_scene *decode_scene(fixture *f, sb_bytes bytes) {
    sb_scene *scene = sb_scene_new(f->arena);
    bool decoded = sb_decode(scene->arena, bytes, &sb_scene_schema, scene, NULL) == SB_DECODED;
    return decoded && !sb_scene_validate(f->arena, scene) ? scene : NULL;
}

static void play(fixture *f, const sb_model *model) {
    sb_drive drive = sb_showcase(f->arena, model, 1);
    sb_run run = sb_run_start(f->arena, model, &(sb_play){.drive = &drive, .rate_hz = 1}, f->diags);
    sb_instance_set_camera(run.instance, (sb_vec3){1, 2, 3});
    sb_run_until(&run, 8);
    for (sb_draw draw = {0}; sb_instance_next_draw(run.instance, &draw);)
        if (!sb_model_mesh(model, draw.mesh))
            abort();
}

// Each input goes to one writer, picked by its size.
static void write_some_format(fixture *f, const sb_scene *scene, size_t pick) {
    static const char *const outputs[] = {"a.glb", "a.sbpk", "a.animated", "a.csv", "a.x", "a.t3d", "a.e3d"};
    sb_files files = sb_files_on(f->arena, &f->disk);
    sb_outputs written;
    const sb_option one_clip = {"clips", "run"};
    f->options =
        (sb_options){.options = &one_clip, .option_count = 1, .has_duration = true, .duration_s = 0.1, .threads = 1};
    sb_render(f->arena, &files, scene, outputs[pick % SB_COUNT(outputs)], &f->options, &written, NULL, f->diags);
}

static bool try_input(void *context) {
    const trial *t = context;
    fixture *f = t->f;
    const char *path = data_file(f, t->name);
    const sb_scene *scene = NULL;
    if (strcmp(t->name, "scene") == 0) {
        scene = decode_scene(f, t->bytes);
    } else if (*t->name != '/' && !strstr(t->name, "..") && sb_os_stat(path).kind == SB_FILE_PLAIN) {
        add_binary_file(f, path, t->bytes);
        scene = try_import(f, path);
    }
    const sb_model *model = scene ? sb_model_new(f->arena, scene, scene->entries.at[0].asset, f->diags) : NULL;
    sb_summary size = {0};
    if (model)
        sb_scene_count(scene, &size);
    if (model && model->node_count <= MOST_NODES && size.triangles <= MOST_TRIANGLES) {
        play(f, model);
        write_some_format(f, scene, t->bytes.count);
    }
    for (uint32_t i = 0; i < sb_diags_count(f->diags); i++) {
        if (sb_diag_is(sb_diags_get(f->diags, i), SB_DIAG_INTERNAL)) {
            fprintf(stderr, "internal: %s\n", sb_diags_get(f->diags, i)->message);
            abort();
        }
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *state;
    fixture_open(&state);
    sb_str rest = {(const char *)data, size}, name;
    sb_str_cut(&rest, '\n', &name);
    trial t = {.f = state, .bytes = sb_bytes_of(rest.at, rest.size)};
    t.name = sb_str_copy(t.f->arena, name);
    sb_try(t.f->arena, try_input, &t);
    return fixture_close(&state);
}
