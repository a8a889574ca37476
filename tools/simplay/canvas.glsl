// Draws a box with round corners, or a glyph from the atlas. Lengths are in pixels from the top left.

uniform vec4 frame; // the target's width and height

VARYING vec2 offset;      // from the box's top left
flat VARYING vec4 color, shape; // its size; and the glyph's place in the atlas, or -1 and the radius

#ifdef VERTEX

layout(location = 0) in vec4 box;
layout(location = 1) in vec2 detail;
layout(location = 2) in vec4 box_color;

void main() {
    offset = vec2(gl_VertexID & 1, gl_VertexID >> 1) * box.zw;
    color = box_color;
    shape = vec4(box.zw, detail);
    gl_Position = vec4(((box.xy + offset) / frame.xy * 2. - 1.) * vec2(1, -1), 0, 1);
}

#else

uniform sampler2D atlas;
out vec4 result;

void main() {
    float outside = length(max(abs(offset - shape.xy / 2.) - shape.xy / 2. + shape.w, 0.)) - max(shape.w, .5);
    float covered = shape.z < 0. ? clamp(.5 - outside, 0., 1.) : texelFetch(atlas, ivec2(shape.zw + offset), 0).a;
    result = vec4(color.rgb, color.a * covered);
}

#endif
