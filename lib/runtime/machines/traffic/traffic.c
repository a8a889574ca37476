// A step of the traffic machine: switches, turntables, trains, and then the sensors and posts that watch the trains.
#include "runtime/machines/traffic/play.h"

// ---- The network's current state

const sb_traffic_course *sb_traffic_course_of(const sb_traffic *t, uint32_t end) {
    const sb_traffic_segment *segment = &t->data->segments.at[end / 2];
    return segment->table == SB_NONE ? &segment->course : &t->state->tables[segment->table].course;
}

uint32_t sb_traffic_switch_way(const sb_traffic *t, const sb_traffic_switch *fork) {
    return fork->ways.at[(uint32_t)sb_clamp(t->signals[fork->state], 0, fork->ways.count - 1)];
}

uint32_t sb_traffic_beyond(const sb_traffic *t, uint32_t end) {
    uint32_t next = t->state->next[end];
    uint32_t fork = next == SB_NONE ? SB_NONE : t->data->segments.at[next / 2].switches[next & 1];
    return fork == SB_NONE ? next : sb_traffic_switch_way(t, &t->data->switches.at[fork]);
}

static void set_switches(const sb_traffic *t, bool resets) {
    for (uint32_t i = 0; i < t->data->switches.count; i++) {
        const sb_traffic_switch *fork = &t->data->switches.at[i];
        double way = t->signals[fork->input];
        bool held = way >= 1 && way <= fork->ways.count && way == floor(way);
        if (held)
            t->signals[fork->state] = way - 1;
        else if (resets || t->state->held[i])
            t->signals[fork->state] = t->io->asset->signals.at[fork->state].initial;
        t->state->held[i] = held;
    }
}

// ---- Turntables

static void unjoin(const sb_traffic *t, const sb_traffic_turntable *table) {
    uint32_t *next = t->state->next;
    for (uint32_t end = 2 * table->segment; end < 2 * table->segment + 2; end++) {
        uint32_t other = next[end];
        uint32_t fork = other == SB_NONE ? SB_NONE : t->data->segments.at[other / 2].switches[other & 1];
        for (uint32_t i = 0; fork != SB_NONE && i < t->data->switches.at[fork].ways.count; i++)
            next[t->data->switches.at[fork].ways.at[i]] = SB_NONE;
        if (other != SB_NONE)
            next[other] = next[end] = SB_NONE;
    }
    t->signals[table->joined] = 0;
}

static void join(const sb_traffic *t, const sb_traffic_turntable *table, const sb_traffic_course *course) {
    uint32_t *next = t->state->next;
    SB_EACH (const uint32_t, dock, table->docks) {
        for (uint32_t side = 0, end = 2 * table->segment; side < 2; side++, end++) {
            if (next[end] != SB_NONE || next[*dock] != SB_NONE ||
                !sb_traffic_ends_meet(course->ends[side], sb_traffic_course_of(t, *dock)->ends[*dock & 1]))
                continue;
            next[end] = *dock;
            next[*dock] = end;
            t->signals[table->joined] += side + 1;
        }
    }
}

static void swing(const sb_traffic *t, const sb_traffic_turntable *table, sb_traffic_course *course) {
    const sb_scope *scope = &t->io->scope;
    const sb_traffic_course *built = &t->data->segments.at[table->segment].course;
    sb_vec3 shift = {sb_formula_eval(&table->shift_x, scope), sb_formula_eval(&table->shift_y, scope),
                     sb_formula_eval(&table->shift_z, scope)};
    double heading_rad = sb_formula_eval(&table->heading_rad, scope);
    sb_vec3 middle = sb_add(sb_lerp(built->ends[0], built->ends[1], 0.5), shift);
    sb_vec3 half = sb_scale((sb_vec3){sin(heading_rad), 0, cos(heading_rad)}, built->length_m / 2);
    *course = (sb_traffic_course){.ends = {sb_sub(middle, half), sb_add(middle, half)}, .length_m = built->length_m};
}

// A turntable follows its formulas once more as it locks, since the part that it follows may arrive in that same step.
static void turn_tables(const sb_traffic *t) {
    for (uint32_t i = 0; i < t->data->tables.count; i++) {
        const sb_traffic_turntable *table = &t->data->tables.at[i];
        sb_traffic_table_state *now = &t->state->tables[i];
        bool unlocked = t->signals[table->unlocked] != 0;
        if (unlocked || now->unlocked)
            swing(t, table, &now->course);
        if (unlocked && !now->unlocked)
            unjoin(t, table);
        if (!unlocked && now->unlocked)
            join(t, table, &now->course);
        now->unlocked = unlocked;
    }
}

