#include "convert/input_map.h"

#include "analysis/dependencies.h"
#include "analysis/ranges.h"
#include "base/encoding.h"
#include "base/text.h"
#include "builder/formula_build.h"
#include "formats/openbve/animated/variables.h"
#include "runtime/expanded.h"
#include "sample/clip_tracks.h"
#include "scene/roles.h"

typedef struct rule {
    sb_str name, text;
    sb_location where, text_where;
    uint32_t signal;     // the input that it feeds; or
    const sb_clip *clip; // the clip that it plays, from 0 to 1; or
    uint32_t placement;  // the placement whose input `name` it feeds
    sb_formula formula;
} rule;

typedef struct mapper {
    sb_arena *arena;
    sb_diags *diags;
    const sb_options *options;
    const sb_scene *original;
    sb_builder builder;
    SB_ARRAY(rule) rules;
    sb_formula *replacements; // for each of the original signals, what takes its place; or the empty formula
    uint32_t signal_count;
} mapper;

// ---- Reading the rules

static bool add_rule(mapper *m, const sb_lines *lines, sb_str line) {
    rule r = {.where = sb_lines_at(lines, line.at), .signal = SB_NONE, .placement = SB_NONE};
    if (!sb_str_cut(&line, '=', &r.name) || !(r.name = sb_text_trim(r.name)).size)
        return sb_fail(m->diags, SB_DIAG_SYNTAX, r.where,
                       "expected NAME = FORMULA, such as light[0] = section > 0, not '%.*s'", SB_FMT(lines->line));
    r.text = line;
    r.text_where = sb_lines_at(lines, line.at);
    SB_PUSH(m->arena, &m->rules, r);
    return true;
}

// A `#` inside a word and before a digit starts no comment: it tells apart things of one name, as in `switch.sw#1`.
static sb_str without_comment(sb_str line) {
    for (size_t i = 0; i < line.size; i++) {
        bool numbers = i && !sb_is_space(line.at[i - 1]) && i + 1 < line.size && sb_is_digit(line.at[i + 1]);
        if (line.at[i] == ';' || (line.at[i] == '#' && !numbers))
            return sb_str_first(line, i);
    }
    return line;
}

static bool add_rules(mapper *m, const char *file, sb_str text) {
    if (sb_text_is_binary(text))
        return sb_fail(m->diags, SB_DIAG_ENCODING, sb_in_file(file), SB_NOT_TEXT);
    bool read = true;
    for (sb_lines lines = sb_lines_of(file, text); sb_lines_next(&lines);) {
        sb_str line = sb_text_trim(without_comment(lines.line));
        read &= !line.size || add_rule(m, &lines, line);
    }
    return read;
}

static bool read_rules(mapper *m, sb_files *files) {
    const sb_options *options = m->options;
    sb_bytes bytes;
    bool read =
        !options->map_file ||
        (sb_files_read(files, m->arena, options->map_file, &bytes, m->diags, SB_ERROR, SB_NOWHERE) &&
         add_rules(m, options->map_file,
                   sb_text_decode(m->arena, bytes, options->encoding ? options->encoding : SB_DEFAULT_ENCODING)));
    for (size_t i = 0; i < options->map_count; i++)
        read &= add_rules(m, "--map", sb_str_of(options->maps[i]));
    return read;
}

// ---- Finding each rule's target

static uint32_t find_input(const mapper *m, sb_str name) {
    uint32_t signal = sb_find_signal(&m->builder, name);
    return signal != SB_NONE && m->builder.asset.signals.at[signal].kind <= SB_SIGNAL_PARAMETER ? signal : SB_NONE;
}

static bool find_clip(const mapper *m, rule *r) {
    SB_EACH (const sb_clip, clip, sb_scene_main(m->original)->clips)
        if (sb_role_of_name(r->name) == SB_ROLE_CLIP && sb_str_is_nocase(sb_role_target(r->name), clip->name))
            r->clip = clip;
    return r->clip != NULL;
}

