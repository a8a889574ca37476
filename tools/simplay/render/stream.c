#include "stream.h"

#include "simbake/base/jobs.h"
#include "simbake/base/os/os.h"
#include "worker.h"

#define AHEAD_M 200.0 // the camera can move this far, and find everything loaded

// Pieces are loaded in rounds of about this size, so that few decoded images are in memory at once, and so that a
// frame with no thread to help it is not held up for long.
#define ROUND_BYTES ((size_t)32 << 20)
#define SHORT_ROUND_BYTES ((size_t)4 << 20)
#define PIECE_BYTES ((size_t)64 << 10) // the guess for a cell or a mesh

typedef struct job {
    sb_piece piece;
    uint32_t most_side;
    sb_arena *arena;   // of what follows
    sb_loaded *loaded; // NULL if it has failed, and once the world has it
    decoded_image image;
    sb_diags *diags;
} job;

// From its start until it is done, only the worker touches this.
typedef struct round_of_jobs {
    const sb_world *world;
    const opengl *gl;
    uint32_t threads;
    SB_ARRAY(job) jobs;
    size_t bytes, most_bytes;
    sb_arena *results; // a tree of its own; NULL until it starts
    sb_outcome outcome;
} round_of_jobs;

struct stream {
    sb_arena *arena;
    holdings *held;
    const char *file;
    sb_diags *diags;
    stream_view view;
    sb_map damaged;                // the pieces that are not tried again
    bool has_reduced, has_overrun; // and warned of it

    round_of_jobs round;
    sb_arena *working; // NULL, or the arena of the round's worker
    worker *worker;
    uint32_t taken; // of the round's jobs
};

static void free_results(void *context) {
    sb_arena_free(((stream *)context)->round.results);
}

stream *stream_new(sb_arena *arena, holdings *held, const char *file, sb_diags *diags) {
    stream *self = SB_NEW(arena, stream, 1);
    *self = (stream){.arena = arena, .held = held, .file = file, .diags = diags, .damaged.arena = arena};
    self->round = (round_of_jobs){.world = held->world, .gl = held->images.gl};
    sb_defer(arena, free_results, self);
    return self;
}

// ---- On the worker

static void free_loaded(void *context) {
    sb_loaded_free(((job *)context)->loaded);
}

static void run_job(void *context, uint32_t index, sb_arena *arena) {
    const round_of_jobs *work = context;
    job *own = &work->jobs.at[index];
    own->arena = arena = sb_arena_child(arena);
    own->diags = sb_diags_in(arena);
    own->loaded = sb_world_load(work->world, own->piece, own->diags);
    sb_defer(arena, free_loaded, own);
    if (own->loaded && own->piece.kind == SB_PIECE_IMAGE)
        own->image = image_decode(arena, work->gl, sb_loaded_image(own->loaded), own->most_side);
}

static bool run_jobs(void *context) {
    round_of_jobs *work = context;
    sb_run_jobs(work->results, work->jobs.count, work->threads, run_job, work);
    return true;
}

static void run_round(void *context) {
    round_of_jobs *work = context;
    work->outcome = sb_try(work->results, run_jobs, work);
}

// ---- Starting a round, and taking its results

static void start_round(stream *self, bool waits) {
    round_of_jobs *work = &self->round;
    work->results = sb_arena_new();
    if (!work->results)
        sb_out_of_memory(self->arena);
    work->threads = waits ? 0 : SB_MAX(sb_os_core_count(), 2) - 1; // one core is left to the frames
    if (waits) {
        run_round(work);
        return;
    }
    self->working = sb_arena_child(self->arena);
    self->worker = worker_start(self->working, run_round, work);
}

static void take_failure(stream *self, const job *failed, bool waits) {
    bool may_come = sb_diag_is(sb_diags_get(failed->diags, 0), SB_DIAG_CANNOT_READ);
    if (!may_come)
        sb_map_put(&self->damaged, SB_KEY(failed->piece), 0);
    if (!may_come || waits)
        sb_diags_merge(self->diags, failed->diags);
}

// The world is not given an image, since its file is of no use once it is a texture.
static void take_piece(stream *self, job *done) {
    textures *images = &self->held->images;
    if (done->piece.kind != SB_PIECE_IMAGE) {
        sb_world_add(self->held->world, done->loaded);
        done->loaded = NULL;
    } else if (!textures_add(images, done->piece.index, &done->image, done->most_side)) {
        sb_warn(self->diags, SB_DIAG_BAD_IMAGE, sb_in_file(self->file),
                "the image '%s' is left out: it cannot be decoded",
                sb_model_image(images->model, done->piece.index)->name);
    }
}

// Waits for the worker, and takes results until `deadline_s`, but one at least. Returns whether any piece has come.
static bool take_results(stream *self, double deadline_s, bool waits) {
    round_of_jobs *work = &self->round;
    sb_arena_free(self->working);
    self->working = NULL;
    if (work->outcome == SB_OUT_OF_MEMORY)
        sb_out_of_memory(self->arena);
    bool came = false;
    while (self->taken < work->jobs.count) {
        if (came && sb_os_now() > deadline_s)
            return true;
        job *next = &work->jobs.at[self->taken++];
        came |= next->loaded != NULL;
        if (next->loaded)
            take_piece(self, next);
        else
            take_failure(self, next, waits);
        sb_arena_free(next->arena);
    }
    sb_arena_free(work->results);
    work->results = NULL;
    work->bytes = work->jobs.count = self->taken = 0;
    return came;
}