// ---- Trains

static sb_traffic_journey journey_of(const sb_traffic *t, uint32_t train) {
    return (sb_traffic_journey){.traffic = t, .train = &t->data->trains.at[train], .now = &t->state->trains[train]};
}

static uint32_t motion_of(const sb_traffic_journey *j, uint32_t front) {
    uint32_t motion = (front & 1) == (j->now->speed > 0) ? SB_TRAFFIC_MOTION_TO_SECOND : SB_TRAFFIC_MOTION_TO_FIRST;
    motion = j->now->speed == 0 ? SB_TRAFFIC_MOTION_STANDS : motion;
    return j->train->driven ? motion | motion * SB_TRAFFIC_MOTION_DRIVEN : motion;
}

// Only the segments under trains are touched, so a step costs the same on a network of any size.
static void press_sensors(const sb_traffic *t, bool pressed) {
    for (uint32_t train = 0; train < t->data->trains.count; train++) {
        sb_traffic_journey j = journey_of(t, train);
        for (uint32_t i = 0; i < j.now->count && j.train->movement == SB_TRAFFIC_ROLLS; i++) {
            uint32_t front = sb_traffic_journey_trail(&j, i);
            const uint32_t *sensors = t->data->segments.at[front / 2].sensors;
            for (int k = 0; k < SB_TRAFFIC_SENSED_COUNT; k++) {
                if (sensors[k] == SB_NONE)
                    continue;
                double *value = &t->signals[sensors[k]];
                *value = pressed && k == SB_TRAFFIC_SENSED_MOTION
                             ? (uint32_t)sb_clamp(*value, 0, 255) | motion_of(&j, front)
                             : pressed;
            }
        }
    }
}

// ---- The whole

static size_t size(const void *untyped) {
    const sb_traffic_data *data = untyped;
    size_t bytes = sizeof(sb_traffic_state) + data->tables.count * sizeof(sb_traffic_table_state) +
                   data->switches.count * sizeof(bool) + data->segments.count * sizeof(uint32_t[2]);
    SB_EACH (const sb_traffic_train, train, data->trains)
        bytes += sizeof(sb_traffic_train_state) + train->trail * sizeof(uint32_t);
    return bytes;
}

static void init(void *memory, const void *untyped, const sb_machine_io *io) {
    (void)io;
    const sb_traffic_data *data = untyped;
    sb_traffic_state *state = memory;
    state->trains = (sb_traffic_train_state *)(state + 1);
    state->tables = (sb_traffic_table_state *)(state->trains + data->trains.count);
    uint32_t *ends = state->next = (uint32_t *)(state->tables + data->tables.count);
    SB_EACH (const sb_traffic_segment, segment, data->segments) {
        *ends++ = segment->next[0];
        *ends++ = segment->next[1];
    }
    for (uint32_t i = 0; i < data->trains.count; ends += data->trains.at[i++].trail)
        state->trains[i].trail = ends;
    state->held = (bool *)ends;
    for (uint32_t i = 0; i < data->tables.count; i++)
        state->tables[i].course = data->segments.at[data->tables.at[i].segment].course;
}

static bool rises(const sb_traffic *t, uint32_t signal, bool *held) {
    bool was_held = *held;
    *held = signal != SB_NONE && t->signals[signal] != 0;
    return *held && !was_held;
}

// Trains are placed in the first step, not before it, so that they follow the switches as the host has set them by
// then.
static void step(void *memory, const void *data, const sb_machine_io *io) {
    const sb_traffic t = {.state = memory, .data = data, .io = io, .signals = io->signals};
    bool resets = rises(&t, t.data->reset, &t.state->reset_held), starts = resets || !t.state->started;
    bool steps = rises(&t, t.data->step, &t.state->step_held);
    t.state->started = true;
    press_sensors(&t, false);
    set_switches(&t, resets);
    turn_tables(&t);
    for (uint32_t i = 0; i < t.data->trains.count; i++) {
        sb_traffic_journey journey = journey_of(&t, i);
        bool moved = sb_traffic_journey_place(&journey) != journey.now->place;
        if (starts || moved)
            sb_traffic_journey_start(&journey);
        journey.now->single |= steps;
        sb_traffic_journey_advance(&journey, resets || moved ? 0 : io->scope.delta_s);
    }
    press_sensors(&t, true);
    sb_traffic_tell_posts(&t);
}

const sb_machine_type sb_traffic_machine = {
    .kind = "traffic",
    .version = 1,
    .schema = &sb_traffic_schema,
    .prepare = sb_traffic_prepare,
    .size = size,
    .init = init,
    .step = step,
};
