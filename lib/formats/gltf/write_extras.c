// Writes the behaviour that glTF cannot express into `extras`, as the source had it. docs/gltf.md lists the keys;
// read_behaviour.c reads them back.
#include "formats/gltf/records.h"
#include "formats/gltf/writer.h"
#include "scene/stored.h"

#define BLENDER_NAME_BYTES 63 // Blender truncates longer names

typedef struct extras {
    sb_writer text;
    sb_json json;
    uint32_t empty_size;
} extras;

static sb_json *begin(extras *e, sb_arena *arena) {
    *e = (extras){.text = {.arena = arena}, .json = {.out = &e->text}};
    sb_json_object(&e->json, NULL);
    sb_json_integer(&e->json, "v", GLTF_EXTRAS_VERSION);
    e->empty_size = e->text.bytes.count;
    return &e->json;
}

// Finishes the text. Returns NULL if it has no fields.
static const char *end(extras *e) {
    if (e->text.bytes.count == e->empty_size)
        return NULL;
    sb_json_end_object(&e->json);
    return sb_writer_text(&e->text);
}

// ---- Drivers and nodes

// The formula is the source's: what the baker found, it will find again.
static void put_driver(sb_json *json, const sb_asset *asset, uint32_t index) {
    sb_driver driver = asset->drivers.at[index];
    driver.node = SB_NONE;
    driver.formula = *sb_driver_source(&driver);
    driver.baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
    sb_json_object(json, NULL);
    sb_json_integer(json, "order", index);
    sb_put_fields(json, sb_asset_item_schema("drivers"), &driver, asset);
    sb_json_end_object(json);
}

static void put_node_drivers(sb_json *json, const sb_placed_node *at) {
    const sb_asset *asset = at->owner.asset;
    uint32_t count = 0;
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        if (driver->channel == SB_CHANNEL_SIGNAL)
            continue;
        if (!count++)
            sb_json_array(json, "drivers");
        put_driver(json, asset, (uint32_t)(driver - asset->drivers.at));
    }
    if (count)
        sb_json_end_array(json);
}

static void put_node_views(sb_json *json, const sb_asset *asset, uint32_t node) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < asset->views.count; i++) {
        sb_view view = asset->views.at[i];
        if (view.node != node)
            continue;
        if (!count++)
            sb_json_array(json, "views");
        sb_json_object(json, NULL);
        sb_json_integer(json, "order", i);
        sb_json_string(json, "name", view.name);
        sb_json_number(json, "fov_y_rad", view.fov_y_rad);
        if (view.half_height_m > 0) {
            sb_json_number(json, "half_width_m", view.half_width_m);
            sb_json_number(json, "half_height_m", view.half_height_m);
        }
        if (view.aspect > 0)
            sb_json_number(json, "aspect", view.aspect);
        sb_json_end_object(json);
    }
    if (count)
        sb_json_end_array(json);
}

const char *sb_gltf_node_extras(gltf_writer *w, const sb_placed_node *at, gltf_head head) {
    const sb_asset *asset = at->owner.asset;
    bool described = w->placed[at->owner.id].described;
    sb_node kept = sb_node_to_stored(w->arena, asset, at->node);
    if (!described) {
        // Every copy keeps its distance range and facing, since a game needs them to draw it.
        kept = (sb_node){.rest = kept.rest,
                         .state = SB_NONE,
                         .near_m = kept.near_m,
                         .far_m = kept.far_m,
                         .own_distance = kept.own_distance,
                         .facing = kept.facing};
    } else if (strcmp(head.name, kept.name) == 0 && strlen(head.name) <= BLENDER_NAME_BYTES) {
        kept.name = NULL;
    }
    kept.parent = kept.mesh = SB_NONE;
    kept.joints.count = 0;
    if (!head.keep_rest)
        kept.rest = (sb_affine){0};

    extras e;
    sb_json *json = begin(&e, w->arena);
    sb_put_fields(json, sb_asset_item_schema("nodes"), &kept, asset);
    if (at->owner.placement)
        sb_json_integer(json, "part", at->index);
    if (head.switched)
        sb_json_bool(json, "switched", true);
    if (described) {
        if (asset->machines.count)
            sb_json_integer(json, "id", at->index);
        put_node_drivers(json, at);
        put_node_views(json, asset, at->index);
    }
    return end(&e);
}

