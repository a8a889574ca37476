// crowd HOW COPIES STEPS FILE...: steps that many copies of each file, whose inputs all change at every step.
//
// It prints the processor's seconds for one step, and then for each file a sum that peers can be held to. HOW is:
//   list     nothing is stepped: it prints each file's inputs and formulas, for the peers to be written from
//   values   the formulas alone, in a crowd; every one runs at every step, and there are no dampers
//   poses    with the dampers, and walking what to draw
//   apart    the same, with an instance for each copy
//   as-is    the same as `poses`, with each file's refresh intervals, and a camera that goes by
//   steps    the same, but what to draw is walked only at the end
#include "convert/convert.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SETTINGS = 16 }; // that each input goes through

typedef struct input {
    uint32_t signal;
    double settings[SETTINGS];
} input;

typedef struct copy {
    sb_instance *instance;
    sb_placed_asset placed;
    const uint32_t *slots; // for each of the flock's inputs
} copy;

typedef struct flock {
    const sb_asset *asset;
    SB_ARRAY(input) inputs;
    SB_ARRAY(copy) copies;
    SB_ARRAY(sb_instance *) instances;
    double drawn;
} flock;

typedef struct bench {
    sb_arena *arena;
    const char *how;
    uint32_t copies, steps;
    char **paths; // ends at NULL
} bench;

static bool is(const bench *b, const char *how) {
    return strcmp(b->how, how) == 0;
}

static bool is_as_is(const bench *b) {
    return is(b, "as-is") || is(b, "steps");
}

static void add_input(sb_arena *arena, flock *f, uint32_t index) {
    const sb_signal *signal = &f->asset->signals.at[index];
    SB_EACH (const input, known, f->inputs)
        if (known->signal == index)
            return;
    input added = {index};
    double span = signal->max > signal->min ? signal->max - signal->min : 1;
    for (int i = 0; i < SETTINGS; i++) {
        double setting = signal->min + span * (i * 7 % SETTINGS) / (SETTINGS - 1);
        added.settings[i] = signal->control == SB_CONTROL_SLIDER ? setting : rint(setting);
    }
    if (signal->kind == SB_SIGNAL_INPUT && !signal->measure)
        SB_PUSH(arena, &f->inputs, added);
}

static void list(const flock *f) {
    static const char *const names[] = {
#define X(name, operands) #name,
        SB_OPS(X)
#undef X
    };
    printf("file\n");
    SB_EACH (const input, in, f->inputs) {
        printf("input %u", in->signal);
        for (int i = 0; i < SETTINGS; i++)
            printf(" %.17g", in->settings[i]);
        printf("\n");
    }
    SB_EACH (const sb_driver, driver, f->asset->drivers) {
        bool picks = driver->channel == SB_CHANNEL_STATE;
        printf("driver %u %u", driver->group, picks ? f->asset->groups.at[driver->group].state_count : 0);
        SB_EACH (const sb_op, op, driver->formula)
            printf(" %s,%u,%.17g", names[op->code], sb_op_operands(op->code),
                   op->code == SB_OP_NUMBER ? op->number : op->index);
        printf("\n");
    }
}

static void free_model(void *model) {
    sb_model_free(model);
}

static sb_instance *add_instance(const bench *b, flock *f, const sb_model *model) {
    sb_instance *instance = sb_instance_init(sb_alloc_raw(b->arena, sb_instance_size(model), 1), model, 0);
    SB_PUSH(b->arena, &f->instances, instance);
    return instance;
}

static void add_copy(const bench *b, flock *f, sb_instance *instance, sb_placed_asset placed) {
    uint32_t *slots = SB_NEW(b->arena, uint32_t, f->inputs.count);
    for (uint32_t i = 0; i < f->inputs.count; i++)
        slots[i] = sb_signal_slot(&placed, f->inputs.at[i].signal);
    SB_PUSH(b->arena, &f->copies, (copy){.instance = instance, .placed = placed, .slots = slots});
}

