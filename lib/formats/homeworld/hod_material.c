// The materials of a .hod: a shader, and parameters that name its textures.
#include "formats/homeworld/hod.h"

enum { PARAMETER_COLOR = 4, PARAMETER_TEXTURE = 5 };
typedef enum role { DIFFUSE, GLOW, TEAM, NORMAL, ROLES } role;

// Engines are shown running, and a resource before it is harvested.
static role role_of(const char *parameter) {
    static const char *const names[ROLES] = {"$diffuse", "$glow", "$team", "$normal"};
    role r = DIFFUSE;
    while (r < ROLES && !sb_str_starts_nocase(sb_str_of(parameter), names[r]))
        r++;
    sb_str rest = sb_str_skip(sb_str_of(parameter), r < ROLES ? strlen(names[r]) : 0);
    return !rest.size || sb_str_is_nocase(rest, "On") || sb_str_is_nocase(rest, "0") ? r : ROLES;
}

// The oldest materials do not name their parameters; the first texture is then the base colour.
static void read_parameters(const sb_hod *hod, sb_iff_chunk *chunk, uint32_t textures[ROLES], float color[3]) {
    sb_reader *in = &chunk->in;
    for (uint32_t count = sb_take_u32(in); count && !in->failed; count--) {
        uint32_t type = sb_take_u32(in), size = sb_take_u32(in);
        sb_reader value = *in;
        sb_take(in, size, 1);
        role r = chunk->wrapped ? role_of(sb_iff_text(hod->arena, in)) : textures[DIFFUSE] == SB_NONE ? DIFFUSE : ROLES;
        if (type == PARAMETER_TEXTURE && r < ROLES && size >= 4)
            textures[r] = sb_take_u32(&value);
        for (int i = 0; type == PARAMETER_COLOR && r == DIFFUSE && chunk->wrapped && size >= 12 && i < 3; i++)
            color[i] = (float)sb_clamp(sb_take_f32(&value), 0, 1);
    }
    if (in->failed)
        sb_hod_warn_damaged(hod, chunk);
}

static const sb_image *image_at(const sb_hod *hod, uint32_t index, bool opaque) {
    if (index >= hod->textures.count)
        return NULL;
    sb_hod_texture *texture = &hod->textures.at[index];
    const sb_image *image = sb_hod_texture_image(hod->arena, texture, opaque);
    if (!image)
        sb_warn_once(hod->ship->importer->diags, SB_DIAG_BAD_IMAGE, sb_at_byte(hod->path, texture->offset),
                     "the texture '%.200s' is empty, cut short or of an unknown kind; the faces are kept without it",
                     texture->name);
    return image;
}

// Remastered has a texture for its masks. The classic game keeps them in the alpha of the other two.
static void choose_masks(const sb_hod *hod, const uint32_t textures[ROLES], sb_hw_surface *surface) {
    const sb_image *team = image_at(hod, textures[TEAM], false);
    if (team || hod->pool) {
        surface->team = surface->opacity = (sb_hw_mask){team, SB_HW_RED};
        surface->stripe = (sb_hw_mask){team, SB_HW_GREEN};
    } else {
        surface->team = (sb_hw_mask){image_at(hod, textures[DIFFUSE], false), SB_HW_ALPHA};
        surface->stripe = (sb_hw_mask){surface->glow, SB_HW_ALPHA};
    }
}

void sb_hod_read_material(sb_hod *hod, sb_iff_chunk *chunk) {
    sb_hw_surface surface = {.name = sb_iff_text(hod->arena, &chunk->in), .color = {1, 1, 1}};
    surface.shader = sb_hw_shader_named(sb_iff_text(hod->arena, &chunk->in));
    surface.where = sb_at_byte(hod->path, chunk->offset);
    uint32_t textures[ROLES] = {SB_NONE, SB_NONE, SB_NONE, SB_NONE};
    read_parameters(hod, chunk, textures, surface.color);
    surface.diffuse = image_at(hod, textures[DIFFUSE], surface.shader.alpha_mode == SB_ALPHA_OPAQUE);
    surface.glow = image_at(hod, textures[GLOW], false);
    surface.normal = image_at(hod, textures[NORMAL], true);
    choose_masks(hod, textures, &surface);
    uint32_t material = sb_hw_add_material(hod->ship, &surface);
    SB_PUSH(hod->arena, &hod->materials, material);
}
