// A cab's seat, and the drivers and clicks of its controls, gauges and lamps.
//
// A control is `KEY: SUBMODEL KIND scale offset lag`, and a lamp is `i-KEY: NAME`. The lag is not kept: a
// control that follows its input at once can be baked, and written to every format.
#include "formats/driver_seat.h"
#include "formats/maszyna/vehicle/controls.h"
#include "formats/maszyna/vehicle/rig.h"

#define MOTIONS "rot rotvar mov movvar wip dgt"
#define CLICK_MARGIN_M 0.01
#define EYE_ABOVE_FLOOR_M 1.6

typedef struct cab {
    sb_mz_rig *rig;
    const sb_mz_statement *first, *end; // from its definition to the corridor's, or to the end of the file
    const sb_mz_statement *other;       // where the other cab's definition starts among these, or `end`
    bool *has_control;                  // for each submodel
    bool has_lag;                       // that has been noted
    sb_indices lit_buttons;             // the controls' twins, `NAME_on`
    sb_names free_keys;                 // of the controls that have inputs of their own
} cab;

// ---- Statements

static const sb_mz_statement *definition_of(const sb_mz_mmd *mmd, sb_mz_cab which) {
    return sb_mz_mmd_find(mmd, SB_MZ_CABS, which == SB_MZ_REAR_CAB ? "cab2definition" : "cab1definition");
}

static const sb_mz_statement *next_with_key(const sb_mz_statement *from, const sb_mz_statement *end, const char *keys) {
    while (from < end && !sb_str_among_nocase(sb_str_of(from->key), keys, ' '))
        from++;
    return from;
}

// As in the simulator, a cab takes up the controls of the one that follows it, so two cabs can share a list.
static cab statements_of(const sb_mz_mmd *mmd, sb_mz_cab which) {
    cab c = {.first = definition_of(mmd, which)};
    c.end = next_with_key(c.first + 1, mmd->at + mmd->count, "cab0definition");
    c.other = next_with_key(c.first + 1, c.end, "cab1definition cab2definition");
    return c;
}

// The place of a control's submodel among the statement's values, or SB_NONE if it is no control. A few controls have
// two numbers first, which say what they show.
static uint32_t submodel_place(const sb_mz_statement *statement) {
    for (uint32_t place = 0; place <= 2; place += 2)
        if (sb_str_among_nocase(sb_str_of(sb_mz_word_at(statement, place + 1)), MOTIONS, ' '))
            return place;
    return SB_NONE;
}

bool sb_mz_has_cab(const sb_mz_vehicle_type *type, sb_mz_cab which) {
    if (which == SB_MZ_NO_CAB || !definition_of(&type->mmd, which))
        return false;
    const sb_mz_statement *model =
        sb_mz_mmd_find(&type->mmd, SB_MZ_CABS, which == SB_MZ_REAR_CAB ? "cab2model" : "cab1model");
    bool has_cab = model && !sb_str_is_nocase(sb_str_of(sb_mz_word_at(model, 0)), "none");
    cab c = statements_of(&type->mmd, which);
    for (const sb_mz_statement *statement = c.first; statement < c.other; statement++)
        has_cab |= submodel_place(statement) != SB_NONE;
    return has_cab;
}

// Between its braces, a switch may say that it springs back.
static bool springs_back(const cab *c, const sb_mz_statement *statement) {
    for (const sb_mz_statement *next = statement + 1; next < c->end && next->is_nested; next++) {
        if (submodel_place(next) != SB_NONE)
            break;
        if (strcmp(next->key, "type") == 0)
            return sb_str_among_nocase(sb_str_of(sb_mz_word_at(next, 0)), "push impulse return delayed", ' ');
    }
    return sb_str_ends_nocase(sb_str_of(statement->key), "_bt");
}

// ---- Inputs

