// The figures hang from the right end of the row, which moves as the number grows.
#include "formats/blend/counter.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"

enum { WHOLE_PLACES = 9 };
#define LONGEST_M 1e9

static const sb_vec3 along = {1, 0, 0};

static double bounded(double length_m) {
    return sb_clamp(length_m, -LONGEST_M, LONGEST_M);
}

static uint32_t add_sign(sb_builder *b, const char *name, uint32_t parent, uint32_t mesh, double x) {
    uint32_t node = sb_add_node(b, name, parent);
    b->asset.nodes.at[node].mesh = mesh;
    b->asset.nodes.at[node].rest.origin.x = x;
    return node;
}

// Places count from the right. A leading zero is not shown.
static void add_place(sb_builder *b, const sb_counter *counter, uint32_t row, uint32_t place, double x) {
    uint32_t holder = add_sign(b, sb_sprintf(b->arena, "place%u", place), row, SB_NONE, x);
    for (uint32_t digit = 0; digit < SB_COUNTER_MINUS; digit++) {
        uint32_t node =
            add_sign(b, sb_sprintf(b->arena, "place%u.%u", place, digit), holder, counter->meshes[digit], 0);
        b->asset.nodes.at[node].state = digit;
    }
    sb_add_driver(b, holder, SB_CHANNEL_STATE, (sb_vec3){0},
                  sb_formula_of(b, "if[%u < places, mod[quotient[figures, 1e%u], 10], -1]", place, place));
    SB_LAST(b->asset.drivers).group = SB_PUSH(b->arena, &b->asset.groups, (sb_group){.state_count = SB_COUNTER_MINUS});
}

static void add_signals(sb_builder *b, const sb_counter *counter) {
    uint32_t decimals = counter->decimals;
    sb_declare(b, (sb_signal){.name = SB_COUNTER_INPUT, .kind = SB_SIGNAL_INPUT, .max = 100});
    sb_add_computed(
        b, "figures",
        sb_formula_of(b, "min[round[abs[" SB_COUNTER_INPUT "] * 1e%u], 1e%u - 1]", decimals, decimals + WHOLE_PLACES));
    sb_writer places = {.arena = b->arena};
    sb_print(&places, "%u", decimals + 1);
    for (uint32_t place = decimals + 1; place < decimals + WHOLE_PLACES; place++)
        sb_print(&places, " + (figures >= 1e%u)", place);
    sb_add_computed(b, "places", sb_formula_of(b, "%s", sb_writer_text(&places)));
}

uint32_t sb_counter_asset(sb_scene *scene, const char *name, const sb_counter *counter) {
    sb_builder b = sb_builder_begin(scene, name);
    add_signals(&b, counter);
    double digit = bounded(counter->widths[0]), minus = bounded(counter->widths[SB_COUNTER_MINUS]),
           point = counter->decimals ? bounded(counter->widths[SB_COUNTER_POINT]) : 0;
    sb_formula width = sb_formula_of(&b, "places * (%s) + (" SB_COUNTER_INPUT " < 0) * (%s) + (%s)",
                                     sb_number_text(digit).at, sb_number_text(minus).at, sb_number_text(point).at);

    uint32_t page = sb_add_node(&b, "page", SB_NONE), row = sb_add_node(&b, "row", page);
    b.asset.nodes.at[page].rest =
        (sb_affine){{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {bounded(counter->anchor.x), 0, -bounded(counter->anchor.y)}};
    sb_add_driver(&b, row, SB_CHANNEL_MOVE, along,
                  sb_formula_binary(b.arena, width, SB_OP_MULTIPLY, sb_formula_number(b.arena, 1 - counter->share)));
    for (uint32_t place = 0; place < counter->decimals + WHOLE_PLACES; place++)
        add_place(&b, counter, row, place, -digit * (place + 1) - (place < counter->decimals ? 0 : point));
    if (counter->decimals)
        add_sign(&b, "point", row, counter->meshes[SB_COUNTER_POINT], -digit * counter->decimals - point);
    uint32_t sign = add_sign(&b, "minus", row, counter->meshes[SB_COUNTER_MINUS], 0);
    sb_add_driver(&b, sign, SB_CHANNEL_MOVE, sb_scale(along, -1), width);
    sb_add_driver(&b, sign, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_formula_of(&b, SB_COUNTER_INPUT " < 0"));
    return sb_builder_finish(&b);
}
