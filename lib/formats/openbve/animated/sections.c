#include "formats/openbve/animated/sections.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/openbve/common/numbers.h"
#include "formats/openbve/common/polygons.h"

enum {
    IN_INCLUDE = 1 << SB_SECTION_INCLUDE,
    IN_OBJECT = 1 << SB_SECTION_OBJECT,
    IN_SOUND = 1 << SB_SECTION_SOUND,
    IN_STATE_SOUND = 1 << SB_SECTION_STATE_SOUND,
};

static const char *const section_names[] = {"Include", "Object", "Sound", "StateChangeSound"};

// Most keys are a motion and a suffix: `RotateX` and `Damping`.
typedef enum suffix { FUNCTION, POSTFIX, SCRIPT, DIRECTION, DAMPING, SUFFIX_COUNT } suffix;
static const char *const suffix_names[SUFFIX_COUNT] = {"Function", "FunctionRPN", "Script", "Direction", "Damping"};

typedef struct motion {
    const char *name;
    sb_channel channel;
    sb_vec3 direction; // the default, in the file's space
    unsigned sections, suffixes;
} motion;

enum {
    PLAIN = 1 << FUNCTION | 1 << SCRIPT,
    DIRECTED = PLAIN | 1 << POSTFIX | 1 << DIRECTION,
    DAMPED = DIRECTED | 1 << DAMPING,
};

// Outermost transform first: a mesh is scaled, turned about X, Y and Z, and then moved.
static const motion motions[] = {
    {"State", SB_CHANNEL_STATE, {0, 0, 0}, IN_OBJECT, PLAIN | 1 << POSTFIX},
    {"TrackFollower", SB_CHANNEL_MOVE, {0, 0, 1}, IN_OBJECT | IN_SOUND, PLAIN},
    {"TranslateX", SB_CHANNEL_MOVE, {1, 0, 0}, IN_OBJECT, DIRECTED},
    {"TranslateY", SB_CHANNEL_MOVE, {0, 1, 0}, IN_OBJECT, DIRECTED},
    {"TranslateZ", SB_CHANNEL_MOVE, {0, 0, 1}, IN_OBJECT, DIRECTED},
    {"RotateZ", SB_CHANNEL_TURN, {0, 0, 1}, IN_OBJECT, DAMPED},
    {"RotateY", SB_CHANNEL_TURN, {0, 1, 0}, IN_OBJECT, DAMPED},
    {"RotateX", SB_CHANNEL_TURN, {1, 0, 0}, IN_OBJECT, DAMPED},
    {"ScaleX", SB_CHANNEL_SCALE, {1, 0, 0}, IN_OBJECT, PLAIN},
    {"ScaleY", SB_CHANNEL_SCALE, {0, 1, 0}, IN_OBJECT, PLAIN},
    {"ScaleZ", SB_CHANNEL_SCALE, {0, 0, 1}, IN_OBJECT, PLAIN},
    {"TextureShiftX", SB_CHANNEL_TEXTURE_SHIFT, {1, 0, 0}, IN_OBJECT, DIRECTED},
    {"TextureShiftY", SB_CHANNEL_TEXTURE_SHIFT, {0, 1, 0}, IN_OBJECT, DIRECTED},
    {"Volume", SB_CHANNEL_VOLUME, {0, 0, 0}, IN_SOUND, 1 << FUNCTION},
    {"Pitch", SB_CHANNEL_PITCH, {0, 0, 0}, IN_SOUND, 1 << FUNCTION},
};
enum { STATE_MOTION, TRACK_MOTION };

typedef struct parser {
    sb_arena *arena;
    sb_diags *diags;
    sb_sections sections;

    // The open section. Keys may come in any order, so those of motions wait here until it ends.
    sb_section section;
    uint32_t keys_seen; // a bit for each row of `keys`
    sb_excerpt given[SB_COUNT(motions)][SUFFIX_COUNT];
} parser;

// ---- Values

static sb_excerpt part_of(sb_excerpt whole, sb_str part) {
    part = sb_text_trim(part);
    whole.where.column += (uint32_t)(part.at - whole.text.at);
    return (sb_excerpt){part, whole.where};
}

// Removes the quotes that Windows puts round a copied path.
static sb_excerpt unquoted(sb_excerpt name) {
    sb_str rest = name.text, inside;
    sb_cell_take(&rest, '\n', &inside);
    return part_of(name, inside);
}

static double number_or(parser *p, sb_excerpt value, double fallback) {
    double number = 0;
    if (sb_bve_number(p->diags, value.where, value.text, &number))
        return number;
    sb_warn(p->diags, SB_DIAG_BAD_NUMBER, value.where, "'%.*s' is not a number; %s is used", SB_FMT(value.text),
            sb_number_text(fallback).at);
    return fallback;
}

