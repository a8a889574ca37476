#include "pipeline/record.h"

#include "pipeline/paths.h"

bool sb_record_has_warning(const sb_record *record) {
    SB_EACH (const sb_diag, diag, record->diags)
        if (diag->severity == SB_WARNING)
            return true;
    return false;
}

// ---- Answers. Zeros mean that there was nothing to be had.

static const sb_digest nothing = {0};

static sb_digest digest_of_kind(sb_file_kind kind) {
    return (sb_digest){.low = kind};
}

static sb_digest digest_of_match(const char *name) {
    return name ? sb_digest_of(name, strlen(name)) : nothing;
}

static sb_digest digest_of_names(const sb_names *names) {
    sb_digest digest = {.low = 1};
    for (uint32_t i = 0; i < names->count; i++)
        digest = sb_digest_add_text(digest, names->at[i]);
    return digest;
}

static sb_digest ask_again(sb_tree *tree, const sb_answer *answer) {
    const sb_disk *disk = &tree->disk;
    const char *path = answer->path;
    sb_names names;
    switch (answer->question) {
    case SB_ASK_KIND: return digest_of_kind(disk->kind(disk, path));
    case SB_ASK_MATCH: return digest_of_match(disk->match(disk, sb_path_folder(tree->arena, path), sb_path_name(path)));
    case SB_ASK_LIST: return disk->list(disk, tree->arena, path, &names) ? nothing : digest_of_names(&names);
    default: return sb_tree_missing_root(tree, path) ? nothing : sb_tree_digest(tree, path);
    }
}

const sb_answer *sb_record_outdated(const sb_record *record, sb_tree *tree) {
    const sb_answer *first = NULL;
    SB_EACH (const sb_answer, answer, record->answers)
        if (!sb_digest_equal(ask_again(tree, answer), answer->digest) && !first)
            first = answer;
    return first;
}

const char *sb_answer_explain(sb_arena *arena, const sb_answer *answer, sb_tree *tree) {
    const char *change = "has changed";
    if (sb_digest_equal(answer->digest, nothing))
        change = "has appeared";
    else if (sb_digest_equal(ask_again(tree, answer), nothing))
        change = sb_tree_missing_root(tree, answer->path) ? "is now outside the roots" : "is gone";
    return sb_sprintf(arena, "'%s' %s", sb_workspace_path(arena, tree->workspace, answer->path), change);
}

const char *sb_answer_file(sb_arena *arena, const sb_answer *answer, const sb_disk *disk) {
    const char *path = answer->path;
    if (answer->question == SB_ASK_LIST || sb_digest_equal(answer->digest, nothing))
        return NULL;
    if (answer->question == SB_ASK_MATCH) {
        const char *folder = sb_path_folder(arena, path), *name = disk->match(disk, folder, sb_path_name(path));
        path = name ? sb_path_join(arena, folder, name) : NULL;
    }
    return path && disk->kind(disk, path) == SB_FILE_PLAIN ? path : NULL;
}

// ---- Recording

// Returns whether the question is new.
static bool note(const sb_disk *disk, sb_question question, const char *path, sb_digest digest) {
    sb_recorder *r = (sb_recorder *)disk;
    uint32_t *index = sb_map_slot(&r->asked[question], sb_str_of(path));
    bool is_new = *index == SB_NONE;
    // A file that gave two answers keeps both, and so the record can never hold.
    if (is_new || !sb_digest_equal(r->record->answers.at[*index].digest, digest))
        *index = SB_PUSH(r->arena, &r->record->answers, (sb_answer){question, sb_copy(r->arena, path), digest});
    return is_new;
}

static const sb_disk *under(const sb_disk *disk) {
    return &((const sb_recorder *)disk)->tree->disk;
}

static sb_file_kind recorded_kind(const sb_disk *disk, const char *path) {
    sb_file_kind kind = under(disk)->kind(under(disk), path);
    note(disk, SB_ASK_KIND, path, digest_of_kind(kind));
    return kind;
}

static const char *recorded_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    const char *error = under(disk)->list(under(disk), arena, folder, names);
    note(disk, SB_ASK_LIST, folder, error ? nothing : digest_of_names(names));
    return error;
}

static const char *recorded_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    const char *error = under(disk)->read(under(disk), arena, path, bytes);
    if (note(disk, SB_ASK_READ, path, error ? nothing : sb_digest_of_bytes(*bytes)) && !error)
        ((const sb_recorder *)disk)->record->bytes_read += bytes->count;
    return error;
}

static const char *recorded_match(const sb_disk *disk, const char *folder, const char *name) {
    const char *found = under(disk)->match(under(disk), folder, name);
    note(disk, SB_ASK_MATCH, sb_path_join(((const sb_recorder *)disk)->arena, folder, name), digest_of_match(found));
    return found;
}

