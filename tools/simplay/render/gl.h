// The part of OpenGL that ES 3.0 and desktop 3.3 share, as a table of functions, and objects that an arena owns.
#pragma once

#include "simbake/base/diag.h"
#include "simbake/base/map.h"

#define GL_GLES_PROTOTYPES 0
#include <GLES3/gl3.h>

// clang-format off
#define GL_FUNCTIONS(X) \
    X(ActiveTexture, ACTIVETEXTURE) X(AttachShader, ATTACHSHADER) X(BindBuffer, BINDBUFFER) \
    X(BindFramebuffer, BINDFRAMEBUFFER) X(BindRenderbuffer, BINDRENDERBUFFER) X(BindSampler, BINDSAMPLER) \
    X(BindTexture, BINDTEXTURE) X(BindVertexArray, BINDVERTEXARRAY) X(BlendFunc, BLENDFUNC) \
    X(BlitFramebuffer, BLITFRAMEBUFFER) X(BufferData, BUFFERDATA) \
    X(CheckFramebufferStatus, CHECKFRAMEBUFFERSTATUS) \
    X(Clear, CLEAR) X(ClearBufferfv, CLEARBUFFERFV) \
    X(ClearBufferuiv, CLEARBUFFERUIV) X(CompileShader, COMPILESHADER) \
    X(CompressedTexImage2D, COMPRESSEDTEXIMAGE2D) X(CreateProgram, CREATEPROGRAM) X(CreateShader, CREATESHADER) \
    X(DeleteBuffers, DELETEBUFFERS) X(DeleteFramebuffers, DELETEFRAMEBUFFERS) \
    X(DeleteRenderbuffers, DELETERENDERBUFFERS) X(DeleteSamplers, DELETESAMPLERS) X(DeleteShader, DELETESHADER) \
    X(DeleteTextures, DELETETEXTURES) X(DeleteVertexArrays, DELETEVERTEXARRAYS) X(DepthFunc, DEPTHFUNC) \
    X(DepthMask, DEPTHMASK) X(Disable, DISABLE) X(DrawArrays, DRAWARRAYS) \
    X(DrawArraysInstanced, DRAWARRAYSINSTANCED) X(DrawElementsInstanced, DRAWELEMENTSINSTANCED) X(Enable, ENABLE) \
    X(EnableVertexAttribArray, ENABLEVERTEXATTRIBARRAY) X(FramebufferRenderbuffer, FRAMEBUFFERRENDERBUFFER) \
    X(FramebufferTexture2D, FRAMEBUFFERTEXTURE2D) \
    X(FrontFace, FRONTFACE) X(GenBuffers, GENBUFFERS) \
    X(GenFramebuffers, GENFRAMEBUFFERS) X(GenRenderbuffers, GENRENDERBUFFERS) X(GenSamplers, GENSAMPLERS) \
    X(GenTextures, GENTEXTURES) X(GenVertexArrays, GENVERTEXARRAYS) X(GetIntegerv, GETINTEGERV) \
    X(GetProgramInfoLog, GETPROGRAMINFOLOG) X(GetProgramiv, GETPROGRAMIV) X(GetShaderInfoLog, GETSHADERINFOLOG) \
    X(GetShaderiv, GETSHADERIV) X(GetString, GETSTRING) X(GetStringi, GETSTRINGI) \
    X(GetUniformLocation, GETUNIFORMLOCATION) \
    X(LinkProgram, LINKPROGRAM) X(PolygonOffset, POLYGONOFFSET) X(ReadPixels, READPIXELS) \
    X(RenderbufferStorageMultisample, RENDERBUFFERSTORAGEMULTISAMPLE) X(SamplerParameteri, SAMPLERPARAMETERI) \
    X(ShaderSource, SHADERSOURCE) X(TexImage2D, TEXIMAGE2D) X(TexParameteri, TEXPARAMETERI) \
    X(TexSubImage2D, TEXSUBIMAGE2D) X(Uniform1i, UNIFORM1I) X(Uniform4fv, UNIFORM4FV) X(UseProgram, USEPROGRAM) \
    X(VertexAttribDivisor, VERTEXATTRIBDIVISOR) X(VertexAttribPointer, VERTEXATTRIBPOINTER) X(Viewport, VIEWPORT)

typedef struct opengl {
#define X(name, upper) PFNGL##upper##PROC name;
    GL_FUNCTIONS(X)
#undef X
    bool desktop;     // otherwise ES
    bool has_s3tc;    // it takes block-compressed textures
    GLint anisotropy; // 1 where anisotropic filtering is unavailable or too slow
    GLint samples;    // for anti-aliasing
    GLint largest_texture, largest_target;
    sb_map *programs; // that have been compiled; they last as long as the context
} opengl;
// clang-format on

// Fills in the table from the current context, whose functions `find` gives by name. Returns NULL, or the name of one
// that it lacks.
const char *gl_load(sb_arena *arena, opengl *gl, bool desktop, void *(*find)(const char *name));

typedef enum gl_kind { A_BUFFER, A_TEXTURE, A_SAMPLER, A_VERTEX_ARRAY, A_FRAMEBUFFER, A_RENDERBUFFER } gl_kind;

// A new GL object, which is deleted when `arena` is freed.
GLuint gl_new(sb_arena *arena, const opengl *gl, gl_kind kind);

// Compiles both shader stages from one source, which sees `defines`, and VERTEX in the vertex stage. VARYING declares
// what passes between them. Each is compiled once, so its uniforms may hold an earlier user's values. Returns 0 with
// the reason in `diags`.
GLuint gl_program(const opengl *gl, const char *defines, sb_str source, sb_diags *diags);
#define GLSL(embedded) ((sb_str){(const char *)(embedded), sizeof(embedded)})

// Feeds an attribute from the bound buffer, with floats or with bytes that run from 0 to 1.
void gl_attribute(const opengl *gl, GLuint index, GLint size, GLenum type, size_t stride, size_t offset);

// OpenGL takes offsets into buffers as pointers.
static inline const void *gl_offset(size_t bytes) {
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr)
}

// A render target.
typedef struct surface {
    GLuint framebuffer;
    int width, height;
} surface;

// With `depth`, it has a depth buffer. Returns a framebuffer of 0 if the driver refuses.
surface gl_surface(sb_arena *arena, const opengl *gl, int width, int height, GLenum format, GLint samples, bool depth);
// A render target for shadow maps: its depth buffer is a texture, for a sampler2DShadow, and its colour is not used.
surface gl_depth_surface(sb_arena *arena, const opengl *gl, int side, GLuint *depths);
// Copies all of `from` to the right-hand end of `to`. Samples are resolved only between surfaces of one size.
void gl_copy(const opengl *gl, const surface *from, const surface *to);
void gl_draw_on(const opengl *gl, const surface *target);
void gl_switch(const opengl *gl, GLenum capability, bool on);
