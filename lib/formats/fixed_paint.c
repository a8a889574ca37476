#include "formats/fixed_paint.h"

#include "base/path.h"
#include "builder/vertices.h"
#include "image/combine.h"
#include "runtime/expanded.h"
#include "scene/paint.h"
#include "scene/slots.h"

static bool has_paint(const sb_scene *scene) {
    SB_EACH (const sb_material, material, scene->materials)
        if (sb_material_texture(material, SB_SLOT_PAINT).image != SB_NONE)
            return true;
    return false;
}

// The writer's own run reports what is wrong with the settings, so this one is quiet.
static bool find_paint(sb_exporter *exporter, const sb_scene *scene, sb_paint *paint) {
    sb_arena *scratch = sb_arena_child(exporter->arena);
    const sb_model *model = sb_model_new(scratch, scene, scene->entries.at[0].asset, exporter->diags);
    if (model) {
        sb_run run = sb_run_start(scratch, model, &exporter->play, sb_diags_in(scratch));
        sb_run_until(&run, exporter->options->still ? exporter->options->at_s : 0);
        *paint = sb_instance_paint(run.instance);
    }
    sb_arena_free(scratch);
    return model;
}

// Returns `base` if either image cannot be decoded, of which the writer then warns.
static uint32_t add_painted(sb_scene *scene, uint32_t base, uint32_t masks, const sb_paint *paint) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    sb_picture picture = sb_picture_filled(scratch, SB_WHITE), mask;
    if ((base == SB_NONE || !sb_image_decode(scratch, &scene->images.at[base], &picture)) &&
        !sb_image_decode(scratch, &scene->images.at[masks], &mask)) {
        sb_pictures_match(scratch, &picture, &mask);
        sb_picture_paint(&picture, &mask, paint);
        sb_str stem = sb_path_stem(scene->images.at[base == SB_NONE ? masks : base].name);
        sb_image painted = {sb_sprintf(scene->arena, "%.*s.png", SB_FMT(stem)), sb_png_encode(scratch, &picture)};
        SB_UNSHARE(scene->arena, &painted.data);
        base = SB_PUSH(scene->arena, &scene->images, painted);
    }
    sb_arena_free(scratch);
    return base;
}

static void paint_material(sb_scene *scene, sb_material *material, const sb_paint *paint, sb_map *painted) {
    uint32_t kept = 0;
    SB_EACH (const sb_texture, map, material->textures) {
        if (map->slot != SB_SLOT_PAINT) {
            material->textures.at[kept++] = *map;
            continue;
        }
        const uint32_t key[] = {material->image, map->image};
        uint32_t *image = sb_map_slot(painted, SB_KEY(key));
        if (*image == SB_NONE)
            *image = add_painted(scene, material->image, map->image, paint);
        material->image = *image;
    }
    material->textures.count = kept;
}

const sb_scene *sb_fix_paint(sb_exporter *exporter, const sb_scene *scene) {
    sb_paint paint;
    if (!has_paint(scene))
        return scene;
    if (!find_paint(exporter, scene, &paint))
        return NULL;
    sb_scene *fixed = sb_scene_copy(exporter->arena, scene);
    sb_map painted = {.arena = exporter->arena};
    SB_EACH (sb_material, material, fixed->materials)
        paint_material(fixed, material, &paint, &painted);
    SB_EACH (sb_asset, asset, fixed->assets)
        SB_EACH (sb_signal, signal, asset->signals)
            if (signal->kind == SB_SIGNAL_INPUT && sb_is_paint_input(signal->name))
                signal->kind = SB_SIGNAL_PARAMETER;
    return fixed;
}
