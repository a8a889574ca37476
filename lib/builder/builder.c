#include "builder/builder.h"

#include "base/unicode.h"
#include "runtime/expanded.h"
#include "scene/encode.h"
#include "scene/roles.h"

static const char *keep(sb_builder *builder, const char *name) {
    return name ? sb_utf8_repair(builder->arena, sb_str_of(name)) : NULL;
}

// ---- Signals

uint32_t sb_find_signal(const sb_builder *builder, sb_str name) {
    return sb_map_get(&builder->signal_names, name);
}

static void name_signal(sb_builder *builder, uint32_t index) {
    const sb_signal *signal = &builder->asset.signals.at[index];
    sb_map_put(&builder->signal_names, sb_str_of(signal->name), index);
    if (signal->alias && sb_find_signal(builder, sb_str_of(signal->alias)) == SB_NONE)
        sb_map_put(&builder->signal_names, sb_str_of(signal->alias), index);
}

static uint32_t declare(sb_builder *builder, sb_signal signal) {
    uint32_t index = sb_find_signal(builder, sb_str_of(signal.name));
    if (index != SB_NONE)
        return index;
    signal.name = keep(builder, signal.name);
    index = sb_find_signal(builder, sb_str_of(signal.name)); // repairing the name may have made it a known one
    if (index != SB_NONE)
        return index;
    signal.role = sb_role_of_name(sb_str_of(signal.name));
    signal.alias = keep(builder, signal.alias);
    signal.unit = keep(builder, signal.unit);
    index = SB_PUSH(builder->arena, &builder->asset.signals, signal);
    name_signal(builder, index);
    return index;
}

uint32_t sb_declare(sb_builder *builder, sb_signal like) {
    like.family = SB_NONE;
    like.member = 0;
    return declare(builder, like);
}

uint32_t sb_member(sb_builder *builder, uint32_t family, int32_t member) {
    sb_signal signal = builder->asset.signals.at[family];
    signal.name = sb_sprintf(builder->arena, "%s[%d]", signal.name, member);
    signal.alias = signal.alias ? sb_sprintf(builder->arena, "%s[%d]", signal.alias, member) : NULL;
    signal.family = family;
    signal.member = member;
    signal.follows = signal.tie = (sb_formula){0};
    return declare(builder, signal);
}

uint32_t sb_input_named(sb_builder *builder, sb_str name) {
    static const sb_signal common[] = {
        {.name = "darkness", .max = 1},
        {.name = "cameraDistance", .unit = "m", .max = 1000, .measure = SB_MEASURE_DISTANCE},
    };
    sb_str family;
    int32_t member;
    uint32_t known = sb_find_signal(builder, name);
    if (known != SB_NONE)
        return known;
    if (sb_split_member(name, &family, &member))
        return sb_member(builder, sb_input_named(builder, family), member);
    for (size_t i = 0; i < SB_COUNT(common); i++)
        if (sb_str_is_nocase(name, common[i].name))
            return sb_declare(builder, common[i]);
    return sb_declare(builder, (sb_signal){.name = sb_utf8_repair(builder->arena, name)});
}

uint32_t sb_variable_named(sb_builder *builder, const char *name, double initial) {
    return sb_declare(builder, (sb_signal){.name = name, .kind = SB_SIGNAL_VARIABLE, .initial = initial});
}

void sb_forget_signals(sb_builder *builder, uint32_t count) {
    while (builder->asset.signals.count > count) {
        uint32_t index = --builder->asset.signals.count;
        const sb_signal *signal = &builder->asset.signals.at[index];
        sb_map_put(&builder->signal_names, sb_str_of(signal->name), SB_NONE);
        if (signal->alias && sb_find_signal(builder, sb_str_of(signal->alias)) == index)
            sb_map_put(&builder->signal_names, sb_str_of(signal->alias), SB_NONE);
    }
}

// ---- Nodes and behaviour

