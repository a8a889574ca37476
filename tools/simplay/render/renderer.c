#include "renderer.h"

#include "embedded/scene_glsl.h"
#include "embedded/sky_glsl.h"
#include "queue.h"
#include "simbake/base/bytes.h"

#define SUN_HEIGHT_RAD (42 * SB_DEGREE)
#define BACKGROUND_DISTANCE_M 600.0 // for the fog

enum { SHADOW_SIDE = 2048, SHADOW_UNIT = SB_SLOT_COUNT }; // each slot's image has the unit of its number
enum { SAMPLER_KINDS = 1 << 8 };
enum { TEXTURE_MAX_ANISOTROPY = 0x84FE };

// Flags for the variants of scene.glsl, which also depend on the coverage. Each variant is compiled when it is first
// needed.
enum {
    WITH_IMAGE = 1 << 3,
    WITH_NIGHT_IMAGE = 1 << 4,
    WITH_SHADOWS = 1 << 5,
    FOR_POINTS = 1 << 6,
    FOR_EDGES = 1 << 7,
    FOR_PICK = 1 << 8,
    WITH_SHADING = 1 << 9,
    VARIANTS = 1 << 10
};

typedef struct program {
    bool tried;
    GLuint name;
    GLint frame, material; // uniforms
} program;

struct renderer {
    sb_arena *arena;
    const opengl *gl;
    sb_diags *diags;
    const sb_model *model;
    meshes meshes;
    textures textures;
    GLuint samplers[SAMPLER_KINDS]; // made when first needed
    GLuint instances, no_vertices;
    surface pixel;    // the target for picking
    surface from_sun; // the shadow map; made when shadows are first wanted
    GLuint sun_depths;
    program sky, variants[VARIANTS];
};

// The state of one render pass: a frame or a pick.
typedef struct pass {
    renderer *renderer;
    sb_arena *scratch;
    queue queue;
    bool tinted, shadowed, both_sides;
    sb_surroundings around;
    float frame[13][4]; // as scene.glsl lays it out
    uint32_t draw_calls;
} pass;

// ---- Setting up

static GLint wrapping(bool clamps, bool mirrors) {
    return clamps ? GL_CLAMP_TO_EDGE : mirrors ? GL_MIRRORED_REPEAT : GL_REPEAT;
}

static GLuint sampler_for(renderer *r, const sb_texture *t) {
    static const GLint minifying[2][3] = {{GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR},
                                          {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_NEAREST, GL_NEAREST}};
    const sb_sampling *how = &t->sampling;
    int mipmaps = how->no_mipmaps ? 2 : how->nearest_mipmap;
    GLuint *sampler = &r->samplers[t->clamp_u | t->clamp_v << 1 | how->mirror_u << 2 | how->mirror_v << 3 |
                                   how->nearest_magnified << 4 | how->nearest_minified << 5 | mipmaps << 6];
    if (*sampler)
        return *sampler;
    const opengl *gl = r->gl;
    *sampler = gl_new(r->arena, gl, A_SAMPLER);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, how->nearest_magnified ? GL_NEAREST : GL_LINEAR);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, minifying[how->nearest_minified][mipmaps]);
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wrapping(t->clamp_u, how->mirror_u));
    gl->SamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wrapping(t->clamp_v, how->mirror_v));
    if (gl->anisotropy > 1 && !how->nearest_magnified)
        gl->SamplerParameteri(*sampler, TEXTURE_MAX_ANISOTROPY, gl->anisotropy);
    return *sampler;
}

static program compile(renderer *r, const char *defines, sb_str source) {
    const opengl *gl = r->gl;
    GLuint name = gl_program(r->arena, gl, defines, source, r->diags);
    if (!name)
        return (program){.tried = true};
    gl->UseProgram(name);
    static const char *const images[SB_SLOT_COUNT] = {"image",         "night_image", "emissive_map",     "normal_map",
                                                      "occlusion_map", "metal_map",   "transmission_map", "paint_map"};
    for (GLint slot = 0; slot < SB_SLOT_COUNT; slot++)
        gl->Uniform1i(gl->GetUniformLocation(name, images[slot]), slot);
    gl->Uniform1i(gl->GetUniformLocation(name, "sun_depths"), SHADOW_UNIT);
    return (program){.tried = true,
                     .name = name,
                     .frame = gl->GetUniformLocation(name, "frame"),
                     .material = gl->GetUniformLocation(name, "material")};
}

