// `extensions.cfg`: sections for numbered cars, couplers and bogies.
#include "formats/openbve/train/consist.h"

#include "base/number.h"
#include "formats/openbve/common/cfg.h"
#include "formats/openbve/common/numbers.h"

typedef enum section_kind { CAR, COUPLER, BOGIE, EXTERIOR, SKIPPED } section_kind;
static const char *const section_names[] = {"Car", "Coupler", "Bogie", "Exterior"};

typedef struct parser {
    sb_consist *consist;
    sb_diags *diags;
    sb_location where; // of the value being read
    section_kind kind;
    uint32_t car, bogie;
    uint32_t keys_seen; // in this section: a bit for each row of `keys`
} parser;

static sb_car *car_of(const parser *p) {
    return &p->consist->cars.at[p->car];
}

static sb_car_object *object_of(const parser *p) {
    sb_car *car = car_of(p);
    return p->kind == CAR ? &car->body : p->kind == COUPLER ? &car->coupler : &car->bogies[p->bogie];
}

static bool read_pair(parser *p, sb_str value, double *first, double *second) {
    sb_location where = p->where;
    sb_str rest = value, cell;
    sb_bve_warn_of_split_numbers(p->diags, where, value, 2);
    if (sb_str_cut(&rest, ',', &cell))
        return sb_consist_set_number(p->consist, first, cell, where) &&
               sb_consist_set_number(p->consist, second, rest, where);
    sb_warn(p->diags, SB_DIAG_MISSING_ARGUMENT, where, "'%.*s' should be two numbers; it is ignored", SB_FMT(value));
    return false;
}

static void set_object(parser *p, sb_str value) {
    sb_consist_set_object(p->consist, object_of(p), value, p->where);
}

static void set_reversed(parser *p, sb_str value) {
    object_of(p)->reversed = sb_consist_is_true(value);
}

static void set_seen_from_cab(parser *p, sb_str value) {
    car_of(p)->seen_from_cab = sb_consist_is_true(value);
}

static void set_sway(parser *p, sb_str value) {
    car_of(p)->sways_when_loading = sb_consist_is_true(value);
}

static void set_wheelbase(parser *p, sb_str value) {
    double rear = 0, front = 0;
    if (read_pair(p, value, &rear, &front))
        car_of(p)->wheelbase_m = fmax(front - rear, 0);
}

static void set_length(parser *p, sb_str value) {
    sb_consist_set_size(p->consist, &car_of(p)->length_m, value, p->where);
}

static void set_axles(parser *p, sb_str value) {
    double rear = 0, front = 0;
    if (read_pair(p, value, &rear, &front))
        sb_consist_set_axles(p->consist, car_of(p), rear, front, p->where);
}

static void set_distances(parser *p, sb_str value) {
    double least = 0, most = 0;
    if (read_pair(p, value, &least, &most))
        sb_consist_set_gap(p->consist, car_of(p), least, most, p->where);
}

static const struct {
    section_kind section;
    const char *name;
    void (*set)(parser *p, sb_str value);
} keys[] = {
    {CAR, "Object", set_object},     {CAR, "Reversed", set_reversed},
    {CAR, "Length", set_length},     {CAR, "Axles", set_axles},
    {CAR, "LoadingSway", set_sway},  {CAR, "VisibleFromInterior", set_seen_from_cab},
    {COUPLER, "Object", set_object}, {COUPLER, "Distances", set_distances},
    {BOGIE, "Object", set_object},   {BOGIE, "Reversed", set_reversed},
    {BOGIE, "Axles", set_wheelbase},
};

static bool read_index(sb_str text, int64_t *index) {
    return text.size && sb_integer_scan(text, index) == text.size;
}

static void open_section(parser *p, const sb_cfg *section) {
    sb_str name = section->name;
    p->keys_seen = 0;
    p->kind = sb_str_is_nocase(name, section_names[EXTERIOR]) ? EXTERIOR : SKIPPED;
    for (section_kind kind = CAR; kind < EXTERIOR; kind++) {
        int64_t index = 0;
        if (!sb_str_starts_nocase(name, section_names[kind]) ||
            !read_index(sb_str_skip(name, strlen(section_names[kind])), &index))
            continue;
        int64_t car = kind == BOGIE && index > 0 ? index / 2 : index;
        p->kind = sb_consist_car(p->consist, car, section->where) ? kind : SKIPPED;
        p->car = (uint32_t)car;
        p->bogie = (uint32_t)index % 2;
        return;
    }
    if (p->kind == SKIPPED)
        sb_warn(p->diags, SB_DIAG_UNKNOWN_SECTION, section->where, "unknown section '[%.*s]'", SB_FMT(name));
}

static void read_key(parser *p, const sb_cfg *entry) {
    sb_str key = entry->name, value = entry->value;
    p->where = entry->value_where;
    int64_t index = 0;
    if (p->kind == EXTERIOR && read_index(key, &index)) {
        sb_car *car = sb_consist_car(p->consist, index, entry->where);
        if (car)
            sb_consist_set_object(p->consist, &car->body, value, p->where);
        return;
    }
    for (size_t i = 0; i < SB_COUNT(keys); i++)
        if (keys[i].section == p->kind && sb_str_is_nocase(key, keys[i].name)) {
            if (p->keys_seen >> i & 1)
                sb_warn(p->diags, SB_DIAG_DUPLICATE, entry->where,
                        "this section has set '%.*s' already; the first one counts", SB_FMT(key));
            else
                keys[i].set(p, value);
            p->keys_seen |= 1U << i;
            return;
        }
    sb_warn(p->diags, SB_DIAG_UNKNOWN_KEY, entry->where, "[%s] has no key '%.*s'", section_names[p->kind], SB_FMT(key));
}

bool sb_consist_read_extensions(sb_consist *consist, const char *path) {
    sb_cfg file;
    if (!sb_cfg_read(consist->importer, path, &file))
        return false;
    parser p = {.consist = consist, .diags = consist->importer->diags};
    SB_EACH (const sb_cfg, section, file.children) {
        open_section(&p, section);
        for (uint32_t i = 0; p.kind != SKIPPED && i < section->children.count; i++)
            read_key(&p, &section->children.at[i]);
    }
    return true;
}
