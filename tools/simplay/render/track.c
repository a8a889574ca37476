#include "track.h"

#include "embedded/track_glsl.h"

#include <math.h>

#define PERIOD_M 1200.0 // after which the pattern repeats, so that floats keep their precision
#define SHUTTER_S (1.0 / 60)

track *track_new(sb_arena *arena, const opengl *gl, sb_diags *diags) {
    track *t = SB_NEW(arena, track, 1);
    *t = (track){gl, gl_program(gl, "", GLSL(track_glsl), diags), gl_new(arena, gl, A_VERTEX_ARRAY)};
    return t;
}

void track_draw(const track *t, const view *seen, double darkness) {
    const opengl *gl = t->gl;
    if (!t->program || seen->eye.y <= 0)
        return;
    double travelled_m = isfinite(t->travelled_m) ? fmod(t->travelled_m, PERIOD_M) : 0;
    const double values[][4] = {
        {seen->left_edge, seen->bottom_edge, seen->right_edge, seen->top_edge},
        {seen->right.x, seen->right.y, seen->right.z, darkness},
        {seen->up.x, seen->up.y, seen->up.z, fmin(fabs(t->speed_m_s) * SHUTTER_S, 10)},
        {seen->back.x, seen->back.y, seen->back.z},
        {seen->eye.x, seen->eye.y, seen->eye.z + travelled_m},
    };
    float uniforms[SB_COUNT(values)][4];
    for (size_t i = 0; i < 4 * SB_COUNT(values); i++)
        uniforms[i / 4][i % 4] = (float)values[i / 4][i % 4];
    gl->UseProgram(t->program);
    gl->Uniform4fv(gl->GetUniformLocation(t->program, "frame"), SB_COUNT(uniforms), uniforms[0]);
    gl->BindVertexArray(t->no_vertices);
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
    gl->Disable(GL_BLEND);
}