// What no usual input stands for gets one of its own, `cab.KEY`. A free switch, `universalN`, lights `i-universalN`.
static sb_mz_control free_control(cab *c, const sb_mz_statement *statement, uint32_t place) {
    sb_arena *arena = c->rig->arena;
    sb_str key = sb_str_of(statement->key);
    key = sb_str_skip(key, sb_str_starts_nocase(key, "i-universal") ? strlen("i-") : 0);
    char *name = place ? sb_sprintf(arena, "cab.%.*s_%.9s_%.9s", SB_FMT(key), sb_mz_word_at(statement, 0),
                                    sb_mz_word_at(statement, 1))
                       : sb_sprintf(arena, "cab.%.*s", SB_FMT(key));
    for (char *letter = name + strlen("cab."); *letter; letter++)
        *letter = (char)(sb_is_letter(*letter) || sb_is_digit(*letter) ? *letter : '_');

    bool is_free_switch = sb_str_starts_nocase(key, "universal"), is_lamp = sb_str_starts_nocase(key, "i-");
    bool is_switch = is_free_switch || sb_str_ends_nocase(key, "_sw") || sb_str_ends_nocase(key, "_bt");
    sb_mz_control control = {.value = name, .momentary = is_switch && springs_back(c, statement)};
    sb_signal input = {.name = name};
    if (is_switch || is_lamp)
        input =
            (sb_signal){.name = name, .control = control.momentary ? SB_CONTROL_BUTTON : SB_CONTROL_TOGGLE, .max = 1};
    if (is_switch)
        control.up[0] = (sb_mz_action){.input = name, .value = sb_sprintf(arena, "!%s", name)};
    if (!is_free_switch && sb_find_signal(&c->rig->builder, sb_str_of(name)) == SB_NONE)
        SB_PUSH(arena, &c->free_keys, name);
    sb_declare(&c->rig->builder, input);
    return control;
}

static sb_mz_control control_of(cab *c, const sb_mz_statement *statement, uint32_t place) {
    const sb_mz_rig *rig = c->rig;
    sb_mz_control control = sb_mz_control_of(rig->arena, rig->type, rig->use->cab, statement->key);
    return control.value ? control : free_control(c, statement, place);
}

// ---- Clicks

static void add_click(sb_mz_rig *rig, uint32_t node, sb_box area, const sb_mz_action actions[2], bool momentary) {
    sb_click click = {.area = area};
    for (size_t i = 0; i < 2 && actions[i].input; i++) {
        sb_click_action action = {.input = sb_mz_rig_formula(rig, "%s", actions[i].input).at[0].index,
                                  .momentary = momentary};
        action.value = sb_mz_rig_formula(rig, "%s", actions[i].value);
        SB_PUSH(rig->builder.arena, &click.actions, action);
    }
    SB_PUSH(rig->builder.arena, &rig->builder.asset.nodes.at[node].clicks, click);
}

static void add_mesh_box(const sb_mz_rig *rig, sb_box *box, uint32_t node, const sb_affine *matrix) {
    uint32_t mesh = rig->whole->nodes.at[node].mesh;
    sb_box own = mesh == SB_NONE ? SB_BOX_EMPTY : sb_mesh_box(&rig->builder.scene->meshes.at[mesh]);
    if (!sb_box_is_empty(&own))
        sb_box_add_box(box, &own, matrix);
}

// Round a node's mesh and those of its children, in its own space.
static sb_box handle_box(const sb_mz_rig *rig, uint32_t node) {
    sb_box box = SB_BOX_EMPTY;
    add_mesh_box(rig, &box, node, &SB_AFFINE_IDENTITY);
    for (uint32_t child = sb_mz_rig_child(rig, node); child != SB_NONE; child = rig->links[child].older_sibling)
        add_mesh_box(rig, &box, child, &rig->whole->nodes.at[child].rest);
    if (sb_box_is_empty(&box))
        sb_box_add(&box, (sb_vec3){0});
    sb_vec3 margin = {CLICK_MARGIN_M, CLICK_MARGIN_M, CLICK_MARGIN_M};
    return (sb_box){.min = sb_sub(box.min, margin), .max = sb_add(box.max, margin)};
}

