#include "scene/clicks.h"

static sb_click click_of(sb_arena *arena, uint32_t input, const sb_op *ops, uint32_t count) {
    sb_click click = {0};
    sb_formula value = {.at = sb_clone(arena, ops, count, sizeof *ops), .count = count};
    SB_PUSH(arena, &click.actions, (sb_click_action){.input = input, .value = value});
    return click;
}

sb_click sb_click_toggle(sb_arena *arena, uint32_t input) {
    const sb_op ops[] = {{.code = SB_OP_SIGNAL, .index = input}, {.code = SB_OP_NOT}};
    return click_of(arena, input, ops, SB_COUNT(ops));
}

sb_click sb_click_cycle(sb_arena *arena, const sb_asset *asset, uint32_t input, uint32_t position) {
    const sb_op now = {.code = SB_OP_SIGNAL, .index = position},
                last = {.code = SB_OP_NUMBER, .number = asset->signals.at[input].max};
    const sb_op one = {.code = SB_OP_NUMBER, .number = 1}, two = {.code = SB_OP_NUMBER, .number = 2},
                add = {.code = SB_OP_ADD};
    // if[now + 2 > last, 1, now + 2]
    const sb_op ops[] = {now, two, add, last, {.code = SB_OP_GREATER}, one, now, two, add, {.code = SB_OP_IF}};
    return click_of(arena, input, ops, SB_COUNT(ops));
}

bool sb_click_has_area(const sb_click *click) {
    return sb_length(sb_sub(click->area.max, click->area.min)) > 0;
}
