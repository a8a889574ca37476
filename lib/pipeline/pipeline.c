#include "pipeline/pipeline.h"

#include "base/digests.h"
#include "embedded/pipeline_schema.h"
#include "formats/format.h"
#include "io/grammar.h"
#include "pipeline/confinement.h"
#include "pipeline/patterns.h"
#include "pipeline/settings.h"

typedef struct variable {
    const char *value;
    sb_names grants; // the paths from the command line that the value is made of
} variable;

typedef struct reader {
    sb_arena *arena;
    sb_pipeline *pipeline;
    const sb_xml *root;
    sb_diags *diags;
    sb_map variables; // to an index into `values`
    SB_ARRAY(variable) values;
} reader;

bool sb_selection_has(sb_arena *scratch, const sb_selection *selection, const char *name) {
    return (!selection->include.count || sb_patterns_match(scratch, &selection->include, name)) &&
           !sb_patterns_match(scratch, &selection->exclude, name);
}

// ---- Naming outputs

static const char *flat(sb_arena *arena, const char *name) {
    char *plain = sb_str_lower(arena, sb_str_of(name));
    for (char *c = plain; (c = strpbrk(c, "/ ")); c++)
        *c = *c == '/' ? '-' : '_';
    return plain;
}

static const sb_source_asset any_asset = {"a", "a"};

static const char *renamed(sb_arena *arena, const sb_step *step, sb_source_asset asset) {
    const char *name = asset.name;
    if (!step->rename)
        return sb_sprintf(arena, "%s.%s", name, step->format);
    const char *const fields[][2] = {{"{path}", name},
                                     {"{folder}", sb_path_folder(arena, name)},
                                     {"{stem}", sb_str_copy(arena, sb_path_stem(name))},
                                     {"{flat}", flat(arena, name)},
                                     {"{title}", asset.title}};
    sb_writer out = {.arena = arena};
    sb_put_text(&out, "./");
    for (const char *c = step->rename; *c;) {
        size_t i = 0;
        while (i < SB_COUNT(fields) && !sb_str_starts_nocase(sb_str_of(c), fields[i][0]))
            i++;
        sb_put_str(&out, i < SB_COUNT(fields) ? sb_str_of(fields[i][1]) : (sb_str){c, 1});
        c += i < SB_COUNT(fields) ? strlen(fields[i][0]) : 1;
    }
    sb_print(&out, ".%s", step->format);
    return sb_path_normal(arena, sb_writer_text(&out));
}

// `folder` is the step's on the disk, or NULL.
static sb_installed installed(sb_arena *arena, const sb_step *step, const char *folder, sb_source_asset asset) {
    const char *output = renamed(arena, step, asset);
    const sb_format *format = sb_format_to_write(sb_path_join(arena, folder ? folder : step->within, output));
    return format && format->install ? format->install(arena, folder, output) : (sb_installed){"", output};
}

const char *sb_step_output(sb_arena *arena, const sb_step *step, sb_source_asset asset) {
    return sb_path_join(arena, step->within, installed(arena, step, NULL, asset).name);
}

void sb_step_find_root(sb_arena *arena, const char *base, sb_step *step) {
    step->root = step->to;
    step->within = "";
    if (step->kind != SB_STEP_CONVERT || !step->format)
        return;
    step->within = installed(arena, step, sb_path_normal(arena, sb_path_join(arena, base, step->to)), any_asset).folder;
    for (const char *part = step->within; *part; part = sb_path_folder(arena, part))
        step->root = sb_path_normal(arena, sb_path_join(arena, step->root, ".."));
}

// ---- Variables

static void add_once(sb_arena *arena, sb_names *paths, const char *path) {
    for (uint32_t i = 0; i < paths->count; i++)
        if (strcmp(paths->at[i], path) == 0)
            return;
    SB_PUSH(arena, paths, path);
}

static const char *use_variable(reader *r, const variable *used, sb_names *granted) {
    for (uint32_t i = 0; i < used->grants.count; i++)
        add_once(r->arena, granted, used->grants.at[i]);
    return used->value;
}

