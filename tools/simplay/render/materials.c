#include "materials.h"

#include "embedded/scene_glsl.h"
#include "simbake/base/bytes.h"

enum { SAMPLER_KINDS = 1 << 8, TEXTURE_MAX_ANISOTROPY = 0x84FE };

typedef struct program {
    bool tried;
    GLuint name;
    GLint frame, lamps, material, call; // uniforms
    uint32_t pass;                      // the latest whose uniforms it has
} program;

struct materials {
    sb_arena *arena;
    const opengl *gl;
    textures *images;
    sb_diags *diags;
    GLuint white;                   // for a material with no image, which then needs no program of its own
    GLuint samplers[SAMPLER_KINDS]; // made when first needed
    program variants[VARIANTS];
    const pass_state *pass;
    uint32_t passes;
};

materials *materials_new(sb_arena *arena, const opengl *gl, textures *images, sb_diags *diags) {
    materials *all = SB_NEW(arena, materials, 1);
    *all = (materials){.arena = arena, .gl = gl, .images = images, .diags = diags};
    all->white = gl_new(arena, gl, A_TEXTURE);
    gl->BindTexture(GL_TEXTURE_2D, all->white);
    const sb_rgba white[4] = {{255, 255, 255, 255}, {255, 255, 255, 255}, {255, 255, 255, 255}, {255, 255, 255, 255}};
    for (GLint level = 0; level < 2; level++) // with mipmaps like the others, it needs no other code from the driver
        gl->TexImage2D(GL_TEXTURE_2D, level, GL_RGBA8, 2 - level, 2 - level, 0, GL_RGBA, GL_UNSIGNED_BYTE, white);
    return all;
}

// ---- States

static GLint wrapping(bool clamps, bool mirrors) {
    return clamps ? GL_CLAMP_TO_EDGE : mirrors ? GL_MIRRORED_REPEAT : GL_REPEAT;
}

GLuint materials_sampler(materials *all, const sb_texture *use) {
    static const GLint minifying[2][3] = {{GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR},
                                          {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_NEAREST, GL_NEAREST}};
    const sb_sampling *how = &use->sampling;
    int mipmaps = how->no_mipmaps ? 2 : how->nearest_mipmap;
    GLuint *sampler = &all->samplers[use->clamp_u | use->clamp_v << 1 | how->mirror_u << 2 | how->mirror_v << 3 |
                                     how->nearest_magnified << 4 | how->nearest_minified << 5 | mipmaps << 6];
    if (*sampler)
        return *sampler;
    const opengl *gl = all->gl;
    *sampler = gl_new(all->arena, gl, A_SAMPLER);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, how->nearest_magnified ? GL_NEAREST : GL_LINEAR);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, minifying[how->nearest_minified][mipmaps]);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wrapping(use->clamp_u, how->mirror_u));
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wrapping(use->clamp_v, how->mirror_v));
    if (gl->anisotropy > 1 && !how->nearest_magnified)
        gl->SamplerParameteri(*sampler, TEXTURE_MAX_ANISOTROPY, gl->anisotropy);
    return *sampler;
}

// The player knows two sets of texture coordinates, and passes over a map that needs a third.
static bool is_needed(const sb_material *m, const sb_texture *use, double darkness, bool shaded) {
    if (use->image == SB_NONE || use->slot == SB_SLOT_BASE)
        return use->image != SB_NONE;
    return use->slot == SB_SLOT_NIGHT ? darkness > 0 && use->image != m->image : shaded && use->uv_set <= 1;
}

bool material_state_of(materials *all, const sb_material *m, double darkness, bool plain, material_state *state) {
    bool shaded = !plain && (m->pbr || m->emission_adds || m->textures.count || m->emissive_strength > 0);
    *state = (material_state){.features = shaded ? WITH_SHADING : 0, .double_sided = m->double_sided};
    float sets[SB_SLOT_COUNT] = {0}, strengths[SB_SLOT_COUNT] = {0};
    bool whole = true;
    for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++) {
        sb_texture use = sb_material_texture(m, slot);
        if (!is_needed(m, &use, darkness, shaded))
            continue;
        const texture *found = textures_use(all->images, use.image);
        whole &= found != NULL;
        if (!found || !found->name)
            continue;
        state->images[slot] = found->name;
        state->samplers[slot] = materials_sampler(all, &use);
        sets[slot] = (float)use.uv_set + 1;
        strengths[slot] = use.strength;
    }
    bool two_alphas = state->images[SB_SLOT_BASE] && all->images->alphas[m->image] == SB_ALPHA_MASK;
    bool masked = m->alpha_mode == SB_ALPHA_MASK;
    bool keyed = two_alphas && sb_model_image(all->images->model, m->image)->keyed;
    if (!state->images[SB_SLOT_BASE]) {
        state->images[SB_SLOT_BASE] = all->white;
        state->samplers[SB_SLOT_BASE] = materials_sampler(all, &(sb_texture){.clamp_u = true, .clamp_v = true});
    }
    state->features |= state->images[SB_SLOT_NIGHT] ? WITH_NIGHT_IMAGE : 0;
    const float uniforms[6][4] = {
        {m->glow_half_distance_m, (float)m->glow_exponent, m->spot_cos_outer, m->spot_cos_inner},
        {masked ? m->alpha_cutoff : 0.5F, m->crossfade, m->spot, keyed},
        {two_alphas, m->alpha_mode == SB_ALPHA_OPAQUE, masked, sets[SB_SLOT_PAINT]},
        {m->metallic, m->pbr ? m->roughness : 1, m->transmission, SB_MAX(m->emissive_strength, 1)},
        {sets[SB_SLOT_EMISSIVE], sets[SB_SLOT_NORMAL], sets[SB_SLOT_OCCLUSION], sets[SB_SLOT_METALLIC_ROUGHNESS]},
        {sets[SB_SLOT_TRANSMISSION], strengths[SB_SLOT_NORMAL], strengths[SB_SLOT_OCCLUSION], m->emission_adds},
    };
    memcpy(state->uniforms, uniforms, sizeof uniforms);
    return whole;
}

