// What goes into a release: the assets, the files that they use, and the documents that belong to those.
#include "pipeline/gather.h"

#include "base/encoding.h"
#include "base/number.h"
#include "base/unicode.h"
#include "formats/package/package_format.h"
#include "io/archive.h"
#include "pipeline/markup.h"
#include "pipeline/mentions.h"
#include "pipeline/parts.h"
#include "pipeline/paths.h"
#include "pipeline/release.h"

#include <stdlib.h>

// A source file, and its name in the pack.
typedef struct member {
    const char *path, *name;
} member;
typedef SB_ARRAY(member) member_list;

// ---- Choosing

static bool is_document(const char *name) {
    static const char *const starts[] = {"readme", "read me", "read_me", "licen", "copying", "credits", "notice"};
    const char *file = sb_path_name(name);
    if (*sb_path_extension(file) && !sb_has_extension(file, "txt md htm html pdf rtf rst doc docx odt 1st"))
        return false;
    for (size_t i = 0; i < SB_COUNT(starts); i++)
        if (sb_str_starts_nocase(sb_str_of(file), starts[i]))
            return true;
    return false;
}

static bool is_package_file(const sb_step *step, const char *name) {
    return step->kind == SB_STEP_ZIP && (!step->format || step->package_type) &&
           (sb_str_is_nocase(sb_str_of(name), "Package.xml") || sb_str_is_nocase(sb_str_of(name), "Package.png"));
}

static bool was_read(const sb_job *job, const sb_answer *answer) {
    return !job->record.skipped && answer->question == SB_ASK_READ && !sb_digest_equal(answer->digest, (sb_digest){0});
}

// Every file that the assets read below their own roots.
static member_list used_files(sb_arena *arena, const sb_stage *stage) {
    member_list used = {0};
    sb_map seen = {.arena = arena};
    SB_EACH (const sb_job, job, stage->jobs) {
        SB_EACH (const sb_answer, answer, job->record.answers) {
            const char *name = was_read(job, answer) ? sb_path_below(job->root, answer->path) : NULL;
            if (name && sb_map_get(&seen, sb_str_of(answer->path)) == SB_NONE)
                sb_map_put(&seen, sb_str_of(answer->path), SB_PUSH(arena, &used, (member){answer->path, name}));
        }
    }
    return used;
}

static sb_map folders_above(sb_arena *arena, const member_list *files) {
    sb_map folders = {.arena = arena};
    SB_EACH (const member, file, *files)
        for (const char *slash = file->path; (slash = strchr(slash, '/')); slash++)
            sb_map_put(&folders, sb_str_between(file->path, slash), 1);
    return folders;
}

static bool is_named(sb_arena *arena, const sb_step *step, const char *name) {
    SB_EACH (const sb_selection, selection, step->files)
        if (sb_selection_has(arena, selection, name))
            return true;
    return is_package_file(step, name);
}

static bool is_excluded(sb_arena *arena, const sb_pipeline_source *source, const sb_step *step, const char *name) {
    SB_EACH (const sb_selection, selection, step->files)
        if (sb_patterns_match(arena, &selection->exclude, name))
            return true;
    return sb_patterns_match(arena, &source->selection.exclude, name);
}

// A document counts if something in its folder, or below, is in the pack.
static member_list extra_files(sb_arena *arena, const sb_plan *plan, const sb_stage *stage) {
    member_list used = used_files(arena, stage), extras = {0};
    sb_map folders = folders_above(arena, &used);
    for (uint32_t s = 0; s < stage->step->sources.count; s++) {
        const sb_pipeline_source *source = &plan->pipeline->sources.at[stage->step->sources.at[s]];
        const sb_names *files = &plan->files[stage->step->sources.at[s]];
        for (uint32_t i = 0; i < files->count; i++) {
            const char *name = files->at[i];
            bool named = is_named(arena, stage->step, name);
            if (!named && (!is_document(name) || sb_patterns_match(arena, &source->selection.exclude, name)))
                continue;
            const char *path = sb_path_join(arena, source->root.path, name);
            if (named || !strchr(name, '/') || sb_map_get(&folders, sb_str_of(sb_path_folder(arena, path))) != SB_NONE)
                SB_PUSH(arena, &extras, (member){path, name});
        }
    }
    return extras;
}

// The images and sounds that a route or a panel in a zip of sources could name.
static member_list media_files(sb_arena *arena, const sb_plan *plan, const sb_step *step) {
    member_list media = {0};
    for (uint32_t s = 0; !step->format && step->files.count && s < step->sources.count; s++) {
        const sb_pipeline_source *source = &plan->pipeline->sources.at[step->sources.at[s]];
        const sb_names *files = &plan->files[step->sources.at[s]];
        for (uint32_t i = 0; i < files->count; i++) {
            const char *name = files->at[i];
            if (sb_has_extension(name, SB_MEDIA) && !is_excluded(arena, source, step, name))
                SB_PUSH(arena, &media, (member){sb_path_join(arena, source->root.path, name), name});
        }
    }
    return media;
}