// `granted` gets the grants of each variable that the text uses.
static const char *expand(reader *r, const char *text, sb_location where, sb_names *granted) {
    sb_writer out = {.arena = r->arena};
    for (const char *start; (start = strstr(text, "${"));) {
        sb_str rest = sb_str_of(start + 2), name;
        uint32_t value = sb_str_cut(&rest, '}', &name) ? sb_map_get(&r->variables, name) : SB_NONE;
        sb_put_str(&out, sb_str_between(text, start));
        text = rest.at;
        if (value >= r->values.count)
            sb_fail(r->diags, SB_DIAG_UNKNOWN_NAME, where, "there is no <variable name=\"%.*s\">", SB_FMT(name));
        else if (out.bytes.count > SB_LIMIT_PARAMETER_BYTES)
            SB_REPORT_LIMIT(r->diags, where, SB_LIMIT_PARAMETER_BYTES, "bytes in one value");
        else
            sb_put_text(&out, use_variable(r, &r->values.at[value], granted));
    }
    sb_put_text(&out, text);
    return sb_writer_text(&out);
}

// A folder that the user gives for the outputs, such as the current one, must not become readable by that.
static void expand_all(reader *r, const sb_xml *element) {
    SB_EACH (sb_xml_attribute, attribute, element->attributes) {
        bool is_output = sb_str_among_nocase(sb_str_of(attribute->name), "to state", ' ');
        attribute->value =
            expand(r, attribute->value, element->where, is_output ? &r->pipeline->writable : &r->pipeline->readable);
    }
    SB_EACH (const sb_xml, child, element->children)
        if (!sb_xml_is_nocase(child, "variable"))
            expand_all(r, child);
}

// A path on the command line is from the current folder, as the shell has completed it.
static const char *from_current_folder(const reader *r, const char *path) {
    const char *here = *r->pipeline->base ? sb_os_real_path(r->arena, "") : NULL;
    return here ? sb_path_join(r->arena, here, path) : path;
}

static void grant(reader *r, sb_names *granted, const char *path) {
    SB_PUSH(r->arena, granted, sb_path_normal(r->arena, path));
    r->pipeline->digest =
        sb_digest_add_text(sb_digest_join(r->pipeline->digest, (sb_digest){.low = granted->count}), path);
}

// A word such as a version grants nothing: a download could bring a link of that name.
static variable from_command_line(reader *r, const sb_xml *element, const char *text) {
    bool is_path = sb_xml_get(element, "type");
    variable given = {.value = is_path ? from_current_folder(r, text) : text};
    if (*given.value && (is_path || !sb_path_stays_inside(given.value)))
        grant(r, &given.grants, given.value);
    return given;
}

static void read_arguments(reader *r, const sb_pipeline_arguments *arguments) {
    sb_pipeline *p = r->pipeline;
    for (uint32_t i = 0; i < arguments->search.count; i++)
        grant(r, &p->readable, from_current_folder(r, arguments->search.at[i]));
    p->encoding = arguments->encoding;
    p->digest = sb_digest_add_text(p->digest, p->encoding);
    for (uint32_t i = 0; i < arguments->write_to.count; i++)
        grant(r, &p->writable, from_current_folder(r, arguments->write_to.at[i]));
}

static void read_variable(reader *r, const sb_xml *element, const sb_names *given) {
    const char *name = sb_xml_get(element, "name"), *fallback = sb_xml_get(element, "default");
    variable v = {0};
    v.value = fallback ? expand(r, fallback, element->where, &v.grants) : NULL;
    for (uint32_t i = 0; i < given->count; i++) {
        sb_str rest = sb_str_of(given->at[i]), key;
        if (sb_str_cut(&rest, '=', &key) && sb_str_equal(key, sb_str_of(name)))
            v = from_command_line(r, element, rest.at);
    }
    if (!v.value)
        sb_fail(r->diags, SB_DIAG_MISSING_ARGUMENT, element->where, "give this variable a value: --var %s=...", name);
    v.value = v.value ? v.value : "";
    sb_map_put(&r->variables, sb_str_of(name), SB_PUSH(r->arena, &r->values, v));
    r->pipeline->digest = sb_digest_add_text(r->pipeline->digest, v.value);
}

static void read_variables(reader *r, const sb_names *given) {
    SB_EACH (const sb_xml, child, r->root->children)
        if (sb_xml_is_nocase(child, "variable"))
            read_variable(r, child, given);
    for (uint32_t i = 0; i < given->count; i++) {
        sb_str name = {given->at[i], strcspn(given->at[i], "=")};
        if (sb_map_get(&r->variables, name) == SB_NONE)
            sb_fail(r->diags, SB_DIAG_USAGE, sb_in_file(r->pipeline->file), "this pipeline has no variable '%.*s'",
                    SB_FMT(name));
    }
    expand_all(r, r->root);
}

// ---- Sources and profiles

static const char *path_in(reader *r, const sb_xml *element, const char *name) {
    return sb_path_normal(r->arena, sb_xml_get_or(element, name, ""));
}

