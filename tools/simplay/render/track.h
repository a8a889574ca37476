// A straight piece of track along Z, with the top of its rails at y = 0, for a train that has none to stand on.
#pragma once

#include "camera.h"
#include "gl.h"

typedef struct track {
    const opengl *gl;
    GLuint program, no_vertices;
    double travelled_m, speed_m_s; // of the train, which stays where it is while the track runs by
} track;

// Its objects are deleted when `arena` is freed. `diags` gets a shader that fails to compile.
SB_NEVER_NULL track *track_new(sb_arena *arena, const opengl *gl, sb_diags *diags);
// Paints it over the sky. It has no depth, so all that is drawn later covers it.
void track_draw(const track *t, const view *seen, double darkness);
