#include "pipeline/job_result.h"

#include "base/path.h"

bool sb_job_result_has_warning(const sb_job_result *result) {
    SB_EACH (const sb_diag, diag, result->diags)
        if (diag->severity == SB_WARNING)
            return true;
    return false;
}

// ---- Dependencies. A digest of zeros means that the file was missing or unreadable.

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

static sb_digest current_digest(sb_tree *tree, const sb_dependency *dependency) {
    const sb_disk *disk = &tree->disk;
    const char *path = dependency->path;
    sb_names names;
    switch (dependency->kind) {
    case SB_DEPENDENCY_EXISTENCE: return digest_of_kind(disk->kind(disk, path));
    case SB_DEPENDENCY_SPELLING:
        return digest_of_match(disk->match(disk, sb_path_folder(tree->arena, path), sb_path_name(path)));
    case SB_DEPENDENCY_LISTING: return disk->list(disk, tree->arena, path, &names) ? nothing : digest_of_names(&names);
    default: return sb_tree_missing_root(tree, path) ? nothing : sb_tree_digest(tree, path);
    }
}

const sb_dependency *sb_first_changed_dependency(const sb_job_result *result, sb_tree *tree) {
    const sb_dependency *first = NULL;
    SB_EACH (const sb_dependency, dependency, result->dependencies)
        if (!sb_digest_equal(current_digest(tree, dependency), dependency->digest) && !first)
            first = dependency;
    return first;
}

const char *sb_dependency_explain(sb_arena *arena, const sb_dependency *dependency, sb_tree *tree) {
    const char *change = "has changed";
    if (sb_digest_equal(dependency->digest, nothing))
        change = "has appeared";
    else if (sb_digest_equal(current_digest(tree, dependency), nothing))
        change = sb_tree_missing_root(tree, dependency->path) ? "is now outside the roots" : "is gone";
    return sb_sprintf(arena, "'%s' %s", sb_workspace_path(arena, tree->workspace, dependency->path), change);
}

const char *sb_dependency_file(sb_arena *arena, const sb_dependency *dependency, const sb_disk *disk) {
    const char *path = dependency->path;
    if (dependency->kind == SB_DEPENDENCY_LISTING || sb_digest_equal(dependency->digest, nothing))
        return NULL;
    if (dependency->kind == SB_DEPENDENCY_SPELLING) {
        const char *folder = sb_path_folder(arena, path), *name = disk->match(disk, folder, sb_path_name(path));
        path = name ? sb_path_join(arena, folder, name) : NULL;
    }
    return path && disk->kind(disk, path) == SB_FILE_PLAIN ? path : NULL;
}

// ---- Tracking

// Returns whether the dependency is new.
static bool add_dependency(const sb_disk *disk, sb_dependency_kind kind, const char *path, sb_digest digest) {
    sb_dependency_tracker *t = (sb_dependency_tracker *)disk;
    uint32_t *index = sb_map_slot(&t->index_of[kind], sb_str_of(path));
    bool is_new = *index == SB_NONE;
    // A file that changed during the job gets both digests, so the result is never taken for up to date.
    if (is_new || !sb_digest_equal(t->result->dependencies.at[*index].digest, digest))
        *index = SB_PUSH(t->arena, &t->result->dependencies, (sb_dependency){kind, sb_copy(t->arena, path), digest});
    return is_new;
}

static const sb_disk *inner_disk(const sb_disk *disk) {
    return &((const sb_dependency_tracker *)disk)->tree->disk;
}

static sb_file_kind tracked_kind(const sb_disk *disk, const char *path) {
    sb_file_kind kind = inner_disk(disk)->kind(inner_disk(disk), path);
    add_dependency(disk, SB_DEPENDENCY_EXISTENCE, path, digest_of_kind(kind));
    return kind;
}

static const char *tracked_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    const char *error = inner_disk(disk)->list(inner_disk(disk), arena, folder, names);
    add_dependency(disk, SB_DEPENDENCY_LISTING, folder, error ? nothing : digest_of_names(names));
    return error;
}

static const char *tracked_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    const char *error = inner_disk(disk)->read(inner_disk(disk), arena, path, bytes);
    if (add_dependency(disk, SB_DEPENDENCY_CONTENT, path, error ? nothing : sb_digest_of_bytes(*bytes)) && !error)
        ((const sb_dependency_tracker *)disk)->result->bytes_read += bytes->count;
    return error;
}

