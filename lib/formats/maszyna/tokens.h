// The stream of tokens that all of MaSzyna's text formats are made of, with comments dropped and includes expanded.
//
// Failure is sticky, as with sb_reader: after it the stream is empty, so read a whole statement and check once.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

typedef struct sb_mz_source {
    const char *path;
    const char *at, *end, *line_start;
    uint32_t line;
    uint32_t first_parameter, parameter_count; // those that `(pN)` stands for, which may be an outer file's
    uint32_t parameters_before;                // the number of parameters before it was opened
} sb_mz_source;

typedef struct sb_mz_included {
    const char *path; // NULL if the file is missing
    bool readable;
    sb_str text;
} sb_mz_included;

typedef struct sb_mz_tokens {
    sb_str token; // in its original letter case; valid until the next is read
    sb_location where;
    bool failed;
    bool forgives_cut;   // the file may end inside a statement, which is then only a warning
    bool hash_ends_line; // the rest of a line after a token with `#` in it is passed over
    bool was_cut;        // it has ended where the statement needed a value, and that is why the stream has failed

    sb_importer *importer;
    sb_arena *arena;
    const char *include_folder;
    const char *statement; // what is being read, and where it began, for a message if the file ends early
    sb_location statement_where;
    uint32_t numbers_missing; // in this statement

    sb_str ahead;   // pushed-back text, which is read first if `at` is set
    bool in_triple; // `ahead` is the rest of a token such as 1,2,3
    SB_ARRAY(sb_mz_source) sources;
    sb_writer parameter_text; // of all open includes, end to end
    sb_indices parameter_ends;
    uint32_t used_parameters; // of the opened file: bit N - 1 is set once `(pN)` has been replaced
    sb_writer unquoted, replaced;
    sb_map included_names;
    SB_ARRAY(sb_mz_included) included;
    uint64_t include_count, expanded_bytes;
    bool has_forecast;
} sb_mz_tokens;

// Starts on a file that the importer has entered. Returns false, after saying why, if it cannot be read.
bool sb_mz_open(sb_mz_tokens *in, sb_importer *importer, sb_arena *arena, const char *path, const char *include_folder);
// Gives that file its next `(pN)`, before any token is read.
void sb_mz_add_parameter(sb_mz_tokens *in, sb_str value);

// Moves to the next token. Returns false at the end.
bool sb_mz_next(sb_mz_tokens *in);
// Pushes the current token back, without its first `skip` bytes.
static inline void sb_mz_unread(sb_mz_tokens *in, size_t skip) {
    in->ahead = sb_str_skip(in->token, skip);
    in->in_triple = false;
}
static inline bool sb_mz_is(const sb_mz_tokens *in, const char *word) {
    return sb_str_is_nocase(in->token, word);
}

// A statement starts at the current token. `what` is a phrase that outlives it, such as "a model node".
static inline void sb_mz_begin(sb_mz_tokens *in, const char *what) {
    in->numbers_missing = 0;
    in->statement = what;
    in->statement_where = in->where;
}
// Gives up on the file, with a message at the current token. Returns false.
bool sb_mz_fail(sb_mz_tokens *in, sb_code code, const char *format, ...) SB_PRINTF(3, 4);

// Warns if the current token, which is about to be ignored, contains a no-break space or the like.
void sb_mz_check_spelling(const sb_mz_tokens *in);

// The functions below expect another token, so they fail at the end of the file.

bool sb_mz_need(sb_mz_tokens *in);
// Moves on, and returns true until the token is `end`. With `forgives_cut`, the end of the file stands for that.
bool sb_mz_until(sb_mz_tokens *in, const char *end);
// Takes the next token only if it is `word`.
bool sb_mz_accept(sb_mz_tokens *in, const char *word);
// The longest numeric prefix. A token without one is 0, with a warning, and stays unread if it closes a statement.
double sb_mz_number(sb_mz_tokens *in);
void sb_mz_read_numbers(sb_mz_tokens *in, double *values, size_t count);
sb_vec3 sb_mz_vector(sb_mz_tokens *in);
bool sb_mz_boolean(sb_mz_tokens *in);

// The current token as UTF-8 in `arena`; and the same in lower case, as the simulator holds most names.
SB_NEVER_NULL char *sb_mz_text(const sb_mz_tokens *in, sb_arena *arena);
SB_NEVER_NULL char *sb_mz_name(const sb_mz_tokens *in, sb_arena *arena);