static bool find_placement(const mapper *m, rule *r) {
    sb_str inner = r->name, outer;
    bool has_path = sb_str_cut(&inner, '/', &outer);
    for (uint32_t i = 0; has_path && i < m->builder.asset.placements.count; i++) {
        if (sb_str_is_nocase(outer, m->builder.asset.placements.at[i].name)) {
            r->placement = i;
            r->name = inner;
            return true;
        }
    }
    return false;
}

// One map may serve many assets, so a name that this one lacks is no error.
static void warn_unused(const mapper *m, const rule *r) {
    sb_suggestion likely = {0};
    const sb_asset *asset = sb_scene_main(m->original);
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->kind == SB_SIGNAL_INPUT)
            sb_suggest(&likely, r->name, signal->name);
    SB_EACH (const sb_clip, clip, asset->clips)
        sb_suggest(&likely, r->name, sb_role_name(m->arena, SB_ROLE_CLIP, clip->name));
    sb_warn(m->diags, SB_DIAG_UNUSED_INPUT, r->where, "the scene has no input or clip '%.*s'%s", SB_FMT(r->name),
            likely.word ? sb_sprintf(m->arena, "; did you mean '%s'?", likely.word) : "");
}

// ---- Formulas

// Any name is an input. One of OpenBVE's variables also gets its unit and range.
static uint32_t any_variable(sb_builder *builder, sb_str name, bool indexed, const char **problem) {
    uint32_t known = sb_find_signal(builder, name);
    if (known == SB_NONE && sb_openbve_variable_named(name))
        return sb_openbve_dialect.variable(builder, name, indexed, problem);
    return sb_input_named(builder, name);
}

static bool parse_rule(mapper *m, rule *r) {
    static const sb_dialect dialect = {.variable = any_variable};
    r->formula = sb_formula_parse(&m->builder, &dialect, r->text, m->diags, SB_ERROR, r->text_where);
    if (sb_formula_sources(&r->formula) & SB_READS_HISTORY)
        return sb_fail(m->diags, SB_DIAG_BAD_FORMULA, r->text_where,
                       "a map has no memory: it may use inputs and the time, but not value, delta or random");
    return r->formula.count != 0;
}

// On a rule's right side, a mapped name means a new input. So `speed = speed * 2` works, and two inputs can be swapped.
static void hide_name(mapper *m, uint32_t index) {
    const sb_signal *signal = &m->builder.asset.signals.at[index];
    sb_map_put(&m->builder.signal_names, sb_str_of(signal->name), SB_NONE);
    if (signal->alias)
        sb_map_put(&m->builder.signal_names, sb_str_of(signal->alias), SB_NONE);
}

static bool is_bound(const sb_placement *placement, const sb_asset *placed, const char *name) {
    SB_EACH (const sb_binding, binding, placement->bindings)
        if (sb_str_is_nocase(sb_str_of(name), placed->signals.at[binding->signal].name))
            return true;
    return false;
}

// Turns an input into a parameter that follows the formula. Machines still read it, but the host cannot set it.
static void feed_input(mapper *m, uint32_t index, sb_formula formula) {
    sb_builder *builder = &m->builder;
    sb_signal *signal = &builder->asset.signals.at[index];
    for (uint32_t i = 0; i < builder->asset.placements.count && signal->kind == SB_SIGNAL_INPUT; i++) {
        const sb_placement *placement = &builder->asset.placements.at[i];
        if (!is_bound(placement, &builder->scene->assets.at[placement->asset], signal->name))
            sb_bind(builder, i, signal->name, sb_formula_signal(builder->arena, index));
    }
    uint32_t same_name = sb_find_signal(builder, sb_str_of(signal->name));
    if (same_name != SB_NONE && same_name != index)
        signal->name = sb_sprintf(builder->arena, "mapped.%s", signal->name);
    signal->role = sb_role_of_name(sb_str_of(signal->name));
    signal->alias = NULL;
    signal->kind = SB_SIGNAL_PARAMETER;
    signal->measure = SB_MEASURE_NONE;
    signal->follows = m->replacements[index] = formula;
}