static double amount_or(parser *p, sb_excerpt value, double fallback) {
    double number = number_or(p, value, fallback);
    if (number >= 0 && number < 1e30)
        return number;
    sb_warn(p->diags, SB_DIAG_BAD_VALUE, value.where, "'%.*s' is %s; %s is used", SB_FMT(value.text),
            number < 0 ? "negative" : "too large", sb_number_text(fallback).at);
    return fallback;
}

static sb_vec3 vector(parser *p, sb_excerpt value, unsigned size) {
    double numbers[3] = {0};
    sb_str rest = value.text, cell;
    unsigned count = 0;
    for (bool more = true; more && count < size; count++) {
        more = sb_str_cut(&rest, ',', &cell);
        numbers[count] = number_or(p, part_of(value, cell), 0);
    }
    if (count < size)
        sb_warn(p->diags, SB_DIAG_SIMULATOR_DIFFERS, value.where,
                "'%.*s' should be %u numbers; the rest are taken as 0, but OpenBVE refuses the file",
                SB_FMT(value.text), size);
    else if (sb_text_trim(rest).size && !sb_bve_warn_of_split_numbers(p->diags, value.where, value.text, size))
        sb_warn(p->diags, SB_DIAG_EXTRA_ARGUMENTS, part_of(value, rest).where,
                "only %u numbers belong here; the rest are ignored", size);
    return (sb_vec3){numbers[0], numbers[1], numbers[2]};
}

static bool is_on(sb_excerpt value) {
    return sb_str_is_nocase(value.text, "1") || sb_str_is_nocase(value.text, "true");
}

// ---- Keys that stand alone

static void set_position(parser *p, sb_excerpt value) {
    p->section.position = sb_bve_flip(vector(p, value, 3));
}

static void set_files(parser *p, sb_excerpt value) {
    sb_str rest = value.text, cell;
    p->section.files.count = 0;
    for (bool more = true; more;) {
        more = sb_cell_take(&rest, ',', &cell);
        SB_PUSH(p->arena, &p->section.files, part_of(value, cell));
    }
}

static void set_sound(parser *p, sb_excerpt value) {
    p->section.files.count = 0;
    p->section.sound_per_state = false;
    SB_PUSH(p->arena, &p->section.files, unquoted(value));
}

static void set_sounds(parser *p, sb_excerpt value) {
    set_files(p, value);
    p->section.sound_per_state = true;
}

static void set_refresh_rate(parser *p, sb_excerpt value) {
    p->section.refresh_s = amount_or(p, value, 0);
}

static void set_texture_override(parser *p, sb_excerpt value) {
    p->section.timetable = sb_str_is_nocase(value.text, "timetable");
    if (!p->section.timetable && !sb_str_is_nocase(value.text, "none"))
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, value.where, "'%.*s' is neither None nor Timetable; None is used",
                SB_FMT(value.text));
}

static void set_axles(parser *p, sb_excerpt value) {
    sb_vec3 axles = vector(p, value, 2);
    if (axles.x <= axles.y) {
        sb_warn(p->diags, SB_DIAG_BAD_VALUE, value.where,
                "the front axle must be ahead of the rear; 0.5, -0.5 is used");
        axles = (sb_vec3){0.5, -0.5, 0};
    }
    p->section.front_axle_m = axles.x;
    p->section.rear_axle_m = axles.y;
}

static void set_radius(parser *p, sb_excerpt value) {
    p->section.radius_m = amount_or(p, value, p->section.radius_m);
}
static void set_volume(parser *p, sb_excerpt value) {
    p->section.volume = amount_or(p, value, 1);
}
static void set_pitch(parser *p, sb_excerpt value) {
    p->section.pitch = amount_or(p, value, 1);
}
static void set_play_on_show(parser *p, sb_excerpt value) {
    p->section.on_show = is_on(value);
}
static void set_play_on_hide(parser *p, sb_excerpt value) {
    p->section.on_hide = is_on(value);
}

static const struct {
    const char *name;
    unsigned sections;
    void (*set)(parser *p, sb_excerpt value);
} keys[] = {
    {"Position", IN_INCLUDE | IN_OBJECT | IN_SOUND | IN_STATE_SOUND, set_position},
    {"States", IN_OBJECT, set_files},
    {"RefreshRate", IN_OBJECT, set_refresh_rate},
    {"TextureOverride", IN_OBJECT, set_texture_override},
    {"Axles", IN_OBJECT, set_axles},
    {"FileName", IN_SOUND | IN_STATE_SOUND, set_sound},
    {"FileNames", IN_STATE_SOUND, set_sounds},
    {"Radius", IN_SOUND | IN_STATE_SOUND, set_radius},
    {"Volume", IN_SOUND | IN_STATE_SOUND, set_volume},
    {"Pitch", IN_SOUND | IN_STATE_SOUND, set_pitch},
    {"PlayOnShow", IN_STATE_SOUND, set_play_on_show},
    {"PlayOnHide", IN_STATE_SOUND, set_play_on_hide},
};

