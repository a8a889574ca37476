#include "builder/scene_build.h"

#include "base/map.h"
#include "base/unicode.h"
#include "builder/vertices.h"
#include "scene/cells.h"
#include "scene/schema.h"
#include "scene/slots.h"

sb_scene *sb_scene_new(sb_arena *parent) {
    sb_arena *arena = sb_arena_child(parent);
    sb_scene *scene = SB_NEW(arena, sb_scene, 1);
    scene->arena = arena;
    return scene;
}

void sb_scene_free(sb_scene *scene) {
    if (scene)
        sb_arena_free(scene->arena);
}

sb_material sb_material_default(void) {
    return (sb_material){
        .name = "", .color = {1, 1, 1, 1}, .image = SB_NONE, .night_image = SB_NONE, .alpha_cutoff = 0.5F};
}

void sb_scene_count(const sb_scene *scene, sb_summary *summary) {
    summary->nodes = summary->triangles = summary->drivers = 0;
    summary->images = scene->images.count;
    SB_EACH (const sb_mesh, mesh, scene->meshes)
        summary->triangles += sb_mesh_triangles(mesh);
    SB_EACH (const sb_asset, asset, scene->assets) {
        summary->nodes += asset->nodes.count;
        summary->drivers += asset->drivers.count;
    }
}

void sb_metadata_add(sb_arena *arena, sb_metadata *metadata, const char *key, const char *value) {
    SB_PUSH(arena, metadata,
            (sb_metadata_item){sb_utf8_repair(arena, sb_str_of(key)), sb_utf8_repair(arena, sb_str_of(value))});
}

// ---- Copying

// Each map takes an index in `from` to one in `to`.
typedef struct copier {
    sb_scene *to;
    const sb_scene *from;
    sb_arena *scratch;
    sb_map assets, meshes, materials, images, sounds;
    bool takes_assets; // `from` gives up their arrays, which need no copy
} copier;

static copier copier_for(sb_scene *to, const sb_scene *from) {
    assert(to != from);
    sb_map empty = {.arena = sb_arena_child(to->arena)};
    return (copier){to, from, empty.arena, empty, empty, empty, empty, empty, false};
}

// Renumbers one reference, copying its target with `add` when that is first met.
static void follow(copier *c, sb_map *known, uint32_t *index, uint32_t (*add)(copier *c, uint32_t index)) {
    if (*index == SB_NONE)
        return;
    uint32_t copy = sb_map_get(known, SB_KEY(*index));
    if (copy == SB_NONE) {
        copy = add(c, *index);
        sb_map_put(known, SB_KEY(*index), copy);
    }
    *index = copy;
}

// Gives a record copies of its lists, to the given depth. Deeper ones are borrowed, and so lose their capacity.
static void unshare_lists(sb_arena *arena, const sb_schema *schema, char *record, unsigned depth) {
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (field->shape == SB_SHAPE_FIXED && !field->record)
            continue;
        sb_any_array items = sb_field_items(field, record);
        size_t size = sb_field_item_size(field);
        bool copies = depth && items.count && field->shape == SB_SHAPE_LIST;
        if (copies)
            items.at = sb_clone(arena, items.at, items.count, size);
        items.capacity = 0;
        if (field->shape != SB_SHAPE_FIXED)
            memcpy(record + field->offset, &items, sizeof items);
        for (size_t i = 0; field->record && (copies || field->shape == SB_SHAPE_FIXED) && i < items.count; i++)
            unshare_lists(arena, field->record, items.at + i * size, depth - copies);
    }
}

static uint32_t add_image(copier *c, uint32_t index) {
    return SB_PUSH(c->to->arena, &c->to->images, c->from->images.at[index]);
}

static uint32_t add_sound(copier *c, uint32_t index) {
    return SB_PUSH(c->to->arena, &c->to->sounds, c->from->sounds.at[index]);
}

static uint32_t add_material(copier *c, uint32_t index) {
    sb_material material = c->from->materials.at[index];
    unshare_lists(c->to->arena, &sb_material_schema, (char *)&material, 1);
    for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++) {
        uint32_t *image = sb_material_image(&material, slot);
        if (image)
            follow(c, &c->images, image, add_image);
    }
    SB_EACH (sb_variant, variant, material.variants)
        follow(c, &c->materials, &variant->material, add_material);
    return SB_PUSH(c->to->arena, &c->to->materials, material);
}

static sb_mesh copy_mesh(copier *c, const sb_mesh *from) {
    sb_mesh mesh = sb_mesh_borrow(c->to->arena, from);
    SB_EACH (sb_part, part, mesh.parts)
        follow(c, &c->materials, &part->material, add_material);
    return mesh;
}

static uint32_t add_mesh(copier *c, uint32_t index) {
    sb_mesh mesh = copy_mesh(c, &c->from->meshes.at[index]);
    return SB_PUSH(c->to->arena, &c->to->meshes, mesh);
}

static const sb_cutting *copy_cutting(copier *c, const sb_cutting *from) {
    sb_cutting *cutting = sb_clone(c->to->arena, from, 1, sizeof *from);
    SB_UNSHARE(c->to->arena, &cutting->stand_ins);
    SB_EACH (sb_stand_in, stand_in, cutting->stand_ins)
        stand_in->mesh = copy_mesh(c, &stand_in->mesh);
    return cutting;
}

static uint32_t add_asset(copier *c, uint32_t index) {
    sb_arena *arena = c->to->arena;
    sb_asset asset = c->from->assets.at[index];
    if (!c->takes_assets)
        unshare_lists(arena, &sb_asset_schema, (char *)&asset, 1);
    SB_EACH (sb_node, node, asset.nodes)
        follow(c, &c->meshes, &node->mesh, add_mesh);
    SB_EACH (sb_emitter, emitter, asset.emitters)
        follow(c, &c->sounds, &emitter->sound, add_sound);
    SB_EACH (sb_line_background, entry, asset.line.backgrounds)
        follow(c, &c->images, &entry->background.image, add_image);
    SB_EACH (sb_placement, placement, asset.placements) {
        follow(c, &c->assets, &placement->asset, add_asset);
        if (placement->overrides.count)
            SB_UNSHARE(arena, &placement->overrides);
        SB_EACH (sb_material_override, override, placement->overrides) {
            follow(c, &c->materials, &override->material, add_material);
            follow(c, &c->materials, &override->replacement, add_material);
        }
    }
    asset.cutting = asset.cutting ? copy_cutting(c, asset.cutting) : NULL;
    return SB_PUSH(arena, &c->to->assets, asset);
}

uint32_t sb_scene_copy_asset(sb_scene *to, const sb_scene *from, uint32_t asset) {
    copier c = copier_for(to, from);
    follow(&c, &c.assets, &asset, add_asset);
    sb_arena_free(c.scratch);
    return asset;
}

static void copy_entries(sb_scene *to, const sb_scene *from, bool takes_assets) {
    copier c = copier_for(to, from);
    c.takes_assets = takes_assets;
    for (uint32_t i = 0; i < from->entries.count; i++) {
        sb_entry entry = from->entries.at[i];
        follow(&c, &c.assets, &entry.asset, add_asset);
        SB_PUSH(to->arena, &to->entries, entry);
    }
    sb_arena_free(c.scratch);
}

sb_scene *sb_scene_copy(sb_arena *parent, const sb_scene *from) {
    sb_scene *to = sb_scene_new(parent);
    copy_entries(to, from, false);
    return to;
}

void sb_scene_prune(sb_scene *scene) {
    const sb_scene whole = *scene;
    *scene = (sb_scene){.arena = whole.arena};
    copy_entries(scene, &whole, true);
}
