// Where bricks meet the rest of a scene: the host's inputs, and the signals and inputs of placed assets.
#include "formats/bricks/build.h"

#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "scene/roles.h"

static const char *free_name(sb_bricks_builder *b, const char *name) {
    const char *unique;
    do
        unique = sb_unique_name(b->arena, &b->variable_names, name);
    while (sb_find_signal(&b->builder, sb_str_of(unique)) != SB_NONE);
    return unique;
}

uint32_t sb_build_variable(sb_bricks_builder *b, const char *name, double initial) {
    return sb_variable_named(&b->builder, free_name(b, name), initial);
}

// An object called `mouse` may have a property `left`. The host sets its inputs by name, so on a clash the variable is
// renamed.
uint32_t sb_build_host_signal(sb_bricks_builder *b, sb_signal like) {
    sb_builder *builder = &b->builder;
    uint32_t taken = sb_find_signal(builder, sb_str_of(like.name));
    if (taken != SB_NONE && sb_is_variable(&builder->asset, taken)) {
        sb_signal *variable = &builder->asset.signals.at[taken];
        variable->name = sb_copy(builder->arena, free_name(b, variable->name));
        sb_map_put(&builder->signal_names, sb_str_of(variable->name), taken);
        sb_map_put(&builder->signal_names, sb_str_of(like.name), SB_NONE);
        sb_note(b->diags, SB_DIAG_DUPLICATE, b->root->where,
                "'%.200s' is an input, so the object's signal of that name is called '%.200s'", like.name,
                variable->name);
    }
    return sb_declare(builder, like);
}

sb_formula sb_build_input(sb_bricks_builder *b, const char *name, sb_control control) {
    sb_signal like = {.name = name, .kind = SB_SIGNAL_INPUT, .control = control, .max = 1};
    return sb_formula_signal(b->builder.arena, sb_build_host_signal(b, like));
}

// `name` is a signal of the asset being built, or `placement/name`.
static bool has_signal(sb_builder *builder, sb_str name) {
    for (uint32_t asset = SB_NONE; !sb_signal_in(builder, asset, name);) {
        sb_str head;
        const sb_placement *inner = sb_str_cut(&name, '/', &head) ? sb_placement_in(builder, asset, head) : NULL;
        if (!inner)
            return false;
        asset = inner->asset;
    }
    return true;
}

static uint32_t watch_or_input(sb_builder *builder, sb_str name, bool indexed, const char **problem) {
    if (!memchr(name.at, '/', name.size) || sb_find_signal(builder, name) != SB_NONE)
        return sb_native_dialect.variable(builder, name, indexed, problem);
    if (!indexed && has_signal(builder, name))
        return sb_declare(builder, (sb_signal){.name = sb_str_copy(builder->arena, name), .kind = SB_SIGNAL_WATCH});
    *problem = indexed ? "the index of a placed asset's signal goes inside the quotes"
                       : sb_sprintf(builder->arena, "no placed asset has the signal '%.*s'", SB_FMT(name));
    return SB_NONE;
}

sb_formula sb_build_formula(sb_bricks_builder *b, const sb_xml *element, const char *attribute) {
    static const sb_dialect dialect = {.variable = watch_or_input};
    sb_str text = sb_str_of(sb_xml_get_or(element, attribute, ""));
    return sb_formula_parse(&b->builder, &dialect, text, b->diags, SB_WARNING, element->where);
}

// ---- Bindings

static const sb_asset *placed_asset(const sb_bricks_builder *b, uint32_t object) {
    uint32_t placement = b->copies.at[object].placement;
    return placement == SB_NONE ? NULL
                                : &b->importer->scene->assets.at[b->builder.asset.placements.at[placement].asset];
}

static uint32_t *bound_slot(sb_bricks_builder *b, uint32_t object, const char *input) {
    return sb_map_slot(&b->bound, sb_str_of(sb_sprintf(b->arena, "%u %s", object, input)));
}

