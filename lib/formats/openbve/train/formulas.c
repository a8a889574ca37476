#include "formats/openbve/train/formulas.h"

#include "formats/openbve/animated/variables.h"

static uint32_t declare_variable(sb_builder *builder, sb_str name, bool indexed, const char **problem) {
    const sb_dialect *dialect = sb_openbve_variable_named(name) ? &sb_openbve_dialect : &sb_native_dialect;
    return dialect->variable(builder, name, indexed, problem);
}

sb_formula sb_train_formula(sb_builder *builder, const char *format, ...) {
    static const sb_dialect dialect = {.variable = declare_variable};
    va_list args;
    va_start(args, format);
    sb_formula formula = sb_formula_in(builder, &dialect, format, args);
    va_end(args);
    return formula;
}

const char *sb_train_scale(sb_arena *arena, const char *x, double from, double to, double first, double last) {
    double slope = fabs(to - from) < 1e-9 ? 0 : (last - first) / (to - from);
    return sb_sprintf(arena, "(%s) * %s + %s", x, sb_number_text(slope).at, sb_number_text(first - from * slope).at);
}

void sb_train_declare_screen(sb_builder *builder, double number) {
    uint32_t input = sb_declare(builder, (sb_signal){.name = "panelScreen", .control = SB_CONTROL_STEPS});
    builder->asset.signals.at[input].max = fmax(builder->asset.signals.at[input].max, number);
}

uint32_t sb_train_add_screen(sb_builder *builder, uint32_t parent, double number) {
    sb_train_declare_screen(builder, number);
    uint32_t node = sb_add_node(builder, sb_sprintf(builder->arena, "screen%s", sb_number_text(number).at), parent);
    sb_add_driver(builder, node, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                  sb_train_formula(builder, "panelScreen == %s", sb_number_text(number).at));
    return node;
}
