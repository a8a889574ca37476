#include "formats/maszyna/vehicle/mmd.h"

#include "base/number.h"
#include "formats/maszyna/tokens.h"

#define LARGEST_NUMBER 1e6

typedef struct reader {
    sb_mz_tokens in;
    sb_arena *arena;
    sb_mz_mmd *mmd;
    sb_mz_section section;
    uint32_t braces, brackets; // that are open
    bool has_choice;           // of the random set that is open
} reader;

// Production files leave braces and brackets open, so each of these words closes them all.
static const struct {
    const char *words;
    sb_mz_section section;
} section_starts[] = {
    {"sounds:", SB_MZ_SOUNDS},
    {"locations:", SB_MZ_LOCATIONS},
    {"endmodels endsounds endlocations internaldata:", SB_MZ_INTERNAL},
    {"cab0definition: cab1definition: cab2definition:", SB_MZ_CABS},
};

static bool starts_section(reader *r) {
    for (size_t i = 0; i < SB_COUNT(section_starts); i++)
        if (sb_str_among_nocase(r->in.token, section_starts[i].words, ' ')) {
            r->section = section_starts[i].section;
            r->braces = 0;
            return true;
        }
    return false;
}

static void add_statement(reader *r) {
    r->in.token.size -= sb_str_ends_nocase(r->in.token, ":");
    r->brackets = 0;
    sb_mz_statement statement = {
        .key = sb_mz_name(&r->in, r->arena), .where = r->in.where, .section = r->section, .is_nested = r->braces > 0};
    SB_PUSH(r->arena, r->mmd, statement);
}

// A closing brace may touch the name of a sound, where it still counts.
static void add_value(reader *r) {
    const sb_mz_tokens *in = &r->in;
    if (sb_mz_is(in, "{")) {
        r->braces++;
    } else if (sb_str_ends_nocase(in->token, "}")) {
        r->braces -= r->braces > 0;
    } else if (sb_mz_is(in, "[")) {
        r->has_choice &= r->brackets++ > 0;
    } else if (sb_mz_is(in, "]")) {
        r->brackets -= r->brackets > 0;
    } else if (r->mmd->count && !(r->brackets && r->has_choice)) {
        r->has_choice = true;
        SB_PUSH(r->arena, &SB_LAST(*r->mmd).values, sb_mz_text(in, r->arena));
    }
}

bool sb_mz_mmd_read(sb_mz_install *install, const char *path, const char *folder, const char *const parameters[3],
                    sb_mz_mmd *mmd, sb_mz_mmd_reading *reading) {
    *mmd = (sb_mz_mmd){0};
    sb_arena *scratch = sb_arena_child(install->arena);
    reader r = {.arena = install->arena, .mmd = mmd};
    bool opened = sb_mz_open(&r.in, install->importer, scratch, path, folder);
    r.in.forgives_cut = true;
    for (size_t i = 0; opened && i < 3; i++)
        sb_mz_add_parameter(&r.in, sb_str_of(parameters[i]));
    uint64_t bytes = opened ? (uint64_t)(r.in.sources.at[0].end - r.in.sources.at[0].at) : 0, words = 0;
    for (; opened && sb_mz_next(&r.in); words++) {
        sb_mz_check_spelling(&r.in);
        if (words == SB_LIMIT_NODES)
            sb_mz_fail(&r.in, SB_DIAG_LIMIT, "more than %u words (SB_LIMIT_NODES)", SB_LIMIT_NODES);
        else if (starts_section(&r) || sb_str_ends_nocase(r.in.token, ":"))
            add_statement(&r);
        else
            add_value(&r);
    }
    *reading = (sb_mz_mmd_reading){.uses_name = (r.in.used_parameters & 1U << 0) != 0,
                                   .uses_skin = (r.in.used_parameters & 1U << 2) != 0,
                                   .words = words,
                                   .bytes = bytes + r.in.expanded_bytes};
    sb_arena_free(scratch);
    return opened && !r.in.failed;
}

const sb_mz_statement *sb_mz_mmd_find(const sb_mz_mmd *mmd, sb_mz_section section, const char *key) {
    SB_EACH (const sb_mz_statement, statement, *mmd)
        if (statement->section == section && strcmp(statement->key, key) == 0)
            return statement;
    return NULL;
}

const char *sb_mz_word_at(const sb_mz_statement *statement, uint32_t index) {
    return statement && index < statement->values.count ? statement->values.at[index] : "";
}

double sb_mz_number_at(sb_diags *diags, const sb_mz_statement *statement, uint32_t index) {
    sb_str text = sb_str_of(sb_mz_word_at(statement, index));
    double number = 0;
    size_t size = sb_number_scan(text, &number);
    if (!text.size)
        sb_warn(diags, SB_DIAG_MISSING_ARGUMENT, statement->where, "'%s:' lacks a number; 0 is used", statement->key);
    else if (!size || fabs(number) > LARGEST_NUMBER)
        sb_warn(diags, SB_DIAG_BAD_NUMBER, statement->where, "'%.*s' is not a usable number; 0 is used", SB_FMT(text));
    else if (size + 1 < text.size && text.at[size] == ',')
        sb_warn(diags, SB_DIAG_SEPARATOR, statement->where,
                "'%.*s' is read as %s, as the simulator does: the decimal mark is a point", SB_FMT(text),
                sb_number_text(number).at);
    return size && fabs(number) <= LARGEST_NUMBER ? number : 0;
}