// The keyed property as it is written, so that the reader can tell an edit. A facing is written as no turn.
const char *sb_gltf_link_extras(gltf_writer *w, const sb_node_track *track) {
    double value[4] = {0, 0, 0, 1};
    uint32_t width = track->driver ? sb_gltf_link_value(track, track->rest, value) : 4;
    bool slides = track->driver && track->driver->channel == SB_CHANNEL_MOVE;
    extras e;
    sb_json *json = begin(&e, w->arena);
    sb_json_bool(json, "link", true);
    if (track->driver)
        sb_json_integer(json, "driver", track->driver - track->owner.asset->drivers.at);
    sb_gltf_floats(json, width == 4 ? "rotation" : slides ? "translation" : "scale", value, width);
    return end(&e);
}

// It reads back as a part, numbered after the asset's nodes and placements. A lone transform may have shear.
const char *sb_gltf_batch_extras(gltf_writer *w, const gltf_batch *batch, uint32_t number) {
    const sb_asset *asset = sb_model_placed_asset(w->model, batch->owner).asset;
    sb_node kept = {.parent = SB_NONE, .mesh = SB_NONE, .state = SB_NONE};
    if (batch->transforms.count == 1)
        kept.rest = batch->transforms.at[0];
    extras e;
    sb_json *json = begin(&e, w->arena);
    sb_put_fields(json, sb_asset_item_schema("nodes"), &kept, asset);
    if (batch->owner)
        sb_json_integer(json, "part", (int64_t)asset->nodes.count + asset->placements.count + number);
    return end(&e);
}

const char *sb_gltf_skin_extras(gltf_writer *w, const char *holder) {
    extras e;
    sb_json *json = begin(&e, w->arena);
    sb_json_bool(json, "link", true);
    sb_json_bool(json, "fixed", true);
    sb_json_string(json, "holder", holder);
    return end(&e);
}

// ---- Assets and placements

static void count_curves(const sb_formula *formula, uint32_t *count) {
    SB_EACH (const sb_op, op, *formula)
        if (op->code == SB_OP_CURVE)
            *count = SB_MAX(*count, op->index + 1);
}

// The number of curves to write. The baker's own curves come last, and nothing that is written refers to them. A
// machine might refer to any curve.
static uint32_t source_curves(const sb_asset *asset) {
    uint32_t count = asset->machines.count ? asset->curves.count : 0;
    SB_EACH (const sb_driver, driver, asset->drivers)
        count_curves(sb_driver_source(driver), &count);
    SB_EACH (const sb_signal, signal, asset->signals)
        count_curves(&signal->follows, &count);
    SB_EACH (const sb_node, node, asset->nodes)
        SB_EACH (const sb_click, click, node->clicks)
            SB_EACH (const sb_click_action, action, click->actions)
                count_curves(&action->value, &count);
    SB_EACH (const sb_clip, clip, asset->clips)
        SB_EACH (const sb_track, track, clip->tracks)
            count = SB_MAX(count, track->curve + 1);
    SB_EACH (const sb_placement, placement, asset->placements)
        SB_EACH (const sb_binding, binding, placement->bindings)
            count_curves(&binding->formula, &count);
    return count;
}

// A line's spans go by the order of its placements.
static void drop_batched_spans(gltf_writer *w, sb_asset *asset) {
    sb_line whole = asset->line;
    memset(&asset->line.spans, 0, sizeof asset->line.spans);
    for (uint32_t i = 0; i < SB_MIN(whole.spans.count, asset->placements.count); i++)
        if (!w->batched_assets[asset->placements.at[i].asset])
            SB_PUSH(w->arena, &asset->line.spans, whole.spans.at[i]);
}

static void put_asset(gltf_writer *w, sb_json *json, const sb_asset *asset) {
    sb_asset kept = *asset;
    drop_batched_spans(w, &kept);
    kept.curves.count = source_curves(asset);
    kept.folded.count = kept.line.backgrounds.count = 0;
    kept.nodes.count = kept.drivers.count = kept.emitters.count = kept.views.count = kept.placements.count = 0;
    sb_json_object(json, "asset");
    sb_put_fields(json, &sb_asset_schema, &kept, asset);
    sb_json_end_object(json);
    if (asset->machines.count)
        sb_json_integer(json, "ids", asset->nodes.count);

    uint32_t count = 0;
    for (uint32_t i = 0; i < asset->drivers.count; i++) {
        if (asset->drivers.at[i].channel != SB_CHANNEL_SIGNAL)
            continue;
        if (!count++)
            sb_json_array(json, "drivers");
        put_driver(json, asset, i);
    }
    if (count)
        sb_json_end_array(json);
}