static const program *variant(pass *p, unsigned which) {
    static const char *const coverages[] = {"OPAQUE",      "CUT_OUT", "OPAQUE_TEXELS", "TRANSLUCENT_TEXELS",
                                            "TRANSLUCENT", "ADDED"};
    static const char *const features[] = {"IMAGE", "NIGHT_IMAGE", "SHADOWS", "POINTS", "EDGES", "PICK", "SHADING"};
    program *found = &p->renderer->variants[which];
    if (!found->tried) {
        sb_writer defines = {.arena = p->scratch};
        sb_print(&defines, "#define %s\n", coverages[which % WITH_IMAGE]);
        for (size_t i = 0; i < SB_COUNT(features); i++)
            if (which & (WITH_IMAGE << i))
                sb_print(&defines, "#define %s\n", features[i]);
        *found = compile(p->renderer, sb_writer_text(&defines), GLSL(scene_glsl));
    }
    return found;
}

renderer *renderer_new(sb_arena *arena, const opengl *gl, const sb_model *model, const char *file, sb_diags *diags) {
    renderer *r = SB_NEW(arena, renderer, 1);
    *r = (renderer){.arena = arena, .gl = gl, .diags = diags, .model = model};
    r->meshes = meshes_upload(arena, gl, model);
    for (GLuint i = 0; i < sizeof(gpu_instance) / sizeof(float[4]); i++)
        gl->VertexAttribDivisor(AT_INSTANCE + i, 1);
    r->textures = textures_upload(arena, gl, model, file, diags);
    r->instances = gl_new(arena, gl, A_BUFFER);
    r->no_vertices = gl_new(arena, gl, A_VERTEX_ARRAY);
    r->pixel = gl_surface(arena, gl, 1, 1, GL_RGBA32UI, 0, true);
    r->sky = compile(r, "", GLSL(sky_glsl));
    return r;
}

// ---- Drawing items

static bool bind_texture(renderer *r, sb_texture t) {
    if (t.image == SB_NONE || !r->textures.names[t.image])
        return false;
    r->gl->ActiveTexture(GL_TEXTURE0 + t.slot);
    r->gl->BindTexture(GL_TEXTURE_2D, r->textures.names[t.image]);
    r->gl->BindSampler(t.slot, sampler_for(r, &t));
    return true;
}

// Binds the maps, and fills in the three uniforms that scene.glsl has for glTF's shading. The player knows two sets of
// texture coordinates, and passes over a map that needs a third.
static void bind_maps(renderer *r, const sb_material *m, float uniforms[3][4]) {
    float sets[SB_SLOT_COUNT] = {0}, strengths[SB_SLOT_COUNT] = {0};
    SB_EACH (const sb_texture, map, m->textures) {
        sets[map->slot] = map->uv_set <= 1 && bind_texture(r, *map) ? (float)map->uv_set + 1 : 0;
        strengths[map->slot] = map->strength;
    }
    const float values[3][4] = {
        {m->metallic, m->pbr ? m->roughness : 1, m->transmission, SB_MAX(m->emissive_strength, 1)},
        {sets[SB_SLOT_EMISSIVE], sets[SB_SLOT_NORMAL], sets[SB_SLOT_OCCLUSION], sets[SB_SLOT_METALLIC_ROUGHNESS]},
        {sets[SB_SLOT_TRANSMISSION], strengths[SB_SLOT_NORMAL], strengths[SB_SLOT_OCCLUSION], m->emission_adds},
    };
    memcpy(uniforms, values, sizeof values);
}