// Makes the rule's formula play its clip. The motions of clips that move the same part are added together.
static bool play_clip(mapper *m, const rule *r) {
    sb_builder *builder = &m->builder;
    sb_arena *arena = builder->arena;
    sb_clip clip;
    if (!sb_clip_as_tracks(builder, m->original, r->clip, m->options->rate_hz, m->options->tolerance_m / 100, &clip,
                           m->diags))
        return false;
    if (!clip.tracks.count)
        sb_warn(m->diags, SB_DIAG_UNUSED_INPUT, r->where, "the clip '%s' moves nothing", clip.name);
    sb_formula seconds = sb_formula_binary(arena, r->formula, SB_OP_MULTIPLY, sb_formula_number(arena, clip.length_s));
    SB_EACH (const sb_track, track, clip.tracks) {
        sb_formula *replacement = &m->replacements[track->signal],
                   motion = sb_formula_curve(arena, track->curve, seconds);
        sb_formula start = sb_formula_number(arena, sb_curve_at(&builder->asset.curves.at[track->curve], 0));
        *replacement = !replacement->count ? motion
                                           : sb_formula_binary(arena, *replacement, SB_OP_ADD,
                                                               sb_formula_binary(arena, motion, SB_OP_SUBTRACT, start));
    }
    return true;
}

static bool apply_rule(mapper *m, const rule *r) {
    if (r->clip)
        return play_clip(m, r);
    if (r->signal != SB_NONE)
        feed_input(m, r->signal, r->formula);
    else if (!sb_bind(&m->builder, r->placement, sb_str_copy(m->arena, r->name), r->formula))
        warn_unused(m, r);
    return true;
}

// ---- Rewriting the asset

static void substitute(const mapper *m, sb_formula *formula) {
    *formula = sb_formula_substitute(m->builder.arena, formula, m->replacements, m->signal_count);
}

static bool reads_mapped_clip(const mapper *m, const sb_op *op) {
    return op->code == SB_OP_SIGNAL && op->index < m->signal_count && m->replacements[op->index].count &&
           sb_scene_main(m->original)->signals.at[op->index].role == SB_ROLE_CLIP;
}

// A driver that several clips share tests each with `clip > 0`, and falls back on the last. This makes it fall back on
// a mapped clip: a shut door is at the start of "Open", not at the start of "Close".
static void fall_back_on_mapped_clip(const mapper *m, sb_formula *formula) {
    uint32_t last = SB_NONE;
    SB_EACH (const sb_op, op, *formula)
        last = reads_mapped_clip(m, op) ? op->index : last;
    for (uint32_t i = 0; last != SB_NONE && i + 2 < formula->count; i++) {
        const sb_op *op = &formula->at[i];
        if (op->code != SB_OP_SIGNAL || op->index != last || op[1].code != SB_OP_NUMBER || op[1].number != 0 ||
            op[2].code != SB_OP_GREATER)
            continue;
        SB_UNSHARE(m->builder.arena, formula);
        formula->at[i] = (sb_op){SB_OP_NUMBER, .number = 1};
    }
}

// A driver whose formula changes loses its baked form, which was made for the old formula.
static void rewrite_driver(mapper *m, sb_driver *driver) {
    sb_formula formula = *sb_driver_source(driver);
    const sb_op *before = formula.at;
    fall_back_on_mapped_clip(m, &formula);
    substitute(m, &formula);
    if (formula.at == before)
        return;
    driver->formula = formula;
    driver->text = sb_formula_print(m->builder.arena, &m->builder.asset, &formula);
    driver->baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
}

