#include "stream.h"

#include "simbake/base/jobs.h"

// Images are decoded on all cores, this many at a time, so that few are in memory at once.
#define BATCH 16U

typedef struct load {
    const stream *stream;
    uint32_t images[BATCH], count;
    decoded_image results[BATCH];
} load;

stream *stream_new(sb_arena *arena, const opengl *gl, const sb_model *model, const char *file, sb_diags *diags) {
    stream *self = SB_NEW(arena, stream, 1);
    *self = (stream){arena, model, file, diags, meshes_new(arena, model), textures_new(arena, gl, model)};
    return self;
}

static void decode(void *context, uint32_t index, sb_arena *arena) {
    load *work = context;
    const sb_image *image = sb_model_image(work->stream->model, work->images[index]);
    work->results[index] = image_decode(arena, work->stream->images.gl, image, UINT32_MAX);
}

void stream_fetch(stream *self, const sb_indices *images) {
    for (uint32_t next = 0; next < images->count;) {
        load work = {.stream = self};
        sb_arena *scratch = sb_arena_child(self->arena);
        sb_map taken = {.arena = scratch};
        for (; next < images->count && work.count < BATCH; next++) {
            uint32_t *place = sb_map_slot(&taken, SB_KEY(images->at[next]));
            if (*place == SB_NONE && !textures_find(&self->images, images->at[next]))
                work.images[ *place = work.count++] = images->at[next];
        }
        sb_run_jobs(scratch, work.count, 0, decode, &work);
        for (uint32_t i = 0; i < work.count; i++) {
            textures_add(&self->images, work.images[i], &work.results[i]);
            if (!textures_find(&self->images, work.images[i])->name)
                sb_warn(self->diags, SB_DIAG_BAD_IMAGE, sb_in_file(self->file),
                        "the image '%s' is left out: it cannot be decoded",
                        sb_model_image(self->model, work.images[i])->name);
        }
        sb_arena_free(scratch);
    }
}