static double passed_modified_s(const sb_disk *disk, const char *path) {
    return under(disk)->modified_s(under(disk), path);
}

static const char *passed_real_path(const sb_disk *disk, sb_arena *arena, const char *path) {
    return under(disk)->real_path(under(disk), arena, path);
}

static const char *passed_refusal(const sb_disk *disk, sb_arena *arena, const char *path) {
    return under(disk)->refusal(under(disk), arena, path);
}

sb_recorder *sb_recorder_new(sb_arena *arena, sb_tree *tree, sb_record *record) {
    sb_recorder *r = SB_NEW(arena, sb_recorder, 1);
    bool reproducible = tree->workspace->reproducible;
    sb_disk disk = {.kind = recorded_kind,
                    .list = recorded_list,
                    .read = recorded_read,
                    .match = recorded_match,
                    .modified_s = reproducible ? NULL : passed_modified_s,
                    .real_path = reproducible ? NULL : passed_real_path,
                    .refusal = passed_refusal};
    *r = (sb_recorder){.disk = disk, .arena = arena, .tree = tree, .record = record};
    for (size_t i = 0; i < SB_ASK_COUNT; i++)
        r->asked[i].arena = arena;
    return r;
}

// ---- As bytes

static void put_diag(sb_writer *out, const sb_diag *diag) {
    const char *const texts[] = {diag->code, diag->where.file, diag->message, diag->node, diag->feature};
    const uint32_t numbers[] = {diag->severity, diag->where.line, diag->where.column, diag->count};
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        sb_put_terminated(out, texts[i]);
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        sb_put_varint(out, numbers[i]);
}

static sb_diag take_diag(sb_reader *in) {
    sb_diag diag;
    uint32_t severity;
    const char **const texts[] = {&diag.code, &diag.where.file, &diag.message, &diag.node, &diag.feature};
    uint32_t *const numbers[] = {&severity, &diag.where.line, &diag.where.column, &diag.count};
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        *texts[i] = sb_take_terminated(in);
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        *numbers[i] = (uint32_t)sb_take_varint(in);
    diag.severity = (sb_severity)SB_MIN(severity, SB_ERROR);
    if (!*diag.feature)
        diag.node = diag.feature = NULL;
    return diag;
}

void sb_record_write(sb_writer *out, const sb_record *record) {
    sb_put_varint(out, record->answers.count);
    SB_EACH (const sb_answer, answer, record->answers) {
        sb_put_u8(out, (uint8_t)answer->question);
        sb_put_terminated(out, answer->path);
        sb_put_digest(out, answer->digest);
    }
    sb_put_varint(out, record->products.count);
    SB_EACH (const sb_product, product, record->products) {
        sb_put_terminated(out, product->name);
        sb_put_digest(out, product->digest);
        sb_put_u32(out, product->size);
    }
    sb_put_varint(out, record->diags.count);
    SB_EACH (const sb_diag, diag, record->diags)
        put_diag(out, diag);
    const sb_summary *s = &record->summary;
    const uint64_t numbers[] = {record->skipped, record->bytes_read, s->nodes, s->triangles, s->images, s->drivers};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        sb_put_varint(out, numbers[i]);
    for (size_t i = 0; i < SB_COUNT(s->baked); i++)
        sb_put_varint(out, s->baked[i]);
}

bool sb_record_read(sb_arena *arena, sb_bytes bytes, sb_record *record) {
    sb_reader reader = sb_reader_of(bytes), *in = &reader;
    *record = (sb_record){0};
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_answer answer = {.question = (sb_question)(sb_take_u8(in) % SB_ASK_COUNT)};
        answer.path = sb_take_terminated(in);
        answer.digest = sb_take_digest(in);
        SB_PUSH(arena, &record->answers, answer);
    }
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_product product = {.name = sb_take_terminated(in)};
        product.digest = sb_take_digest(in);
        product.size = sb_take_u32(in);
        in->failed |= !sb_path_stays_inside(product.name);
        SB_PUSH(arena, &record->products, product);
    }
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--)
        SB_PUSH(arena, &record->diags, take_diag(in));
    record->skipped = sb_take_varint(in);
    sb_summary *s = &record->summary;
    uint64_t *const numbers[] = {&record->bytes_read, &s->nodes, &s->triangles, &s->images, &s->drivers};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        *numbers[i] = sb_take_varint(in);
    for (size_t i = 0; i < SB_COUNT(s->baked); i++)
        s->baked[i] = (uint32_t)sb_take_varint(in);
    return !in->failed && !sb_reader_left(in);
}
