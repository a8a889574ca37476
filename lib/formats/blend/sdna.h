// A .blend file as structs whose fields are found by name, through the catalogue (SDNA) that the file carries.
//
// No accessor fails on bad data: a missing field reads as 0, and a dangling pointer gives the empty record, every field
// of which is missing.
#pragma once

#include "base/diag.h"
#include "base/map.h"

typedef struct sb_sdna_file sb_sdna_file;
typedef struct sb_sdna_struct sb_sdna_struct;

// A struct in the file, with those that follow it in its block.
typedef struct sb_sdna_record {
    sb_sdna_file *file;
    const sb_sdna_struct *type; // NULL in the empty record
    const uint8_t *at;
    uint32_t size; // up to the end of the block
} sb_sdna_record;

typedef SB_ARRAY(sb_sdna_record) sb_records;

typedef struct sb_sdna_block {
    char code[5];
    uint32_t type;
    const uint8_t *at;
    uint32_t size;
} sb_sdna_block;

struct sb_sdna_file {
    sb_arena *arena;
    const char *path;
    sb_bytes bytes; // unpacked
    uint32_t pointer_size;
    bool big_endian;
    uint32_t version, subversion; // 279 for 2.79
    sb_sdna_record globals;
    SB_ARRAY(sb_sdna_block) blocks;
    sb_map addresses; // to blocks
    SB_ARRAY(sb_sdna_struct) structs;
    uint64_t steps_left;
    bool tangled; // the step budget ran out, or a list is circular
};

typedef struct sb_sdna_fault {
    sb_code code;
    size_t offset;
    const char *message;
} sb_sdna_fault;

// Opens a plain or gzipped file from a Blender before 2.80. Returns NULL with the reason in `fault`.
sb_sdna_file *sb_sdna_open(sb_arena *arena, const char *path, sb_bytes bytes, sb_sdna_fault *fault);

// The first struct of each block with that code, such as "OB".
sb_records sb_sdna_all(sb_sdna_file *file, const char *code);

// Charges one step along a list or an array to the file's budget. In a damaged file everything may share one long list,
// so the budget is in proportion to the file's size. Returns false once the file is `tangled`.
bool sb_sdna_step(sb_sdna_file *file);

bool sb_record_is(sb_sdna_record record, const char *type);
bool sb_record_has(sb_sdna_record record, const char *name);
// The record's location in the unpacked file.
sb_location sb_record_place(sb_sdna_record record);
// The number of structs from this one to the end of its block, and one of them by index, which is empty past the last.
uint32_t sb_record_count(sb_sdna_record record);
sb_sdna_record sb_record_item(sb_sdna_record record, uint32_t index);

// An element of a field of any numeric type; `char` is unsigned. What is not finite reads as 0.
double sb_record_number_at(sb_sdna_record record, const char *name, uint32_t index);
double sb_record_number(sb_sdna_record record, const char *name);
int64_t sb_record_integer(sb_sdna_record record, const char *name);
// A `char` array, or the block that a `char` pointer leads to, as UTF-8.
SB_NEVER_NULL const char *sb_record_text(sb_sdna_record record, const char *name);
// The bytes of the block that a pointer leads to.
sb_bytes sb_record_bytes(sb_sdna_record record, const char *name);
// One of the floats in such bytes, which must have it.
double sb_sdna_float(const sb_sdna_file *file, sb_bytes bytes, uint32_t index);

// A struct inside this one, or the one that a pointer leads to.
sb_sdna_record sb_record_part(sb_sdna_record record, const char *name);
// The target of one element of an array of pointers. The field may be that array, or point to it.
sb_sdna_record sb_record_pointee(sb_sdna_record record, const char *name, uint32_t index);
// The elements of a ListBase.
sb_records sb_record_list(sb_sdna_record record, const char *name);