sb_digest sb_pack_key(const sb_plan *plan, const sb_stage *stage) {
    const sb_manifest *m = &plan->pipeline->manifest;
    const char *const texts[] = {m->name, m->version, m->author, m->licence, m->description, stage->step->package_type};
    sb_digest key = plan->tool;
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        key = sb_digest_add_text(key, texts[i]);
    SB_EACH (const sb_job, job, stage->jobs)
        key = sb_digest_join(key, sb_digest_of_bytes(job->stored));
    sb_arena *scratch = sb_arena_child(plan->arena);
    member_list extras = extra_files(scratch, plan, stage), media = media_files(scratch, plan, stage->step);
    SB_EACH (const member, extra, extras)
        key = sb_digest_add_text(key, extra->path);
    SB_EACH (const member, file, media)
        key = sb_digest_add_text(sb_digest_add_text(key, NULL), file->path);
    sb_arena_free(scratch);
    return key;
}

// ---- Filling

typedef struct packer {
    sb_gathering *g;
    sb_outputs files;
    sb_map by_name;
    sb_names assets;
} packer;

// A name that is not UTF-8 comes from an old archive, and a release holds only UTF-8.
static void add_file(packer *p, const char *name, sb_bytes bytes) {
    name = sb_name_decode(p->g->arena, sb_str_of(name), SB_DEFAULT_ENCODING);
    uint32_t *slot = sb_map_slot(&p->by_name, sb_str_of(name));
    if (!sb_path_stays_inside(name))
        sb_fail(p->g->diags, SB_DIAG_BAD_PATH, SB_NOWHERE, "the name '%s' would lead out of the pack", name);
    else if (*slot == SB_NONE)
        *slot = SB_PUSH(p->g->arena, &p->files, (sb_output){name, bytes});
    else if (!sb_str_equal(sb_str_of_bytes(p->files.at[*slot].bytes), sb_str_of_bytes(bytes)))
        sb_fail(p->g->diags, SB_DIAG_DUPLICATE, SB_NOWHERE, "two different files would be called '%s'", name);
}

static void add_sources(packer *p, member_list members) {
    sb_gathering *g = p->g;
    sb_bytes bytes;
    SB_EACH (const member, m, members)
        if (strcmp(m->name, SB_MANIFEST_NAME) != 0 &&
            sb_files_read(&g->files, g->arena, m->path, &bytes, g->diags, SB_ERROR, SB_NOWHERE))
            add_file(p, m->name, bytes);
}

static void add_mentioned_media(packer *p, member_list extras) {
    sb_gathering *g = p->g;
    member_list media = media_files(g->arena, g->plan, g->stage->step), wanted = {0};
    sb_map mentioned = {.arena = g->arena, .ignore_case = true};
    for (uint32_t i = 0; media.count && i < extras.count; i++)
        sb_mentions_add(&mentioned, g->files.disk, extras.at[i].path);
    SB_EACH (const member, file, media)
        if (sb_is_mentioned(&mentioned, g->files.disk, file->path))
            SB_PUSH(g->arena, &wanted, *file);
    add_sources(p, wanted);
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const sb_output *)a)->path, ((const sb_output *)b)->path);
}

static sb_bytes seal(packer *p) {
    if (p->files.count)
        qsort(p->files.at, p->files.count, sizeof *p->files.at, by_path);
    return sb_manifest_write(p->g->arena, &p->g->plan->pipeline->manifest, &p->assets, &p->files);
}

// ---- Packages

static bool make_package(packer *p, sb_bytes *bytes) {
    sb_gathering *g = p->g;
    SB_ARRAY(sb_chunks) parts = {0};
    bool sound = true;
    SB_EACH (sb_job, job, g->stage->jobs) {
        sb_outputs pieces;
        sb_chunks chunks;
        if (job->record.skipped || !sb_gather_products(g, job, &pieces))
            continue;
        sound &= sb_part_join(g->arena, &pieces, &chunks);
        SB_PUSH(g->arena, &parts, chunks);
        SB_PUSH(g->arena, &p->assets, sb_utf8_repair(g->arena, sb_str_of(job->name)));
    }
    if (g->lacking)
        return false;
    if (!parts.count)
        return sb_fail(g->diags, SB_DIAG_NOT_AN_ASSET, SB_NOWHERE, "there is no asset to put in this package");
    sb_bytes manifest = seal(p);
    sb_output extra[] = {{SB_TAG_MANIFEST, manifest}, {SB_TAG_FILES, sb_release_files_write(g->arena, &p->files)}};
    sb_outputs extras = {extra, p->files.count ? 2 : 1};
    sb_options options = {.threads = g->threads, .memo = &g->cache->memo};
    *bytes = sound ? sb_package_link(g->arena, parts.at, parts.count, &extras, &options) : (sb_bytes){0};
    return bytes->count || sb_fail(g->diags, SB_DIAG_DAMAGED, SB_NOWHERE,
                                   "the cache holds parts that are no packages; --prune 0 empties it");
}