// ---- Motions

static sb_damper damper_of(parser *p, sb_excerpt value) {
    sb_str ratio = value.text, frequency;
    sb_damper damper = {0};
    if (sb_str_cut(&ratio, ',', &frequency) && sb_number_parse(frequency, &damper.frequency_rad_s) &&
        sb_number_parse(ratio, &damper.ratio) && damper.frequency_rad_s > 0 && damper.ratio > 0)
        return damper;
    sb_warn(p->diags, SB_DIAG_BAD_VALUE, value.where,
            "damping takes a frequency and a ratio, both above 0, not '%.*s'; the part is not damped",
            SB_FMT(value.text));
    return (sb_damper){0};
}

// Returns false if there is nothing to turn about.
static bool find_axis(parser *p, const motion *row, sb_excerpt given, sb_vec3 *axis) {
    *axis = given.text.at ? vector(p, given, row->channel == SB_CHANNEL_TEXTURE_SHIFT ? 2 : 3) : row->direction;
    if (row->channel == SB_CHANNEL_MOVE)
        *axis = sb_bve_flip(*axis);
    if (row->channel != SB_CHANNEL_TURN)
        return true;
    // A mirror also reverses the sense of a turn.
    *axis = sb_unit_or((sb_vec3){axis->x, 0 - axis->y, 0 - axis->z}, (sb_vec3){0});
    return sb_length(*axis) > 0;
}

static void close_motion(parser *p, size_t index) {
    const motion *row = &motions[index];
    const sb_excerpt *given = p->given[index];
    if (given[SCRIPT].text.at) {
        SB_PUSH(p->arena, &p->section.scripts, given[SCRIPT]);
        sb_warn(p->diags, SB_DIAG_UNSUPPORTED, given[SCRIPT].where,
                "the C# script '%.*s' is not run; the object loads without its %sScript", SB_FMT(given[SCRIPT].text),
                row->name);
    }

    sb_section_function function = {
        .source = given[given[FUNCTION].text.at ? FUNCTION : POSTFIX],
        .postfix = !given[FUNCTION].text.at,
        .follows_track = index == TRACK_MOTION,
        .channel = row->channel,
        .damper = given[DAMPING].text.at ? damper_of(p, given[DAMPING]) : (sb_damper){0},
    };
    bool has_axis = find_axis(p, row, given[DIRECTION], &function.axis);
    if (function.source.text.at && has_axis)
        SB_PUSH(p->arena, &p->section.functions, function);
    else if (function.source.text.at)
        sb_warn(p->diags, SB_DIAG_SIMULATOR_DIFFERS, given[DIRECTION].where,
                "%sDirection has no length; the part does not turn, while OpenBVE makes it shrink", row->name);
}

// ---- Lines

// A key's or section's name without blanks, which OpenBVE ignores. A name that is too long is cut, and matches nothing.
typedef struct squeezed {
    char at[48];
    size_t size;
} squeezed;

static sb_str squeeze(sb_str text, squeezed *out) {
    out->size = 0;
    for (size_t i = 0; i < text.size && out->size < sizeof out->at; i++)
        if (!sb_is_space(text.at[i]))
            out->at[out->size++] = text.at[i];
    return (sb_str){out->at, out->size};
}

static void close_section(parser *p) {
    sb_section *section = &p->section;
    if (section->kind == SB_SECTION_UNKNOWN)
        return;
    if (section->timetable)
        p->given[STATE_MOTION][FUNCTION] = (sb_excerpt){SB_STR("timeTable"), section->where};
    for (size_t i = 0; i < SB_COUNT(motions); i++)
        close_motion(p, i);
    if (!section->files.count && section->kind != SB_SECTION_INCLUDE)
        sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, section->where, "this [%s] has no %s; it is skipped",
                section_names[section->kind], section->kind == SB_SECTION_OBJECT ? "States" : "FileName");
    else
        SB_PUSH(p->arena, &p->sections, *section);
}

static void open_section(parser *p, sb_excerpt line) {
    squeezed buffer;
    sb_str name = squeeze((sb_str){line.text.at + 1, line.text.size - 2}, &buffer);
    while (name.size && sb_is_digit(name.at[name.size - 1]))
        name.size--;
    sb_section_kind kind = 0;
    while (kind < SB_SECTION_UNKNOWN && !sb_str_is_nocase(name, section_names[kind]))
        kind++;
    if (kind == SB_SECTION_UNKNOWN)
        sb_warn(p->diags, SB_DIAG_UNKNOWN_SECTION, line.where, "unknown section '%.*s'", SB_FMT(line.text));

    p->section = (sb_section){.kind = kind,
                              .where = line.where,
                              .front_axle_m = 1,
                              .rear_axle_m = -1,
                              .radius_m = 30,
                              .volume = 1,
                              .pitch = 1,
                              .on_show = true,
                              .on_hide = true};
    p->keys_seen = 0;
    memset(p->given, 0, sizeof p->given);
}

