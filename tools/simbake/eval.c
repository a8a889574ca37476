#include "simbake/commands.h"

#include "base/number.h"
#include "builder/formula_words.h"
#include "formats/openbve/animated/variables.h"
#include "play/run.h"
#include "runtime/expanded.h"

static const flag flags[] = {
    {"--set", 0, "NAME=VALUE", "set an input, or time, value, delta or currentState (default 0)", flag_set, 0},
    {0},
};

// A host cannot set `value` and the like, so those become numbers in the formula. The other settings are returned.
static sb_play substitute(sb_arena *arena, const sb_options *options, sb_formula *formula) {
    SB_ARRAY(sb_setting) inputs = {0};
    for (size_t i = options->setting_count; i--;) {
        const sb_setting *setting = &options->settings[i];
        const sb_word *word = sb_word_named(sb_str_of(setting->name));
        SB_EACH (sb_op, op, *formula)
            if (word && op->code == word->code && !sb_op_operands(op->code))
                *op = (sb_op){.code = SB_OP_NUMBER, .number = setting->value};
    }
    for (size_t i = 0; i < options->setting_count; i++)
        if (!sb_word_named(sb_str_of(options->settings[i].name)))
            SB_PUSH(arena, &inputs, options->settings[i]);
    return (sb_play){.settings = inputs.at, .setting_count = inputs.count};
}

int command_eval(sb_arena *arena, sb_diags *diags, char **arguments) {
    sb_options options = {0};
    const usage help = {
        .command = "simbake eval",
        .operands = "[--] FORMULA",
        .least = 1,
        .most = 1,
        .about = "Prints the value of an OpenBVE formula, to 17 digits.",
        .examples = "  simbake eval --set time=36545 'floor[mod[time, 60]] * 0.10472'\n"
                    "  simbake eval --set speed=3 -- '-speed/2'",
        .groups = (const flag_group[]){{"Flags", flags, &options}, {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;

    sb_scene *scene = sb_scene_new(arena);
    sb_builder builder = sb_builder_begin(scene, "formula");
    sb_formula formula = sb_formula_parse(&builder, &sb_openbve_dialect, sb_str_of(operands.at[0]), diags, SB_ERROR,
                                          (sb_location){"formula", 1, 1});
    if (!formula.count)
        return EXIT_FAILED;
    sb_play play = substitute(arena, &options, &formula);
    uint32_t result = sb_add_computed(&builder, "=", formula);
    const sb_model *model = sb_model_new(arena, scene, sb_builder_finish(&builder), diags);
    if (!model)
        return EXIT_FAILED;
    sb_run run = sb_run_start(arena, model, &play, diags);
    sb_run_step(&run);
    puts(sb_number_digits(sb_instance_get(run.instance, result), 17).at);
    return EXIT_DONE;
}
