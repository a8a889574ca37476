// What a glTF viewer will not show. Whatever `extras` keeps is a note, once for the file; only a real loss is a
// warning.
#include "formats/gltf/writer.h"

typedef struct tally {
    const char *first;
    uint32_t count;
} tally;

static void count_if(tally *t, bool present, const char *name) {
    if (present && !t->count++)
        t->first = name;
}

static void note(const gltf_writer *w, tally t, const char *what) {
    if (!t.count)
        return;
    const char *others = t.count > 1 ? sb_sprintf(w->arena, " and %u more", t.count - 1) : "";
    sb_note(w->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(w->exporter->path), "%s ('%s'%s); extras keeps it",
            what, t.first, others);
}

static void report_materials(const gltf_writer *w) {
    tally additive = {0}, glow = {0}, spot = {0};
    bool *seen = SB_NEW(w->arena, bool, w->scene->materials.count);
    SB_EACH (const gltf_paint, paint, w->paints) {
        const sb_material *material = &w->scene->materials.at[paint->material];
        if (seen[paint->material])
            continue;
        seen[paint->material] = true;
        count_if(&additive, material->alpha_mode == SB_ALPHA_ADD, material->name);
        count_if(&glow, material->glow_half_distance_m > 0, material->name);
        count_if(&spot, material->spot, material->name);
    }
    note(w, additive, "additive blending is shown as alpha blending");
    note(w, glow, "a glow does not fade with distance");
    note(w, spot, "a point of light is seen from all sides");
}

// A look that also scrolls or fades has no frames to switch between.
static void report_looks(const gltf_writer *w) {
tally frozen = {0};
    SB_EACH (const gltf_surface, surface, w->surfaces) {
        const sb_subject *look = surface->subject == SB_NONE ? NULL : &w->recording->subjects.at[surface->subject];
        if (!look)
continue;
const char *name = sb_model_node(w->model, look->node)->name;
count_if(&frozen, !w->pointers, name);
if (look->low[SB_LOOK_INSIDE_OUT] != look->high[SB_LOOK_INSIDE_OUT])
            sb_lose(w->exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(w->exporter->path), name, "inside out",
                    "'%s' does not turn inside out when its scale changes sign", name);
}
note(w, frozen, "without pointers, a texture does not scroll and a colour does not fade");
}

void sb_gltf_report_losses(const gltf_writer *w) {
    tally facing = {0}, ranged = {0};
    bool *seen = SB_NEW(w->arena, bool, w->scene->assets.count);
    SB_EACH (const sb_unit, unit, w->model->units) {
        const sb_asset *asset = unit->program->asset;
        if (seen[asset - w->scene->assets.at])
            continue;
        seen[asset - w->scene->assets.at] = true;
        SB_EACH (const sb_node, node, asset->nodes) {
            count_if(&facing, node->facing != SB_FACING_NONE, node->name);
            count_if(&ranged, node->near_m > 0 || node->far_m > 0, node->name);
        }
        SB_EACH (const sb_emitter, emitter, asset->emitters)
            sb_lose(w->exporter->diags, SB_DIAG_DROPPED, sb_in_file(w->exporter->path),
                    asset->nodes.at[emitter->node].name, "sound", "glTF has no sounds; '%s' is left out",
                    w->scene->sounds.at[emitter->sound].name);
    }
    note(w, facing, "a billboard does not follow the viewer's camera");
    note(w, ranged, "a distance range does not follow the viewer's camera");
    report_materials(w);
    report_looks(w);
}
