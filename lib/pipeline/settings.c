#include "pipeline/settings.h"

#include "base/digests.h"
#include "base/number.h"
#include "convert/convert.h"
#include "pipeline/fields.h"
#include "pipeline/patterns.h"

// ---- Attributes. Each parser returns whether the text is what it expects.

static bool parse_textures(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    return sb_textures_named(text, &options->textures);
}

static bool parse_lod(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    int64_t levels = 0;
    bool whole = text.size && sb_integer_scan(text, &levels) == text.size && levels >= 0 && levels < SB_NONE;
    options->lod_levels = (uint32_t)levels;
    return whole;
}

static bool parse_tolerance(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    return sb_number_parse(text, &options->tolerance_m) && options->tolerance_m > 0;
}

static bool parse_rate(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    return sb_number_parse(text, &options->rate_hz) && options->rate_hz > 0;
}

static bool parse_clock(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    options->has_clock = true;
    return sb_clock_parse(text, &options->clock_s);
}

static bool parse_duration(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    options->has_duration = true;
    options->still = false;
    return sb_number_parse(text, &options->duration_s) && options->duration_s >= 0;
}

static bool parse_at(sb_arena *arena, sb_str text, sb_options *options) {
    (void)arena;
    options->still = true;
    options->has_duration = false;
    return sb_number_parse(text, &options->at_s) && options->at_s >= 0;
}

static bool parse_drive(sb_arena *arena, sb_str text, sb_options *options) {
    options->drive = text.size ? sb_path_normal(arena, text.at) : NULL;
    return true;
}

static bool parse_map_file(sb_arena *arena, sb_str text, sb_options *options) {
    options->map_file = text.size ? sb_path_normal(arena, text.at) : NULL;
    return true;
}

static const struct {
    const char *name, *expected;
    bool (*parse)(sb_arena *arena, sb_str text, sb_options *options);
} attributes[] = {
    {"textures", SB_TEXTURES_NAMES, parse_textures},
    {"lod", "a whole number", parse_lod},
    {"tolerance", "metres above 0", parse_tolerance},
    {"rate", "a number above 0", parse_rate},
    {"clock", "HH:MM, HH:MM:SS or seconds", parse_clock},
    {"duration", "seconds, 0 or more", parse_duration},
    {"at", "seconds, 0 or more", parse_at},
    {"drive", "a file", parse_drive},
    {"map-file", "a file", parse_map_file},
};

static void expected(const sb_xml *element, const char *name, const char *what, sb_diags *diags) {
    sb_fail(diags, SB_DIAG_BAD_VALUE, element->where, "%s=\"%.200s\": expected %s", name, sb_xml_get(element, name),
            what);
}

bool sb_settings_switch(const sb_xml *element, const char *name, bool fallback, sb_diags *diags) {
    sb_str text = sb_str_of(sb_xml_get_or(element, name, fallback ? "on" : "off"));
    if (!sb_str_is_nocase(text, "on") && !sb_str_is_nocase(text, "off"))
        expected(element, name, "on or off", diags);
    return sb_str_is_nocase(text, "on");
}

// ---- Children. The lists are shared with the options that these were copied from, so each addition copies.

static void add_input(sb_arena *arena, const sb_xml *element, sb_options *options, sb_diags *diags) {
    SB_ARRAY(sb_setting) all = {(sb_setting *)options->settings, (uint32_t)options->setting_count, 0};
    sb_setting setting = {sb_xml_get(element, "name")};
    if (!sb_number_parse(sb_str_of(sb_xml_get(element, "value")), &setting.value))
        expected(element, "value", "a number", diags);
    SB_PUSH(arena, &all, setting);
    options->settings = all.at;
    options->setting_count = all.count;
}

static void add_option(sb_arena *arena, const sb_xml *element, sb_options *options, sb_diags *diags) {
    SB_ARRAY(sb_option) all = {(sb_option *)options->options, (uint32_t)options->option_count, 0};
    sb_option option = {sb_xml_get(element, "name"), sb_xml_get(element, "value")};
    sb_diags *faults = diags ? sb_diags_in(arena) : NULL;
    if (diags && !sb_options_check(&(sb_options){.options = &option, .option_count = 1}, faults))
        sb_fail(diags, SB_DIAG_BAD_VALUE, element->where, "%s", sb_diags_get(faults, 0)->message);
    SB_PUSH(arena, &all, option);
    options->options = all.at;
    options->option_count = all.count;
}

static void add_map(sb_arena *arena, const sb_xml *element, sb_options *options) {
    sb_names all = {(const char **)options->maps, (uint32_t)options->map_count, 0};
    SB_PUSH(arena, &all, sb_sprintf(arena, "%s=%s", sb_xml_get(element, "input"), sb_xml_get(element, "formula")));
    options->maps = all.at;
    options->map_count = all.count;
}

