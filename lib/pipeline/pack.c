// Makes a release, a package or a zip, of what its jobs made and of its source files.
#include "pipeline/gather.h"

#include "base/encoding.h"
#include "base/unicode.h"
#include "formats/openbve/installer/installer.h"
#include "formats/package/package_format.h"
#include "io/archive.h"
#include "pipeline/pack_files.h"
#include "pipeline/parts.h"
#include "pipeline/release.h"

#include <stdlib.h>

// ---- What a pack depends on

static bool have_same_sources(const sb_step *a, const sb_step *b) {
    return a->sources.count == b->sources.count &&
           memcmp(a->sources.at, b->sources.at, a->sources.count * sizeof *a->sources.at) == 0;
}

// OpenBVE takes a package with a known GUID for an update, so the version and the zip's name have no part in it.
static sb_bve_package openbve_package(sb_arena *arena, const sb_pipeline *pipeline, const sb_step *step) {
    const sb_manifest *m = &pipeline->manifest;
    sb_bve_package package = {.type = step->package_type,
                              .name = m->name,
                              .author = m->author,
                              .description = m->description,
                              .version = m->version,
                              .root = pipeline->sources.at[step->sources.at[0]].root.path,
                              .where = sb_in_file(step->to)};
    if (sb_is_archive(package.root))
        package.root = sb_archive_stem(arena, package.root);
    uint32_t variant = 0;
    SB_EACH (const sb_step, other, pipeline->steps) {
        if (other == step || !other->package_type)
            continue;
        package.has_siblings = true;
        variant +=
            other < step && strcmp(other->package_type, step->package_type) == 0 && have_same_sources(other, step);
    }
    package.is_variant = variant > 0;
    sb_digest id = sb_digest_add_text(sb_digest_add_text((sb_digest){0}, m->name), m->author);
    for (uint32_t i = 0; package.has_siblings && i < step->sources.count; i++)
        id = sb_digest_add_text(
            id, sb_sprintf(arena, "%s %s %u", pipeline->sources.at[step->sources.at[i]].id, package.type, variant));
    package.guid = step->guid ? step->guid : sb_bve_guid(arena, id);
    return package;
}

sb_digest sb_pack_key(const sb_plan *plan, const sb_target *target) {
    const sb_manifest *m = &plan->pipeline->manifest;
    sb_arena *scratch = sb_arena_child(plan->arena);
    sb_bve_package package =
        target->step->package_type ? openbve_package(scratch, plan->pipeline, target->step) : (sb_bve_package){0};
    const char *const texts[] = {m->name,        m->version,   m->author,   m->licence,
                                 m->description, package.type, package.guid};
    sb_digest key = sb_digest_join(plan->tool, (sb_digest){.low = package.has_siblings, .high = package.is_variant});
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        key = sb_digest_add_text(key, texts[i]);
    SB_EACH (const sb_job, job, target->jobs)
        key = sb_digest_join(key, sb_digest_of_bytes(job->stored));
    sb_pack_files members = sb_pack_choose_files(scratch, plan, target, NULL);
    SB_EACH (const sb_pack_file, member, members)
        key = sb_digest_join(sb_digest_add_text(key, member->path), (sb_digest){.low = member->is_needed});
    sb_arena_free(scratch);
    return key;
}

// ---- Filling

typedef struct packer {
    sb_gathering *g;
    sb_outputs files;
    sb_map by_name; // to an index into `files`
    sb_map needed;  // the names of the files that assets use
    sb_names assets;
} packer;

// A name that is not UTF-8 comes from an old archive, and a release holds only UTF-8.
static void add_file(packer *p, const char *name, sb_bytes bytes, bool is_needed) {
    name = sb_name_decode(p->g->arena, sb_str_of(name), SB_DEFAULT_ENCODING);
    if (is_needed)
        sb_map_put(&p->needed, sb_str_of(name), 1);
    uint32_t *slot = sb_map_slot(&p->by_name, sb_str_of(name));
    if (!sb_path_stays_inside(name))
        sb_fail(p->g->diags, SB_DIAG_BAD_PATH, SB_NOWHERE, "the name '%s' would lead out of the pack", name);
    else if (*slot == SB_NONE)
        *slot = SB_PUSH(p->g->arena, &p->files, (sb_output){.path = name, .bytes = bytes});
    else if (!sb_str_equal(sb_str_of_bytes(p->files.at[*slot].bytes), sb_str_of_bytes(bytes)))
        sb_fail(p->g->diags, SB_DIAG_DUPLICATE, SB_NOWHERE, "two different files would be called '%s'", name);
}

static void add_sources(packer *p) {
    sb_gathering *g = p->g;
    sb_pack_files members = sb_pack_choose_files(g->arena, g->plan, g->target, g->diags);
    sb_bytes bytes;
    SB_EACH (const sb_pack_file, member, members)
        if (sb_files_read(&g->files, g->arena, member->path, &bytes, g->diags, SB_ERROR, SB_NOWHERE))
            add_file(p, member->name, bytes, member->is_needed);
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const sb_output *)a)->path, ((const sb_output *)b)->path);
}

