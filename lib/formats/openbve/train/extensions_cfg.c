// `extensions.cfg`: sections for numbered cars, couplers and bogies.
#include "formats/openbve/train/consist.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/openbve/common/numbers.h"

typedef enum section_kind { CAR, COUPLER, BOGIE, EXTERIOR, SKIPPED } section_kind;
static const char *const section_names[] = {"Car", "Coupler", "Bogie", "Exterior"};

typedef struct parser {
    sb_consist *consist;
    sb_diags *diags;
    sb_lines lines;
    section_kind kind;
    uint32_t car, bogie;
    uint32_t keys_seen; // in this section: a bit for each row of `keys`
} parser;

static sb_location place_of(const parser *p, sb_str text) {
    return sb_lines_at(&p->lines, text.at);
}

static sb_car *car_of(const parser *p) {
    return &p->consist->cars.at[p->car];
}

static sb_car_object *object_of(const parser *p) {
    sb_car *car = car_of(p);
    return p->kind == CAR ? &car->body : p->kind == COUPLER ? &car->coupler : &car->bogies[p->bogie];
}

static bool read_pair(parser *p, sb_str value, double *first, double *second) {
    sb_location where = place_of(p, value);
    sb_str rest = value, cell;
    sb_bve_warn_of_split_numbers(p->diags, where, value, 2);
    if (sb_str_cut(&rest, ',', &cell))
        return sb_consist_set_number(p->consist, first, cell, where) &&
               sb_consist_set_number(p->consist, second, rest, where);
    sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, where, "'%.*s' should be two numbers; it is ignored", SB_FMT(value));
    return false;
}

static void set_object(parser *p, sb_str value) {
    sb_consist_set_object(p->consist, object_of(p), value, place_of(p, value));
}

static void set_reversed(parser *p, sb_str value) {
    object_of(p)->reversed = sb_consist_is_true(value);
}

static void set_length(parser *p, sb_str value) {
    sb_consist_set_size(p->consist, &car_of(p)->length_m, value, place_of(p, value));
}

static void set_axles(parser *p, sb_str value) {
    double rear = 0, front = 0;
    if (read_pair(p, value, &rear, &front))
        sb_consist_set_axles(p->consist, car_of(p), rear, front, place_of(p, value));
}

static void set_distances(parser *p, sb_str value) {
    double least = 0, most = 0;
    if (read_pair(p, value, &least, &most))
        sb_consist_set_gap(p->consist, car_of(p), least, most, place_of(p, value));
}

static const struct {
    section_kind section;
    const char *name;
    void (*set)(parser *p, sb_str value); // NULL for what does not show on a straight track
} keys[] = {
    {CAR, "Object", set_object},     {CAR, "Reversed", set_reversed},
    {CAR, "Length", set_length},     {CAR, "Axles", set_axles},
    {CAR, "LoadingSway", NULL},      {CAR, "VisibleFromInterior", NULL},
    {COUPLER, "Object", set_object}, {COUPLER, "Distances", set_distances},
    {BOGIE, "Object", set_object},   {BOGIE, "Reversed", set_reversed},
    {BOGIE, "Axles", NULL},
};

static bool read_index(sb_str text, int64_t *index) {
    text = sb_text_trim(text);
    return text.size && sb_integer_scan(text, index) == text.size;
}

static void open_section(parser *p, sb_str line) {
    sb_str name = sb_text_trim((sb_str){line.at + 1, line.size - 2});
    p->keys_seen = 0;
    p->kind = sb_str_is_nocase(name, section_names[EXTERIOR]) ? EXTERIOR : SKIPPED;
    for (section_kind kind = CAR; kind < EXTERIOR; kind++) {
        int64_t index = 0;
        if (!sb_str_starts_nocase(name, section_names[kind]) ||
            !read_index(sb_str_skip(name, strlen(section_names[kind])), &index))
            continue;
        int64_t car = kind == BOGIE && index > 0 ? index / 2 : index;
        p->kind = sb_consist_car(p->consist, car, place_of(p, line)) ? kind : SKIPPED;
        p->car = (uint32_t)car;
        p->bogie = (uint32_t)index % 2;
        return;
    }
    if (p->kind == SKIPPED)
        sb_warn(p->diags, SB_DIAG_UNKNOWN_SECTION, place_of(p, line), "unknown section '%.*s'", SB_FMT(line));
}

static void read_key(parser *p, sb_str key, sb_str quoted) {
    sb_str value;
    sb_cell_take(&quoted, '\n', &value);
    int64_t index = 0;
    if (p->kind == EXTERIOR && read_index(key, &index)) {
        sb_car *car = sb_consist_car(p->consist, index, place_of(p, key));
        if (car)
            sb_consist_set_object(p->consist, &car->body, value, place_of(p, value));
        return;
    }
    for (size_t i = 0; i < SB_COUNT(keys); i++)
        if (keys[i].section == p->kind && sb_str_is_nocase(key, keys[i].name)) {
            if (p->keys_seen >> i & 1)
                sb_warn(p->diags, SB_DIAG_DUPLICATE, place_of(p, key),
                        "this section has set '%.*s' already; the first one counts", SB_FMT(key));
            else if (keys[i].set)
                keys[i].set(p, value);
            p->keys_seen |= 1U << i;
            return;
        }
    sb_warn(p->diags, SB_DIAG_UNKNOWN_KEY, place_of(p, key), "[%s] has no key '%.*s'", section_names[p->kind],
            SB_FMT(key));
}

bool sb_consist_read_extensions(sb_consist *consist, const char *path) {
    sb_importer *importer = consist->importer;
    sb_str text;
    if (!sb_import_text(importer, importer->arena, path, &text))
        return false;
    parser p = {.consist = consist, .diags = importer->diags, .lines = sb_lines_of(path, text), .kind = SKIPPED};
    while (sb_lines_next(&p.lines)) {
        sb_str comment = p.lines.line, line, key;
        sb_str_cut(&comment, ';', &line);
        line = sb_text_trim(line);
        sb_str value = line;
        if (sb_str_starts_nocase(line, "[") && sb_str_ends_nocase(line, "]"))
            open_section(&p, line);
        else if (memchr(line.at, '[', line.size) && !memchr(line.at, '=', line.size))
            sb_warn(p.diags, SB_DIAG_SYNTAX, place_of(&p, line), "'%.*s' is not of the form '[Section]'; it is skipped",
                    SB_FMT(line));
        else if (!line.size || p.kind == SKIPPED)
            continue;
        else if (sb_str_cut(&value, '=', &key))
            read_key(&p, sb_text_trim(key), sb_text_trim(value));
        else
            sb_warn(p.diags, SB_DIAG_SYNTAX, place_of(&p, line),
                    "'%.*s' is not of the form 'key = value'; it is skipped", SB_FMT(line));
    }
    return true;
}
