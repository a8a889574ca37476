// Formulas as text, in OpenBVE's grammar: `value + delta * speed / 0.43`, `if[section == 0, 1, mod[time, 2]]`.
// docs/formulas.md describes it. A dialect says which variables there are.
#pragma once

#include "builder/builder.h"

// Forms that a simulator may read otherwise than they look, or refuse.
typedef enum sb_quirk {
    SB_QUIRK_SIGNED_EXPONENT, // 1e-3; this one is a fault, and the others are warnings
    SB_QUIRK_MANY_EXTREMES,   // min[a, b, c]
    SB_QUIRK_MANY_TRUTHS,     // and[a, b, c]
    SB_QUIRK_CARS_LESS,       // cars < x
    SB_QUIRK_INNER_NOT,       // a + !b
    SB_QUIRK_DOUBLE_NOT,      // !!a
    SB_QUIRK_COUNT
} sb_quirk;

typedef struct sb_dialect {
    // Returns the signal that a variable's bare name means, declared on first use, or SB_NONE with the reason in
    // `problem`. `indexed` tells whether `[...]` follows. Reserved words such as `time` and `value` never get here.
    uint32_t (*variable)(sb_builder *builder, sb_str name, bool indexed, const char **problem);
    // Accept only the base grammar. Otherwise there are also signed operands and exponents (`a*-b`, `1e-3`), dots and
    // underscores in names, 'any name' in single quotes, `elapsed`, `updates` and `curve[number, x]`.
    bool strict;
    const char *quirks[SB_QUIRK_COUNT]; // what to tell the user about each; NULL where the form means what it says
} sb_dialect;

// simbake's own dialect: a name that the asset lacks becomes an input.
extern const sb_dialect sb_native_dialect;

// `where` is the location of the text's first byte. A syntax error is reported with `severity`; then the result is the
// empty formula, and nothing is declared. The dialect's quirks get a warning.
sb_formula sb_formula_parse(sb_builder *builder, const sb_dialect *dialect, sb_str text, sb_diags *diags,
                            sb_severity severity, sb_location where);

// For a reader's own formulas, in our dialect; the text must be right. Write numbers with sb_number_text().
sb_formula sb_formula_of(sb_builder *builder, const char *format, ...) SB_PRINTF(2, 3);
// The same in a dialect that declares the reader's own variables.
sb_formula sb_formula_in(sb_builder *builder, const sb_dialect *dialect, const char *format, va_list args)
    SB_PRINTF(3, 0);

// Prints a formula so that simbake's dialect parses it back to the same operations. So does OpenBVE's, if it has all
// the operations and signal names.
SB_NEVER_NULL const char *sb_formula_print(sb_arena *arena, const sb_asset *asset, const sb_formula *formula);