uint32_t sb_add_node(sb_builder *builder, const char *name, uint32_t parent) {
    sb_node node = {
        .name = keep(builder, name), .parent = parent, .mesh = SB_NONE, .rest = SB_AFFINE_IDENTITY, .state = SB_NONE};
    return SB_PUSH(builder->arena, &builder->asset.nodes, node);
}

uint32_t sb_add_driver(sb_builder *builder, uint32_t node, sb_channel channel, sb_vec3 axis, sb_formula formula) {
    sb_driver driver = {
        .node = node,
        .channel = channel,
        .axis = axis,
        .signal = SB_NONE,
        .group = SB_NONE,
        .formula = formula,
        .baked = {.signal = SB_NONE, .curve = SB_NONE},
    };
    return SB_PUSH(builder->arena, &builder->asset.drivers, driver);
}

uint32_t sb_add_computed(sb_builder *builder, const char *name, sb_formula formula) {
    uint32_t signal = sb_variable_named(builder, name, 0);
    uint32_t driver = sb_add_driver(builder, SB_NONE, SB_CHANNEL_SIGNAL, (sb_vec3){0}, formula);
    builder->asset.drivers.at[driver].signal = signal;
    return signal;
}

uint32_t sb_add_placement(sb_builder *builder, const char *name, uint32_t node, uint32_t asset) {
    sb_placement placement = {.name = keep(builder, name), .node = node, .asset = asset};
    return SB_PUSH(builder->arena, &builder->asset.placements, placement);
}

uint32_t sb_add_machine(sb_builder *builder, const sb_machine_type *type, const void *data) {
    sb_writer out = {.arena = builder->arena};
    sb_encode(&out, type->schema, data, NULL);
    return SB_PUSH(builder->arena, &builder->asset.machines,
                   (sb_machine){.kind = type->kind, .version = type->version, .data = out.bytes});
}

// ---- Looking into placed assets

// Name look-up tables for an asset. Items added since the last look-up are entered at the next.
typedef struct sb_directory {
    sb_map signals, placements;
    uint32_t signal_count, placement_count;
} sb_directory;

static sb_directory *directory_of(sb_builder *builder, uint32_t asset) {
    uint32_t *index = sb_map_slot(&builder->looked_into, SB_KEY(asset));
    if (*index == SB_NONE) {
        sb_map empty = {.arena = builder->arena, .ignore_case = true};
        sb_directory *directory =
            sb_clone(builder->arena, &(sb_directory){.signals = empty, .placements = empty}, 1, sizeof *directory);
        *index = SB_PUSH(builder->arena, &builder->directories, directory);
    }
    return builder->directories.at[*index];
}

static void note_first(sb_map *names, const char *name, uint32_t index) {
    if (name && sb_map_get(names, sb_str_of(name)) == SB_NONE)
        sb_map_put(names, sb_str_of(name), index);
}

const sb_signal *sb_signal_in(sb_builder *builder, uint32_t asset, sb_str name) {
    if (asset == SB_NONE) {
        uint32_t own = sb_find_signal(builder, name);
        return own == SB_NONE ? NULL : &builder->asset.signals.at[own];
    }
    const sb_asset *placed = &builder->scene->assets.at[asset];
    sb_directory *d = directory_of(builder, asset);
    for (; d->signal_count < placed->signals.count; d->signal_count++) {
        note_first(&d->signals, placed->signals.at[d->signal_count].name, d->signal_count);
        note_first(&d->signals, placed->signals.at[d->signal_count].alias, d->signal_count);
    }
    uint32_t index = sb_map_get(&d->signals, name);
    return index == SB_NONE ? NULL : &placed->signals.at[index];
}

const sb_placement *sb_placement_in(sb_builder *builder, uint32_t asset, sb_str name) {
    const sb_asset *holder = asset == SB_NONE ? &builder->asset : &builder->scene->assets.at[asset];
    sb_directory *d = directory_of(builder, asset);
    for (; d->placement_count < holder->placements.count; d->placement_count++)
        note_first(&d->placements, holder->placements.at[d->placement_count].name, d->placement_count);
    uint32_t index = sb_map_get(&d->placements, name);
    return index == SB_NONE ? NULL : &holder->placements.at[index];
}

