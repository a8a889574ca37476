// A record: all that one job learnt of the files, and all that it made. It stands for the job while what it learnt
// still holds.
#pragma once

#include "io/tree.h"
#include "pipeline/fields.h"
#include "simbake/simbake.h"

typedef enum sb_question { SB_ASK_KIND, SB_ASK_MATCH, SB_ASK_LIST, SB_ASK_READ, SB_ASK_COUNT } sb_question;

// One call to an sb_disk, and a digest of its answer.
typedef struct sb_answer {
    sb_question question;
    const char *path;
    sb_digest digest;
} sb_answer;

typedef struct sb_product {
    const char *name;
    sb_digest digest;
    uint32_t size;
} sb_product;

typedef struct sb_record {
    SB_ARRAY(sb_answer) answers;
    SB_ARRAY(sb_product) products; // the main one first
    SB_ARRAY(sb_diag) diags;
    bool skipped; // the file is no asset
    uint64_t bytes_read;
    sb_summary summary;
} sb_record;

// A disk that passes every call on to a tree, and notes each answer in `record`. In a build it hides the files'
// times and real paths: no output may depend on those.
typedef struct sb_recorder {
    sb_disk disk;
    sb_arena *arena;
    sb_tree *tree;
    sb_record *record;
    sb_map asked[SB_ASK_COUNT];
} sb_recorder;

SB_NEVER_NULL sb_recorder *sb_recorder_new(sb_arena *arena, sb_tree *tree, sb_record *record);

// The first answer that the tree would now give otherwise, or NULL. It asks every question, so that the tree's stamps
// cover the record.
const sb_answer *sb_record_outdated(const sb_record *record, sb_tree *tree);
// Says what has happened to an outdated answer: "'a.png' has appeared".
SB_NEVER_NULL const char *sb_answer_explain(sb_arena *arena, const sb_answer *answer, sb_tree *tree);

// The file that the job read, or looked for and found, or NULL. A reader looks up what the simulator needs even where
// it has no use for the content, as with a timetable or a script.
const char *sb_answer_file(sb_arena *arena, const sb_answer *answer, const sb_disk *disk);

bool sb_record_has_warning(const sb_record *record);

void sb_record_write(sb_writer *out, const sb_record *record);
// The record's text points into `bytes`. Returns false if they are damaged.
bool sb_record_read(sb_arena *arena, sb_bytes bytes, sb_record *record);