static const char *tracked_match(const sb_disk *disk, const char *folder, const char *name) {
    const char *found = inner_disk(disk)->match(inner_disk(disk), folder, name);
    add_dependency(disk, SB_DEPENDENCY_SPELLING,
                   sb_path_join(((const sb_dependency_tracker *)disk)->arena, folder, name), digest_of_match(found));
    return found;
}

static double passed_modified_s(const sb_disk *disk, const char *path) {
    return inner_disk(disk)->modified_s(inner_disk(disk), path);
}

static const char *passed_real_path(const sb_disk *disk, sb_arena *arena, const char *path) {
    return inner_disk(disk)->real_path(inner_disk(disk), arena, path);
}

static const char *passed_refusal(const sb_disk *disk, sb_arena *arena, const char *path) {
    return inner_disk(disk)->refusal(inner_disk(disk), arena, path);
}

sb_dependency_tracker *sb_dependency_tracker_new(sb_arena *arena, sb_tree *tree, sb_job_result *result) {
    sb_dependency_tracker *t = SB_NEW(arena, sb_dependency_tracker, 1);
    bool reproducible = tree->workspace->reproducible;
    sb_disk disk = {.kind = tracked_kind,
                    .list = tracked_list,
                    .read = tracked_read,
                    .match = tracked_match,
                    .modified_s = reproducible ? NULL : passed_modified_s,
                    .real_path = reproducible ? NULL : passed_real_path,
                    .refusal = passed_refusal};
    *t = (sb_dependency_tracker){.disk = disk, .arena = arena, .tree = tree, .result = result};
    for (size_t i = 0; i < SB_DEPENDENCY_KIND_COUNT; i++)
        t->index_of[i].arena = arena;
    return t;
}

// ---- Serialising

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

void sb_job_result_write(sb_writer *out, const sb_job_result *result) {
    sb_put_varint(out, result->dependencies.count);
    SB_EACH (const sb_dependency, dependency, result->dependencies) {
        sb_put_u8(out, (uint8_t)dependency->kind);
        sb_put_terminated(out, dependency->path);
        sb_put_digest(out, dependency->digest);
    }
    sb_put_varint(out, result->products.count);
    SB_EACH (const sb_product, product, result->products) {
        sb_put_terminated(out, product->name);
        sb_put_digest(out, product->digest);
        sb_put_u32(out, product->size);
    }
    sb_put_varint(out, result->diags.count);
    SB_EACH (const sb_diag, diag, result->diags)
        put_diag(out, diag);
    const sb_summary *s = &result->summary;
    const uint64_t numbers[] = {result->skipped, result->bytes_read, s->nodes,         s->triangles,
                                s->images,       s->drivers,         s->steps[0],      s->steps[1],
                                s->draws[0],     s->draws[1],        s->data_bytes[0], s->data_bytes[1]};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        sb_put_varint(out, numbers[i]);
    for (size_t i = 0; i < SB_COUNT(s->baked); i++)
        sb_put_varint(out, s->baked[i]);
}

bool sb_job_result_read(sb_arena *arena, sb_bytes bytes, sb_job_result *result) {
    sb_reader reader = sb_reader_of(bytes), *in = &reader;
    *result = (sb_job_result){0};
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_dependency dependency = {.kind = (sb_dependency_kind)(sb_take_u8(in) % SB_DEPENDENCY_KIND_COUNT)};
        dependency.path = sb_take_terminated(in);
        dependency.digest = sb_take_digest(in);
        SB_PUSH(arena, &result->dependencies, dependency);
    }
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_product product = {.name = sb_take_terminated(in)};
        product.digest = sb_take_digest(in);
        product.size = sb_take_u32(in);
        in->failed |= !sb_path_stays_inside(product.name);
        SB_PUSH(arena, &result->products, product);
    }
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--)
        SB_PUSH(arena, &result->diags, take_diag(in));
    result->skipped = sb_take_varint(in);
    sb_summary *s = &result->summary;
    uint64_t *const numbers[] = {&result->bytes_read, &s->nodes,         &s->triangles,    &s->images,
                                 &s->drivers,         &s->steps[0],      &s->steps[1],     &s->draws[0],
                                 &s->draws[1],        &s->data_bytes[0], &s->data_bytes[1]};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        *numbers[i] = sb_take_varint(in);
    for (size_t i = 0; i < SB_COUNT(s->baked); i++)
        s->baked[i] = (uint32_t)sb_take_varint(in);
    return !in->failed && !sb_reader_left(in);
}
