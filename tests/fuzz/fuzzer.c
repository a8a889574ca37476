// libFuzzer's entries:  fuzzer --target=NAME [libFuzzer's own flags] [FOLDER or FILE...]
#include "hostile/trial.h"

#include "base/hash.h"
#include "hostile/mutate.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// One input in so many is played, and written: the time belongs to the parser.
enum { PLAYED = 8, WRITTEN = 64, PATIENT = 8 };

// libFuzzer passes no context.
static struct {
    sb_arena *arena;
    bench bench;
    const target *target;
} fuzzing; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

static void finish(void) {
    sb_arena_free(fuzzing.arena);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) { // NOLINT(readability-non-const-parameter): libFuzzer's signature
    static const char flag[] = "--target=";
    if (*argc > 1 && sb_str_starts_nocase(sb_str_of((*argv)[1]), flag))
        fuzzing.target = target_named(sb_str_of((*argv)[1] + strlen(flag)));
    if (!fuzzing.target) {
        fputs("the first argument is --target=NAME; `./run fuzz` is the easy way\n", stderr);
        exit(2);
    }
    fuzzing.arena = sb_arena_new();
    fuzzing.bench = bench_open(fuzzing.arena);
    return atexit(finish);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t pick = sb_hash(data, size);
    trial_plan plan = {.other_options = pick >> 62 == 0, .play = pick % PLAYED == 0};
    plan.writers = pick % WRITTEN == 1 ? 1U << pick / WRITTEN % WRITER_COUNT : 0;
    plan.patient = (pick >> 32) % PATIENT == 0;
    sb_arena *arena = sb_arena_new();
    sb_output input;
    bool fits = input_unpack(arena, fuzzing.target, sb_bytes_of(data, size), &input);
    if (fits)
        trial_run(&fuzzing.bench, fuzzing.target, input, plan);
    sb_arena_free(arena);
    return fits ? 0 : -1;
}

// Half of the changes are libFuzzer's own. None touches the line with the path.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    sb_arena *arena = sb_arena_new();
    uint64_t random = seed;
    sb_output input = {.bytes = sb_bytes_of(data, size)};
    bool fits = input_unpack(arena, fuzzing.target, input.bytes, &input);
    size_t head = fits && input.bytes.count ? size - input.bytes.count : 0;
    sb_bytes changed = head && seed % 2 ? mutate(arena, input, &random) : (sb_bytes){0};
    if (changed.count && head + changed.count <= room)
        memmove(data + head, changed.at, size = changed.count);
    else
        size = room > head ? LLVMFuzzerMutate(data + head, size - head, room - head) : 0;
    sb_arena_free(arena);
    return head + size;
}