// A handle steps up by the half that is higher or further from the driver at rest, and down by the other.
static void add_handle_clicks(sb_mz_rig *rig, uint32_t node, const sb_mz_control *control) {
    sb_affine rest = sb_mz_model_rest(rig->whole, node);
    sb_vec3 away = {0, 1, rig->use->cab == SB_MZ_REAR_CAB ? -1 : 1};
    sb_box box = handle_box(rig, node), low = box, high = box;
    sb_vec3 size = sb_sub(box.max, box.min), middle = sb_scale(sb_add(box.min, box.max), 0.5);
    sb_vec3 span = {size.x * sb_dot(rest.x, away), size.y * sb_dot(rest.y, away), size.z * sb_dot(rest.z, away)};
    double longest = span.z;
    if (fabs(span.x) > fmax(fabs(span.y), fabs(span.z))) {
        low.max.x = high.min.x = middle.x;
        longest = span.x;
    } else if (fabs(span.y) > fabs(span.z)) {
        low.max.y = high.min.y = middle.y;
        longest = span.y;
    } else {
        low.max.z = high.min.z = middle.z;
    }
    add_click(rig, node, longest < 0 ? low : high, control->up, control->momentary);
    add_click(rig, node, longest < 0 ? high : low, control->down, control->momentary);
}

// ---- Controls and lamps

// The simulator looks in the cab, then in the low-poly interior, and in the body.
static uint32_t find_part(const sb_mz_rig *rig, const char *name, const char *suffix) {
    const sb_mz_component components[] = {rig->cab, rig->interior, rig->body};
    uint32_t node = SB_NONE;
    for (size_t i = 0; i < SB_COUNT(components) && node == SB_NONE; i++)
        node = sb_mz_rig_find(rig, components[i], name, suffix);
    return node;
}

static void report_missing(const cab *c, const sb_mz_statement *statement, const char *name) {
    if (statement < c->other && !sb_str_is_nocase(sb_str_of(name), "none"))
        sb_warn(c->rig->diags, SB_DIAG_UNKNOWN_NAME, statement->where,
                "there is no submodel '%.100s', so '%.100s:' shows nothing", name, statement->key);
}

// The text of `value * scale + offset`. The kinds that end in `var` blend the scale towards a second one.
static const char *scaled(const sb_mz_rig *rig, const sb_mz_statement *statement, uint32_t place, const char *value) {
    double scale = sb_mz_number_at(rig->diags, statement, place + 2);
    double offset = sb_mz_number_at(rig->diags, statement, place + 3);
    const char *factor = sb_copy(rig->arena, sb_number_text(scale).at);
    if (sb_str_ends_nocase(sb_str_of(sb_mz_word_at(statement, place + 1)), "var")) {
        double end_value = sb_mz_number_at(rig->diags, statement, place + 5);
        double end_scale = sb_mz_number_at(rig->diags, statement, place + 6);
        factor = sb_sprintf(rig->arena, "%s + %s * min[max[(%s) / %s, 0], 1]", factor,
                            sb_number_text(end_scale - scale).at, value, sb_number_text(end_value).at);
    }
    return sb_sprintf(rig->arena, "(%s) * (%s) + %s", value, factor, sb_number_text(offset).at);
}

// A child whose name starts with the digit n is the drum for the nth power of ten.
static void add_drums(sb_mz_rig *rig, uint32_t node, const char *amount) {
    for (uint32_t drum = sb_mz_rig_child(rig, node); drum != SB_NONE; drum = rig->links[drum].older_sibling) {
        char power = rig->whole->nodes.at[drum].name[0];
        if (sb_is_digit(power))
            sb_mz_rig_turn(rig, drum, SB_MZ_OWN_Y, sb_sprintf(rig->arena, "mod[floor[(%s) / 1e%c], 10]", amount, power),
                           -36 * SB_DEGREE);
    }
}

static void add_motion(sb_mz_rig *rig, uint32_t node, sb_str kind, const char *amount) {
    if (sb_str_starts_nocase(kind, "mov")) {
        sb_mz_rig_move(rig, node, SB_MZ_OWN_Z, amount, 1);
    } else if (sb_str_is_nocase(kind, "dgt")) {
        add_drums(rig, node, amount);
    } else {
        int links = sb_str_is_nocase(kind, "wip") ? 3 : 1; // a wiper's child and grandchild turn too
        for (int i = 0; i < links; i++, node = sb_mz_rig_child(rig, node))
            sb_mz_rig_turn(rig, node, SB_MZ_OWN_Y, amount, 360 * SB_DEGREE);
    }
}