bool sb_bind(sb_builder *builder, uint32_t placement, const char *name, sb_formula formula) {
    sb_placement *p = &builder->asset.placements.at[placement];
    const sb_signal *signal = sb_signal_in(builder, p->asset, sb_str_of(name));
    if (!signal || signal->kind > SB_SIGNAL_PARAMETER)
        return false;
    uint32_t index = (uint32_t)(signal - builder->scene->assets.at[p->asset].signals.at);
    SB_PUSH(builder->arena, &p->bindings, (sb_binding){.signal = index, .formula = formula});
    return true;
}

// ---- Beginning and finishing

sb_builder sb_builder_begin(sb_scene *scene, const char *name) {
    sb_builder builder = {
        .scene = scene,
        .arena = scene->arena,
        .index = SB_NONE,
        .signal_names = {.arena = scene->arena, .ignore_case = true},
        .looked_into.arena = scene->arena,
    };
    builder.asset.name = keep(&builder, name);
    return builder;
}

sb_builder sb_builder_edit(sb_scene *scene, uint32_t asset) {
    sb_builder builder = sb_builder_begin(scene, NULL);
    builder.asset = scene->assets.at[asset];
    builder.index = asset;
    for (uint32_t i = 0; i < builder.asset.signals.count; i++)
        name_signal(&builder, i);
    SB_EACH (const sb_driver, driver, builder.asset.drivers)
        SB_EACH (const sb_op, op, driver->formula)
            if (op->code == SB_OP_RANDOM_ONCE)
                builder.random_sites = SB_MAX(builder.random_sites, op->index + 1);
    return builder;
}

// Declares a placed asset's input in the parent too, with a range that covers that of every placed asset with that
// input.
static uint32_t pass_up(sb_builder *builder, const sb_asset *placed, uint32_t index) {
    sb_signal like = placed->signals.at[index];
    like.kind = SB_SIGNAL_INPUT;
    like.follows = like.tie = (sb_formula){0};
    uint32_t twin = sb_find_signal(builder, sb_str_of(like.name));
    if (twin == SB_NONE) {
        if (like.family != SB_NONE)
            like.family = pass_up(builder, placed, like.family);
        return declare(builder, like);
    }
    sb_signal *known = &builder->asset.signals.at[twin];
    if (like.min < like.max) {
        bool has_range = known->min < known->max;
        known->control = has_range ? SB_MIN(known->control, like.control) : like.control;
        known->min = has_range ? SB_MIN(known->min, like.min) : like.min;
        known->max = has_range ? SB_MAX(known->max, like.max) : like.max;
    }
    return twin;
}

static void pass_inputs_up(sb_builder *builder) {
    sb_arena *scratch = sb_arena_child(builder->arena);
    SB_ARRAY(bool) bound = {0};
    SB_EACH (const sb_placement, placement, builder->asset.placements) {
        const sb_asset *placed = &builder->scene->assets.at[placement->asset];
        bound.count = 0;
        bool *is_bound =
            memset(SB_EXTEND(scratch, &bound, placed->signals.count), 0, placed->signals.count * sizeof(bool));
        SB_EACH (const sb_binding, binding, placement->bindings)
            is_bound[binding->signal] = true;
        for (uint32_t i = 0; i < placed->signals.count; i++)
            if (!is_bound[i] && placed->signals.at[i].kind == SB_SIGNAL_INPUT)
                pass_up(builder, placed, i);
    }
    sb_arena_free(scratch);
}

uint32_t sb_builder_finish(sb_builder *builder) {
    sb_scene *scene = builder->scene;
    if (builder->asset.placements.count)
        pass_inputs_up(builder);
    SB_EACH (const sb_node, node, builder->asset.nodes)
        if (node->near_m > 0 || node->far_m > 0)
            sb_input_named(builder, SB_STR("cameraDistance"));
    if (builder->index == SB_NONE)
        return SB_PUSH(scene->arena, &scene->assets, builder->asset);
    scene->assets.at[builder->index] = builder->asset;
    return builder->index;
}