static bool use_material(pass *p, const item *it, unsigned purpose) {
    renderer *r = p->renderer;
    const opengl *gl = r->gl;
    const sb_material *m = sb_model_material(r->model, it->material);
    bool day = bind_texture(r, sb_material_texture(m, SB_SLOT_BASE));
    bool night = m->night_image != m->image && bind_texture(r, sb_material_texture(m, SB_SLOT_NIGHT));
    unsigned features = (day ? WITH_IMAGE : 0) | (night ? WITH_NIGHT_IMAGE : 0) |
                        (it->primitive == SB_POINTS ? FOR_POINTS : 0) | (p->shadowed && !purpose ? WITH_SHADOWS : 0);
    bool shaded =
        (m->pbr || m->emission_adds || m->textures.count || m->emissive_strength > 0) && !purpose && !p->tinted;
    features |= shaded ? WITH_SHADING : 0;
    const program *shader = variant(p, purpose == FOR_EDGES ? FOR_EDGES : purpose | features | it->covers);
    if (!shader->name)
        return false;

    bool masked = m->alpha_mode == SB_ALPHA_MASK;
    float uniforms[8][4] = {
        {m->color[0], m->color[1], m->color[2], m->color[3]},
        {m->emissive[0], m->emissive[1], m->emissive[2], masked ? m->alpha_cutoff : 0.5F},
        {m->glow_half_distance_m, (float)m->glow_exponent, m->spot_cos_outer, m->spot_cos_inner},
        {m->unlit, m->crossfade, m->spot, night || it->covers == ADDED ? 0 : 0.7F},
        {day && r->textures.alphas[m->image] == SB_ALPHA_MASK, m->alpha_mode == SB_ALPHA_OPAQUE, masked},
    };
    if (shaded) {
        bind_maps(r, m, uniforms + 5);
        uniforms[4][3] = bind_texture(r, sb_material_texture(m, SB_SLOT_PAINT));
    }
    if (p->tinted)
        uniforms[0][0] = uniforms[0][1] = uniforms[0][2] = 1;
    gl->UseProgram(shader->name);
    gl->Uniform4fv(shader->frame, SB_COUNT(p->frame), p->frame[0]);
    gl->Uniform4fv(shader->material, SB_COUNT(uniforms), uniforms[0]);
    gl_switch(gl, GL_CULL_FACE, !m->double_sided && !p->both_sides);
    gl_switch(gl, GL_SAMPLE_ALPHA_TO_COVERAGE, it->covers == CUT_OUT && !purpose);
    gl->FrontFace(it->reversed ? GL_CW : GL_CCW);
    gl->BlendFunc(GL_SRC_ALPHA, it->covers == ADDED && !purpose ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
    return true;
}

static bool same_state(const item *a, const item *b) {
    return a->material == b->material && a->covers == b->covers && a->primitive == b->primitive &&
           a->reversed == b->reversed;
}

// Items that one call draws: the same indices at several nodes.
typedef struct batch {
    item item;
    uint32_t first_instance, instance_count;
} batch;
typedef SB_ARRAY(batch) batches;

// Joins neighbours that can share a call, and hands their instances to the GPU.
static batches make_batches(pass *p, const items *list) {
    batches made = {0};
    SB_ARRAY(gpu_instance) instances = {0};
    for (uint32_t i = 0; i < list->count;) {
        item it = list->at[i++];
        for (; i < list->count && same_state(&it, &list->at[i]) && list->at[i].instance == it.instance &&
               list->at[i].first_index == it.first_index + it.index_count;
             i++)
            it.index_count += list->at[i].index_count;

        batch *last = made.count ? &SB_LAST(made) : NULL;
        if (last && same_state(&last->item, &it) && last->item.first_index == it.first_index &&
            last->item.index_count == it.index_count)
            last->instance_count++;
        else
            SB_PUSH(p->scratch, &made, (batch){.item = it, .first_instance = instances.count, .instance_count = 1});
        SB_PUSH(p->scratch, &instances, p->queue.instances.at[it.instance]);
    }
    const opengl *gl = p->renderer->gl;
    gl->BindBuffer(GL_ARRAY_BUFFER, p->renderer->instances);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instances.count * sizeof(gpu_instance)), instances.at, GL_STREAM_DRAW);
    return made;
}