// ---- Zips

// OpenBVE takes a package with a known GUID for an update, so this one depends on the name and the author alone.
static sb_bytes describe_for_openbve(sb_arena *arena, const sb_manifest *m, const char *type) {
    const char *id = sb_digest_text(arena, sb_digest_add_text(sb_digest_add_text((sb_digest){0}, m->name), m->author));
    int64_t numbers[4] = {m->version ? 0 : 1};
    sb_str rest = sb_str_of(m->version ? m->version + strcspn(m->version, "0123456789") : ""), part;
    for (size_t i = 0; i < SB_COUNT(numbers) && rest.size; i++) {
        sb_str_cut(&rest, '.', &part);
        sb_integer_scan(part, &numbers[i]);
    }
    sb_writer out = {.arena = arena};
    sb_put_text(&out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<openBVE>\n  <Package>\n");
    sb_print(&out, "    <Name>%s</Name>\n", sb_markup_text(arena, m->name));
    sb_print(&out, "    <Author>%s</Author>\n", sb_markup_text(arena, m->author));
    sb_print(&out, "    <GUID>%.8s-%.4s-%.4s-%.4s-%s</GUID>\n", id, id + 8, id + 12, id + 16, id + 20);
    sb_print(&out, "    <PackageType>%s</PackageType>\n", type);
    sb_print(&out, "    <Description>%s</Description>\n", sb_markup_text(arena, m->description));
    sb_print(&out, "    <PackageVersion>%d.%d.%d.%d</PackageVersion>\n", (int)numbers[0], (int)numbers[1],
             (int)numbers[2], (int)numbers[3]);
    sb_put_text(&out, "  </Package>\n</openBVE>\n");
    return out.bytes;
}

static bool has_package_xml(const packer *p) {
    SB_EACH (const sb_output, file, p->files)
        if (sb_str_is_nocase(sb_str_of(file->path), "Package.xml"))
            return true;
    return false;
}

// Such a file has no place in the zip, and whoever installs that will lack it.
static void warn_of_files_outside(const sb_gathering *g) {
    sb_map told = {.arena = g->arena};
    SB_EACH (const sb_job, job, g->stage->jobs) {
        SB_EACH (const sb_answer, answer, job->record.answers) {
            sb_str path = sb_str_of(answer->path);
            if (!was_read(job, answer) || sb_path_below(job->root, path.at) || sb_map_get(&told, path) != SB_NONE)
                continue;
            sb_map_put(&told, path, 1);
            sb_warn(g->diags, SB_DIAG_MISSING_FILE, sb_in_file(g->stage->step->to),
                    "'%s' uses '%s', which lies outside its source's root and is not in the zip; choose a root that "
                    "holds both",
                    job->name, path.at);
        }
    }
}

static bool make_zip(packer *p, sb_bytes *bytes) {
    sb_gathering *g = p->g;
    const sb_step *step = g->stage->step;
    SB_EACH (sb_job, job, g->stage->jobs) {
        sb_outputs products;
        if (job->record.skipped || !sb_gather_products(g, job, &products))
            continue;
        SB_EACH (const sb_output, product, products)
            add_file(p, product->path, product->bytes);
        const char *name = products.count ? products.at[0].path : job->name;
        SB_PUSH(g->arena, &p->assets, sb_name_decode(g->arena, sb_str_of(name), SB_DEFAULT_ENCODING));
    }
    if (g->lacking)
        return false;
    if (!step->format) {
        add_sources(p, used_files(g->arena, g->stage));
        warn_of_files_outside(g);
    }
    if (step->package_type && !has_package_xml(p))
        add_file(p, "Package.xml", describe_for_openbve(g->arena, &g->plan->pipeline->manifest, step->package_type));
    add_file(p, SB_MANIFEST_NAME, seal(p));
    return sb_zip_write(g->arena, step->to, &p->files, bytes, g->diags);
}

bool sb_pack_make(sb_gathering *g, sb_bytes *bytes) {
    packer p = {g, .by_name.arena = g->arena};
    member_list extras = extra_files(g->arena, g->plan, g->stage);
    add_sources(&p, extras);
    add_mentioned_media(&p, extras);
    return g->stage->step->kind == SB_STEP_ZIP ? make_zip(&p, bytes) : make_package(&p, bytes);
}
