#include "renderer.h"

#include "batches.h"
#include "lighting.h"
#include "stream.h"

enum { SHADOW_SIDE = 2048, RECORDS_IN_A_ROW = 256 };

struct renderer {
    sb_arena *arena;
    const opengl *gl;
    sb_instance *instance;
    holdings held;
    stream *stream;
    materials *materials;
    sky sky;
    GLuint records, copies, copies_array;
    surface pixel;    // the target for picking
    surface from_sun; // the shadow map; made when shadows are first wanted
    GLuint sun_depths;
    uint32_t passes;
};

// One render pass: a frame, its shadows or a pick.
typedef struct pass {
    renderer *renderer;
    sb_arena *scratch;
    queue queue;
    batches batches;
    pass_state state;
    uint32_t draw_calls;
} pass;

renderer *renderer_new(sb_arena *arena, const opengl *gl, sb_world *world, size_t budget_bytes, const char *file,
                       sb_diags *diags) {
    renderer *r = SB_NEW(arena, renderer, 1);
    *r = (renderer){.arena = arena, .gl = gl, .instance = sb_world_instance(world), .sky = {arena, gl, diags}};
    r->held = holdings_new(arena, gl, world, budget_bytes);
    r->stream = stream_new(arena, &r->held, file, diags);
    r->materials = materials_new(arena, gl, &r->held.images, diags);
    r->copies_array = vertex_array_new(arena, gl, &r->copies);
    r->records = gl_new(arena, gl, A_TEXTURE);
    gl->BindTexture(GL_TEXTURE_2D, r->records);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    r->pixel = gl_surface(arena, gl, 1, 1, GL_RGBA32UI, 0, true);
    return r;
}

// ---- Drawing batches

// The texture of records keeps a height of a power of two, so that the driver can reuse its memory.
static void upload_batches(pass *p, const sb_rgba *tints, bool edges) {
    const opengl *gl = p->renderer->gl;
    batches *all = &p->batches;
    *all = batches_of(p->scratch, &p->queue, tints, edges);
    uint32_t rows = 1;
    while (rows * RECORDS_IN_A_ROW < all->records.count && rows < (uint32_t)gl->largest_texture)
        rows *= 2;
    uint32_t unused = rows * RECORDS_IN_A_ROW - SB_MIN(all->records.count, rows * RECORDS_IN_A_ROW);
    memset(SB_EXTEND(p->scratch, &all->records, unused), 0, unused * sizeof(record));
    gl->ActiveTexture(GL_TEXTURE0 + RECORD_UNIT);
    gl->BindTexture(GL_TEXTURE_2D, p->renderer->records);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, RECORDS_IN_A_ROW * sizeof(record) / sizeof(float[4]), (GLsizei)rows, 0,
                   GL_RGBA, GL_FLOAT, all->records.at);
    gl->BindBuffer(GL_ARRAY_BUFFER, p->renderer->copies);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(all->copies.count * sizeof(gpu_vertex)), all->copies.at,
                   GL_STREAM_DRAW);
}

static void draw_lists(pass *p, item_list first, item_list last) {
    static const GLenum modes[] = {[SB_TRIANGLES] = GL_TRIANGLES, [SB_LINES] = GL_LINES, [SB_POINTS] = GL_POINTS};
    const renderer *r = p->renderer;
    const opengl *gl = r->gl;
    materials_begin(r->materials, &p->state);
    gl->Enable(GL_DEPTH_TEST);
    for (item_list kind = first; kind <= last; kind++) {
        SB_EACH (const batch, call, p->batches.at[kind]) {
            if (!call->count || !materials_use(r->materials, &p->queue.states.at[call->state], call->covers,
                                               call->primitive, call->first_record))
                continue;
            gl->FrontFace(call->reversed ? GL_CW : GL_CCW);
            if (call->instanced) {
                mesh_bind(call->instanced, gl);
                gl->DrawElementsInstanced(modes[call->primitive], (GLsizei)call->count, GL_UNSIGNED_INT,
                                          gl_offset(call->first * sizeof(uint32_t)), (GLsizei)call->record_count);
            } else {
                gl->BindVertexArray(r->copies_array);
                gl->DrawArrays(modes[call->primitive], (GLint)call->first, (GLsizei)call->count);
            }
            p->draw_calls++;
        }
    }
    gl->Disable(GL_CULL_FACE);
    gl->Disable(GL_SAMPLE_ALPHA_TO_COVERAGE);
}

// ---- Passes

