#include "play/run.h"

#include "runtime/expanded.h"

// A time such as 0.3 is rarely an exact multiple of the step; this much of a step's slack makes it count as one.
#define STEP_SLACK 1e-6

static uint32_t find_input(sb_instance *instance, const char *name) {
    uint32_t slot = sb_instance_find(instance, name);
    return sb_instance_is_input(instance, slot) ? slot : SB_NONE;
}

static void warn_unused(const sb_run *run, const char *name) {
    sb_suggestion likely = {0};
    SB_EACH (const sb_input, input, *sb_model_inputs(sb_instance_model(run->instance)))
        sb_suggest(&likely, sb_str_of(name), input->name);
    sb_warn(run->diags, SB_DIAG_UNUSED_INPUT, SB_NOWHERE, "the scene has no input '%s'%s%s%s", name,
            likely.word ? "; did you mean '" : "", likely.word ? likely.word : "", likely.word ? "'?" : "");
}

static bool has_column(const sb_drive *drive, const char *name) {
    for (uint32_t c = 0; c < drive->columns.count; c++)
        if (sb_str_is_nocase(sb_str_of(drive->columns.at[c]), name))
            return true;
    return false;
}

// An input that the drive leaves alone, and of which `name` is a slip of one letter, or two in a long word; or NULL.
// Numbered names are all that close to each other.
static const char *find_misspelt(const sb_run *run, const char *name) {
    sb_suggestion likely = {0};
    SB_EACH (const sb_input, input, *sb_model_inputs(sb_instance_model(run->instance)))
        if (!strpbrk(input->name, "0123456789") && !has_column(run->drive, input->name))
            sb_suggest(&likely, sb_str_of(name), input->name);
    return likely.edits <= (strlen(name) < 9 ? 1U : 2U) ? likely.word : NULL;
}

// One drive may serve many scenes, so a column that this one lacks is no fault. But one such as `left doors`,
// `speed (km/h)` or `leftDors` was surely meant for an input.
static void warn_if_nearly_named(sb_arena *arena, const sb_run *run, const char *column) {
    char *name = sb_copy(arena, column), *end = name;
    for (const char *c = column; *c && *c != '('; c++)
        if (!sb_is_space(*c) && *c != '_')
            *end++ = *c;
    *end = '\0';
    const char *meant = find_input(run->instance, name) != SB_NONE ? name : find_misspelt(run, name);
    if (meant)
        sb_warn(run->diags, SB_DIAG_UNUSED_INPUT, sb_in_file(run->drive->file),
                "the scene has no input '%s'; did you mean '%s'?", column, meant);
}

// One drive serves many objects, so unused columns get a warning only if the model uses none of them.
static void connect_drive(sb_arena *arena, sb_run *run) {
    const sb_drive *drive = run->drive;
    bool any_used = false;
    run->slots = SB_NEW(arena, uint32_t, drive->columns.count);
    for (uint32_t c = 0; c < drive->columns.count; c++) {
        sb_str family;
        int32_t member;
        run->slots[c] = find_input(run->instance, drive->columns.at[c]);
        any_used |= run->slots[c] != SB_NONE;
        if (run->slots[c] == SB_NONE && drive->file)
            warn_if_nearly_named(arena, run, drive->columns.at[c]);
        // A member with a column of its own no longer follows its bare name, even before its first cell.
        if (sb_split_member(sb_str_of(drive->columns.at[c]), &family, &member))
            sb_instance_set(run->instance, run->slots[c], sb_instance_get(run->instance, run->slots[c]));
    }
    if (!any_used && drive->file && sb_model_inputs(sb_instance_model(run->instance))->count)
        sb_warn(run->diags, SB_DIAG_UNUSED_INPUT, sb_in_file(drive->file),
                "the scene uses none of this drive's columns");
}

sb_run sb_run_start(sb_arena *arena, const sb_model *model, const sb_play *play, sb_diags *diags) {
    void *memory = sb_alloc_raw(arena, sb_instance_size(model), 1);
    return sb_run_start_on(arena, sb_instance_init(memory, model, play->seed), play, diags);
}

sb_run sb_run_start_on(sb_arena *arena, sb_instance *instance, const sb_play *play, sb_diags *diags) {
    sb_run run = {
        .instance = instance,
        .rate_hz = play->rate_hz > 0 ? play->rate_hz : SB_DEFAULT_RATE_HZ,
        .drive = play->drive,
        .diags = diags,
    };
    if (play->has_clock)
        sb_instance_set_time(run.instance, play->clock_s);
    if (play->settled)
        sb_instance_settle(run.instance);
    if (run.drive)
        connect_drive(arena, &run);
    for (size_t i = 0; i < play->setting_count; i++) {
        uint32_t slot = find_input(run.instance, play->settings[i].name);
        if (slot == SB_NONE)
            warn_unused(&run, play->settings[i].name);
        sb_instance_set(run.instance, slot, play->settings[i].value);
    }
    return run;
}

static void apply_rows(sb_run *run) {
    const sb_drive *drive = run->drive;
    for (; drive && run->next_row < drive->times.count; run->next_row++) {
        if (drive->times.at[run->next_row] * run->rate_hz > (double)run->steps + STEP_SLACK)
            return;
        for (uint32_t c = 0; c < drive->columns.count; c++) {
            double cell = drive->cells.at[(size_t)run->next_row * drive->columns.count + c];
            if (!isnan(cell))
                sb_instance_set(run->instance, run->slots[c], cell);
        }
    }
}

void sb_run_step(sb_run *run) {
    apply_rows(run);
    sb_instance_step_to(run->instance, (double)run->steps / run->rate_hz, run->steps ? 1 / run->rate_hz : 0);
    run->steps++;
    const sb_event *event;
    for (uint32_t i = 0; (event = sb_instance_event(run->instance, i)); i++)
        if (strcmp(event->kind, "fault") == 0)
            sb_warn_once(run->diags, SB_DIAG_SCRIPT_FAULT, event->where, "%s", event->name);
}

void sb_run_refresh(sb_run *run) {
    sb_instance_settle(run->instance);
    sb_instance_step_to(run->instance, sb_instance_elapsed(run->instance), 0);
}

double sb_run_time(const sb_run *run) {
    return sb_instance_elapsed(run->instance);
}

uint64_t sb_run_steps_until(const sb_run *run, double t_s) {
    double steps = floor(SB_MAX(t_s, 0) * run->rate_hz + STEP_SLACK) + 1;
    if (steps <= SB_LIMIT_RUN_STEPS)
        return (uint64_t)steps;
    SB_REPORT_LIMIT(run->diags, SB_NOWHERE, SB_LIMIT_RUN_STEPS, "steps in one run");
    return 0;
}

bool sb_run_until(sb_run *run, double t_s) {
    uint64_t steps = sb_run_steps_until(run, t_s);
    while (run->steps < steps)
        sb_run_step(run);
    return steps != 0;
}