// ---- Planning a round

static size_t bytes_of(const stream *self, sb_piece piece) {
    return piece.kind == SB_PIECE_IMAGE ? budget_image_bytes(self->held, piece.index) : PIECE_BYTES;
}

static void plan(stream *self, sb_piece piece) {
    round_of_jobs *work = &self->round;
    if (work->results || work->bytes >= work->most_bytes || sb_map_get(&self->damaged, SB_KEY(piece)) != SB_NONE)
        return;
    uint32_t most_side = piece.kind == SB_PIECE_IMAGE ? budget_side(self->held, piece.index) : 0;
    SB_PUSH(self->arena, &work->jobs, (job){.piece = piece, .most_side = most_side});
    work->bytes += bytes_of(self, piece);
}

static void warn_of_budget(stream *self, bool *has_warned, const char *what) {
    if (!*has_warned)
        sb_warn(self->diags, SB_DIAG_APPROXIMATED, sb_in_file(self->file),
                "the view needs more than the %zu MB of --memory, so %s", self->held->budget_bytes >> 20, what);
    *has_warned = true;
}

// Plans what the frame lacks, unless a round is under way, and returns how many pieces that is.
static uint32_t plan_view(stream *self) {
    holdings *held = self->held;
    uint32_t missing = 0;
    sb_piece piece;
    sb_world_survey(held->world, &self->view.frustum, self->view.margin_m);
    for (uint32_t i = 0; sb_world_missing(held->world, i, &piece); i++) {
        if (piece.kind != SB_PIECE_IMAGE) {
            missing++;
            plan(self, piece);
        }
    }
    if (budget_fit_images(held))
        warn_of_budget(self, &self->has_reduced, "large images are drawn coarser");
    SB_EACH (const uint32_t, image, held->images.drawn) {
        const image_state *state = &held->images.of_image[*image];
        missing += !state->texture;
        if (!state->texture || state->most_side != budget_side(held, *image))
            plan(self, (sb_piece){SB_PIECE_IMAGE, *image});
    }
    return missing;
}

static bool make_room(stream *self) {
    size_t budget = self->held->budget_bytes, coming = self->round.results ? 0 : self->round.bytes;
    return budget_free_down_to(self->held, budget - SB_MIN(coming, budget));
}

// What is far off stays only within half the budget, and what is near may fill three quarters of it.
static void plan_ahead(stream *self) {
    holdings *held = self->held;
    sb_piece piece;
    sb_world_survey(held->world, NULL, SB_MAX(AHEAD_M, self->view.margin_m));
    for (uint32_t i = 0; sb_world_missing(held->world, i, &piece); i++)
        if (piece.kind == SB_PIECE_IMAGE)
            held->images.of_image[piece.index].needed_in = held->images.frame;
    budget_free_down_to(held, held->budget_bytes / 2);
    for (uint32_t i = 0; sb_world_missing(held->world, i, &piece); i++) {
        if (piece.kind == SB_PIECE_IMAGE && held->images.of_image[piece.index].texture)
            continue;
        if (holdings_bytes(held) + self->round.bytes + bytes_of(self, piece) > held->budget_bytes / 4 * 3)
            break;
        plan(self, piece);
    }
}

// ---- Frames

void stream_begin_frame(stream *self, const stream_view *seen, double seconds) {
    self->view = *seen;
    textures_begin_frame(&self->held->images);
    if (self->round.results && (!self->working || worker_is_done(self->worker)))
        take_results(self, sb_os_now() + seconds, false);
}

bool stream_wait(stream *self) {
    bool changed = self->round.results && take_results(self, INFINITY, false);
    self->round.most_bytes = ROUND_BYTES;
    for (;;) {
        plan_view(self);
        changed |= make_room(self);
        if (!self->round.jobs.count)
            return changed;
        start_round(self, true);
        if (!take_results(self, INFINITY, true))
            return changed;
        changed = true;
    }
}

stream_state stream_end_frame(stream *self, bool loads) {
    round_of_jobs *work = &self->round;
    bool is_idle = !work->results;
    if (is_idle)
        work->most_bytes = !loads ? 0 : worker_has_thread ? ROUND_BYTES : SHORT_ROUND_BYTES;
    uint32_t missing = plan_view(self);
    make_room(self);
    if (holdings_geometry_bytes(self->held) > self->held->budget_bytes)
        warn_of_budget(self, &self->has_overrun, "its meshes take more");
    if (is_idle && loads && !work->jobs.count) {
        work->most_bytes /= 4; // it may soon be in the way of what a frame lacks
        plan_ahead(self);
    }
    if (is_idle && work->jobs.count)
        start_round(self, false);
    return (stream_state){.missing = missing, .busy = work->results};
}