static sb_selection selection_in(reader *r, const sb_xml *element) {
    return (sb_selection){sb_patterns_parse(r->arena, sb_xml_get_or(element, "include", "")),
                          sb_patterns_parse(r->arena, sb_xml_get_or(element, "exclude", ""))};
}

static const char *main_in(reader *r, const sb_xml *element) {
    const char *main = sb_xml_get(element, "main");
    if (!main || strcmp(main, "none") == 0 || (sb_format_named(main) && sb_format_named(main)->is_main))
        return main;
    sb_writer known = {.arena = r->arena};
    for (const sb_format *const *f = sb_formats; *f; f++)
        if ((*f)->is_main)
            sb_print(&known, "%s, ", (*f)->name);
    sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "main=\"%.200s\": expected %sor none", main,
            sb_writer_text(&known));
    return NULL;
}

static void check_unique(reader *r, sb_map *ids, const sb_xml *element) {
    const char *id = sb_xml_get(element, "id");
    uint32_t *line = sb_map_slot(ids, sb_str_of(sb_sprintf(r->arena, "%s %s", element->name, id)));
    if (*line != SB_NONE)
        sb_fail(r->diags, SB_DIAG_DUPLICATE, element->where, "line %u has a %s '%s' too", *line, element->name, id);
    *line = element->where.line;
}

static void read_definitions(reader *r) {
    sb_pipeline *p = r->pipeline;
    sb_map ids = {.arena = r->arena};
    SB_EACH (const sb_xml, e, r->root->children) {
        if (sb_xml_get(e, "id"))
            check_unique(r, &ids, e);
        sb_root root = {path_in(r, e, "root"), e->where};
        if (sb_xml_is_nocase(e, "source"))
            SB_PUSH(r->arena, &p->sources,
                    (sb_pipeline_source){sb_xml_get(e, "id"), root, selection_in(r, e), main_in(r, e)});
        else if (sb_xml_is_nocase(e, "search"))
            SB_PUSH(r->arena, &p->search, root);
        else if (sb_xml_is_nocase(e, "profile"))
            SB_PUSH(r->arena, &p->profiles, e);
    }
    for (uint32_t i = 0; i < p->profiles.count; i++)
        sb_settings_apply(r->arena, p, p->profiles.at[i], &(sb_options){0}, r->diags);
    const sb_xml *m = sb_xml_child(r->root, "manifest");
    p->manifest = (sb_manifest){sb_xml_get_or(m, "name", p->name), sb_xml_get(m, "version"), sb_xml_get(m, "author"),
                                sb_xml_get(m, "licence"), sb_xml_get(m, "description")};
}

// ---- Steps

static sb_indices sources_in(reader *r, const sb_xml *element) {
    sb_indices indices = {0};
    sb_str id = {0};
    for (sb_str rest = sb_str_trim(sb_str_of(sb_xml_get_or(element, "from", ""))); rest.size;
         rest = sb_str_trim(rest)) {
        sb_str_cut(&rest, ' ', &id);
        sb_writer known = {.arena = r->arena};
        uint32_t i = 0;
        for (; i < r->pipeline->sources.count && !sb_str_equal(id, sb_str_of(r->pipeline->sources.at[i].id)); i++)
            sb_print(&known, "%s%s", i ? " or " : "", r->pipeline->sources.at[i].id);
        if (i < r->pipeline->sources.count)
            SB_PUSH(r->arena, &indices, i);
        else
            sb_fail(r->diags, SB_DIAG_UNKNOWN_NAME, element->where, "there is no source '%.*s'; expected %s",
                    SB_FMT(id), sb_writer_text(&known));
    }
    if (!id.at)
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "from=\"\": expected the id of a source");
    return indices;
}

// A format may go by its file's whole name, as a train's `extensions.cfg` does.
static const char *format_in(reader *r, const sb_xml *element) {
    const char *format = sb_xml_get(element, "format");
    const sb_step sample = {.format = format, .rename = sb_xml_get(element, "rename")};
    if (!format || (!strpbrk(format, "./\\") && sb_format_to_write(renamed(r->arena, &sample, any_asset))))
        return format ? sb_str_lower(r->arena, sb_str_of(format)) : NULL;
    sb_writer known = {.arena = r->arena};
    for (const sb_format *const *f = sb_formats; *f; f++)
        if ((*f)->write)
            sb_print(&known, " %s", (*f)->extensions);
    sb_fail(r->diags, SB_DIAG_UNKNOWN_FORMAT, element->where, "format=\"%.200s\": expected one of%s", format,
            sb_writer_text(&known));
    return format;
}