// A frustum starts at the instance's camera, so the sun's view has none.
static void gather(pass *p, const view *seen, const look *style) {
    renderer *r = p->renderer;
    sb_frustum frustum = view_frustum(seen);
    queue_source source = {.world = r->held.world,
                           .frustum = p->state.both_sides ? NULL : &frustum,
                           .meshes = &r->held.meshes,
                           .images = &r->held.images,
                           .materials = r->materials,
                           .variant = style->variant,
                           .darkness = style->darkness,
                           .plain = p->state.features || style->tints,
                           .both_sides = p->state.both_sides};
    do {
        source.pass = ++r->passes;
        p->queue = queue_gather(p->scratch, &source, seen);
    } while (style->waits && stream_wait(r->stream));
}

// A perspective has its far plane at infinity.
static void store_projection(pass *p, const view *seen) {
    double width = seen->right_edge - seen->left_edge, height = seen->top_edge - seen->bottom_edge;
    double near_m = p->queue.near_m, far_m = p->queue.far_m;
    store(p->state.frame[0], (sb_vec3){2 / width, 2 / height, (seen->right_edge + seen->left_edge) / width},
          (seen->top_edge + seen->bottom_edge) / height);
    if (seen->orthographic)
        store(p->state.frame[11], (sb_vec3){-2 / (far_m - near_m), (far_m + near_m) / (near_m - far_m), 0}, 1);
    else
        store(p->state.frame[11], (sb_vec3){-1, -2 * near_m, -1}, 0);
    p->state.frame[1][3] = (float)(seen->orthographic ? 1e-4 : 0.002 * near_m);
}

static pass begin_pass(renderer *r, const view *seen, const look *style, pass_state state, const surface *target) {
    static const sb_vec3 highlight = {1, 0.62, 0.1};
    pass p = {.renderer = r, .scratch = sb_arena_child(r->arena), .state = state};
    gather(&p, seen, style);
    upload_batches(&p, style->tints, false);
    store_projection(&p, seen);
    store(p.state.frame[2], view_vector(seen, (sb_vec3){0, 1, 0}), style->darkness);
    store(p.state.frame[3], (sb_vec3){target->height / 720.0, style->selected, style->tints != NULL}, 0);
    store(p.state.frame[4], highlight, 0);
    sb_paint paint = sb_instance_paint(r->instance);
    store(p.state.frame[12], sb_vec3_load(paint.team), 0);
    store(p.state.frame[13], sb_vec3_load(paint.stripe), 0);

    const opengl *gl = r->gl;
    gl_draw_on(gl, target);
    gl->Disable(GL_BLEND);
    gl->DepthMask(GL_TRUE);
    gl->DepthFunc(GL_LEQUAL); // of two coplanar layers, the later shows
    gl->Clear(GL_DEPTH_BUFFER_BIT);
    return p;
}

static void end_pass(pass *p) {
    p->renderer->gl->Disable(GL_DEPTH_TEST);
    p->renderer->gl->Disable(GL_POLYGON_OFFSET_FILL);
    sb_arena_free(p->scratch);
}

// Draws the shadow map, with the sun as a distant camera. Much content has no back faces, so both sides cast shadows.
static view draw_from_sun(renderer *r, const look *style, sb_vec3 to_sun) {
    const double radii_away = 50;
    camera sun = {.target = style->shadow_centre,
                  .yaw_rad = atan2(to_sun.x, to_sun.z),
                  .pitch_rad = atan2(to_sun.y, hypot(to_sun.x, to_sun.z)),
                  .distance_m = radii_away * style->shadow_radius_m,
                  .fov_y_rad = 2 * atan(1 / radii_away),
                  .anchor = SB_NONE};
    view seen = camera_view(&sun, r->instance, 1);
    if (!r->sun_depths)
        r->from_sun = gl_depth_surface(r->arena, r->gl, SHADOW_SIDE, &r->sun_depths);
    pass p = begin_pass(r, &seen, style, (pass_state){FOR_PICK, .both_sides = true}, &r->from_sun);
    draw_lists(&p, LIST_OPAQUE, LIST_KEYED);
    seen.nearest_m = p.queue.near_m;
    end_pass(&p);
    return seen;
}

