// Hostile input for every parser: what fuzzing has found, and seeded faults in all that seeds it.
// A trial aborts unless it ends in a sound result or a diagnostic; the sanitizers add leaks and undefined behaviour.
#include "support/support.h"

#include "base/hash.h"
#include "base/path.h"
#include "hostile/mutate.h"
#include "hostile/trial.h"

#include <stdlib.h>

// Faults of each kind for one target, shared among its seeds. SIMBAKE_FAULTS multiplies them, for a longer search.
#ifdef RELEASE_BUILD
enum { CUTS = 500, CHANGES = 700, FAILURES = 200 };
#else
enum { CUTS = 100, CHANGES = 150, FAILURES = 150 };
#endif

typedef struct injector {
    const bench *bench;
    const target *target;
    sb_arena *arena;
    uint64_t random;
    uint32_t injected;
} injector;

static uint32_t below(injector *in, uint32_t limit) {
    return (uint32_t)(sb_random_next(&in->random) % limit);
}

// Playing and writing take most of the time, so only some inputs go that far.
static void try_damaged(injector *in, sb_output input) {
    trial_plan plan = {.other_options = below(in, 4) == 0};
    plan.play = below(in, 4) == 0;
    plan.writers = below(in, 8) == 0 ? 1U << below(in, WRITER_COUNT) : 0;
    plan.patient = below(in, 8) == 0;
    trial_run(in->bench, in->target, input, plan);
    in->injected++;
}

static void cut(injector *in, sb_output seed, uint32_t times) {
    for (uint32_t i = 0; i < SB_MIN(times, seed.bytes.count); i++) {
        uint32_t size = times < seed.bytes.count ? below(in, seed.bytes.count) : i;
        try_damaged(in, (sb_output){seed.path, sb_bytes_of(sb_clone(in->arena, seed.bytes.at, size, 1), size)});
    }
}

static void change(injector *in, sb_output seed, uint32_t times) {
    static const uint8_t values[] = {0xFF, '9', 0x7F, ' ', 0, '-', 0x80, '"', 1, 'e', ',', '\n'};
    SB_UNSHARE(in->arena, &seed.bytes);
    for (uint32_t i = 0; i < times && seed.bytes.count; i++) {
        uint8_t *at = seed.bytes.at + below(in, seed.bytes.count), original = *at;
        *at = i % 3 ? values[below(in, SB_COUNT(values))] : (uint8_t)(original ^ 1 << below(in, 8));
        try_damaged(in, seed);
        *at = original;
    }
}

static void reshape(injector *in, sb_output seed, uint32_t times) {
    for (uint32_t i = 0; i < times; i++) {
        sb_arena *scratch = sb_arena_child(in->arena);
        sb_output input = seed;
        for (uint32_t changes = 1 + i % 3; changes; changes--)
            input.bytes = mutate(scratch, input, &in->random);
        try_damaged(in, input);
        sb_arena_free(scratch);
    }
}

// Steps that grow find how many requests there are; the failures that are left fall evenly among those.
static void starve(injector *in, sb_output seed, uint32_t times) {
    trial_plan plan = {.play = true, .writers = 1U << below(in, WRITER_COUNT)};
    uint32_t most = 8 + below(in, 32);
    for (uint32_t done = 0, bounded = false; done < times;) {
        plan.fail_at = bounded ? 1 + below(in, most) : most;
        if (trial_run(in->bench, in->target, seed, plan) == SB_OUT_OF_MEMORY) {
            done += bounded;
            most *= bounded ? 1 : 4;
            in->injected++;
        } else if (plan.fail_at == 1) {
            return;
        } else {
            most = plan.fail_at - 1;
            bounded = true;
        }
    }
}

static void inject(fixture *f, const char *what, uint32_t times, void (*fault)(injector *, sb_output, uint32_t)) {
    const char *factor = getenv("SIMBAKE_FAULTS");
    times *= factor ? (uint32_t)strtoul(factor, NULL, 10) : 1;
    bench b = bench_open(f->arena);
    uint32_t total = 0, seed_count = 0;
    for (const target *of = targets; of->name; of++) {
        injector in = {&b, of, sb_arena_child(f->arena), sb_hash(of->name, strlen(of->name)) + times};
        sb_outputs seeds = target_seeds(in.arena, &b, of);
        SB_EACH (const sb_output, seed, seeds)
            fault(&in, *seed, (times + seeds.count - 1) / seeds.count);
        assert_int_not_equal(in.injected, 0);
        total += in.injected;
        seed_count += seeds.count;
        sb_arena_free(in.arena);
    }
    print_message("%u %s in %u inputs\n", total, what, seed_count);
}

static void inputs_survive_being_cut_short(void **state) {
    inject(*state, "truncations", CUTS, cut);
}

static void inputs_survive_changed_bytes(void **state) {
    inject(*state, "changed bytes", CHANGES, change);
}

static void inputs_survive_extreme_numbers_and_lost_lines(void **state) {
    inject(*state, "changed numbers, lines and fields", CHANGES, reshape);
}

static void memory_may_run_out_anywhere(void **state) {
    inject(*state, "failed allocations", FAILURES, starve);
}

// Otherwise the faults would all be spent on a parser's first check. A few inputs are there to be refused.
static void nearly_every_seed_is_accepted(void **state) {
    fixture *f = *state;
    bench b = bench_open(f->arena);
    for (const target *of = targets; of->name; of++) {
        sb_outputs seeds = target_seeds(f->arena, &b, of);
        uint32_t accepted = 0;
        SB_EACH (const sb_output, seed, seeds)
            accepted +=
                trial_run(&b, of, *seed,
                          (trial_plan){.play = true, .writers = 1U << (seed - seeds.at) % WRITER_COUNT}) == SB_DONE;
        if (!accepted || accepted < seeds.count - seeds.count / 8)
            fail_msg("%s accepts %u of its %u seeds", of->name, accepted, seeds.count);
    }
}

static void what_once_found_a_fault_does_no_harm(void **state) {
    static const char finds[] = "fuzz/finds/";
    fixture *f = *state;
    bench b = bench_open(f->arena);
    uint32_t count = 0;
    SB_EACH (const sb_output, file, b.shelf->files) {
        if (!sb_str_starts_nocase(sb_str_of(file->path), finds))
            continue;
        const target *of = target_named(sb_str_of(sb_path_folder(f->arena, file->path + strlen(finds))));
        sb_output input = {0};
        print_message("%s\n", file->path);
        assert_true(of && input_unpack(f->arena, of, file->bytes, &input));
        trial_run(&b, of, input, (trial_plan){.play = true, .writers = EVERY_WRITER, .patient = true});
        count++;
    }
    assert_int_not_equal(count, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(nearly_every_seed_is_accepted),
        TEST(what_once_found_a_fault_does_no_harm),
        TEST(inputs_survive_being_cut_short),
        TEST(inputs_survive_changed_bytes),
        TEST(inputs_survive_extreme_numbers_and_lost_lines),
        TEST(memory_may_run_out_anywhere),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
