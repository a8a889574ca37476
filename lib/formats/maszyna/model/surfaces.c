#include "formats/maszyna/model/surfaces.h"

#include "base/path.h"
#include "formats/format.h"
#include "formats/maszyna/tokens.h"
#include "image/image.h"

// ---- Names

typedef struct texture_name {
    sb_str stem;
    bool clamp_u, clamp_v;
} texture_name;

// Parses `folder/name.extension:traits|anything`. The simulator ignores the extension.
static texture_name parse_name(const char *text) {
    sb_str rest = sb_str_of(text);
    texture_name name = {0};
    sb_str_cut(&rest, '|', &name.stem);
    for (size_t colon = name.stem.size; colon-- && !sb_is_slash(name.stem.at[colon]);) {
        if (name.stem.at[colon] != ':')
            continue;
        sb_str traits = sb_str_skip(name.stem, colon + 1);
        name.clamp_u = memchr(traits.at, 's', traits.size);
        name.clamp_v = memchr(traits.at, 't', traits.size);
        name.stem.size = colon;
        break;
    }
    name.stem = sb_mz_without_extension(name.stem);
    return name;
}

// Searches each folder in turn for the stem with any of the extensions, whose list ends at NULL.
static const char *find_in(sb_mz_install *install, sb_mz_folders folders, sb_str stem, const char *const *extensions) {
    const char *places[] = {folders.first, install->root, install->textures, folders.last}, *path = NULL;
    for (size_t i = 0; !path && i < SB_COUNT(places); i++)
        for (const char *const *extension = extensions; !path && *extension; extension++)
            path = sb_mz_find(install, places[i], stem, *extension);
    return path;
}

static const char *find_mat(sb_mz_install *install, sb_mz_folders folders, sb_str stem) {
    return find_in(install, folders, stem, (const char *const[]){"mat", NULL});
}

static const char *find_image(sb_mz_install *install, sb_mz_folders folders, sb_str stem) {
    static const char *const preferred[] = {"dds", NULL};
    static const char *const others[] = {"tga", "png", "bmp", "jpg", "tex", "ktx", NULL};
    const char *path = find_in(install, folders, stem, preferred);
    return path ? path : find_in(install, folders, stem, others);
}

// ---- .mat files

typedef enum mat_slot { TEXTURE, OPACITY, SELF_ILLUM, SIZE, SHADING, SLOT_COUNT } mat_slot;

enum { DEEPEST_BLOCK = 16 };

typedef struct mat_reader {
    sb_mz_tokens in;
    sb_mz_install *install;
    sb_mz_surface *surface;
    const char *texture;
    sb_location texture_where;
    unsigned depth, rank[DEEPEST_BLOCK + 1]; // of each open block; a key of higher rank overrides an earlier one
    unsigned taken_at[SLOT_COUNT];
} mat_reader;

static mat_slot slot_of(sb_str key) {
    static const struct {
        const char *key;
        mat_slot slot;
    } keys[] = {{"texture1:", TEXTURE},
                {"texture_diffuse:", TEXTURE},
                {"opacity:", OPACITY},
                {"selfillum:", SELF_ILLUM},
                {"size:", SIZE}};
    for (size_t i = 0; i < SB_COUNT(keys); i++)
        if (sb_str_is_nocase(key, keys[i].key))
            return keys[i].slot;
    return sb_str_starts_nocase(key, "texture") ? SHADING : SLOT_COUNT;
}

// How much a block under this key outranks the enclosing one; 0 if it is for another season or weather.
static unsigned block_rank(const mat_reader *r, sb_str key) {
    const char *season = sb_option_get(r->install->importer->options, "season");
    const char *weather = sb_option_get(r->install->importer->options, "weather");
    key.size--;
    return sb_str_is_nocase(key, weather ? weather : "cloudy") ? 2 : season && sb_str_is_nocase(key, season);
}

static void enter_block(mat_reader *r, unsigned rank) {
    if (rank && r->depth < DEEPEST_BLOCK) {
        r->rank[r->depth + 1] = r->rank[r->depth] + rank;
        r->depth++;
        return;
    }
    for (size_t open = 1; open && sb_mz_next(&r->in);)
        open = open + sb_mz_is(&r->in, "{") - sb_mz_is(&r->in, "}");
}