// A variable that only a machine writes becomes a constant, so that the baker sees the parts that read it at rest.
static void freeze_unmapped_variables(mapper *m) {
    const sb_asset *asset = &m->builder.asset;
    bool *driven = SB_NEW(m->arena, bool, asset->signals.count);
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->channel == SB_CHANNEL_SIGNAL)
            driven[driver->signal] = true;
    for (uint32_t s = 0; s < m->signal_count; s++)
        if (asset->signals.at[s].kind == SB_SIGNAL_VARIABLE && !driven[s] && !m->replacements[s].count)
            m->replacements[s] = sb_formula_number(m->builder.arena, asset->signals.at[s].initial);
}

// Once formulas play a machine's clips, the machine has nothing left to do.
static void remove_machines(mapper *m) {
    sb_asset *asset = &m->builder.asset;
    SB_EACH (const sb_machine, machine, asset->machines)
        sb_lose(m->diags, SB_DIAG_DROPPED, sb_in_file(asset->name), machine->kind, "machine",
                "the map plays its clips, so the machine is left out; what is not mapped stays at rest");
    asset->machines.count = 0;
    asset->clips.count = 0;
}

// Removes each clip whose tracks have all been replaced by formulas, since it can move nothing.
static void remove_mapped_clips(mapper *m) {
    sb_asset *asset = &m->builder.asset;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < asset->clips.count; i++) {
        const sb_clip *clip = &asset->clips.at[i];
        uint32_t mapped = 0;
        SB_EACH (const sb_track, track, clip->tracks)
            mapped += track->signal < m->signal_count && m->replacements[track->signal].count;
        if (clip->cue || !mapped || mapped < clip->tracks.count)
            asset->clips.at[kept++] = *clip;
    }
    asset->clips.count = kept;
}

static bool rewrite(mapper *m) {
    sb_asset *asset = &m->builder.asset;
    bool plays_clips = false;
    SB_EACH (const rule, r, m->rules) {
        if (r->formula.count && !apply_rule(m, r))
            return false;
        plays_clips |= r->clip != NULL;
    }
    for (uint32_t s = 0; s < m->signal_count; s++) {
        uint32_t family = asset->signals.at[s].family;
        if (family != SB_NONE && m->replacements[family].count && !m->replacements[s].count &&
            !asset->signals.at[s].follows.count)
            feed_input(m, s, m->replacements[family]);
    }
    if (plays_clips && asset->machines.count)
        freeze_unmapped_variables(m);
    SB_EACH (sb_driver, driver, asset->drivers)
        rewrite_driver(m, driver);
    SB_EACH (sb_placement, placement, asset->placements) {
        SB_UNSHARE(m->builder.arena, &placement->bindings);
        SB_EACH (sb_binding, binding, placement->bindings)
            substitute(m, &binding->formula);
    }
    if (plays_clips)
        remove_machines(m);
    remove_mapped_clips(m);
    return true;
}

static bool resolve(mapper *m) {
    SB_EACH (rule, r, m->rules)
        if ((r->signal = find_input(m, r->name)) == SB_NONE && !find_clip(m, r) && !find_placement(m, r))
            warn_unused(m, r);
    SB_EACH (const rule, r, m->rules)
        if (r->signal != SB_NONE)
            hide_name(m, r->signal);
    bool parsed = true;
    SB_EACH (rule, r, m->rules)
        if (r->signal != SB_NONE || r->clip || r->placement != SB_NONE)
            parsed &= parse_rule(m, r);
    return parsed;
}

sb_scene *sb_map_inputs(sb_arena *arena, sb_files *files, const sb_scene *scene, const sb_options *options,
                        sb_diags *diags) {
    sb_scene *mapped = sb_scene_copy(arena, scene);
    mapper m = {.arena = sb_arena_child(arena), .diags = diags, .options = options, .original = scene};
    m.builder = sb_builder_edit(mapped, mapped->entries.at[0].asset);
    m.signal_count = m.builder.asset.signals.count;
    m.replacements = SB_NEW(m.arena, sb_formula, m.signal_count);
    bool done = read_rules(&m, files) && resolve(&m) && rewrite(&m);
    if (done)
        sb_ranges_fit(mapped, sb_builder_finish(&m.builder));
    sb_arena_free(m.arena);
    return done ? mapped : NULL;
}
