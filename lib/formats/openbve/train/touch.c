#include "formats/openbve/train/touch.h"

#include "formats/openbve/train/formulas.h"

// A command does each row that names it.
static const struct {
    const char *commands;
    const char *input, *value; // with no value, the input takes the command's option
    bool momentary;
} effects[] = {
    {"PowerIncrease", "powerNotch", "min[powerNotch + 1, powerNotches]"},
    {"PowerDecrease|SingleNeutral|SingleBrake", "powerNotch", "max[powerNotch - 1, 0]"},
    {"SinglePower", "powerNotch", "if[emergencyBrake | brakeNotch, 0, min[powerNotch + 1, powerNotches]]"},
    {"PowerAnyNotch", "powerNotch"},
    {"BrakeEmergency|SingleEmergency", "powerNotch", "0"},

    {"BrakeIncrease", "brakeNotch", "min[brakeNotch + 1, brakeNotches]"},
    {"BrakeDecrease|SinglePower|SingleNeutral", "brakeNotch", "max[brakeNotch - !emergencyBrake, 0]"},
    {"SingleBrake", "brakeNotch", "if[powerNotch, 0, min[brakeNotch + 1, brakeNotches]]"},
    {"BrakeAnyNotch", "brakeNotch"},
    {"BrakeEmergency|SingleEmergency", "brakeNotch", "brakeNotches"},
    {"BrakeEmergency|SingleEmergency", "emergencyBrake", "1"},
    {"BrakeDecrease|BrakeAnyNotch|SinglePower|SingleNeutral", "emergencyBrake", "0"},
    {"HoldBrake", "holdBrake", "!holdBrake"},
    {"LocoBrakeIncrease", "locoBrakeNotch", "min[locoBrakeNotch + 1, brakeNotches]"},
    {"LocoBrakeDecrease", "locoBrakeNotch", "max[locoBrakeNotch - 1, 0]"},

    {"ReverserForward", "reverserNotch", "min[reverserNotch + 1, 1]"},
    {"ReverserBackward", "reverserNotch", "max[reverserNotch - 1, -1]"},
    {"ReverserAnyPosition|ReverserAnyPostion", "reverserNotch"}, // the simulator once spelt it so

    {"DoorsLeft", "leftDoorsTarget", "!leftDoorsTarget"},
    {"DoorsLeft", "leftDoorButton", "1", true},
    {"DoorsRight", "rightDoorsTarget", "!rightDoorsTarget"},
    {"DoorsRight", "rightDoorButton", "1", true},
    {"HornPrimary", "primaryKlaxon", "1", true},
    {"HornSecondary", "secondaryKlaxon", "1", true},
    {"HornMusic", "musicKlaxon", "!musicKlaxon"},
    {"DeviceConstSpeed", "constSpeed", "!constSpeed"},
    {"Headlights", "headlights", "!headlights"},
    {"Sanders", "sanders", "1", true},
};

typedef struct reader {
    sb_builder *builder;
    sb_diags *diags;
    sb_click click;
} reader;

static void add_action(reader *r, const char *input, const char *value, bool momentary) {
    sb_click_action action = {.input = sb_train_formula(r->builder, "%s", input).at[0].index, .momentary = momentary};
    action.value = sb_train_formula(r->builder, "%s", value);
    SB_PUSH(r->builder->arena, &r->click.actions, action);
}

// Files spell a command as `PowerIncrease` or as `POWER_INCREASE`.
static sb_str without_underscores(sb_arena *arena, sb_str text) {
    sb_writer plain = {.arena = arena};
    for (size_t i = 0; i < text.size; i++)
        if (text.at[i] != '_')
            sb_put(&plain, &text.at[i], 1);
    return sb_str_of_bytes(plain.bytes);
}

static void add_command(reader *r, const sb_cfg *command, double option) {
    if (!command || !command->value.size || sb_str_among_nocase(command->value, "N/A|None", '|'))
        return;
    sb_str name = without_underscores(r->builder->arena, command->value);
    uint32_t before = r->click.actions.count;
    for (size_t i = 0; i < SB_COUNT(effects); i++)
        if (sb_str_among_nocase(name, effects[i].commands, '|'))
            add_action(r, effects[i].input, effects[i].value ? effects[i].value : sb_number_text(option).at,
                       effects[i].momentary);
    if (r->click.actions.count == before)
        sb_lose(r->diags, SB_DIAG_DROPPED, command->where, "cab", "touch",
                "the command '%.*s' is for a plugin or for the simulator itself, and does nothing",
                SB_FMT(command->value));
}

void sb_touch_add(sb_builder *builder, sb_diags *diags, const sb_cfg *touch, uint32_t node, sb_box area) {
    reader r = {.builder = builder, .diags = diags, .click = {.area = area}};
    sb_cfg_check_keys(diags, touch,
                      "Location|Position|Size|Layer|JumpScreen|Command|CommandOption|CommandEntries|SoundIndex|"
                      "SoundEntries|Cursor");
    add_command(&r, sb_cfg_child(touch, "Command"), sb_cfg_number(diags, touch, "CommandOption", 0));
    const sb_cfg *entries = sb_cfg_child(touch, "CommandEntries");
    for (uint32_t i = 0; entries && i < entries->children.count; i++) {
        const sb_cfg *entry = &entries->children.at[i];
        add_command(&r, sb_cfg_child(entry, "Name"), sb_cfg_number(diags, entry, "Option", 0));
    }
    if (sb_cfg_text(touch, "JumpScreen").size) {
        double screen = sb_cfg_number(diags, touch, "JumpScreen", 0);
        sb_train_declare_screen(builder, screen);
        add_action(&r, "panelScreen", sb_number_text(screen).at, false);
    }
    if (r.click.actions.count && sb_length(sb_sub(area.max, area.min)) > 0)
        SB_PUSH(builder->arena, &builder->asset.nodes.at[node].clicks, r.click);
}