// Reads a texture slot. Of a random choice, [ a b c ], it takes the first.
static void read_slot(mat_reader *r, mat_slot slot) {
    sb_mz_accept(&r->in, "[");
    if (slot == TEXTURE && sb_mz_need(&r->in)) {
        r->texture = sb_mz_name(&r->in, r->install->arena);
        r->texture_where = r->in.where;
    } else if (slot == OPACITY) {
        r->surface->opacity = sb_mz_number(&r->in);
    } else if (slot == SELF_ILLUM) {
        r->surface->self_illum = sb_mz_number(&r->in);
    } else if (slot == SIZE) {
        r->surface->size_m[0] = sb_mz_number(&r->in);
        r->surface->size_m[1] = sb_mz_number(&r->in);
    } else if (slot == SHADING && !r->install->said_shading) {
        r->install->said_shading = true;
        sb_note(r->in.importer->diags, SB_DIAG_UNSUPPORTED, r->in.where,
                "only a material's base texture is converted, not its normal map or other textures");
    }
}

// A key ends in a colon, so the values of keys that do not matter here are skipped as ordinary tokens.
static void read_keys(mat_reader *r) {
    while (sb_mz_next(&r->in)) {
        sb_mz_check_spelling(&r->in);
        r->depth -= r->depth && sb_mz_is(&r->in, "}");
        if (!sb_str_ends_nocase(r->in.token, ":"))
            continue;
        sb_mz_begin(&r->in, "the key");
        mat_slot slot = slot_of(r->in.token);
        unsigned rank = block_rank(r, r->in.token);
        if (sb_mz_accept(&r->in, "{")) {
            enter_block(r, rank);
        } else if (slot != SLOT_COUNT && r->rank[r->depth] > r->taken_at[slot]) {
            r->taken_at[slot] = r->rank[r->depth];
            read_slot(r, slot);
        }
    }
}

// Returns the name of the base texture, which `where` then points at; or NULL if there is none.
static const char *read_mat(sb_mz_install *install, const char *path, sb_mz_surface *surface, sb_location *where) {
    mat_reader r = {.install = install, .surface = surface, .rank = {1}};
    if (!sb_import_enter(install->importer, path, *where))
        return NULL;
    sb_arena *arena = sb_arena_child(install->arena);
    if (sb_mz_open(&r.in, install->importer, arena, path, install->root))
        read_keys(&r);
    if (!r.in.statement_where.file)
        sb_warn(install->importer->diags, SB_DIAG_MISSING_ARGUMENT, sb_in_file(path),
                "this material has no keys; its faces are left untextured");
    sb_arena_free(arena);
    sb_import_leave(install->importer);
    *where = r.texture_where;
    return r.texture;
}

// ---- Surfaces

// Returns false if there is no such file.
static bool load_texture(sb_mz_install *install, sb_mz_folders folders, const char *text, sb_location where,
                         sb_mz_surface *surface) {
    texture_name name = parse_name(text);
    const char *path = find_image(install, folders, name.stem);
    if (!path)
        return false;
    surface->clamp_u = name.clamp_u;
    surface->clamp_v = name.clamp_v;
    surface->marked = memchr(name.stem.at, '@', name.stem.size);
    sb_image how = {.upside_down = sb_has_extension(path, "dds")};
    surface->image = sb_import_image(install->importer, path, how, where);
    sb_image_info info;
    if (surface->image != SB_NONE && !sb_image_inspect(install->importer->scene->images.at[surface->image].data, &info))
        surface->has_alpha = info.may_have_alpha;
    return true;
}

static void report_missing(sb_mz_install *install, const char *name, sb_location where) {
    sb_diags *diags = install->importer->diags;
    if (sb_str_starts_nocase(sb_str_of(name), "make:") || sb_str_starts_nocase(sb_str_of(name), "internal_src:"))
        sb_warn_once(diags, SB_DIAG_UNSUPPORTED, where, "textures that the simulator draws as it runs are left out");
    else
        sb_warn_once(diags, SB_DIAG_MISSING_TEXTURE, where, "cannot find the texture '%.*s'",
                     SB_FMT(parse_name(name).stem));
}

