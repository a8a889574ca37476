#include "lighting.h"

#include "embedded/sky_glsl.h"

#define SUN_HEIGHT_RAD (42 * SB_DEGREE)
#define USUAL_LIGHT (160.0F / 255)  // both ambient and from the sun, as in OpenBVE's viewer
#define BACKGROUND_DISTANCE_M 600.0 // for the fog

lighting lighting_of(sb_instance *instance, double darkness, double sun_yaw_rad, const sb_vec3 *background) {
    lighting light = {.plain = background, .color = background ? *background : (sb_vec3){0}};
    sb_surroundings *around = &light.around;
    if (sb_instance_surroundings(instance, around)) {
        sb_vec3_store(around->fog.color, sb_scale(sb_vec3_load(around->fog.color), 1 - 0.85 * darkness));
        return light;
    }
    *around = (sb_surroundings){
        .background.image = SB_NONE,
        .light = {.ambient = {USUAL_LIGHT, USUAL_LIGHT, USUAL_LIGHT}, .sun = {USUAL_LIGHT, USUAL_LIGHT, USUAL_LIGHT}}};
    sb_vec3_store(around->light.to_sun, (sb_vec3){sin(sun_yaw_rad) * cos(SUN_HEIGHT_RAD), sin(SUN_HEIGHT_RAD),
                                                  cos(sun_yaw_rad) * cos(SUN_HEIGHT_RAD)});
    const sb_ambience *own = sb_instance_ambience(instance);
    if (own) {
        around->fog = own->fog;
        light.color = light.plain ? light.color : sb_vec3_load(own->color);
        light.plain = true;
    }
    return light;
}

static double fog_per_metre(const sb_fog *fog) {
    return fog->end_m > fog->start_m ? 1 / ((double)fog->end_m - fog->start_m) : 0;
}

static void store_lamp(float out[4][4], const sb_shining *at, const view *seen) {
    const sb_lamp *lamp = at->lamp;
    bool spot = lamp->kind == SB_LAMP_SPOT;
    store(out[0], view_vector(seen, sb_sub(at->pose->world.origin, seen->eye)), lamp->kind);
    store(out[1], view_vector(seen, sb_unit_or(at->pose->world.z, (sb_vec3){0, 1, 0})), spot ? lamp->cos_outer : -2);
    store(out[2], sb_vec3_load(lamp->color), spot ? 1 / SB_MAX(lamp->cos_inner - lamp->cos_outer, 1e-4F) : 1);
    store(out[3], (sb_vec3){lamp->linear, lamp->quadratic, lamp->range_m > 0 ? 1 / lamp->range_m : 0}, 0);
}

// Roughly how much a lamp adds to the picture: its light at the eye's distance. Its range counts as a further falloff.
static double weight_of(const sb_shining *at, const view *seen) {
    const sb_lamp *lamp = at->lamp;
    double d = lamp->kind <= SB_LAMP_SPOT ? sb_length(sb_sub(at->pose->world.origin, seen->eye)) : 0;
    double ranges = lamp->range_m > 0 ? d / lamp->range_m : 0;
    return sb_length(sb_vec3_load(lamp->color)) / (1 + d * (lamp->linear + d * lamp->quadratic) + ranges * ranges);
}

// Once there is no more room, a lamp takes the place of the weakest. Returns how many there are.
static uint32_t store_lamps(sb_instance *instance, const view *seen, pass_state *pass) {
    double weights[MOST_LAMPS] = {0};
    uint32_t count = 0;
    for (sb_shining at = {0}; sb_instance_next_lamp(instance, &at);) {
        uint32_t place = count % MOST_LAMPS;
        for (uint32_t i = 1; count == MOST_LAMPS && i < MOST_LAMPS; i++)
            place = weights[i] < weights[place] ? i : place;
        double weight = weight_of(&at, seen);
        if (count == MOST_LAMPS && weight <= weights[place])
            continue;
        weights[place] = weight;
        store_lamp(pass->lamps[place], &at, seen);
        count += count < MOST_LAMPS;
    }
    return count;
}

void lighting_store(const lighting *light, sb_instance *instance, const view *seen, pass_state *pass) {
    const sb_surroundings *around = &light->around;
    uint32_t lamps = store_lamps(instance, seen, pass);
    pass->features |= lamps ? WITH_LAMPS : 0;
    sb_vec3_store(pass->frame[1], view_vector(seen, sb_vec3_load(around->light.to_sun)));
    store(pass->frame[8], sb_vec3_load(lamps ? sb_instance_ambience(instance)->ambient : around->light.ambient), lamps);
    store(pass->frame[9], lamps ? (sb_vec3){0} : sb_vec3_load(around->light.sun), around->fog.start_m);
    store(pass->frame[10], sb_vec3_load(around->fog.color), fog_per_metre(&around->fog));
}

void sky_draw(sky *self, const lighting *light, const view *seen, double darkness, GLuint picture, GLuint sampler) {
    const opengl *gl = self->gl;
    float uniforms[5][4] = {0};
    if (light->plain) {
        store(uniforms[0], light->color, 1);
        gl->ClearBufferfv(GL_COLOR, 0, uniforms[0]);
        return;
    }
    GLuint *program = &self->programs[picture != 0];
    if (!*program)
        *program = gl_program(gl, picture ? "#define PICTURE\n" : "", GLSL(sky_glsl), self->diags);
    if (!self->no_vertices)
        self->no_vertices = gl_new(self->arena, gl, A_VERTEX_ARRAY);

    const sb_background *background = &light->around.background;
    const sb_fog *fog = &light->around.fog;
    if (!seen->orthographic)
        store(uniforms[0], (sb_vec3){seen->left_edge, seen->bottom_edge, seen->right_edge}, seen->top_edge);
    store(uniforms[1], view_vector(seen, (sb_vec3){0, 1, 0}), darkness);
    store(uniforms[2], view_vector(seen, (sb_vec3){0, 0, 1}), 0);
    store(uniforms[3], (sb_vec3){background->repeats, background->bottom, background->top}, 0);
    store(uniforms[4], sb_vec3_load(fog->color),
          sb_clamp((BACKGROUND_DISTANCE_M - fog->start_m) * fog_per_metre(fog), 0, 1));
    gl->ActiveTexture(GL_TEXTURE0);
    gl->BindTexture(GL_TEXTURE_2D, picture);
    gl->BindSampler(0, sampler);
    gl->UseProgram(*program);
    gl->Uniform4fv(gl->GetUniformLocation(*program, "frame"), SB_COUNT(uniforms), uniforms[0]);
    gl->BindVertexArray(self->no_vertices);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
}
