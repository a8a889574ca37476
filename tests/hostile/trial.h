// A trial: one input given to one parser, and what it makes put to use. Any outcome other than a sound result or a
// diagnostic that blames the input aborts. The fuzzer and the ordinary tests both run these.
#pragma once

#include "convert/convert.h"
#include "hostile/shelf.h"

enum { WRITER_COUNT = 15, EVERY_WRITER = (1 << WRITER_COUNT) - 1 };

// How to read, and what to do then. Playing and writing take far longer than reading does.
typedef struct trial_plan {
    bool other_options; // than the readers' defaults
    bool play;
    uint32_t writers; // a bit for each
    bool patient;     // otherwise the writers that try every input of a machine are left out
    uint32_t fail_at; // as for sb_arena_fail_at()
} trial_plan;

typedef struct trial {
    sb_arena *arena;
    sb_diags *diags;
    sb_files files;
    sb_output input;
    trial_plan plan;
    const char *folder; // a real one, for the parsers that cannot be given a disk
    sb_options options;
} trial;

typedef struct target {
    const char *name;
    const char *extensions; // of the files of tests/data that it takes
    const char *folders;    // which lie below one of these patterns
    const char *sources;    // of its parser, as patterns from lib
    // Returns whether the input was accepted.
    bool (*run)(trial *t);
    // Optional. Adds inputs that the program itself makes.
    void (*make_seeds)(sb_arena *arena, const shelf *s, const char *folder, sb_outputs *seeds);
} target;

// Ends at a NULL name.
extern const target targets[];
// NULL if there is none.
const target *target_named(sb_str name);

// What all trials share. It lives in `arena`.
typedef struct bench {
    const shelf *shelf;
    const char *folder;
} bench;
bench bench_open(sb_arena *arena);

sb_outputs target_seeds(sb_arena *arena, const bench *b, const target *of);
sb_outcome trial_run(const bench *b, const target *of, sb_output input, trial_plan plan);

// The fuzzer's form of an input is a line with its path, and then its bytes: it stands in for that file of tests/data,
// among its real neighbours. Returns false if the path is not one for this target.
bool input_unpack(sb_arena *arena, const target *of, sb_bytes packed, sb_output *input);

// ---- For targets

_Noreturn void trial_abort(const trial *t, const char *why);
// Whether a model is worth playing: in a larger one the time goes into honest work.
bool trial_is_small(const sb_model *model);
void trial_check_draw(trial *t, const sb_model *model, const sb_draw *draw);
// Asks an instance for all that a host shows and sounds.
void trial_look_at(trial *t, const sb_model *model, sb_instance *instance);
// Steps a model, and asks it everything that a host can.
void trial_play(trial *t, const sb_model *model);
// Plays and writes as the plan says. Returns whether there is a scene.
bool trial_use(trial *t, const sb_scene *scene);