// ---- Programs

static program compile(materials *all, unsigned features) {
    static const char *const names[] = {"HOLES", "BLENDING", "NIGHT_IMAGE", "SHADING", "SHADOWS",
                                        "LAMPS", "POINTS",   "EDGES",       "PICK"};
    static const char *const units[] = {"image",     "night_image",      "emissive_map", "normal_map", "occlusion_map",
                                        "metal_map", "transmission_map", "paint_map",    "sun_depths", "records"};
    static_assert(SB_COUNT(units) == RECORD_UNIT + 1, "each unit has a name");
    const opengl *gl = all->gl;
    sb_writer defines = {.arena = all->arena};
    for (size_t i = 0; i < SB_COUNT(names); i++)
        if (features >> i & 1)
            sb_print(&defines, "#define %s\n", names[i]);
    GLuint name = gl_program(gl, sb_writer_text(&defines), GLSL(scene_glsl), all->diags);
    if (!name)
        return (program){.tried = true};
    gl->UseProgram(name);
    for (GLint unit = 0; unit <= RECORD_UNIT; unit++)
        gl->Uniform1i(gl->GetUniformLocation(name, units[unit]), unit);
    return (program){.tried = true,
                     .name = name,
                     .frame = gl->GetUniformLocation(name, "frame"),
                     .lamps = gl->GetUniformLocation(name, "lamps"),
                     .material = gl->GetUniformLocation(name, "material"),
                     .call = gl->GetUniformLocation(name, "call")};
}

static const program *use_program(materials *all, unsigned features) {
    program *found = &all->variants[features];
    if (!found->tried)
        *found = compile(all, features);
    if (!found->name)
        return NULL;
    all->gl->UseProgram(found->name);
    if (found->pass != all->passes) {
        all->gl->Uniform4fv(found->frame, SB_COUNT(all->pass->frame), all->pass->frame[0]);
        if (features & WITH_LAMPS)
            all->gl->Uniform4fv(found->lamps, 4 * MOST_LAMPS, all->pass->lamps[0][0]);
    }
    found->pass = all->passes;
    return found;
}

void materials_begin(materials *all, const pass_state *pass) {
    all->pass = pass;
    all->passes++;
}

bool materials_use(materials *all, const material_state *state, coverage covers, sb_primitive primitive,
                   uint32_t first_record) {
    const opengl *gl = all->gl;
    unsigned features = all->pass->features | state->features | (primitive == SB_POINTS ? FOR_POINTS : 0);
    features |= covers >= TRANSLUCENT_TEXELS ? WITH_BLENDING : covers != OPAQUE ? WITH_HOLES : 0;
    features = features & FOR_EDGES ? FOR_EDGES : features;
    const program *shader = use_program(all, features);
    if (!shader)
        return false;
    for (GLuint slot = 0; slot < SB_SLOT_COUNT; slot++) {
        if (!state->images[slot])
            continue;
        gl->ActiveTexture(GL_TEXTURE0 + slot);
        gl->BindTexture(GL_TEXTURE_2D, state->images[slot]);
        gl->BindSampler(slot, state->samplers[slot]);
    }
    const float call[4] = {(float)first_record, covers == OPAQUE_TEXELS || covers == TRANSLUCENT_TEXELS,
                           covers == ADDED};
    gl->Uniform4fv(shader->material, SB_COUNT(state->uniforms), state->uniforms[0]);
    gl->Uniform4fv(shader->call, 1, call);
    gl_switch(gl, GL_CULL_FACE, !state->double_sided && !all->pass->both_sides);
    gl_switch(gl, GL_SAMPLE_ALPHA_TO_COVERAGE, features & WITH_HOLES && !(features & FOR_PICK));
    return true;
}
