#include "gl.h"

#include "simbake/base/hash.h"

enum { DESKTOP_PROGRAM_POINT_SIZE = 0x8642 };

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
#define X(name, upper) {"gl" #name, offsetof(opengl, name)},
    GL_FUNCTIONS(X)
#undef X
};

static bool is_software(const opengl *gl) {
    const char *renderer = (const char *)gl->GetString(GL_RENDERER);
    return renderer && (strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe"));
}

// Each family of OpenGL gives an extension its own prefix.
static bool has_extension(const opengl *gl, const char *ending) {
    GLint count = 0;
    gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++)
        if (sb_str_ends_nocase(sb_str_of((const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)i)), ending))
            return true;
    return false;
}

const char *gl_load(sb_arena *arena, opengl *gl, bool desktop, void *(*find)(const char *name)) {
    for (size_t i = 0; i < SB_COUNT(functions); i++) {
        void *address = find(functions[i].name);
        if (!address)
            return functions[i].name;
        memcpy((char *)gl + functions[i].offset, &address, sizeof address);
    }
    gl->desktop = desktop;
    gl->programs = sb_clone(arena, &(sb_map){.arena = arena}, 1, sizeof(sb_map));
    gl->has_s3tc =
        has_extension(gl, "EXT_texture_compression_s3tc") || has_extension(gl, "WEBGL_compressed_texture_s3tc");
    gl->anisotropy = has_extension(gl, "EXT_texture_filter_anisotropic") && !is_software(gl) ? 8 : 1;
    gl->GetIntegerv(GL_MAX_SAMPLES, &gl->samples);
    gl->samples = SB_MIN(gl->samples, 4);
    gl->GetIntegerv(GL_MAX_TEXTURE_SIZE, &gl->largest_texture);
    gl->GetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &gl->largest_target);
    if (desktop)
        gl->Enable(DESKTOP_PROGRAM_POINT_SIZE);
    gl->Disable(GL_DITHER);
    return NULL;
}

// ---- Objects

typedef struct gl_object {
    GLuint name;
    PFNGLDELETEBUFFERSPROC delete_names;
} gl_object;

static void delete_object(void *context) {
    const gl_object *object = context;
    object->delete_names(1, &object->name);
}

GLuint gl_new(sb_arena *arena, const opengl *gl, gl_kind kind) {
    const struct {
        PFNGLGENBUFFERSPROC make;
        PFNGLDELETEBUFFERSPROC delete_names;
    } kinds[] = {
        [A_BUFFER] = {gl->GenBuffers, gl->DeleteBuffers},
        [A_TEXTURE] = {gl->GenTextures, gl->DeleteTextures},
        [A_SAMPLER] = {gl->GenSamplers, gl->DeleteSamplers},
        [A_VERTEX_ARRAY] = {gl->GenVertexArrays, gl->DeleteVertexArrays},
        [A_FRAMEBUFFER] = {gl->GenFramebuffers, gl->DeleteFramebuffers},
        [A_RENDERBUFFER] = {gl->GenRenderbuffers, gl->DeleteRenderbuffers},
    };
    gl_object *object = SB_NEW(arena, gl_object, 1);
    object->delete_names = kinds[kind].delete_names;
    kinds[kind].make(1, &object->name);
    sb_defer(arena, delete_object, object);
    return object->name;
}

// ---- Programs

static bool add_stage(const opengl *gl, GLuint program, GLenum stage, const char *defines, sb_str source, char *log,
                      GLsizei log_size) {
    const char *parts[] = {
        gl->desktop ? "#version 330 core\n" : "#version 300 es\nprecision highp float;\nprecision highp int;\n",
        stage == GL_VERTEX_SHADER ? "#define VERTEX\n#define VARYING out\n" : "#define VARYING in\n",
        defines,
        source.at,
    };
    GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, SB_COUNT(parts), parts, (const GLint[]){-1, -1, -1, (GLint)source.size});
    gl->CompileShader(shader);
    GLint compiled = 0;
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl->GetShaderInfoLog(shader, log_size, NULL, log);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
    return compiled;
}

static GLuint link_program(const opengl *gl, const char *defines, sb_str source, sb_diags *diags) {
    GLuint program = gl->CreateProgram();
    char log[400] = "";
    GLint linked = 0;
    if (add_stage(gl, program, GL_VERTEX_SHADER, defines, source, log, sizeof log) &&
        add_stage(gl, program, GL_FRAGMENT_SHADER, defines, source, log, sizeof log)) {
        gl->LinkProgram(program);
        gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
        gl->GetProgramInfoLog(program, sizeof log, NULL, log);
    }
    if (!linked)
        sb_fail(diags, SB_DIAG_NO_GRAPHICS, SB_NOWHERE, "the OpenGL driver refuses a shader: %s", log);
    return linked ? program : 0;
}

GLuint gl_program(const opengl *gl, const char *defines, sb_str source, sb_diags *diags) {
    const uint64_t key[] = {sb_hash(source.at, source.size), sb_hash(defines, strlen(defines))};
    uint32_t program = sb_map_get(gl->programs, SB_KEY(key));
    if (program == SB_NONE && (program = link_program(gl, defines, source, diags)))
        sb_map_put(gl->programs, SB_KEY(key), program);
    return program;
}

void gl_attribute(const opengl *gl, GLuint index, GLint size, GLenum type, size_t stride, size_t offset) {
    gl->EnableVertexAttribArray(index);
    gl->VertexAttribPointer(index, size, type, type == GL_UNSIGNED_BYTE, (GLsizei)stride, gl_offset(offset));
}

// ---- Surfaces

static void attach(sb_arena *arena, const opengl *gl, const surface *target, GLenum where, GLenum format,
                   GLint samples) {
    GLuint buffer = gl_new(arena, gl, A_RENDERBUFFER);
    gl->BindRenderbuffer(GL_RENDERBUFFER, buffer);
    gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, target->width, target->height);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, where, GL_RENDERBUFFER, buffer);
}

surface gl_surface(sb_arena *arena, const opengl *gl, int width, int height, GLenum format, GLint samples, bool depth) {
    surface made = {.framebuffer = gl_new(arena, gl, A_FRAMEBUFFER), .width = width, .height = height};
    gl->BindFramebuffer(GL_FRAMEBUFFER, made.framebuffer);
    attach(arena, gl, &made, GL_COLOR_ATTACHMENT0, format, samples);
    if (depth)
        attach(arena, gl, &made, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, samples);
    if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        made.framebuffer = 0;
    return made;
}

surface gl_depth_surface(sb_arena *arena, const opengl *gl, int side, GLuint *depths) {
    surface made = gl_surface(arena, gl, side, side, GL_R8UI, 0, false);
    *depths = gl_new(arena, gl, A_TEXTURE);
    gl->BindTexture(GL_TEXTURE_2D, *depths);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, side, side, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, NULL);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, *depths, 0);
    return made;
}

void gl_copy(const opengl *gl, const surface *from, const surface *to) {
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, from->framebuffer);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, to->framebuffer);
    gl->BlitFramebuffer(0, 0, from->width, from->height, to->width - from->width, 0, to->width, from->height,
                        GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void gl_draw_on(const opengl *gl, const surface *target) {
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    gl->Viewport(0, 0, target->width, target->height);
}

void gl_switch(const opengl *gl, GLenum capability, bool on) {
    (on ? gl->Enable : gl->Disable)(capability);
}
