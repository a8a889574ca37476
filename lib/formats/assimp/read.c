// The helper makes a GLB file, which the glTF reader then reads in the original's place, with its textures beside it.
#include "formats/assimp/assimp_format.h"

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "builder/meshopt.h"
#include "formats/assimp/sources.h"
#include "formats/helper/run.h"

enum { MOST_SIDE_FILES = 64 };

// ---- Through the helper

// `name` may be a path on the author's disk, so its last part is also looked for beside the model.
static const char *find_side_file(sb_importer *importer, const char *path, const char *name) {
    const char *folder = sb_path_folder(importer->arena, path);
    const char *found = sb_files_find(importer->files, folder, sb_str_of(name));
    return found ? found : sb_files_find(importer->files, folder, sb_str_of(sb_path_name(name)));
}

static char *with_forward_slashes(char *path) {
    for (char *c = path; (c = strchr(c, '\\'));)
        *c = '/';
    return path;
}

// After a name with a folder in it is missed, Assimp asks for it with other slashes, and for scraps of it and of the
// temporary folder's name.
static bool is_guess(const sb_assimp_job *job) {
    if (!job->missed)
        return false;
    const char *wanted = with_forward_slashes(sb_copy(job->arena, job->wanted));
    const char *missed = with_forward_slashes(sb_copy(job->arena, job->missed));
    if (*wanted != '/' && *missed != '/')
        return strcmp(wanted, missed) == 0;
    return strstr(sb_sprintf(job->arena, "%s/%s", job->folder, missed), wanted + strspn(wanted, "/")) != NULL;
}

static bool add_side_file(sb_importer *importer, sb_assimp_job *job, const char *path, sb_names *arguments) {
    bool guessed = is_guess(job);
    const char *found = guessed ? NULL : find_side_file(importer, path, job->wanted), *copy = "";
    sb_bytes bytes;
    // When a material library is missing, Assimp tries one named after the file that it was given.
    if (!found && !guessed && !sb_str_is_nocase(sb_path_stem(job->wanted), "source"))
        sb_warn(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(path), "cannot find '%s'", job->wanted);
    if (found &&
        sb_files_read(importer->files, job->arena, found, &bytes, importer->diags, SB_WARNING, sb_in_file(path)))
        copy = sb_assimp_give(
            job, sb_sprintf(job->arena, "side%u", arguments->count),
            sb_has_extension(path, "obj") ? sb_assimp_mend_mtl(importer, job->arena, found, bytes, path) : bytes);
    if (copy && !*copy && !guessed)
        job->missed = job->wanted;
    SB_PUSH(job->arena, arguments, job->wanted);
    SB_PUSH(job->arena, arguments, copy);
    return copy != NULL;
}

static bool to_glb(sb_importer *importer, sb_assimp_job *job, const char *path, sb_bytes source, sb_bytes *glb) {
    const char *name =
        sb_sprintf(job->arena, "source.%s", sb_str_lower(job->arena, sb_str_of(sb_path_extension(path))));
    const char *words[] = {"read", sb_assimp_give(job, name, source), sb_path_join(job->arena, job->folder, "out.glb")};
    sb_names arguments = {.at = words, .count = SB_COUNT(words)};
    if (!words[1])
        return false;
    for (unsigned side_files = 0; !sb_assimp_run(job, &arguments); side_files++) {
        if (job->wanted && side_files == MOST_SIDE_FILES)
            job->problem = "it names too many other files";
        if (!job->wanted || side_files == MOST_SIDE_FILES || !add_side_file(importer, job, path, &arguments))
            return false;
    }
    for (sb_lines lines = sb_lines_of(path, sb_str_of(job->losses)); sb_lines_next(&lines);)
        sb_warn(importer->diags, SB_DIAG_DROPPED, sb_in_file(path), "%.*s", SB_FMT(lines.line));
    job->problem = sb_os_read(job->arena, words[2], glb);
    return !job->problem;
}

// ---- Through the glTF reader

// A disk on which one file has other bytes.
typedef struct overlay {
    sb_disk disk;
    const sb_disk *under;
    const char *path;
    sb_bytes bytes;
} overlay;

static sb_file_kind overlay_kind(const sb_disk *disk, const char *path) {
    const sb_disk *under = ((const overlay *)disk)->under;
    return under->kind(under, path);
}

static const char *overlay_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    const sb_disk *under = ((const overlay *)disk)->under;
    return under->list(under, arena, folder, names);
}

static const char *overlay_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    const overlay *o = (const overlay *)disk;
    if (strcmp(path, o->path) != 0)
        return o->under->read(o->under, arena, path, bytes);
    *bytes = sb_bytes_of(sb_str_copy(arena, sb_str_of_bytes(o->bytes)), o->bytes.count);
    return NULL;
}

static const char *overlay_refusal(const sb_disk *disk, sb_arena *arena, const char *path) {
    const sb_disk *under = ((const overlay *)disk)->under;
    return under->refusal ? under->refusal(under, arena, path) : NULL;
}

static uint32_t read_as_gltf(sb_importer *importer, const char *path, sb_bytes glb) {
    overlay *o = SB_NEW(importer->arena, overlay, 1);
    *o = (overlay){{.kind = overlay_kind, .list = overlay_list, .read = overlay_read, .refusal = overlay_refusal},
                   importer->files->disk,
                   path,
                   glb};
    importer->files->disk = &o->disk;
    uint32_t asset = sb_format_named("gltf")->read(importer, path);
    importer->files->disk = o->under;
    return asset;
}

// These formats have no alpha modes: a texture's own alpha counts. In DirectX files black is the colour key.
static void settle_materials(sb_importer *importer, uint32_t first_mesh, bool black_is_key, sb_location where) {
    sb_scene *scene = importer->scene;
    for (uint32_t m = first_mesh; m < scene->meshes.count; m++) {
        SB_EACH (sb_part, part, scene->meshes.at[m].parts) {
            sb_material material = scene->materials.at[part->material];
            material.alpha_mode = SB_ALPHA_AUTO;
            if (black_is_key && material.image != SB_NONE) {
                sb_image image = scene->images.at[material.image];
                image.keyed = true;
                material.image = sb_import_embedded_image(importer, image, where);
            }
            part->material = sb_import_material(importer, material);
        }
    }
}

// Assimp gives each corner a vertex of its own. Its step that joins them takes a kilobyte for each.
static void weld_meshes(sb_scene *scene, uint32_t first) {
    for (uint32_t m = first; m < scene->meshes.count; m++)
        scene->meshes.at[m] = sb_mesh_weld(scene->arena, &scene->meshes.at[m], NULL);
}

uint32_t sb_assimp_read(sb_importer *importer, const char *path) {
    sb_assimp_job job;
    sb_bytes source, glb;
    uint32_t asset = SB_NONE, first_mesh = importer->scene->meshes.count;
    bool begun = sb_assimp_begin(&job, importer->arena, importer->options);
    if (sb_assimp_load_source(importer, job.arena, path, &source)) {
        if (begun && to_glb(importer, &job, path, source, &glb))
            asset = read_as_gltf(importer, path, glb);
        else
            sb_import_refuse(importer, job.code, sb_in_file(path), "%s", job.problem);
    }
    sb_arena_free(job.arena);
    bool black_is_key = sb_has_extension(path, "x") && !sb_option_is(importer->options, "x-black-key", "off");
    if (asset == SB_NONE)
        return SB_NONE;
    weld_meshes(importer->scene, first_mesh);
    settle_materials(importer, first_mesh, black_is_key, sb_in_file(path));
    return asset;
}
