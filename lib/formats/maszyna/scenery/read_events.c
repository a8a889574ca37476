// A scenery's events, memory cells and launchers.
#include "formats/maszyna/scenery/read.h"

// ---- Values and conditions

// The text, then the two numbers; `*` leaves one out.
static void read_value(sb_mz_reader *r, sb_mz_value *values, int part) {
    sb_mz_value *value = &values[part];
    value->given = !sb_mz_accept(&r->in, "*");
    if (value->given && part == SB_MZ_CELL_TEXT) {
        sb_mz_need(&r->in);
        value->text = sb_mz_text(&r->in, r->arena);
    } else if (value->given) {
        value->number = sb_mz_number(&r->in);
    }
}

static void read_values(sb_mz_reader *r, sb_mz_value *values) {
    for (int part = 0; part < SB_MZ_CELL_PARTS; part++) {
        values[part].comparison = SB_OP_EQUAL;
        read_value(r, values, part);
    }
}

static sb_opcode read_comparison(sb_mz_reader *r) {
    static const struct {
        const char *sign;
        sb_opcode code;
    } signs[] = {{"==", SB_OP_EQUAL},  {"!=", SB_OP_UNEQUAL},    {"<", SB_OP_LESS},
                 {">", SB_OP_GREATER}, {"<=", SB_OP_LESS_EQUAL}, {">=", SB_OP_GREATER_EQUAL}};
    for (size_t i = 0; i < SB_COUNT(signs); i++)
        if (sb_mz_accept(&r->in, signs[i].sign))
            return signs[i].code;
    if (sb_mz_need(&r->in))
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, r->in.where, "'%.*s' is no comparison; '==' is used", SB_FMT(r->in.token));
    return SB_OP_EQUAL;
}

// all|any|none, and for each part either `*` or a comparison and a value.
static void read_extended_test(sb_mz_reader *r, sb_mz_condition *condition) {
    sb_mz_need(&r->in);
    condition->quorum = sb_mz_is(&r->in, "any") ? SB_MZ_ANY : sb_mz_is(&r->in, "none") ? SB_MZ_NO : SB_MZ_ALL;
    for (int part = 0; part < SB_MZ_CELL_PARTS; part++) {
        if (sb_mz_accept(&r->in, "*"))
            continue;
        condition->values[part].comparison = read_comparison(r);
        read_value(r, condition->values, part);
    }
}

// Returns false if the current token starts no test.
static bool read_test(sb_mz_reader *r, sb_mz_condition *condition) {
    if (sb_mz_is(&r->in, "trackoccupied")) {
        condition->track_occupied = true;
    } else if (sb_mz_is(&r->in, "trackfree")) {
        condition->track_free = true;
    } else if (sb_mz_is(&r->in, "probability") || sb_mz_is(&r->in, "propability")) {
        condition->by_chance = true;
        condition->probability = sb_mz_number(&r->in);
    } else if (sb_mz_is(&r->in, "memcompare")) {
        read_values(r, condition->values);
    } else if (sb_mz_is(&r->in, "memcompareex")) {
        read_extended_test(r, condition);
    } else {
        return false;
    }
    return true;
}

// ---- Events

// Takes the next token, unless it is one that ends an event's own parameters.
static bool next_parameter(sb_mz_reader *r) {
    static const char *const ends[] = {"endevent", "randomdelay", "departuredelay", "condition", "node", "event"};
    bool more = sb_mz_need(&r->in);
    for (size_t i = 0; more && i < SB_COUNT(ends); i++)
        more = !sb_mz_is(&r->in, ends[i]);
    if (!more)
        sb_mz_unread(&r->in, 0);
    return more;
}

static void read_numbers(sb_mz_reader *r, sb_mz_event *event) {
    while (next_parameter(r) && !sb_str_starts_nocase(r->in.token, "end")) {
        sb_mz_unread(&r->in, 0);
        double number = sb_mz_number(&r->in);
        SB_PUSH(r->arena, &event->numbers, number);
    }
}

