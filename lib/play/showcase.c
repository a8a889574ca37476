// The show is a few acts of equal length. In the first, every input makes its excursion together with the others, which
// moves the parts that need two inputs at once. Inputs that meet in one part then take turns, which moves the parts
// that need the other one at rest.
#include "play/showcase.h"

#define ACT_S 16.0
#define MAX_SHOW_S 96.0 // slow dampers stretch the acts up to this
#define MAX_ACT_S 48.0
#define IDLE_SHOW_S 60.0 // with no inputs there are still clocks and machines to watch
#define MAX_TURNS 3U
#define MAX_CELLS 4000000.0 // beyond this the rows are spaced more widely

// An excursion, in shares of an act: wait, go out, stay, come back, wait.
#define SET_OFF 0.03
#define TRAVEL 0.25
#define STAY 0.15

#define MAX_SPIN_RAD_S 7.0 // faster than this, spokes and bolts seem to turn backwards
#define MAX_SCROLL_S 2.0

typedef struct actor {
    const sb_input *input;
    double pace;   // the share of its range that it uses
    uint32_t turn; // the later act in which it moves, from 1; 0 for none
    bool read;     // by a driver
} actor;

typedef struct troupe {
    SB_ARRAY(actor) actors;
    sb_map names;
    uint32_t turns, buttons;
    double act_s;
    double cycle_s; // the longest of those that fit into a show
} troupe;

// An input that follows others is left to do so, and the first of them answers for it.
static uint32_t leader_of(const troupe *cast, const sb_asset *asset, const sb_signal *signal) {
    SB_EACH (const sb_op, op, signal->follows)
        if (op->code == SB_OP_SIGNAL)
            return sb_map_get(&cast->names, sb_str_of(asset->signals.at[op->index].name));
    return SB_NONE;
}

static void hire(sb_arena *arena, troupe *cast, const sb_model *model) {
    const sb_asset *asset = sb_model_asset(model);
    SB_EACH (const sb_input, input, *sb_model_inputs(model)) {
        const sb_signal *signal = input->slot < asset->signals.count ? &asset->signals.at[input->slot] : NULL;
        if (signal && (signal->measure != SB_MEASURE_NONE || signal->follows.count)) {
            sb_map_put(&cast->names, sb_str_of(input->name), leader_of(cast, asset, signal));
            continue;
        }
        sb_map_put(&cast->names, sb_str_of(input->name), SB_PUSH(arena, &cast->actors, (actor){input, .pace = 1}));
        cast->buttons += input->control == SB_CONTROL_BUTTON;
    }
}

// The actor that an operation reads, or NULL. A placed asset's inputs pass down by name.
static actor *actor_of(const troupe *cast, const sb_asset *asset, const sb_op *op) {
    if (op->code != SB_OP_SIGNAL && op->code != SB_OP_MEMBER)
        return NULL;
    uint32_t index = sb_map_get(&cast->names, sb_str_of(asset->signals.at[op->index].name));
    return index == SB_NONE ? NULL : &cast->actors.at[index];
}

// ---- Taking turns

// Gives different turns, while there are enough, to the inputs that these drivers read.
static void separate(troupe *cast, const sb_asset *asset, const sb_driver *from, const sb_driver *to) {
    uint32_t taken = 0;
    const actor *first = NULL;
    bool several = false;
    for (const sb_driver *driver = from; driver < to; driver++) {
        SB_EACH (const sb_op, op, driver->formula) {
            actor *a = actor_of(cast, asset, op);
            if (!a)
                continue;
            a->read = true;
            taken |= 1U << a->turn;
            several |= first && first != a;
            first = first ? first : a;
        }
    }
    for (const sb_driver *driver = from; several && driver < to; driver++) {
        SB_EACH (const sb_op, op, driver->formula) {
            actor *a = actor_of(cast, asset, op);
            if (!a || a->turn)
                continue;
            for (a->turn = 1; a->turn < MAX_TURNS && taken & 1U << a->turn;)
                a->turn++;
            taken |= 1U << a->turn;
            cast->turns = SB_MAX(cast->turns, a->turn);
        }
    }
}

// What only machines read may cancel out, as two keys for left and right do.
static void separate_unread(troupe *cast) {
    uint32_t count = 0;
    SB_EACH (actor, a, cast->actors)
        if (!a->read && a->input->control == SB_CONTROL_TOGGLE)
            a->turn = 1 + count++ % MAX_TURNS;
    if (count > 1)
        cast->turns = SB_MAX(cast->turns, SB_MIN(count, MAX_TURNS));
}

// ---- Keeping wheels from strobing

// How fast a driver's value changes as `signal` heads for `target`: by winding on, and by following.
static double speed_at(const sb_formula *formula, sb_scope scope, double *signal, double target) {
    double home = *signal, at_home = sb_formula_eval(formula, &scope);
    *signal = target;
    double there = sb_formula_eval(formula, &scope);
    scope.delta_s = 0x1p-16;
    double winding = (sb_formula_eval(formula, &scope) - there) / scope.delta_s;
    *signal = home;
    return fabs(winding) + fabs(there - at_home) / (TRAVEL * ACT_S);
}

static void slow_down(const troupe *cast, const sb_asset *asset, const sb_driver *driver, double *signals) {
    uint64_t random = 0;
    sb_scope scope = {.signals = signals, .curves = asset->curves.at, .random = &random};
    double limit = driver->channel == SB_CHANNEL_TURN ? MAX_SPIN_RAD_S : MAX_SCROLL_S;
    uint32_t tried = 0;
    SB_EACH (const sb_op, op, driver->formula) {
        actor *a = actor_of(cast, asset, op);
        if (!a || a->input->control != SB_CONTROL_SLIDER || tried++ >= 8)
            continue;
        double home = signals[op->index], way = a->input->max - home;
        double full = speed_at(&driver->formula, scope, &signals[op->index], home + way);
        double half = speed_at(&driver->formula, scope, &signals[op->index], home + way / 2);
        // Only where the speed follows the input does it help to hold the input back.
        if (full > limit && half < 0.75 * full && half > 0)
            a->pace = SB_MIN(a->pace, limit / full);
    }
}

