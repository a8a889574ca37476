#include "pipeline/starter.h"

#include "base/unicode.h"
#include "convert/addon_root.h"
#include "formats/main_assets.h"
#include "formats/openbve/installer/installer.h"
#include "io/archive.h"
#include "io/markup.h"

// A thumbnail takes longer than a conversion.
enum { MOST_THUMBNAILS = 200 };

typedef SB_ARRAY(const sb_job *) job_list;

typedef struct writer {
    sb_arena *arena;
    const sb_scan *scan;
    sb_importer importer;
    const char *root;      // as it was scanned
    const char *source;    // the same from the file's folder
    const char *name;      // the add-on's
    const char *file_name; // the pipeline's own
    const char *outputs;   // the folder for them
    sb_names files;        // from the root
    sb_writer out;
    sb_starter result;
} writer;

// ---- Names

static bool holds_earlier_outputs(sb_arena *arena, const char *folder, const char *name) {
    return sb_os_stat(sb_path_join(arena, folder, sb_sprintf(arena, "%s.sbpk", name))).kind == SB_FILE_PLAIN;
}

// The outputs must not hide any of the add-on's own files. The folder of an earlier pipeline for it is used again.
static const char *output_folder(sb_arena *arena, const char *base, const char *name) {
    for (int n = 1;; n++) {
        const char *folder = n > 1 ? sb_sprintf(arena, "out%d", n) : "out", *path = sb_path_join(arena, base, folder);
        if (sb_os_stat(path).kind == SB_FILE_MISSING || holds_earlier_outputs(arena, path, name))
            return folder;
    }
}

// A path inside an archive has no real path; the archive has.
static const char *real_path_of(sb_arena *arena, const char *path) {
    const char *real, *inside = "";
    for (; !(real = sb_os_real_path(arena, path)); path = sb_path_folder(arena, path))
        inside = sb_path_join(arena, sb_path_name(path), inside);
    return sb_path_normal(arena, sb_path_join(arena, real, inside));
}

static const char *name_of(sb_arena *arena, const char *real_root) {
    bool is_archive = sb_os_stat(real_root).kind == SB_FILE_PLAIN;
    char *name =
        sb_path_safe_name(arena, sb_str_of(is_archive ? sb_archive_stem(arena, real_root) : sb_path_name(real_root)));
    for (char *c = name; (c = strchr(c, '$'));)
        *c = '_';
    return name;
}

// A pattern cannot escape a special character, so each becomes '?', which matches any.
static void add_pattern(writer *w, sb_names *patterns, const char *prefix, const char *name) {
    char *plain = sb_utf8_repair(w->arena, sb_str_of(name));
    for (char *c = plain; (c = strpbrk(c, "*'\"$\\"));)
        *c = '?';
    const char *quote = strchr(plain, ' ') ? "'" : "";
    SB_PUSH(w->arena, patterns,
            sb_sprintf(w->arena, "%s%s%s%s", quote, prefix, sb_markup_text(w->arena, plain), quote));
}

// Writes nothing if there is no pattern. A long list goes on in further lines.
static void put_patterns(writer *w, const char *attribute, const sb_names *patterns) {
    enum { LINE_BYTES = 70 };
    size_t used = 0;
    for (uint32_t i = 0; i < patterns->count; i++) {
        bool wraps = i && used + strlen(patterns->at[i]) > LINE_BYTES;
        used = (wraps ? 0 : used) + strlen(patterns->at[i]);
        sb_print(&w->out, "%s%s",
                 !i      ? sb_sprintf(w->arena, " %s=\"", attribute)
                 : wraps ? "\n          "
                         : " ",
                 patterns->at[i]);
    }
    sb_put_text(&w->out, patterns->count ? "\"" : "");
}

// ---- Choosing the assets

static bool is_readable(const sb_job *job) {
    return job->state != SB_JOB_FAILED && !job->result.skipped;
}

// The jobs of the main assets that can be read.
static job_list find_main_assets(writer *w) {
    sb_names names = sb_main_asset_files(&w->importer, w->arena, w->root, &w->files);
    sb_map paths = {.arena = w->arena};
    for (uint32_t i = 0; i < names.count; i++)
        sb_map_put(&paths, sb_str_of(sb_path_normal(w->arena, sb_path_join(w->arena, w->root, names.at[i]))), 1);
    job_list jobs = {0};
    SB_EACH (const sb_job, job, w->scan->jobs) {
        if (sb_map_get(&paths, sb_str_of(job->path)) == SB_NONE)
            continue;
        w->result.unreadable += job->state == SB_JOB_FAILED;
        if (is_readable(job))
            SB_PUSH(w->arena, &jobs, job);
    }
    return jobs;
}

