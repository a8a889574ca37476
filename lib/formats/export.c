#include "formats/export.h"

#include "base/hash.h"
#include "base/path.h"

sb_instance *sb_export_first_step(sb_exporter *exporter) {
    const sb_scene *scene = exporter->scene;
    const sb_model *model = sb_model_new(exporter->arena, scene, scene->entries.at[0].asset, exporter->diags);
    if (!model)
        return NULL;
    sb_run run = sb_run_start(exporter->arena, model, &exporter->play, exporter->diags);
    sb_run_step(&run);
    return run.instance;
}

bool sb_export_afford(sb_exporter *exporter, double triangles) {
    return (exporter->copied_triangles += triangles) <= SB_LIMIT_GENERATED_TRIANGLES ||
           SB_REPORT_LIMIT(exporter->diags, sb_in_file(exporter->path), SB_LIMIT_GENERATED_TRIANGLES,
                           "triangles once every copy is written out");
}

bool sb_export_afford_every_copy(sb_exporter *exporter) {
    const sb_scene *scene = exporter->scene;
    double *indices = SB_NEW(exporter->arena, double, scene->assets.count);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        SB_EACH (const sb_node, node, scene->assets.at[a].nodes)
            indices[a] += node->mesh == SB_NONE ? 0 : scene->meshes.at[node->mesh].indices.count;
        SB_EACH (const sb_placement, placement, scene->assets.at[a].placements)
            indices[a] += indices[placement->asset];
    }
    return sb_export_afford(exporter, indices[scene->entries.at[0].asset] / 3);
}

const char *sb_export_namesake(const sb_exporter *exporter) {
    const char *path = exporter->path, *extension = sb_path_extension(path);
    if (exporter->variant <= 1)
        return path;
    return sb_sprintf(exporter->arena, "%.*s_%u.%s", (int)(extension - 1 - path), path, exporter->variant, extension);
}

void sb_export_main(sb_exporter *exporter, sb_bytes bytes) {
    sb_outputs *outputs = &exporter->outputs;
    SB_RESERVE(exporter->arena, outputs, 1);
    memmove(outputs->at + 1, outputs->at, outputs->count++ * sizeof *outputs->at);
    outputs->at[0] = (sb_output){.path = exporter->path, .bytes = bytes};
}

void sb_export_beside(sb_exporter *exporter, const char *name, sb_bytes bytes) {
    const char *path = sb_path_join(exporter->arena, sb_path_folder(exporter->arena, exporter->path), name);
    SB_PUSH(exporter->arena, &exporter->outputs, (sb_output){.path = path, .bytes = bytes});
}

void sb_export_shared(sb_exporter *exporter, const char *name, sb_bytes bytes) {
    sb_export_beside(exporter, name, bytes);
    SB_LAST(exporter->outputs).shared = true;
}

const char *sb_export_shared_image(sb_exporter *exporter, sb_bytes bytes, const char *extension) {
    if (!exporter->options->texture_folder)
        return NULL;
    unsigned long long hash = sb_hash(bytes.at, bytes.count);
    const char *name = sb_sprintf(exporter->arena, "%016llx.%s", hash, extension);
    name = sb_path_join(exporter->arena, exporter->options->texture_folder, name);
    sb_export_shared(exporter, name, bytes);
    return name;
}