static bool belongs(const parser *p, unsigned sections) {
    return sections >> p->section.kind & 1;
}

static void report_unknown_key(parser *p, sb_excerpt key, sb_str name) {
    sb_arena *scratch = sb_arena_child(p->arena);
    sb_suggestion best = {0};
    for (size_t i = 0; i < SB_COUNT(keys); i++)
        if (belongs(p, keys[i].sections))
            sb_suggest(&best, name, keys[i].name);
    for (size_t i = 0; i < SB_COUNT(motions); i++)
        for (suffix s = 0; s < SUFFIX_COUNT; s++)
            if (belongs(p, motions[i].sections) && motions[i].suffixes >> s & 1)
                sb_suggest(&best, name, sb_sprintf(scratch, "%s%s", motions[i].name, suffix_names[s]));
    sb_warn(p->diags, SB_DIAG_UNKNOWN_KEY, key.where, "[%s] has no key '%.*s'%s", section_names[p->section.kind],
            SB_FMT(key.text), best.word ? sb_sprintf(scratch, " (did you mean '%s'?)", best.word) : "");
    sb_arena_free(scratch);
}

// The slot that holds the value of a motion's key, or NULL if the section has no such key.
static sb_excerpt *motion_key(parser *p, sb_str name) {
    for (size_t i = 0; i < SB_COUNT(motions); i++) {
        if (!belongs(p, motions[i].sections) || !sb_str_starts_nocase(name, motions[i].name))
            continue;
        for (suffix s = 0; s < SUFFIX_COUNT; s++)
            if (motions[i].suffixes >> s & 1 &&
                sb_str_is_nocase(sb_str_skip(name, strlen(motions[i].name)), suffix_names[s]))
                return &p->given[i][s];
    }
    return NULL;
}

static void read_key(parser *p, sb_excerpt key, sb_excerpt value) {
    squeezed buffer;
    sb_str name = squeeze(key.text, &buffer);
    size_t row = 0;
    while (row < SB_COUNT(keys) && !(belongs(p, keys[row].sections) && sb_str_is_nocase(name, keys[row].name)))
        row++;
    sb_excerpt *waiting = row < SB_COUNT(keys) ? NULL : motion_key(p, name);

    if (row == SB_COUNT(keys) && !waiting) {
        report_unknown_key(p, key, name);
    } else if (waiting ? waiting->text.at != NULL : p->keys_seen >> row & 1) {
        sb_warn(p->diags, SB_DIAG_DUPLICATE, key.where, "this section has set '%.*s' already; the first one counts",
                SB_FMT(key.text));
    } else if (waiting) {
        *waiting = value;
    } else {
        p->keys_seen |= 1U << row;
        keys[row].set(p, value);
    }
}

static void read_line(parser *p, sb_excerpt line) {
    sb_str value = line.text, key;
    if (sb_str_cut(&value, '=', &key))
        read_key(p, part_of(line, key), part_of(line, value));
    else if (p->section.kind == SB_SECTION_INCLUDE)
        SB_PUSH(p->arena, &p->section.files, unquoted(line));
    else
        sb_warn(p->diags, SB_DIAG_SYNTAX, line.where, "'%.*s' is not of the form 'key = value'; it is skipped",
                SB_FMT(line.text));
}

sb_sections sb_sections_parse(sb_arena *arena, const char *path, sb_str text, sb_diags *diags) {
    parser p = {.arena = arena, .diags = diags, .section.kind = SB_SECTION_UNKNOWN};
    sb_location first_text = SB_NOWHERE;
    for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) {
        sb_str comment = lines.line, code;
        sb_str_cut(&comment, ';', &code);
        code = sb_text_trim(code);
        if (!code.size)
            continue;
        sb_excerpt line = {code, sb_lines_at(&lines, code.at)};
        if (!first_text.file)
            first_text = line.where;
        if (code.at[0] == '[' && code.at[code.size - 1] == ']') {
            close_section(&p);
            open_section(&p, line);
        } else if (p.section.kind != SB_SECTION_UNKNOWN) {
            read_line(&p, line);
        }
    }
    close_section(&p);
    if (first_text.file && !p.section.where.file)
        sb_warn(diags, SB_DIAG_MISPLACED, first_text, "there is no [Object] or [Include], so the file shows nothing");
    return p.sections;
}