static sb_bytes write_manifest(packer *p) {
    if (p->files.count)
        qsort(p->files.at, p->files.count, sizeof *p->files.at, by_path);
    return sb_manifest_write(p->g->arena, &p->g->plan->pipeline->manifest, &p->assets, &p->files);
}

// ---- Packages

static bool make_package(packer *p, sb_bytes *bytes) {
    sb_gathering *g = p->g;
    SB_ARRAY(sb_chunks) parts = {0};
    bool is_intact = true;
    SB_EACH (sb_job, job, g->target->jobs) {
        sb_outputs pieces;
        sb_chunks chunks;
        if (job->result.skipped || !sb_gather_products(g, job, &pieces))
            continue;
        is_intact &= sb_part_join(g->arena, &pieces, &chunks);
        SB_PUSH(g->arena, &parts, chunks);
        SB_PUSH(g->arena, &p->assets, sb_utf8_repair(g->arena, sb_str_of(job->name)));
    }
    if (g->has_lost_products)
        return false;
    if (!parts.count)
        return sb_fail(g->diags, SB_DIAG_NOT_AN_ASSET, SB_NOWHERE, "there is no asset to put in this package");
    sb_bytes manifest = write_manifest(p);
    sb_output extra[] = {{SB_TAG_MANIFEST, manifest}, {SB_TAG_FILES, sb_release_files_write(g->arena, &p->files)}};
    sb_outputs extras = {extra, p->files.count ? 2 : 1};
    sb_options options = {.threads = g->threads, .memo = &g->cache->memo};
    *bytes = is_intact ? sb_package_link(g->arena, parts.at, parts.count, &extras, &options) : (sb_bytes){0};
    return bytes->count || sb_fail(g->diags, SB_DIAG_DAMAGED, SB_NOWHERE,
                                   "the cache holds parts that are no packages; --prune 0 empties it");
}

// ---- Zips

// Moves the files to where OpenBVE wants them. Returns the folder for the manifest.
static const char *lay_out_for_openbve(packer *p) {
    sb_gathering *g = p->g;
    sb_bve_package package = openbve_package(g->arena, g->plan->pipeline, g->target->step);
    sb_bve_members members = {0};
    SB_EACH (const sb_output, file, p->files)
        SB_PUSH(g->arena, &members,
                (sb_bve_member){.name = file->path,
                                .bytes = file->bytes,
                                .is_needed = sb_map_get(&p->needed, sb_str_of(file->path)) != SB_NONE});
    const char *folder = sb_bve_package_make(g->arena, &package, &members, g->diags);
    for (uint32_t i = 0; i < p->assets.count; i++) {
        uint32_t index = sb_map_get(&p->by_name, sb_str_of(p->assets.at[i]));
        if (index != SB_NONE && members.at[index].installed)
            p->assets.at[i] = members.at[index].installed;
    }
    p->files = (sb_outputs){0};
    p->by_name = (sb_map){.arena = g->arena};
    SB_EACH (const sb_bve_member, member, members)
        if (member->installed)
            add_file(p, member->installed, member->bytes, false);
    return folder;
}

// A route may come with a train, which OpenBVE installs from a zip of its own.
static bool belongs_in(const sb_step *zip, const char *name) {
    return !zip->conversions.count || !zip->package_type ||
           (sb_path_below("Train", name) != NULL) == (strcmp(zip->package_type, "Train") == 0);
}

static bool make_zip(packer *p, sb_bytes *bytes) {
    sb_gathering *g = p->g;
    const sb_step *step = g->target->step;
    SB_EACH (sb_job, job, g->target->jobs) {
        sb_outputs products;
        if (job->result.skipped || !sb_gather_products(g, job, &products))
            continue;
        const char *name = products.count ? NULL : job->name;
        SB_EACH (const sb_output, product, products) {
            if (!belongs_in(step, product->path))
                continue;
            add_file(p, product->path, product->bytes, true);
            name = name ? name : product->path;
        }
        if (name)
            SB_PUSH(g->arena, &p->assets, sb_name_decode(g->arena, sb_str_of(name), SB_DEFAULT_ENCODING));
    }
    if (g->has_lost_products)
        return false;
    if (step->conversions.count && !p->assets.count)
        return true;
    const char *folder = step->package_type ? lay_out_for_openbve(p) : "";
    add_file(p, sb_path_join(g->arena, folder, SB_MANIFEST_NAME), write_manifest(p), false);
    return sb_zip_write(g->arena, step->to, &p->files, bytes, g->diags);
}

bool sb_pack_make(sb_gathering *g, sb_bytes *bytes) {
    packer p = {.g = g, .by_name.arena = g->arena, .needed.arena = g->arena};
    add_sources(&p);
    return g->target->step->kind == SB_STEP_ZIP ? make_zip(&p, bytes) : make_package(&p, bytes);
}