static void read_words(sb_mz_reader *r, sb_mz_event *event) {
    bool otherwise = false;
    while (next_parameter(r)) {
        const char *word = sb_mz_word(r);
        sb_names *list = otherwise ? &event->otherwise : &event->words;
        if (event->kind == SB_MZ_MULTIPLE && strcmp(word, "else") == 0)
            otherwise = !otherwise;
        else
            SB_PUSH(r->arena, list, word);
    }
}

static void read_put(sb_mz_reader *r, sb_mz_event *event) {
    event->position = sb_mz_read_position(r);
    if (next_parameter(r))
        event->subject = sb_mz_text(&r->in, r->arena);
    read_words(r, event);
}

static void read_animation(sb_mz_reader *r, sb_mz_event *event) {
    if (sb_mz_accept(&r->in, "translate")) {
        event->kind = SB_MZ_TRANSLATE;
    } else if (!sb_mz_accept(&r->in, "rotate")) {
        event->kind = SB_MZ_OTHER;
        read_words(r, event);
        event->type = sb_sprintf(r->arena, "animation %s", event->words.count ? event->words.at[0] : "");
        return;
    }
    event->subject = sb_mz_read_word(r);
    read_numbers(r, event);
}

static void read_shown(sb_mz_reader *r, sb_mz_event *event) {
    if (!next_parameter(r))
        return;
    sb_mz_unread(&r->in, 0);
    double shown = sb_mz_boolean(&r->in);
    SB_PUSH(r->arena, &event->numbers, shown);
}

static void read_update(sb_mz_reader *r, sb_mz_event *event) {
    read_values(r, event->values);
}

// The source cell, and optionally a mask with a bit for each part.
static void read_copy(sb_mz_reader *r, sb_mz_event *event) {
    event->subject = sb_mz_read_word(r);
    read_numbers(r, event);
    uint64_t mask = event->numbers.count ? (uint64_t)(int64_t)event->numbers.at[0] : UINT64_MAX;
    for (int part = 0; part < SB_MZ_CELL_PARTS; part++)
        event->values[part].given = mask >> part & 1;
}

static const struct event_type {
    const char *word;
    sb_mz_event_kind kind;
    uint32_t least_numbers;
    void (*read)(sb_mz_reader *r, sb_mz_event *event);
} event_types[] = {
    {"animation", SB_MZ_ROTATE, 4, read_animation},  {"lights", SB_MZ_SET_LIGHTS, 0, read_numbers},
    {"visible", SB_MZ_SET_VISIBLE, 1, read_shown},   {"switch", SB_MZ_SWITCH, 1, read_numbers},
    {"multiple", SB_MZ_MULTIPLE, 0, read_words},     {"updatevalues", SB_MZ_UPDATE_VALUES, 0, read_update},
    {"addvalues", SB_MZ_ADD_VALUES, 0, read_update}, {"copyvalues", SB_MZ_COPY_VALUES, 0, read_copy},
    {"putvalues", SB_MZ_OTHER, 0, read_put},         {NULL, SB_MZ_OTHER, 0, read_words},
};

static void read_parameters(sb_mz_reader *r, sb_mz_event *event) {
    const struct event_type *type = event_types;
    while (type->word && strcmp(type->word, event->type) != 0)
        type++;
    event->kind = type->kind;
    type->read(r, event);
    if (event->kind != SB_MZ_OTHER && event->numbers.count < type->least_numbers && !r->in.failed)
        sb_warn(r->diags, SB_DIAG_MISSING_ARGUMENT, event->where,
                "the event '%s' has %u of its %u numbers; the rest are 0", event->name, event->numbers.count,
                type->least_numbers);
    while (event->numbers.count < type->least_numbers)
        SB_PUSH(r->arena, &event->numbers, 0);
}