// The copies stand along z, which the sum leaves out.
static bool add_copies(const bench *b, flock *f, const sb_model *one) {
    if (is(b, "apart")) {
        for (uint32_t i = 0; i < b->copies; i++)
            add_copy(b, f, add_instance(b, f, one), sb_model_placed_asset(one, 0));
        return true;
    }
    sb_affine *places = SB_NEW(b->arena, sb_affine, b->copies);
    for (uint32_t i = 0; i < b->copies; i++)
        places[i] = sb_affine_translation((sb_vec3){0, 0, 1000.0 * i / b->copies});
    sb_model *crowd = sb_model_crowd(one, places, b->copies, NULL);
    if (!crowd)
        return false;
    sb_defer(b->arena, free_model, crowd);
    sb_instance *instance = add_instance(b, f, crowd);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(crowd, &placed);)
        if (placed.parent == 0)
            add_copy(b, f, instance, placed);
    return true;
}

static bool load(const bench *b, const char *path, flock *f) {
    sb_files files = sb_files_on(b->arena, NULL);
    sb_options options = sb_options_filled(NULL);
    sb_scene *scene = sb_scene_new(b->arena);
    sb_importer importer = sb_importer_for(scene, b->arena, &files, &options, sb_diags_in(b->arena));
    uint32_t index = sb_import_asset(&importer, path, SB_NOWHERE);
    if (index == SB_NONE)
        return false;

    sb_asset *asset = &scene->assets.at[index];
    f->asset = asset;
    SB_EACH (sb_group, group, asset->groups)
        group->refresh_s = is_as_is(b) ? group->refresh_s : 0;
    SB_EACH (sb_driver, driver, asset->drivers) {
        driver->damper = is(b, "values") ? (sb_damper){0} : driver->damper;
        SB_EACH (const sb_op, op, driver->formula)
            if (op->code == SB_OP_SIGNAL)
                add_input(b->arena, f, op->index);
    }
    if (is(b, "list")) {
        list(f);
        return true;
    }
    const sb_model *one = sb_model_new(b->arena, scene, index, NULL);
    return one && add_copies(b, f, one);
}

static void set_inputs(const flock *f, uint32_t step) {
    for (uint32_t c = 0; c < f->copies.count; c++) {
        const copy *to = &f->copies.at[c];
        for (uint32_t i = 0; i < f->inputs.count; i++)
            sb_instance_set(to->instance, to->slots[i], f->inputs.at[i].settings[(step + c + 3 * i) % SETTINGS]);
    }
}

static double drawn(sb_instance *instance) {
    double sum = 0;
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);)
        sum += draw.pose->world.x.x + draw.pose->world.origin.y + draw.pose->uv_offset[0];
    return sum;
}

static void step(const bench *b, flock *f, uint32_t number) {
    bool draws = !is(b, "values") && (!is(b, "steps") || number + 1 == b->steps), looks = is_as_is(b);
    set_inputs(f, number);
    f->drawn = 0;
    for (uint32_t i = 0; i < f->instances.count; i++) {
        sb_instance *instance = f->instances.at[i];
        if (looks)
            sb_instance_set_camera(instance, (sb_vec3){5, 2, number});
        sb_instance_step(instance, number ? 1 / 64.0 : 0);
        f->drawn += draws ? drawn(instance) : 0;
    }
}

static double sum_of_values(const flock *f) {
    double sum = 0;
    SB_EACH (const copy, c, f->copies)
        SB_EACH (const sb_driver, driver, c->placed.asset->drivers)
            sum += sb_instance_value(c->instance, &c->placed, driver);
    return sum;
}

static bool run(void *context) {
    const bench *b = context;
    SB_ARRAY(flock) flocks = {0};
    for (char **path = b->paths; *path; path++) {
        flock f = {0};
        if (!load(b, *path, &f))
            return false;
        SB_PUSH(b->arena, &flocks, f);
    }
    if (is(b, "list"))
        return true;

    clock_t start = clock();
    for (uint32_t number = 0; number < b->steps; number++)
        SB_EACH (flock, f, flocks)
            step(b, f, number);
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC / b->steps);
    SB_EACH (const flock, f, flocks)
        printf("%.17g\n", is(b, "values") ? sum_of_values(f) : f->drawn);
    return true;
}

int main(int argc, char **argv) {
    if (argc < 5)
        return 2;
    bench b = {sb_arena_new(), argv[1], (uint32_t)strtoul(argv[2], NULL, 10), (uint32_t)strtoul(argv[3], NULL, 10),
               argv + 4};
    bool done = b.arena && sb_try(b.arena, run, &b) == SB_DONE;
    sb_arena_free(b.arena);
    return !done;
}