// `purpose` is 0, FOR_EDGES or FOR_PICK.
static void draw_items(pass *p, const items *list, unsigned purpose) {
    static const GLenum modes[] = {[SB_TRIANGLES] = GL_TRIANGLES, [SB_LINES] = GL_LINES, [SB_POINTS] = GL_POINTS};
    const opengl *gl = p->renderer->gl;
    bool edges = purpose == FOR_EDGES;
    meshes_bind(&p->renderer->meshes, edges);
    batches all = make_batches(p, list);
    const item *in_use = NULL;
    SB_EACH (const batch, next, all) {
        const item *it = &next->item;
        if (edges && (it->primitive != SB_TRIANGLES || it->covers == TRANSLUCENT_TEXELS))
            continue;
        if (!(in_use && same_state(in_use, it)) && !use_material(p, it, purpose))
            continue;
        in_use = it;
        for (GLuint i = 0; i < sizeof(gpu_instance) / sizeof(float[4]); i++)
            gl_attribute(gl, AT_INSTANCE + i, 4, GL_FLOAT, sizeof(gpu_instance),
                         next->first_instance * sizeof(gpu_instance) + i * sizeof(float[4]));
        size_t scale = edges ? 2 : 1;
        gl->DrawElementsInstanced(edges ? GL_LINES : modes[it->primitive], (GLsizei)(it->index_count * scale),
                                  GL_UNSIGNED_INT, gl_offset(it->first_index * scale * sizeof(uint32_t)),
                                  (GLsizei)next->instance_count);
        p->draw_calls++;
    }
}

// ---- Passes

static void store(float out[4], sb_vec3 xyz, double w) {
    sb_vec3_store(out, xyz);
    out[3] = (float)w;
}

// A line has its own. Anything else is lit by the sky, and by a sun that the viewer has placed.
static bool find_surroundings(sb_instance *instance, const look *style, sb_surroundings *around) {
    if (sb_instance_surroundings(instance, around))
        return true;
    *around = (sb_surroundings){.background.image = SB_NONE,
                                .light = {.ambient = {0.66F, 0.66F, 0.66F}, .sun = {0.42F, 0.42F, 0.42F}}};
    sb_vec3_store(around->light.to_sun, (sb_vec3){sin(style->sun_yaw_rad) * cos(SUN_HEIGHT_RAD), sin(SUN_HEIGHT_RAD),
                                                  cos(style->sun_yaw_rad) * cos(SUN_HEIGHT_RAD)});
    return false;
}

static double fog_per_metre(const sb_fog *fog) {
    return fog->end_m > fog->start_m ? 1 / ((double)fog->end_m - fog->start_m) : 0;
}

static sb_vec3 fog_color(const sb_fog *fog, const look *style) {
    return sb_scale(sb_vec3_load(fog->color), 1 - 0.85 * style->darkness);
}

static pass begin_pass(renderer *r, sb_instance *instance, const view *seen, const look *style, const surface *target) {
    static const sb_vec3 highlight = {1, 0.62, 0.1};
    pass p = {.renderer = r, .scratch = sb_arena_child(r->arena), .tinted = style->tints};
    p.queue = queue_gather(p.scratch, instance, &r->meshes, &r->textures, seen);
    bool is_line = find_surroundings(instance, style, &p.around);

    double width = seen->right_edge - seen->left_edge, height = seen->top_edge - seen->bottom_edge;
    store(p.frame[0], (sb_vec3){2 / width, (seen->right_edge + seen->left_edge) / width, 2 / height},
          (seen->top_edge + seen->bottom_edge) / height);
    store(p.frame[1], view_vector(seen, sb_vec3_load(p.around.light.to_sun)), p.queue.near_m);
    store(p.frame[2], view_vector(seen, (sb_vec3){0, 1, 0}), style->darkness);
    store(p.frame[3], (sb_vec3){target->height / 720.0, style->selected, p.tinted}, 0);
    store(p.frame[4], highlight, 0);
    store(p.frame[8], sb_vec3_load(p.around.light.ambient), is_line ? 0 : 0.08);
    store(p.frame[9], sb_vec3_load(p.around.light.sun), p.around.fog.start_m);
    store(p.frame[10], fog_color(&p.around.fog, style), fog_per_metre(&p.around.fog));
    sb_paint paint = sb_instance_paint(instance);
    store(p.frame[11], sb_vec3_load(paint.team), 0);
    store(p.frame[12], sb_vec3_load(paint.stripe), 0);

    const opengl *gl = r->gl;
    gl_draw_on(gl, target);
    gl->Disable(GL_BLEND);
    gl->DepthMask(GL_TRUE);
    gl->DepthFunc(GL_LEQUAL); // of two coplanar layers, the later shows
    gl->Clear(GL_DEPTH_BUFFER_BIT);
    return p;
}

