// Reports what a glTF viewer will not show. All that `extras` keeps is summed up in one note; only a real loss is a
// warning.
#include "formats/gltf/writer.h"

typedef enum feature { ADDITIVE, GLOW, SPOT, FACING, RANGE, FROZEN_LOOK, SURROUNDINGS, FEATURE_COUNT } feature;

static const char *const feature_names[] = {
    [ADDITIVE] = "additive blending",
    [GLOW] = "fading with distance",
    [SPOT] = "light cones",
    [FACING] = "billboards",
    [RANGE] = "distance ranges",
    [FROZEN_LOOK] = "scrolling and fading",
    [SURROUNDINGS] = "a line's light, fog and view distance",
};

static void check_materials(const gltf_writer *w, bool *has) {
    SB_EACH (const gltf_material_instance, instance, w->materials) {
        const sb_material *material = &w->scene->materials.at[instance->material];
        has[ADDITIVE] |= material->alpha_mode == SB_ALPHA_ADD;
        has[GLOW] |= material->glow_half_distance_m > 0;
        has[SPOT] |= material->spot;
        has[FROZEN_LOOK] |= instance->track != SB_NONE && !w->pointers;
    }
}

// Reports meshes that turn inside out during a clip. A look that also scrolls or fades has no frames to switch between.
static void check_looks(const gltf_writer *w) {
    SB_EACH (const gltf_mesh_instance, shown, w->meshes) {
        const sb_node_track *look = shown->track == SB_NONE ? NULL : &w->recording->tracks.at[shown->track];
        if (look && look->low[SB_LOOK_INSIDE_OUT] != look->high[SB_LOOK_INSIDE_OUT]) {
            const char *name = sb_model_node(w->model, look->node)->name;
            sb_lose(w->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(w->exporter->path), name, "inside out",
                    "'%s' does not turn inside out when its scale changes sign", name);
        }
    }
}

static void check_asset(const gltf_writer *w, const sb_asset *asset, bool *has) {
    SB_EACH (const sb_node, node, asset->nodes) {
        has[FACING] |= node->facing != SB_FACING_NONE && !w->has_graph;
        has[RANGE] |= (node->near_m > 0 || node->far_m > 0) && !w->has_graph;
    }
    has[SURROUNDINGS] |= asset->line.lights.count > 0;
    if (asset->line.backgrounds.count)
        sb_lose(w->exporter->diags, SB_DIAG_DROPPED, sb_in_file(w->exporter->path), asset->name, "background",
                "glTF has no backgrounds; the line's are left out");
    SB_EACH (const sb_emitter, emitter, asset->emitters)
        sb_lose(w->exporter->diags, SB_DIAG_DROPPED, sb_in_file(w->exporter->path), asset->nodes.at[emitter->node].name,
                "sound", "glTF has no sounds; '%s' is left out", w->scene->sounds.at[emitter->sound].name);
}

void sb_gltf_report_losses(const gltf_writer *w) {
    bool has[FEATURE_COUNT] = {0}, *seen = SB_NEW(w->arena, bool, w->scene->assets.count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(w->model, &placed);) {
        bool *checked = &seen[placed.asset - w->scene->assets.at];
        if (!*checked)
            check_asset(w, placed.asset, has);
        *checked = true;
    }
    check_materials(w, has);
    check_looks(w);

    sb_writer list = {.arena = w->arena};
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (has[i])
            sb_print(&list, "%s%s", list.bytes.count ? ", " : "", feature_names[i]);
    if (list.bytes.count)
        sb_note(w->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(w->exporter->path),
                "kept in extras, but not shown as they are by a glTF viewer: %s", sb_writer_text(&list));
}