// A part gets about a quarter of an act to arrive, which a barrier under a heavy damper would never do in a short one.
static void allow_time(troupe *cast, const sb_asset *asset, const sb_driver *driver) {
    double w = driver->damper.frequency_rad_s, z = driver->damper.ratio;
    double settling_s = (1 + 3 * (z > 1 ? z + sqrt(z * z - 1) : 1)) / w;
    SB_EACH (const sb_op, op, driver->formula)
        if (actor_of(cast, asset, op))
            cast->act_s = sb_clamp(4 * settling_s, cast->act_s, MAX_ACT_S);
}

static void study(sb_arena *arena, troupe *cast, const sb_asset *asset) {
    double *signals = SB_NEW(arena, double, asset->signals.count);
    for (uint32_t i = 0; i < asset->signals.count; i++)
        signals[i] = asset->signals.at[i].initial;
    const sb_driver *part = asset->drivers.at;
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->channel == SB_CHANNEL_TURN || driver->channel == SB_CHANNEL_TEXTURE_SHIFT)
            slow_down(cast, asset, driver, signals);
        if (driver->damper.frequency_rad_s > 0)
            allow_time(cast, asset, driver);
        if (driver->baked.of <= SB_OF_ELAPSED && driver->baked.period <= IDLE_SHOW_S * 1.001)
            cast->cycle_s = fmax(cast->cycle_s, driver->baked.period);
        if (driver == &SB_LAST(asset->drivers) || driver[1].node != driver->node) {
            separate(cast, asset, part, driver + 1);
            part = driver + 1;
        }
    }
}

// ---- The script

// From 0 up to 1 and back, as `share` goes from 0 to 1.
static double excursion(double share) {
    return sb_clamp(fmin(share - SET_OFF, SET_OFF + 2 * TRAVEL + STAY - share) / TRAVEL, 0, 1);
}

static double value_in_act(const actor *a, double share) {
    const sb_input *input = a->input;
    double home = input->initial;
    double up = fmax(input->max - home, 0) * a->pace, down = fmax(home - input->min, 0) * a->pace;
    if (up + down == 0)
        up = 1;
    // With a way to go on both sides, each gets its share of the act.
    double upper = down == 0 ? 1 : up == 0 ? 0 : sb_clamp(up / (up + down), 0.3, 0.7);
    double offset = share < upper ? up * excursion(share / upper) : -down * excursion((share - upper) / (1 - upper));
    // A switch goes over at once, so that whatever it gates is seen for the whole of its travel.
    if (input->control != SB_CONTROL_SLIDER)
        offset = offset > 0 ? fmin(ceil(offset), up) : fmax(floor(offset), -down);
    return home + offset;
}

static void write_row(const troupe *cast, double *cells, double t_s, double length_s) {
    double acts = t_s / cast->act_s;
    uint32_t act = (uint32_t)acts % (1 + cast->turns), button = 0;
    double place = t_s / length_s * cast->buttons; // the buttons are pressed one after another, over the whole show
    SB_EACH (const actor, a, cast->actors) {
        if (a->input->control == SB_CONTROL_BUTTON) {
            double since = place - button++;
            *cells++ = since >= SET_OFF && since < 0.5;
        } else {
            bool moves = t_s < length_s && (act == 0 || act == a->turn || !a->turn);
            *cells++ = moves ? value_in_act(a, acts - floor(acts)) : a->input->initial;
        }
    }
}

// Returns the length of the show. The acts are repeated until whatever runs by the clock has been round once.
static double fit_acts(troupe *cast) {
    double round_s = fmin(cast->act_s * (1 + cast->turns), MAX_SHOW_S), length_s = fmax(round_s, cast->cycle_s);
    cast->act_s = length_s / (floor(length_s / round_s) * (1 + cast->turns));
    return length_s;
}

sb_drive sb_showcase(sb_arena *arena, const sb_model *model, double rate_hz) {
    sb_arena *scratch = sb_arena_child(arena);
    troupe cast = {.names = {.arena = scratch, .ignore_case = true}, .act_s = ACT_S};
    hire(scratch, &cast, model);
    bool *studied = SB_NEW(scratch, bool, sb_model_scene(model)->assets.count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);) {
        bool *done = &studied[placed.asset - sb_model_scene(model)->assets.at];
        if (!*done)
            study(scratch, &cast, placed.asset);
        *done = true;
    }
    separate_unread(&cast);
    double length_s = cast.actors.count ? fit_acts(&cast) : IDLE_SHOW_S;

    sb_drive drive = {0};
    SB_EACH (const actor, a, cast.actors)
        SB_PUSH(arena, &drive.columns, a->input->name);

    double wanted = cast.actors.count ? fmin(length_s * rate_hz, MAX_CELLS / cast.actors.count) : 1;
    uint32_t rows = (uint32_t)fmax(wanted, 1);
    for (uint32_t row = 0; row <= rows; row++) {
        double t_s = length_s * row / rows;
        SB_PUSH(arena, &drive.times, t_s);
        write_row(&cast, SB_EXTEND(arena, &drive.cells, cast.actors.count), t_s, length_s);
    }
    sb_arena_free(scratch);
    return drive;
}