static void note_if_outside(writer *w, const char *used) {
    if (sb_path_below(w->root, used))
        return;
    const char *path = real_path_of(w->arena, used);
    const char *folder = w->result.wider_root ? w->result.wider_root : real_path_of(w->arena, w->root);
    while (folder[sb_path_root_size(folder)] && !sb_path_below(folder, path))
        folder = sb_path_folder(w->arena, folder);
    w->result.wider_root = folder;
    w->result.used_outside = w->result.used_outside ? w->result.used_outside : used;
}

static void note_files_outside(writer *w, const sb_job *job) {
    SB_EACH (const sb_dependency, dependency, job->result.dependencies)
        if (dependency->kind == SB_DEPENDENCY_CONTENT && !sb_digest_equal(dependency->digest, (sb_digest){0}))
            note_if_outside(w, dependency->path);
    const sb_format *format = sb_format_to_read(&w->importer, job->path);
    sb_names side_files = {0};
    if (format && format->side_files)
        format->side_files(&w->importer, job->path, &side_files);
    for (uint32_t i = 0; i < side_files.count; i++)
        note_if_outside(w, sb_path_normal(w->arena, side_files.at[i]));
}

// ---- Sources

static void put_source(writer *w, const char *id, const sb_names *include, const sb_names *exclude) {
    sb_print(&w->out, "  <source id=\"%s\" root=\"%s\"", id, sb_markup_text(w->arena, w->source));
    put_patterns(w, "include", include);
    put_patterns(w, "exclude", exclude);
    sb_put_text(&w->out, "/>\n");
}

static void put_main_assets(writer *w, const char *id, job_list jobs) {
    sb_names include = {0}, exclude = {0};
    SB_EACH (const sb_job *const, job, jobs) {
        add_pattern(w, &include, "", (*job)->name);
        note_files_outside(w, *job);
    }
    if (!jobs.count)
        SB_PUSH(w->arena, &exclude, "**");
    w->result.assets += jobs.count;
    put_source(w, id, &include, &exclude);
}

// A collection of objects has no main asset. Its source names their extensions, so that new ones are taken too.
static void put_every_asset(writer *w, const char *id) {
    sb_names include = {0}, exclude = {0};
    sb_map seen = {.arena = w->arena, .ignore_case = true};
    SB_EACH (const sb_job, job, w->scan->jobs) {
        if (job->state == SB_JOB_FAILED)
            add_pattern(w, &exclude, "", job->name);
        const sb_format *format = is_readable(job) ? sb_format_to_read(&w->importer, job->path) : NULL;
        if (!format || format == sb_format_named("package"))
            continue;
        bool by_extension = sb_has_extension(job->name, format->extensions);
        const char *kind = by_extension ? sb_path_extension(job->name) : sb_path_name(job->name);
        if (sb_map_get(&seen, sb_str_of(kind)) == SB_NONE)
            add_pattern(w, &include, by_extension ? "**/*." : "**/", sb_str_lower(w->arena, sb_str_of(kind)));
        sb_map_put(&seen, sb_str_of(kind), 1);
        note_files_outside(w, job);
    }
    w->result.assets = include.count ? sb_scan_count_assets(w->scan, false) : 0;
    w->result.unreadable = exclude.count;
    if (exclude.count)
        sb_put_text(&w->out, "  <!-- What is excluded cannot be read; `simbake check` says why. -->\n");
    put_source(w, id, &include, &exclude);
}

static bool is_in_folders(const sb_names *folders, const char *name) {
    for (uint32_t i = 0; i < folders->count; i++)
        if (sb_path_below(folders->at[i], name))
            return true;
    return false;
}

static const char *source_id(const writer *w, const sb_bve_content *content) {
    return sb_str_lower(w->arena, sb_str_of(content->type));
}

// A download with a route and a train becomes two zips, and each needs a source of its own. Returns the sources' ids.
static const char *put_sources(writer *w, job_list main_assets, const sb_bve_contents *contents) {
    if (!main_assets.count)
        put_every_asset(w, "content");
    else if (contents->count < 2)
        put_main_assets(w, "content", main_assets);
    if (!main_assets.count || contents->count < 2)
        return "content";
    job_list own[2] = {0};
    SB_EACH (const sb_job *const, job, main_assets)
        SB_PUSH(w->arena, &own[is_in_folders(&contents->at[1].folders, (*job)->name)], *job);
    for (uint32_t i = 0; i < 2; i++)
        put_main_assets(w, source_id(w, &contents->at[i]), own[i]);
    return sb_sprintf(w->arena, "%s %s", source_id(w, &contents->at[0]), source_id(w, &contents->at[1]));
}

// ---- Zips

// It is written into the file, so it lasts however the add-on changes. No other add-on has the same.
static const char *new_guid(writer *w, const char *type) {
    sb_digest digest = sb_digest_add_text(sb_digest_add_text((sb_digest){0}, w->name), type);
    SB_EACH (const sb_job, job, w->scan->jobs)
        digest = sb_digest_join(sb_digest_add_text(digest, job->name), sb_tree_digest(w->scan->tree, job->path));
    return sb_bve_guid(w->arena, digest);
}