static void read_event_end(sb_mz_reader *r, sb_mz_event *event) {
    bool may_test = event->kind == SB_MZ_MULTIPLE || event->kind == SB_MZ_UPDATE_VALUES ||
                    event->kind == SB_MZ_ADD_VALUES || event->kind == SB_MZ_OTHER;
    bool testing = false;
    while (sb_mz_within(r, "endevent")) {
        if (may_test && sb_mz_is(&r->in, "condition")) {
            testing = true;
        } else if (sb_mz_is(&r->in, "randomdelay")) {
            event->random_delay_s = fmax(sb_mz_number(&r->in), 0);
        } else if (sb_mz_is(&r->in, "departuredelay")) {
            sb_warn_once(r->diags, SB_DIAG_UNSUPPORTED, r->in.where, "there are no timetables: 'departuredelay' is 0");
            sb_mz_number(&r->in);
        } else if (!testing || !read_test(r, &event->condition)) {
            sb_warn_once(r->diags, SB_DIAG_EXTRA_ARGUMENTS, r->in.where, "'%s' means nothing here and is skipped",
                         sb_mz_word(r));
        }
    }
}

static sb_names read_targets(sb_mz_reader *r) {
    sb_names targets = {0};
    for (const char *list = sb_mz_read_word(r); *(list += strspn(list, "|,"));) {
        sb_str name = {list, strcspn(list, "|,")};
        const char *copy = list[name.size] ? sb_str_copy(r->arena, name) : list;
        if (!sb_str_is_nocase(name, "none"))
            SB_PUSH(r->arena, &targets, copy);
        list += name.size;
    }
    return targets;
}

// Whether an event may be defined twice without a warning. Common includes define these for every sign that they place,
// and the simulator silently keeps the first.
static bool may_repeat(sb_str name) {
    return sb_str_starts_nocase(name, "#") || sb_str_ends_nocase(name, "lineinfo:") ||
           sb_str_ends_nocase(name, "_warning") || sb_str_ends_nocase(name, "_shp");
}

void sb_mz_read_event(sb_mz_reader *r) {
    sb_mz_begin(&r->in, "the event");
    sb_mz_event event = {.where = r->in.where};
    event.name = sb_mz_read_word(r);
    event.type = sb_mz_read_word(r);
    event.delay_s = sb_mz_number(&r->in);
    event.targets = read_targets(r);
    read_parameters(r, &event);
    read_event_end(r, &event);

    sb_str name = sb_str_of(event.name);
    if (r->in.failed || sb_str_starts_nocase(name, "none_")) // those of an include whose name was not given
        return;
    uint32_t *slot = sb_map_slot(&r->scenery->event_names, name);
    if (*slot == SB_NONE) {
        *slot = SB_PUSH(r->arena, &r->scenery->events, event);
    } else if (!may_repeat(name)) {
        sb_warn(r->diags, SB_DIAG_DUPLICATE, event.where, "the event '%s' is defined again; this one counts",
                event.name);
        r->scenery->events.at[*slot] = event;
    }
}

// ---- Nodes

void sb_mz_read_cell(sb_mz_reader *r) {
    sb_mz_cell cell = {.head = r->head, .position = sb_mz_read_position(r)};
    read_values(r, cell.values);
    if (!cell.values[SB_MZ_CELL_TEXT].given)
        cell.values[SB_MZ_CELL_TEXT].text = "*";
    while (sb_mz_within(r, "endmemcell"))
        cell.track = sb_mz_is(&r->in, "none") ? NULL : sb_mz_word(r);
    sb_mz_register(r, &r->scenery->cell_names, SB_PUSH(r->arena, &r->scenery->cells, cell));
}

void sb_mz_read_launcher(sb_mz_reader *r) {
    sb_mz_launcher launcher = {.head = r->head, .position = sb_mz_read_position(r)};
    launcher.radius_m = sb_mz_number(&r->in);
    launcher.key = sb_mz_read_name(r);
    launcher.time = sb_mz_number(&r->in);
    launcher.events[0] = sb_mz_read_name(r);
    while (sb_mz_within(r, "end")) {
        if (sb_mz_is(&r->in, "condition")) {
            launcher.cell = sb_mz_read_word(r);
            read_values(r, launcher.condition.values);
        } else if (sb_mz_is(&r->in, "traintriggered")) {
            launcher.by_train = true;
        } else if (!sb_mz_is(&r->in, "none")) {
            launcher.events[1] = sb_mz_word(r);
        }
    }
    SB_PUSH(r->arena, &r->scenery->launchers, launcher);
}