static sb_mz_surface *load_surface(sb_mz_install *install, sb_mz_folders folders, const char *name, sb_location where) {
    sb_mz_surface *surface = SB_NEW(install->arena, sb_mz_surface, 1);
    sb_str stem = parse_name(name).stem;
    *surface = (sb_mz_surface){.name = sb_str_copy(install->arena, stem),
                               .image = SB_NONE,
                               .opacity = NAN,
                               .self_illum = NAN,
                               .size_m = {NAN, NAN}};
    const char *mat = find_mat(install, folders, stem);
    if (!mat) {
        surface->missing = !load_texture(install, folders, name, where, surface);
        return surface;
    }
    const char *texture = read_mat(install, mat, surface, &where);
    folders.last = sb_path_folder(install->arena, mat);
    if (texture && !load_texture(install, folders, texture, where, surface))
        report_missing(install, texture, where);
    return surface;
}

static const sb_mz_surface *look_up(sb_mz_install *install, sb_mz_folders folders, const char *name,
                                    sb_location where) {
    const char *parts[] = {folders.first ? folders.first : "", folders.last ? folders.last : "", name};
    install->surface_key.bytes.count = 0;
    for (size_t i = 0; i < SB_COUNT(parts); i++)
        sb_put(&install->surface_key, parts[i], strlen(parts[i]) + 1);
    uint32_t *slot = sb_map_slot(&install->surface_names, sb_str_of_bytes(install->surface_key.bytes));
    if (*slot == SB_NONE) {
        const sb_mz_surface *surface = load_surface(install, folders, name, where);
        *slot = SB_PUSH(install->arena, &install->surfaces, surface);
    }
    return install->surfaces.at[*slot];
}

const sb_mz_surface *sb_mz_surface_named(sb_mz_install *install, sb_mz_folders folders, const char *name,
                                         sb_location where) {
    const sb_mz_surface *surface = look_up(install, folders, name, where);
    if (surface->missing)
        report_missing(install, name, where);
    return surface;
}

void sb_mz_skins_named(sb_mz_install *install, sb_mz_folders folders, const char *names, sb_location where,
                       const sb_mz_surface *skins[SB_MZ_SKINS]) {
    bool listed = strchr(names, '|'), numbered = !listed;
    sb_str rest = sb_str_of(names), stem = parse_name(names).stem, name;
    for (uint32_t i = 0; i < SB_MZ_SKINS; i++) {
        skins[i] = NULL;
        if (numbered) {
            const char *member = sb_sprintf(install->arena, "%.*s,%u", (int)stem.size, stem.at, i + 1);
            const sb_mz_surface *surface = look_up(install, folders, member, where);
            numbered = !surface->missing;
            skins[i] = numbered ? surface : NULL;
        }
        sb_str_cut(&rest, '|', &name);
        if (!skins[i] && name.size && !sb_str_is_nocase(name, "none"))
            skins[i] = sb_mz_surface_named(install, folders, sb_str_copy(install->arena, name), where);
    }
}

void sb_mz_cover(sb_material *material, const sb_mz_surface *surface, sb_mz_pass pass) {
    bool blended = pass == SB_MZ_BLENDED || (pass == SB_MZ_AS_MATERIAL && !(surface->opacity > 0));
    material->name = surface->name;
    material->image = surface->image;
    material->clamp_u = surface->clamp_u;
    material->clamp_v = surface->clamp_v;
    material->alpha_mode = !surface->has_alpha ? SB_ALPHA_OPAQUE : blended ? SB_ALPHA_BLEND : SB_ALPHA_MASK;
    if (material->alpha_mode == SB_ALPHA_MASK)
        material->alpha_cutoff = isnan(surface->opacity) ? 0.5F : (float)sb_clamp(surface->opacity, 0, 1);
}

void sb_mz_paint(sb_material *material, sb_vec3 color, double glow) {
    color = (sb_vec3){sb_clamp(color.x, 0, 1), sb_clamp(color.y, 0, 1), sb_clamp(color.z, 0, 1)};
    sb_vec3_store(material->color, color);
    sb_vec3_store(material->emissive, sb_scale(color, sb_clamp(glow, 0, 1)));
}