// A lag changes no position at rest, and nearly every cab has some, so it is only noted.
static void report_control_losses(cab *c, const sb_mz_statement *statement, uint32_t place) {
    const sb_mz_rig *rig = c->rig;
    double lag_s = 0;
    if (!c->has_lag && sb_number_scan(sb_str_of(sb_mz_word_at(statement, place + 4)), &lag_s) && lag_s > 0) {
        c->has_lag = true;
        sb_note(rig->diags, SB_DIAG_DROPPED, statement->where, "the cab's controls and needles move with no lag");
    }
    uint32_t lit = find_part(rig, sb_mz_word_at(statement, place), "_on");
    if (lit != SB_NONE)
        SB_PUSH(rig->arena, &c->lit_buttons, lit);
}

static void add_control(cab *c, const sb_mz_statement *statement, uint32_t place) {
    sb_mz_rig *rig = c->rig;
    const char *name = sb_mz_word_at(statement, place);
    uint32_t node = find_part(rig, name, "");
    node = node != SB_NONE ? node : find_part(rig, name, "_off");
    if (node == SB_NONE)
        report_missing(c, statement, name);
    if (node == SB_NONE || c->has_control[node])
        return;
    c->has_control[node] = true;
    report_control_losses(c, statement, place);
    sb_mz_control control = control_of(c, statement, place);
    add_motion(rig, node, sb_str_of(sb_mz_word_at(statement, place + 1)), scaled(rig, statement, place, control.value));
    if (control.down[0].input)
        add_handle_clicks(rig, node, &control);
    else if (control.up[0].input)
        add_click(rig, node, (sb_box){0}, control.up, control.momentary);
}

static void add_lamp(cab *c, const sb_mz_statement *statement) {
    sb_mz_rig *rig = c->rig;
    const char *name = sb_mz_word_at(statement, 0);
    if (find_part(rig, name, "_on") == SB_NONE && find_part(rig, name, "_off") == SB_NONE) {
        report_missing(c, statement, name);
        return;
    }
    const char *lit = control_of(c, statement, 0).value;
    if (!sb_mz_rig_lamp(rig, rig->cab, name, lit) && !sb_mz_rig_lamp(rig, rig->interior, name, lit))
        sb_mz_rig_lamp(rig, rig->body, name, lit);
}

static void add_clock(cab *c) {
    static const struct {
        const char *name;
        sb_mz_anim anim;
    } hands[] = {
        {"ClockHhand", SB_MZ_ANIM_HOURS}, {"ClockMhand", SB_MZ_ANIM_MINUTES}, {"ClockShand", SB_MZ_ANIM_SECONDS_JUMP}};
    for (size_t i = 0; i < SB_COUNT(hands); i++)
        sb_mz_rig_turn(c->rig, find_part(c->rig, hands[i].name, ""), SB_MZ_OWN_Y, sb_mz_clock_angle(hands[i].anim),
                       SB_DEGREE);
}

// ---- The seat

static sb_vec3 vector_at(sb_diags *diags, const sb_mz_statement *statement, uint32_t first) {
    sb_vec3 v = {.x = sb_mz_number_at(diags, statement, first)};
    v.y = sb_mz_number_at(diags, statement, first + 1);
    v.z = sb_mz_number_at(diags, statement, first + 2);
    return v;
}

// Where the driver sits, or else stands, or else above the middle of the floor.
static sb_vec3 eye_of(const cab *c) {
    sb_diags *diags = c->rig->diags;
    const sb_mz_statement *given = next_with_key(c->first, c->other, "driver1sitpos driver2sitpos");
    given = given < c->other ? given : next_with_key(c->first, c->other, "driver1pos driver2pos");
    if (given < c->other)
        return vector_at(diags, given, 0);
    sb_vec3 corner = vector_at(diags, c->first, 0),
            middle = sb_scale(sb_add(corner, vector_at(diags, c->first, 3)), 0.5);
    return (sb_vec3){middle.x, corner.y + EYE_ABOVE_FLOOR_M, middle.z};
}

// The camera is measured along the world's axes, and a step late. So this asks only for the eye's height and for its
// distance from the origin, which hold however the vehicle is turned, and leaves room for a step's travel.
static const char *is_seated(const sb_mz_rig *rig, sb_vec3 eye) {
    return sb_sprintf(rig->arena,
                      "(abs[sqrt[cameraXDistance * cameraXDistance + cameraZDistance * cameraZDistance] - %s] < 1.5) & "
                      "(abs[cameraYDistance - %s] < 1)",
                      sb_number_digits(hypot(eye.x, eye.z), 6).at, sb_number_digits(eye.y, 6).at);
}