// Returns NULL after a warning.
static const sb_signal *find_input(sb_bricks_builder *b, uint32_t object, const sb_xml *element, sb_str name) {
    const sb_asset *asset = placed_asset(b, object);
    const sb_signal *signal =
        asset ? sb_signal_in(&b->builder, (uint32_t)(asset - b->importer->scene->assets.at), name) : NULL;
    if (signal && signal->kind <= SB_SIGNAL_PARAMETER)
        return signal;
    sb_suggestion best = {0};
    for (uint32_t i = 0; asset && b->diags && i < asset->signals.count; i++)
        if (asset->signals.at[i].kind <= SB_SIGNAL_PARAMETER)
            sb_suggest(&best, name, asset->signals.at[i].name);
    sb_warn(b->diags, SB_DIAG_UNKNOWN_NAME, element->where, "'%.200s' has no input '%.*s'%s", b->copies.at[object].name,
            SB_FMT(name), best.word ? sb_sprintf(b->arena, "; did you mean '%s'?", best.word) : "");
    return NULL;
}

uint32_t sb_build_setter(sb_bricks_builder *b, uint32_t object, const sb_xml *element) {
    sb_str name = sb_str_of(sb_xml_get_or(element, "input", "")), head;
    if (sb_str_cut(&name, '/', &head))
        object = sb_brick_object_seen_from(b, object, sb_brick_prototype_find(b, element, head));
    else
        name = head;
    const sb_signal *input = object == SB_NONE ? NULL : find_input(b, object, element, name);
    if (!input)
        return SB_NONE;
    if (*bound_slot(b, object, input->name) == SB_NONE) {
        const sb_brick_copy *copy = &b->copies.at[object];
        uint32_t variable =
            sb_build_variable(b, sb_sprintf(b->arena, "%s.%s", copy->name, input->name), input->initial);
        sb_bind(&b->builder, copy->placement, input->name, sb_formula_signal(b->builder.arena, variable));
        *bound_slot(b, object, input->name) = variable;
    }
    return *bound_slot(b, object, input->name);
}

// Seen from outside, a placed brick file's nodes have the placement's name as a prefix, so its hover inputs are bound
// to inputs with that prefix.
static void forward_hovers(sb_bricks_builder *b, uint32_t object) {
    const sb_brick_copy *copy = &b->copies.at[object];
    const sb_asset *asset = placed_asset(b, object);
    for (uint32_t i = 0; asset && i < asset->signals.count; i++) {
        const sb_signal *signal = &asset->signals.at[i];
        if (signal->kind != SB_SIGNAL_INPUT || signal->role != SB_ROLE_HOVER ||
            *bound_slot(b, object, signal->name) != SB_NONE)
            continue;
        sb_str node = sb_role_target(sb_str_of(signal->name));
        const char *outer =
            sb_role_name(b->arena, SB_ROLE_HOVER, sb_sprintf(b->arena, "%s/%.*s", copy->name, SB_FMT(node)));
        sb_bind(&b->builder, copy->placement, signal->name, sb_build_input(b, outer, SB_CONTROL_TOGGLE));
    }
}

static sb_formula feed_of(sb_bricks_builder *b, uint32_t object, const sb_xml *element) {
    const char *name = sb_xml_get(element, "property");
    if (!name)
        return sb_build_formula(b, element, "value");
    uint32_t property = sb_brick_find(b, object, SB_BRICK_PROPERTIES, sb_str_of(name));
    if (property != SB_NONE)
        return sb_formula_signal(b->builder.arena, b->data.properties.at[property].signal);
    sb_warn_once(b->diags, SB_DIAG_UNKNOWN_NAME, element->where, "'%.200s' has no property '%.200s'",
                 b->copies.at[object].prototype->name, name);
    return (sb_formula){0};
}

void sb_build_bindings(sb_bricks_builder *b, uint32_t object) {
    const sb_brick_copy *copy = &b->copies.at[object];
    if (copy->unused)
        return;
    SB_EACH (const sb_xml, element, copy->prototype->element->children) {
        sb_str name = sb_str_of(sb_xml_get_or(element, "name", ""));
        const sb_signal *input = sb_xml_is_nocase(element, "input") ? find_input(b, object, element, name) : NULL;
        if (!input)
            continue;
        if (*bound_slot(b, object, input->name) != SB_NONE) {
            sb_warn(b->diags, SB_DIAG_DUPLICATE, element->where,
                    "the input '%.*s' is fed already, by a <set> or another <input>; this one is ignored",
                    SB_FMT(name));
            continue;
        }
        *bound_slot(b, object, input->name) = 0;
        sb_formula formula = feed_of(b, object, element);
        if (formula.count)
            sb_bind(&b->builder, copy->placement, input->name, formula);
    }
    forward_hovers(b, object);
}