static void add_overrides(reader *r, const sb_xml *parent, sb_step *step) {
    SB_EACH (const sb_xml, child, parent->children) {
        if (!sb_xml_is_nocase(child, "override"))
            continue;
        if (parent != r->root || !r->pipeline->steps.count)
            sb_settings_apply(r->arena, r->pipeline, child, &(sb_options){0}, r->diags);
        SB_PUSH(r->arena, &step->overrides,
                (sb_override){sb_patterns_parse(r->arena, sb_xml_get(child, "match")), child});
    }
}

static bool is_guid(const char *text) {
    return strlen(text) == 36 && strspn(text, "0123456789abcdefABCDEF-") == 36;
}

static void read_pack(reader *r, const sb_xml *element, sb_step *step) {
    step->kind = sb_has_extension(step->to, "zip") ? SB_STEP_ZIP : SB_STEP_PACKAGE;
    const char *type = step->package_type = sb_xml_get(element, "package-type");
    if (!sb_has_extension(step->to, "zip sbpk"))
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "to=\"%s\": expected a .sbpk or .zip file", step->to);
    else if (step->kind == SB_STEP_PACKAGE && (step->format || type))
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "format and package-type are only for a .zip file");
    if (type && strcmp(type, "Route") != 0 && strcmp(type, "Train") != 0 && strcmp(type, "Other") != 0)
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "package-type=\"%s\": expected Route, Train or Other",
                type);
    if ((step->guid = sb_xml_get(element, "guid")) && (!type || !is_guid(step->guid)))
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where,
                "guid=\"%s\": expected one like 0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f, beside a package-type",
                step->guid);
    step->format = step->kind == SB_STEP_PACKAGE ? "sbpk" : step->format;
    SB_EACH (const sb_xml, child, element->children)
        if (sb_xml_is_nocase(child, "files"))
            SB_PUSH(r->arena, &step->files, selection_in(r, child));
}

static sb_step read_step(reader *r, const sb_xml *element, const char *format, sb_options options) {
    sb_step step = {.where = element->where, .to = path_in(r, element, "to"), .format = format, .options = options};
    step.id = sb_xml_get(element, "id");
    step.sources = sources_in(r, element);
    step.options.encoding = r->pipeline->encoding;
    sb_settings_apply(r->arena, r->pipeline, element, &step.options, r->diags);
    add_overrides(r, r->root, &step);
    add_overrides(r, element, &step);
    if (sb_xml_get(element, "shared-textures") &&
        !sb_path_stays_inside(step.shared_textures = path_in(r, element, "shared-textures")))
        sb_fail(r->diags, SB_DIAG_BAD_PATH, element->where, "shared-textures: expected a folder inside the output");
    step.rename = sb_xml_get(element, "rename");
    const char *sample = step.rename && step.format ? renamed(r->arena, &step, any_asset) : "a";
    if (!sb_path_stays_inside(sample) || strchr(sample, '{'))
        sb_fail(
            r->diags, SB_DIAG_BAD_PATH, element->where,
            "rename=\"%.200s\": expected a name inside the output, with {path}, {folder}, {stem}, {flat} or {title}",
            step.rename);
    if (!step.format && (step.rename || step.shared_textures))
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "rename and shared-textures need a format");
    if (sb_xml_is_nocase(element, "pack"))
        read_pack(r, element, &step);
    sb_step_find_root(r->arena, r->pipeline->base, &step);
    return step;
}

static void add_conversion(reader *r, sb_step *zip, sb_str id) {
    const sb_pipeline *p = r->pipeline;
    uint32_t i = 0;
    while (i < p->steps.count && !(p->steps.at[i].id && sb_str_equal(id, sb_str_of(p->steps.at[i].id))))
        i++;
    if (i == p->steps.count) {
        sb_fail(r->diags, SB_DIAG_UNKNOWN_NAME, zip->where, "there is no <convert id=\"%.*s\"> above", SB_FMT(id));
        return;
    }
    SB_PUSH(r->arena, &zip->conversions, i);
    SB_EACH (const uint32_t, source, p->steps.at[i].sources)
        SB_PUSH(r->arena, &zip->sources, *source);
}

