// COLLADA materials. Each names only its diffuse image, and the others are found by their names.
#include "base/path.h"
#include "formats/homeworld/collada.h"
#include "formats/homeworld/shading.h"
#include "io/url.h"

// Exporters write the artist's own absolute path; the image itself lies beside the ship.
static const char *find_image(const sb_dae *dae, const char *path) {
    const char *folder = sb_path_folder(dae->arena, dae->path);
    bool relative = !sb_path_is_absolute(path) && !strchr(path, ':');
    const char *found = relative ? sb_files_find(dae->ship->importer->files, folder, sb_str_of(path)) : NULL;
    return found ? found : sb_files_find(dae->ship->importer->files, folder, sb_str_of(sb_path_name(path)));
}

// A <texture> names an image outright, or a sampler that names a surface that names one.
static const char *find_texture(const sb_dae *dae, const sb_xml *profile, const sb_xml *texture) {
    const char *id = sb_xml_get_or(texture, "texture", "");
    for (int hop = 0; hop < 2; hop++) {
        SB_EACH (const sb_xml, parameter, profile->children) {
            const sb_xml *next = hop ? sb_xml_child(sb_xml_child(parameter, "surface"), "init_from")
                                     : sb_xml_child(sb_xml_child(parameter, "sampler2D"), "source");
            id = next && strcmp(sb_xml_get_or(parameter, "sid", ""), id) == 0 ? next->text : id;
        }
    }
    const sb_dae_item *image = sb_dae_find(dae, "image", id);
    const sb_xml *file = image ? sb_xml_child(image->element, "init_from") : NULL;
    const char *path = file ? find_image(dae, sb_url_unescape(dae->arena, file->text)) : NULL;
    if (file && !path) // some exporters do not escape
        path = find_image(dae, file->text);
    if (!path)
        sb_warn_once(dae->diags, SB_DIAG_MISSING_TEXTURE, (file ? file : texture)->where,
                     "cannot find the image '%.200s'", file ? file->text : id);
    return path;
}

// `path` may be NULL, and so may the result.
static const sb_image *load_image(const sb_dae *dae, const char *path, sb_location where) {
    sb_dae_images *images = dae->images;
    uint32_t index = path ? sb_import_image(&images->importer, path, (sb_image){0}, where) : SB_NONE;
    const sb_scene *scene = images->importer.scene;
    for (uint32_t i = images->fixed.count; i < scene->images.count; i++)
        SB_PUSH(dae->arena, &images->fixed, sb_clone(dae->arena, &scene->images.at[i], 1, sizeof(sb_image)));
    return index == SB_NONE ? NULL : images->fixed.at[index];
}

// `hull_GLOW.tga` goes with `hull_DIFF.tga`.
static const sb_image *load_beside(const sb_dae *dae, const char *diffuse, const char *kind, sb_location where) {
    sb_str stem = sb_path_stem(diffuse ? diffuse : "");
    if (!sb_str_ends_nocase(stem, "_DIFF"))
        return NULL;
    const char *name = sb_sprintf(dae->arena, "%.*s%s.%s", (int)(stem.size - strlen("DIFF")), stem.at, kind,
                                  sb_path_extension(diffuse));
    return load_image(
        dae, sb_files_find(dae->ship->importer->files, sb_path_folder(dae->arena, diffuse), sb_str_of(name)), where);
}

static const sb_xml *diffuse_of(const sb_xml *technique) {
    const sb_xml *diffuse = NULL;
    for (uint32_t i = 0; technique && !diffuse && i < technique->children.count; i++)
        diffuse = sb_xml_child(&technique->children.at[i], "diffuse");
    return diffuse;
}

static uint32_t read_material(const sb_dae *dae, const sb_xml *element) {
    const char *name = sb_xml_get_or(element, "name", sb_xml_get_or(element, "id", ""));
    const char *own_name = sb_dae_field(dae->arena, name, "MAT"), *shader = sb_dae_field(dae->arena, name, "SHD");
    sb_hw_surface surface = {.name = own_name ? own_name : name,
                             .where = element->where,
                             .shader = sb_hw_shader_named(shader ? shader : ""),
                             .color = {1, 1, 1}};

    const sb_dae_item *effect = sb_dae_find(dae, "effect", sb_xml_get(sb_xml_child(element, "instance_effect"), "url"));
    const sb_xml *profile = sb_xml_child(effect ? effect->element : NULL, "profile_COMMON");
    const sb_xml *diffuse = diffuse_of(sb_xml_child(profile, "technique")), *texture = sb_xml_child(diffuse, "texture");
    sb_dae_numbers color = sb_dae_numbers_of(dae, sb_xml_child(diffuse, "color"));
    for (uint32_t i = 0; i < 3 && i < color.count; i++)
        surface.color[i] = (float)sb_clamp(color.at[i], 0, 1);
    const char *path = profile && texture ? find_texture(dae, profile, texture) : NULL;
    surface.diffuse = load_image(dae, path, surface.where);
    surface.glow = load_beside(dae, path, "GLOW", surface.where);
    surface.normal = load_beside(dae, path, "NORM", surface.where);
    surface.team = (sb_hw_mask){load_beside(dae, path, "TEAM", surface.where), SB_HW_INVERSE_ALPHA};
    surface.stripe = (sb_hw_mask){load_beside(dae, path, "STRP", surface.where), SB_HW_INVERSE_ALPHA};
    return sb_hw_add_material(dae->ship, &surface);
}

uint32_t sb_dae_material(const sb_dae *dae, const sb_xml *instance, const char *symbol) {
    const sb_xml *bindings = sb_xml_child(sb_xml_child(instance, "bind_material"), "technique_common");
    const char *target = symbol;
    for (uint32_t i = 0; bindings && i < bindings->children.count; i++)
        if (strcmp(sb_xml_get_or(&bindings->children.at[i], "symbol", ""), symbol) == 0)
            target = sb_xml_get(&bindings->children.at[i], "target");
    sb_dae_item *item = sb_dae_find(dae, "material", target);
    if (item && item->made == SB_NONE)
        item->made = read_material(dae, item->element);
    return item ? item->made : sb_import_material(dae->ship->importer, sb_material_default());
}
