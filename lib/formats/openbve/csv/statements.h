// Cuts the text of a CSV or B3D object into statements: a command's name and its arguments.
#pragma once

#include "base/bytes.h"
#include "base/text.h"

typedef struct sb_csv_cell {
    sb_str text;    // trimmed, and without quotes
    bool is_number; // the whole cell is a plain number
    double number;
} sb_csv_cell;

// A line, or the part of one that stands to the right of another command.
typedef struct sb_csv_row {
    sb_str text;
    uint32_t line, column;
} sb_csv_row;

typedef struct sb_csv_scanner {
    sb_arena *arena;
    sb_diags *diags;
    bool b3d;
    bool (*is_command)(sb_str name);
    sb_lines lines;

    // The current statement. It is valid until the next is read.
    sb_csv_row row;
    sb_str name;
    SB_ARRAY(sb_csv_cell) arguments; // without the empty ones at the end
    bool comma_after_name;           // in B3D, where a blank belongs

    sb_location open_comment; // of a /* that has not ended; otherwise its `line` is 0
    bool semicolons;          // a spreadsheet has saved the file with semicolons as separators
    sb_writer rewritten;      // the current line, where it had to be changed
    SB_ARRAY(sb_csv_row) postponed;
    uint32_t postponed_taken;
} sb_csv_scanner;

// Set the first five fields, then call this until it returns false. Lines with no command are passed over.
bool sb_csv_next(sb_csv_scanner *scanner);

// The location of a byte of the current statement.
static inline sb_location sb_csv_at(const sb_csv_scanner *scanner, const char *at) {
    const sb_csv_row *row = &scanner->row;
    return (sb_location){scanner->lines.file, row->line, row->column + (uint32_t)(at - row->text.at)};
}