static void put_placement(sb_json *json, const sb_placed_asset *placed) {
    const sb_asset *parent = sb_model_placed_asset(placed->model, placed->parent).asset;
    sb_placement kept = {
        .name = placed->placement->name, .node = SB_NONE, .asset = SB_NONE, .bindings = placed->placement->bindings};
    sb_json_object(json, "placement");
    sb_json_integer(json, "order", placed->placement - parent->placements.at);
    sb_put_fields(json, sb_asset_item_schema("placements"), &kept, parent);
    sb_json_end_object(json);
}

// ---- Clips

static void put_clip(sb_json *json, const gltf_writer *w, uint32_t index) {
    static const char *const kinds[] = {[SB_CLIP_RUN] = "run",
                                        [SB_CLIP_SWEEP] = "input",
                                        [SB_CLIP_CYCLE] = "cycle",
                                        [SB_CLIP_SOURCE] = "clip",
                                        [SB_CLIP_TRANSITION] = "transition"};
    const sb_sampled_clip *clip = &w->recording->clips.at[index];
    sb_json_string(json, "name", w->clip_names[index]);
    sb_json_string(json, "kind", kinds[clip->kind]);
    sb_json_bool(json, "loop", clip->kind == SB_CLIP_CYCLE);
    if (clip->input)
        sb_json_string(json, "input", clip->input->name);
    if (clip->kind == SB_CLIP_TRANSITION)
        sb_json_number(json, "value", clip->value);
    if (clip->input && clip->kind == SB_CLIP_SWEEP) {
        sb_json_number(json, "min", clip->input->min);
        sb_json_number(json, "max", clip->input->max);
    }
    if (clip->period_s > 0)
        sb_json_number(json, "period_s", clip->period_s);
}

const char *sb_gltf_clip_extras(gltf_writer *w, uint32_t clip) {
    extras e;
    put_clip(begin(&e, w->arena), w, clip);
    return end(&e);
}

const char *sb_gltf_asset_extras(gltf_writer *w, const sb_placed_asset *placed) {
    const gltf_placed *out = &w->placed[placed->id];
    extras e;
    sb_json *json = begin(&e, w->arena);
    if (placed->placement) {
        const sb_asset *parent = sb_model_placed_asset(placed->model, placed->parent).asset;
        sb_json_integer(json, "part", parent->nodes.count + (placed->placement - parent->placements.at));
    }
    if (placed->placement && out->placed) {
        sb_json_integer(json, "kind", out->kind);
        put_placement(json, placed);
    }
    if (out->described)
        put_asset(w, json, placed->asset);
    // Blender and gltfpack drop the extras of an animation, so the root repeats them.
    if (!placed->placement && w->recording->clips.count) {
        sb_json_array(json, "animations");
        for (uint32_t clip = 0; clip < w->recording->clips.count; clip++) {
            sb_json_object(json, NULL);
            put_clip(json, w, clip);
            sb_json_end_object(json);
        }
        sb_json_end_array(json);
    }
    return end(&e);
}

// ---- Materials

const char *sb_gltf_material_extras(gltf_writer *w, const gltf_material_instance *instance) {
    sb_material kept = w->scene->materials.at[instance->material];
    const sb_material blank = sb_material_default();
    sb_gltf_copy_native_fields(&kept, &blank);
    bool tinted = instance->track != SB_NONE;
    for (size_t i = 0; i <= SB_LOOK_EMISSION; i++)
        tinted |= instance->look.at[i] != 1;

    extras e;
    sb_json *json = begin(&e, w->arena);
    sb_put_fields(json, &sb_material_schema, &kept, NULL);
    if (tinted)
        sb_json_bool(json, "tinted", true);
    if (sb_gltf_shading(w, instance).shifted)
        sb_json_bool(json, "shifted", true);
    return end(&e);
}