// Gives the shader the transform from the pass's view to the sun's, with x and y scaled to the shadow map.
static void receive_shadows(pass *p, const view *seen, const view *sun, double radius_m) {
    sb_vec3 eye = sb_sub(seen->eye, sun->eye);
    const sb_vec3 axes[] = {sb_scale(sun->right, 1 / sun->top_edge), sb_scale(sun->up, 1 / sun->top_edge), sun->back};
    for (int i = 0; i < 3; i++)
        store(p->state.frame[5 + i], view_vector(seen, axes[i]), sb_dot(axes[i], eye));
    p->state.frame[3][3] = (float)sun->nearest_m;
    p->state.frame[4][3] = (float)(2 * radius_m / SHADOW_SIDE);
    p->state.features |= WITH_SHADOWS;
    p->renderer->gl->ActiveTexture(GL_TEXTURE0 + SHADOW_UNIT);
    p->renderer->gl->BindTexture(GL_TEXTURE_2D, p->renderer->sun_depths);
}

static GLuint background_of(renderer *r, const lighting *light) {
    uint32_t image = light->around.background.image;
    const texture *found = image == SB_NONE || light->plain ? NULL : textures_use(&r->held.images, image);
    return found ? found->name : 0;
}

// The shader multiplies a colour by its alpha, so that blending and adding are one function.
static void draw_blended(pass *p) {
    const opengl *gl = p->renderer->gl;
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    gl->DepthMask(GL_FALSE);
    gl->Enable(GL_POLYGON_OFFSET_FILL); // a decal that is coplanar with its wall must not flicker
    gl->PolygonOffset(-0.05F, -2);
    draw_lists(p, LIST_BLENDED, LIST_BLENDED);
}

static frame_counts end_frame(pass *p, frame_counts counts, const look *style) {
    renderer *r = p->renderer;
    end_pass(p);
    stream_state state = stream_end_frame(r->stream, !style->waits);
    counts.textures = r->held.images.uploaded;
    counts.compressed_textures = r->held.images.compressed;
    counts.bytes = holdings_bytes(&r->held);
    counts.missing = state.missing;
    counts.loading = state.busy;
    return counts;
}

frame_counts renderer_draw(renderer *r, const view *seen, const look *style, const surface *target) {
    sb_world_set_pixel(r->held.world, seen->orthographic ? 0 : (seen->top_edge - seen->bottom_edge) / target->height);
    stream_begin_frame(r->stream, &(stream_view){view_frustum(seen), 2 * style->shadow_radius_m}, style->upload_s);
    lighting light = lighting_of(r->instance, style->darkness, style->sun_yaw_rad, style->background);
    background_of(r, &light); // so that a frame that waits does so for it too
    bool shadows = style->shadow_radius_m > 0;
    view sun = shadows ? draw_from_sun(r, style, sb_vec3_load(light.around.light.to_sun)) : *seen;
    pass p = begin_pass(r, seen, style, (pass_state){0}, target);
    lighting_store(&light, r->instance, seen, &p.state);
    if (shadows)
        receive_shadows(&p, seen, &sun, style->shadow_radius_m);
    sky_draw(&r->sky, &light, seen, style->darkness, background_of(r, &light),
             materials_sampler(r->materials, &(sb_texture){.clamp_v = true}));
    if (style->track)
        track_draw(style->track, seen, style->darkness);
    draw_lists(&p, LIST_OPAQUE, LIST_KEYED);
    draw_blended(&p);
    frame_counts counts = {.triangles = p.queue.triangles,
                           .meshes = p.queue.placed.count,
                           .culled = p.queue.culled,
                           .draw_calls = p.draw_calls};

    if (style->wireframe) {
        p.state.features = FOR_EDGES;
        upload_batches(&p, NULL, true);
        draw_lists(&p, LIST_OPAQUE, LIST_BLENDED);
    }
    return end_frame(&p, counts, style);
}

uint32_t renderer_pick(renderer *r, const view *seen, double darkness, sb_vec3 *point) {
    const opengl *gl = r->gl;
    GLuint hit[4] = {0};
    pass p = begin_pass(r, seen, &(look){.darkness = darkness, .selected = SB_NONE}, (pass_state){FOR_PICK}, &r->pixel);
    gl->ClearBufferuiv(GL_COLOR, 0, hit);
    draw_lists(&p, LIST_OPAQUE, LIST_BLENDED);
    gl->ReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, hit);
    end_pass(&p);

    float depth_m;
    memcpy(&depth_m, &hit[1], sizeof depth_m);
    sb_vec3 origin, direction;
    view_ray(seen, &origin, &direction);
    *point = sb_add(origin, sb_scale(direction, depth_m));
    return hit[0] - 1 < sb_model_node_count(sb_instance_model(r->instance)) ? hit[0] - 1 : SB_NONE;
}