static void end_pass(pass *p) {
    static const GLenum used[] = {GL_DEPTH_TEST, GL_CULL_FACE, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_POLYGON_OFFSET_FILL};
    for (size_t i = 0; i < SB_COUNT(used); i++)
        p->renderer->gl->Disable(used[i]);
    sb_arena_free(p->scratch);
}

// Draws the shadow map, with the sun as a distant camera. Much content has no back faces, so both sides cast shadows.
static view draw_from_sun(renderer *r, sb_instance *instance, const look *style) {
    const double radii_away = 50;
    sb_surroundings around;
    find_surroundings(instance, style, &around);
    sb_vec3 to_sun = sb_vec3_load(around.light.to_sun);
    camera sun = {.target = style->shadow_centre,
                  .yaw_rad = atan2(to_sun.x, to_sun.z),
                  .pitch_rad = atan2(to_sun.y, hypot(to_sun.x, to_sun.z)),
                  .distance_m = radii_away * style->shadow_radius_m,
                  .fov_y_rad = 2 * atan(1 / radii_away),
                  .anchor = SB_NONE};
    view seen = camera_view(&sun, instance, 1);
    if (!r->sun_depths)
        r->from_sun = gl_depth_surface(r->arena, r->gl, SHADOW_SIDE, &r->sun_depths);
    pass p = begin_pass(r, instance, &seen, style, &r->from_sun);
    p.both_sides = true;
    r->gl->Enable(GL_DEPTH_TEST);
    draw_items(&p, &p.queue.solid, FOR_PICK);
    seen.nearest_m = p.queue.near_m;
    end_pass(&p);
    return seen;
}

// Gives the shader the transform from the pass's view to the sun's, with x and y scaled to the shadow map.
static void receive_shadows(pass *p, const view *seen, const view *sun, double radius_m) {
    sb_vec3 eye = sb_sub(seen->eye, sun->eye);
    const sb_vec3 axes[] = {sb_scale(sun->right, 1 / sun->top_edge), sb_scale(sun->up, 1 / sun->top_edge), sun->back};
    for (int i = 0; i < 3; i++)
        store(p->frame[5 + i], view_vector(seen, axes[i]), sb_dot(axes[i], eye));
    p->frame[3][3] = (float)sun->nearest_m;
    p->frame[4][3] = (float)(2 * radius_m / SHADOW_SIDE);
    p->shadowed = true;
    p->renderer->gl->ActiveTexture(GL_TEXTURE0 + SHADOW_UNIT);
    p->renderer->gl->BindTexture(GL_TEXTURE_2D, p->renderer->sun_depths);
}

