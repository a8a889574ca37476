#include "pipeline/starter.h"

#include "base/unicode.h"
#include "formats/format.h"
#include "pipeline/markup.h"
#include "pipeline/paths.h"

// A thumbnail takes far longer than a conversion.
enum { MOST_PICTURED = 200 };

typedef struct starter {
    sb_arena *arena;
    sb_survey *survey;
    const char *root, *real_base;
    sb_writer out;
} starter;

// A path inside an archive has no real path; the archive has.
static const char *from_base(const starter *s, const char *path) {
    const char *real, *inside = "";
    for (; !(real = sb_os_real_path(s->arena, path)); path = sb_path_folder(s->arena, path))
        inside = sb_path_join(s->arena, sb_path_name(path), inside);
    const char *way =
        sb_path_between(s->arena, s->real_base, sb_path_normal(s->arena, sb_path_join(s->arena, real, inside)));
    return *way ? way : ".";
}

// A pattern cannot escape a character, but '?' matches any.
static void put_pattern(starter *s, sb_writer *list, const char *prefix, const char *name) {
    char *plain = sb_utf8_repair(s->arena, sb_str_of(name));
    for (char *c = plain; (c = strpbrk(c, "*'\"$"));)
        *c = '?';
    const char *quote = strchr(plain, ' ') ? "'" : "";
    sb_print(list, "%s%s%s%s%s", list->bytes.count ? " " : "", quote, prefix, sb_markup_text(s->arena, plain), quote);
}

// Returns how many assets there are.
static uint32_t put_source(starter *s) {
    sb_writer include = {.arena = s->arena}, exclude = {.arena = s->arena};
    sb_map seen = {.arena = s->arena, .ignore_case = true};
    uint32_t assets = 0;
    SB_EACH (const sb_job, job, s->survey->jobs) {
        // Many other files have these extensions.
        bool by_name = sb_has_extension(job->name, "dat cfg xml");
        const char *kind = by_name ? sb_path_name(job->name) : sb_path_extension(job->name);
        if (job->state == SB_JOB_FAILED)
            put_pattern(s, &exclude, "", job->name);
        if (job->state == SB_JOB_FAILED || job->record.skipped || sb_has_extension(job->name, "sbpk"))
            continue;
        assets++;
        if (sb_map_get(&seen, sb_str_of(kind)) == SB_NONE)
            put_pattern(s, &include, by_name ? "**/" : "**/*.", sb_str_lower(s->arena, sb_str_of(kind)));
        sb_map_put(&seen, sb_str_of(kind), 1);
    }
    if (exclude.bytes.count)
        sb_put_text(&s->out, "  <!-- What is excluded cannot be read; `simbake check` says why. -->\n");
    sb_print(&s->out, "  <source id=\"content\" root=\"%s\" include=\"%s\"",
             sb_markup_text(s->arena, from_base(s, s->root)), sb_writer_text(&include));
    if (exclude.bytes.count)
        sb_print(&s->out, "\n          exclude=\"%s\"", sb_writer_text(&exclude));
    sb_put_text(&s->out, "/>\n");
    return assets;
}

// The outputs must not hide any of the add-on's own files.
static const char *output_folder(const starter *s) {
    const char *name = "out";
    for (int n = 2; sb_os_stat(sb_path_join(s->arena, s->real_base, name)).kind != SB_FILE_MISSING; n++)
        name = sb_sprintf(s->arena, "out%d", n);
    return name;
}

static const char *name_of(const starter *s) {
    const char *real = sb_os_real_path(s->arena, s->root), *path = real ? real : s->root;
    bool is_folder = sb_os_stat(path).kind == SB_FILE_FOLDER;
    char *name = sb_path_safe_name(s->arena, is_folder ? sb_str_of(sb_path_name(path)) : sb_path_stem(path));
    for (char *c = name; (c = strchr(c, '$'));)
        *c = '_';
    return sb_markup_text(s->arena, name);
}

sb_bytes sb_starter_write(sb_survey *survey, const char *root, const char *base) {
    sb_arena *arena = survey->arena;
    starter s = {arena, survey, sb_path_normal(arena, root), sb_os_real_path(arena, base), {.arena = arena}};
    const char *name = name_of(&s), *out = output_folder(&s);
    sb_print(&s.out,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
             "<pipeline version=\"1\" name=\"%s\">\n"
             "  <variable name=\"version\" default=\"1.0\"/>\n"
             "  <manifest version=\"${version}\" author=\"\" licence=\"\"/>\n\n",
             name);
    uint32_t assets = put_source(&s);
    sb_print(&s.out, "\n  <convert from=\"content\" to=\"%s/gltf\" format=\"glb\"/>\n", out);
    sb_print(&s.out, "  <pack from=\"content\" to=\"%s/%s.sbpk\" textures=\"lossless\"/>\n", out, name);
    if (survey->tree->disk.match(&survey->tree->disk, s.root, "Package.xml"))
        sb_print(&s.out,
                 "  <pack from=\"content\" to=\"%s/%s.zip\">\n"
                 "    <files include=\"**/Route **/Sound **/*.cfg **/*.dat **/*.wav **/train.* **/panel*.xml "
                 "**/sound.xml\"/>\n"
                 "  </pack>\n",
                 out, name);
    sb_print(&s.out, "  <report to=\"%s/report.html\" thumbnails=\"%s\"/>\n</pipeline>\n", out,
             assets <= MOST_PICTURED ? "on" : "off");
    return assets ? s.out.bytes : (sb_bytes){0};
}