// ---- Elements

// A profile may build only on one above it, so there are no cycles.
static const sb_xml *profile_of(const sb_pipeline *pipeline, const sb_xml *element, sb_diags *diags) {
    const char *name = sb_xml_get(element, "profile");
    sb_suggestion likely = {0};
    for (uint32_t i = 0; name && i < pipeline->profiles.count && pipeline->profiles.at[i] != element; i++) {
        const char *id = sb_xml_get(pipeline->profiles.at[i], "id");
        if (strcmp(id, name) == 0)
            return pipeline->profiles.at[i];
        sb_suggest(&likely, sb_str_of(name), id);
    }
    if (likely.word)
        sb_fail(diags, SB_DIAG_UNKNOWN_NAME, element->where, "there is no profile '%s'; did you mean '%s'?", name,
                likely.word);
    else if (name)
        sb_fail(diags, SB_DIAG_UNKNOWN_NAME, element->where, "there is no profile '%s' above this line", name);
    return NULL;
}

static void apply_own(sb_arena *arena, const sb_xml *element, sb_options *options, sb_diags *diags) {
    for (size_t i = 0; i < SB_COUNT(attributes); i++) {
        const char *text = sb_xml_get(element, attributes[i].name);
        if (text && !attributes[i].parse(arena, sb_str_of(text), options))
            expected(element, attributes[i].name, attributes[i].expected, diags);
    }
    options->no_bake = !sb_settings_switch(element, "bake", !options->no_bake, diags);
    SB_EACH (const sb_xml, child, element->children) {
        if (sb_xml_is_nocase(child, "set"))
            add_input(arena, child, options, diags);
        else if (sb_xml_is_nocase(child, "option"))
            add_option(arena, child, options, diags);
        else if (sb_xml_is_nocase(child, "map"))
            add_map(arena, child, options);
    }
}

// A profile's faults are not reported here, but once, when the profile itself is checked.
void sb_settings_apply(sb_arena *arena, const sb_pipeline *pipeline, const sb_xml *element, sb_options *options,
                       sb_diags *diags) {
    SB_ARRAY(const sb_xml *) chain = {0};
    for (const sb_xml *p = profile_of(pipeline, element, diags); p; p = profile_of(pipeline, p, NULL))
        SB_PUSH(arena, &chain, p);
    while (chain.count)
        apply_own(arena, chain.at[--chain.count], options, NULL);
    apply_own(arena, element, options, diags);
}

// One profile serves steps of every kind, so each takes what applies to it.
sb_options sb_step_options(sb_arena *arena, const sb_pipeline *pipeline, const sb_step *step, sb_source_asset asset) {
    sb_options options = step->options;
    SB_EACH (const sb_override, override, step->overrides)
        if (sb_patterns_match(arena, &override->match, asset.name))
            sb_settings_apply(arena, pipeline, override->element, &options, NULL);
    if (!step->format)
        return (sb_options){
            .options = options.options, .option_count = options.option_count, .encoding = options.encoding};
    if (!sb_str_among_nocase(sb_str_of(step->format), "sbpk html", ' ')) {
        options.textures = SB_TEXTURES_KEEP;
    } else if (!options.still && strcmp(step->format, "sbpk") == 0) {
        options.drive = NULL;
        options.has_duration = false;
    }
    if (step->shared_textures) {
        const char *folder = sb_path_folder(arena, sb_step_output(arena, step, asset));
        options.texture_folder =
            sb_path_between(arena, sb_path_join(arena, "/", folder), sb_path_join(arena, "/", step->shared_textures));
    }
    return options;
}

sb_digest sb_options_digest(sb_arena *scratch, const sb_options *o) {
    const double numbers[] = {o->has_clock ? o->clock_s : -1,
                              o->still ? o->at_s : -1,
                              o->has_duration ? o->duration_s : -1,
                              o->rate_hz,
                              o->no_bake,
                              o->tolerance_m,
                              o->lod_levels,
                              o->textures,
                              o->texture_folder != NULL,
                              (double)o->option_count,
                              (double)o->map_count};
    const char *const texts[] = {o->asset, o->map_file, o->drive, o->texture_folder, o->encoding};
    sb_writer out = {.arena = scratch};
    sb_put(&out, numbers, sizeof numbers);
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        sb_put_terminated(&out, texts[i]);
    for (size_t i = 0; i < o->option_count; i++) {
        sb_put_terminated(&out, o->options[i].name);
        sb_put_terminated(&out, o->options[i].value);
    }
    for (size_t i = 0; i < o->map_count; i++)
        sb_put_terminated(&out, o->maps[i]);
    for (size_t i = 0; i < o->setting_count; i++) {
        sb_put_terminated(&out, o->settings[i].name);
        sb_put_f64(&out, o->settings[i].value);
    }
    return sb_digest_of_bytes(out.bytes);
}