// The conversions have their own sources, formats and settings.
static sb_step read_zip_of_conversions(reader *r, const sb_xml *element) {
    sb_step zip = {.where = element->where, .to = path_in(r, element, "to")};
    sb_str id = {0};
    for (sb_str rest = sb_str_trim(sb_str_of(sb_xml_get(element, "conversions"))); rest.size;
         rest = sb_str_trim(rest)) {
        sb_str_cut(&rest, ' ', &id);
        add_conversion(r, &zip, id);
    }
    bool has_more = false;
    SB_EACH (const sb_xml_attribute, attribute, element->attributes)
        has_more |= !sb_str_among_nocase(sb_str_of(attribute->name), "conversions to package-type guid", ' ');
    SB_EACH (const sb_xml, child, element->children)
        has_more |= !sb_xml_is_nocase(child, "files");
    read_pack(r, element, &zip);
    if (!id.at || has_more || zip.kind != SB_STEP_ZIP)
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where,
                "conversions: expected the ids of <convert> steps, for a .zip with no from, format or settings");
    sb_step_find_root(r->arena, r->pipeline->base, &zip);
    return zip;
}

static sb_step read_report(reader *r, const sb_xml *element) {
    sb_step step = {SB_STEP_REPORT, element->where, .to = path_in(r, element, "to")};
    step.thumbnails = sb_settings_switch(element, "thumbnails", true, r->diags) && sb_has_extension(step.to, "html");
    if (!sb_has_extension(step.to, "html json"))
        sb_fail(r->diags, SB_DIAG_BAD_VALUE, element->where, "to=\"%s\": expected a .html or .json file", step.to);
    return step;
}

// A site is a conversion to pages that share one player, and a gallery of them.
static void read_site(reader *r, const sb_xml *element) {
    static const sb_option apart = {"embed", "off"};
    sb_step pages = read_step(r, element, "html", (sb_options){.options = &apart, .option_count = 1});
    pages.shared_textures = "";
    pages.thumbnails = sb_settings_switch(element, "thumbnails", true, r->diags);
    SB_PUSH(r->arena, &r->pipeline->steps, pages);
    const char *front = sb_path_join(r->arena, pages.to, "index.html");
    SB_PUSH(r->arena, &r->pipeline->steps, (sb_step){SB_STEP_REPORT, element->where, .to = front, .is_gallery = true});
}

// Reports come last, since they describe the other steps.
static void read_steps(reader *r) {
    SB_EACH (const sb_xml, child, r->root->children) {
        if (sb_xml_is_nocase(child, "convert") || sb_xml_is_nocase(child, "pack")) {
            sb_step step = sb_xml_get(child, "conversions") ? read_zip_of_conversions(r, child)
                                                            : read_step(r, child, format_in(r, child), (sb_options){0});
            SB_PUSH(r->arena, &r->pipeline->steps, step);
        } else if (sb_xml_is_nocase(child, "site")) {
            read_site(r, child);
        }
    }
    if (!r->pipeline->steps.count)
        sb_fail(r->diags, SB_DIAG_MISSING_ARGUMENT, r->root->where,
                "<pipeline>: expected a <convert>, a <pack> or a <site>");
    SB_EACH (const sb_xml, child, r->root->children)
        if (sb_xml_is_nocase(child, "report"))
            SB_PUSH(r->arena, &r->pipeline->steps, read_report(r, child));
}

sb_pipeline *sb_pipeline_read(sb_arena *arena, const char *path, const sb_pipeline_arguments *arguments,
                              sb_diags *diags) {
    sb_files files = sb_files_on(arena, NULL);
    sb_bytes bytes;
    sb_xml_options xml = {.schema = sb_bytes_of(pipeline_schema, sizeof pipeline_schema)};
    const sb_xml *root;
    if (!sb_files_read(&files, arena, path, &bytes, diags, SB_ERROR, SB_NOWHERE) ||
        !(root = sb_grammar_parse(arena, path, bytes, xml, "a pipeline file", diags)))
        return NULL;
    sb_pipeline *p = SB_NEW(arena, sb_pipeline, 1);
    *p = (sb_pipeline){.file = path, .base = sb_path_folder(arena, path), .digest = sb_digest_of_bytes(bytes)};
    p->base = strcmp(p->base, ".") == 0 ? "" : p->base;
    reader r = {arena, p, root, sb_diags_in(arena), .variables.arena = arena};
    read_arguments(&r, arguments);
    read_variables(&r, &arguments->variables);
    if (!sb_diags_count(r.diags)) {
        p->name = sb_xml_get_or(root, "name", sb_str_copy(arena, sb_path_stem(path)));
        p->state = sb_path_normal(arena, sb_xml_get_or(root, "state", SB_DEFAULT_STATE));
        read_definitions(&r);
        read_steps(&r);
    }
    if (!sb_diags_count(r.diags))
        sb_pipeline_check_outputs(arena, p, root->where, r.diags);
    sb_diags_merge(diags, r.diags);
    return sb_diags_count(r.diags) ? NULL : p;
}