// From the seat the cab's own model takes the place of its low-poly twin, `cab1` or `cab2`; of all three if they are
// one room.
static void add_seat(const cab *c) {
    sb_mz_rig *rig = c->rig;
    sb_vec3 eye = eye_of(c);
    uint32_t seat = sb_add_node(&rig->builder, "driver_seat", SB_NONE);
    sb_affine *rest = &rig->builder.asset.nodes.at[seat].rest;
    rest->origin = eye;
    rest->x.x = rest->z.z = rig->use->cab == SB_MZ_REAR_CAB ? -1 : 1;
    sb_add_driver_view(&rig->builder, seat, (sb_vec3){0});

    const char *joint = sb_mz_word_at(sb_mz_mmd_find(&rig->type->mmd, SB_MZ_INTERNAL, "jointcabs"), 0);
    bool one_room = sb_str_among_nocase(sb_str_of(joint), "true yes 1", ' ');
    sb_indices outside = {0};
    for (uint32_t number = 0; rig->cab.model && number <= SB_MZ_REAR_CAB; number++) {
        uint32_t twin = sb_mz_rig_find(rig, rig->interior, "cab", sb_sprintf(rig->arena, "%u", number));
        if (twin != SB_NONE && (one_room || number == (uint32_t)rig->use->cab))
            SB_PUSH(rig->arena, &outside, twin);
    }
    uint32_t external = sb_mz_rig_find(rig, rig->body, "external_only", "_on");
    if (external != SB_NONE) {
        rig->is_switched[external] = true;
        SB_PUSH(rig->arena, &outside, external);
    }
    sb_show_cab_or_outside(&rig->builder, is_seated(rig, eye), rig->cab.model ? rig->cab.first - 1 : SB_NONE, &outside);
}

static void report_cab_losses(const cab *c) {
    const sb_mz_rig *rig = c->rig;
    SB_EACH (const uint32_t, lit, c->lit_buttons)
        if (!rig->is_switched[*lit])
            sb_warn_once(rig->diags, SB_DIAG_DROPPED, c->first->where, "the cab's lit buttons stay dark");
    bool is_rear = rig->use->cab == SB_MZ_REAR_CAB;
    if (sb_mz_has_cab(rig->type, is_rear ? SB_MZ_FRONT_CAB : SB_MZ_REAR_CAB))
        sb_note(rig->diags, SB_DIAG_DROPPED, c->first->where, "a vehicle gets one cab, so its %s cab is left out",
                is_rear ? "front" : "rear");
    if (c->free_keys.count)
        sb_lose(rig->diags, SB_DIAG_DROPPED, c->first->where, "cab", "systems",
                "the systems behind %u of the cab's switches, gauges and lamps are not simulated; each follows an "
                "input of its own, such as '%s'",
                c->free_keys.count, c->free_keys.at[0]);
}

void sb_mz_rig_cab(sb_mz_rig *rig) {
    if (rig->use->cab == SB_MZ_NO_CAB) {
        uint32_t external = sb_mz_rig_find(rig, rig->body, "external_only", "_on");
        if (external != SB_NONE)
            rig->is_switched[external] = true;
        return;
    }
    cab c = statements_of(&rig->type->mmd, rig->use->cab);
    c.rig = rig;
    c.has_control = SB_NEW(rig->arena, bool, rig->whole->nodes.count);
    add_seat(&c);
    for (const sb_mz_statement *statement = c.first; statement < c.end; statement++) {
        uint32_t place = submodel_place(statement);
        if (sb_str_starts_nocase(sb_str_of(statement->key), "i-"))
            add_lamp(&c, statement);
        else if (place != SB_NONE)
            add_control(&c, statement, place);
        else if (sb_mz_control_of(rig->arena, rig->type, rig->use->cab, statement->key).value)
            sb_warn(rig->diags, SB_DIAG_SYNTAX, statement->where,
                    "'%s:' takes a submodel, one of '" MOTIONS "' and three numbers; it is left out", statement->key);
    }
    if (next_with_key(c.first, c.end, "clock") < c.end)
        add_clock(&c);
    report_cab_losses(&c);
}