// What is no part of the release: pipelines and their outputs, what file managers leave behind, and the other zip.
static sb_names not_released(writer *w, const sb_bve_contents *contents, const sb_bve_content *own) {
    static const char *const litter[] = {"**/Thumbs.db", "**/desktop.ini", "**/__MACOSX"};
    sb_names patterns = {0};
    bool is_inside = strcmp(w->source, ".") == 0;
    const char *outputs = is_inside ? w->outputs : output_folder(w->arena, w->root, w->name);
    if (is_inside && strcmp(w->file_name, "pipeline.xml") != 0)
        add_pattern(w, &patterns, "", w->file_name);
    if (sb_os_stat(real_path_of(w->arena, w->root)).kind == SB_FILE_FOLDER) {
        add_pattern(w, &patterns, "", "pipeline.xml");
        add_pattern(w, &patterns, "", outputs);
    }
    SB_EACH (const sb_bve_content, other, *contents)
        for (uint32_t i = 0; other != own && i < other->folders.count; i++)
            add_pattern(w, &patterns, "", other->folders.at[i]);
    for (size_t i = 0; i < SB_COUNT(litter); i++)
        SB_PUSH(w->arena, &patterns, litter[i]);
    return patterns;
}

static void put_zip(writer *w, const char *from, const sb_bve_contents *contents, const sb_bve_content *content) {
    const char *suffix = contents->count > 1 ? sb_sprintf(w->arena, "-%s", source_id(w, content)) : "";
    const char *to = sb_sprintf(w->arena, "%s/%s%s.zip", w->outputs, w->name, suffix);
    SB_PUSH(w->arena, &w->result.zips, to);
    if (content->is_described)
        sb_put_text(&w->out,
                    "  <!-- OpenBVE takes this zip's name and version from the add-on's own Package.xml. -->\n");
    sb_print(&w->out, "  <pack from=\"%s\" to=\"%s\" package-type=\"%s\"", from, sb_markup_text(w->arena, to),
             content->type);
    if (!content->is_described)
        sb_print(&w->out, " guid=\"%s\"", new_guid(w, content->type));
    sb_names exclude = not_released(w, contents, content);
    sb_put_text(&w->out, ">\n    <files include=\"**\"");
    put_patterns(w, "exclude", &exclude);
    sb_put_text(&w->out, "/>\n  </pack>\n");
}

// ---- The file

static void put_pipeline(writer *w) {
    const char *name = sb_markup_text(w->arena, w->name);
    sb_print(&w->out,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
             "<pipeline version=\"1\" name=\"%s\">\n"
             "  <variable name=\"version\" default=\"1.0\"/>\n"
             "  <manifest version=\"${version}\" author=\"\" licence=\"\"/>\n\n",
             name);
    sb_bve_contents contents = sb_bve_find_contents(w->arena, w->importer.files, w->root, w->name, &w->files);
    const char *from = put_sources(w, find_main_assets(w), &contents);
    sb_print(&w->out, "\n  <convert from=\"%s\" to=\"%s/gltf\" format=\"glb\"/>\n", from, w->outputs);
    sb_print(&w->out, "  <pack from=\"%s\" to=\"%s/%s.sbpk\" textures=\"lossless\"/>\n", from, w->outputs, name);
    SB_EACH (const sb_bve_content, content, contents)
        put_zip(w, strchr(from, ' ') ? source_id(w, content) : from, &contents, content);
    sb_print(&w->out, "  <report to=\"%s/report.html\" thumbnails=\"%s\"/>\n</pipeline>\n", w->outputs,
             w->result.assets <= MOST_THUMBNAILS ? "on" : "off");
}

sb_starter sb_starter_make(const sb_scan *scan, const char *root, const char *file) {
    sb_arena *arena = scan->arena;
    const char *base = real_path_of(arena, sb_path_folder(arena, file)), *real_root = real_path_of(arena, root);
    const char *source = sb_path_between(arena, base, real_root), *name = name_of(arena, real_root);
    sb_files files = sb_files_on(arena, &scan->tree->disk);
    sb_options options = {0};
    writer w = {.arena = arena,
                .scan = scan,
                .importer = sb_importer_for(sb_scene_new(arena), arena, &files, &options, sb_diags_in(arena)),
                .root = sb_path_normal(arena, root),
                .source = *source ? source : ".",
                .name = name,
                .file_name = sb_path_name(file),
                .outputs = output_folder(arena, base, name),
                .out.arena = arena,
                .result.is_apart = !sb_path_below(base, real_root) || sb_is_personal_folder(arena, real_root)};
    for (uint32_t i = 0; i < scan->files.count; i++)
        SB_PUSH(arena, &w.files, sb_path_below(w.root, scan->files.at[i]));
    put_pipeline(&w);
    w.result.text = w.out.bytes;
    return w.result;
}