static void draw_sky(const pass *p, const view *seen, const look *style) {
    const renderer *r = p->renderer;
    const sb_background *picture = &p->around.background;
    const sb_fog *fog = &p->around.fog;
    float uniforms[6][4] = {0};
    store(uniforms[0], (sb_vec3){seen->left_edge, seen->bottom_edge, seen->right_edge}, seen->top_edge);
    store(uniforms[1], view_vector(seen, (sb_vec3){0, 1, 0}), style->darkness);
    if (style->background)
        store(uniforms[2], *style->background, 1);
    store(uniforms[3], view_vector(seen, (sb_vec3){0, 0, 1}), 0);
    if (bind_texture(p->renderer, (sb_texture){.image = picture->image, .clamp_v = true}))
        store(uniforms[4], (sb_vec3){picture->repeats, picture->bottom, picture->top}, 0);
    store(uniforms[5], fog_color(fog, style),
          sb_clamp((BACKGROUND_DISTANCE_M - fog->start_m) * fog_per_metre(fog), 0, 1));
    r->gl->UseProgram(r->sky.name);
    r->gl->Uniform4fv(r->sky.frame, SB_COUNT(uniforms), uniforms[0]);
    r->gl->BindVertexArray(r->no_vertices);
    r->gl->DrawArrays(GL_TRIANGLES, 0, 3);
}

static void apply_tints(queue *frame, const sb_rgba *tints) {
    SB_EACH (gpu_instance, instance, frame->instances) {
        sb_rgba tint = tints[(uint32_t)instance->node];
        sb_vec3_store(instance->color, sb_scale((sb_vec3){tint.r, tint.g, tint.b}, 1.0 / 255));
    }
}

static frame_counts counts_of(const pass *p) {
    return (frame_counts){.triangles = p->queue.triangles,
                          .meshes = p->queue.instances.count,
                          .culled = p->queue.culled,
                          .draw_calls = p->draw_calls,
                          .textures = p->renderer->textures.uploaded,
                          .compressed_textures = p->renderer->textures.compressed};
}

frame_counts renderer_draw(renderer *r, sb_instance *instance, const view *seen, const look *style,
                           const surface *target) {
    const opengl *gl = r->gl;
    view sun = style->shadow_radius_m > 0 ? draw_from_sun(r, instance, style) : *seen;
    pass p = begin_pass(r, instance, seen, style, target);
    if (style->shadow_radius_m > 0)
        receive_shadows(&p, seen, &sun, style->shadow_radius_m);
    if (style->tints)
        apply_tints(&p.queue, style->tints);
    draw_sky(&p, seen, style);
    if (style->track)
        track_draw(style->track, seen, style->darkness);
    gl->Enable(GL_DEPTH_TEST);
    draw_items(&p, &p.queue.solid, 0);

    gl->Enable(GL_BLEND);
    gl->DepthMask(GL_FALSE);
    gl->Enable(GL_POLYGON_OFFSET_FILL); // a decal that is coplanar with its wall must not flicker
    gl->PolygonOffset(-0.05F, -2);
    draw_items(&p, &p.queue.blended, 0);
    frame_counts counts = counts_of(&p);

    if (style->wireframe) {
        draw_items(&p, &p.queue.solid, FOR_EDGES);
        draw_items(&p, &p.queue.blended, FOR_EDGES);
    }
    end_pass(&p);
    return counts;
}

uint32_t renderer_pick(renderer *r, sb_instance *instance, const view *seen, double darkness, sb_vec3 *point) {
    const opengl *gl = r->gl;
    GLuint hit[4] = {0};
    pass p = begin_pass(r, instance, seen, &(look){.darkness = darkness, .selected = SB_NONE}, &r->pixel);
    gl->ClearBufferuiv(GL_COLOR, 0, hit);
    gl->Enable(GL_DEPTH_TEST);
    draw_items(&p, &p.queue.solid, FOR_PICK);
    draw_items(&p, &p.queue.blended, FOR_PICK);
    gl->ReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, hit);
    end_pass(&p);

    float depth_m;
    memcpy(&depth_m, &hit[1], sizeof depth_m);
    sb_vec3 ray = {(seen->left_edge + seen->right_edge) / 2, (seen->bottom_edge + seen->top_edge) / 2, -1};
    *point = sb_affine_point(&(sb_affine){seen->right, seen->up, seen->back, seen->eye}, sb_scale(ray, depth_m));
    return hit[0] - 1 < sb_model_node_count(r->model) ? hit[0] - 1 : SB_NONE;
}
