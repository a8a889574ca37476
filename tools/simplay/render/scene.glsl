// Draws a part of a mesh, shaded as sb_material describes. Everything is in the view's space, with the eye at 0.
//
// The renderer defines those of these that apply:
//   IMAGE, NIGHT_IMAGE           the material has it
//   SHADING                      it has glTF's maps or factors, or emission that adds
//   SHADOWS                      the sun casts them
//   POINTS                       the part is points of light
//   CUT_OUT, OPAQUE_TEXELS, ...  how it covers what is behind it; see queue.h
//   EDGES                        draw the wireframe's lines
//   PICK                         write the node and its depth, in place of a colour

uniform vec4 frame[13];
#define PROJECTION frame[0] // scale and shift, of x and of y
#define SUN frame[1].xyz
#define NEAR frame[1].w
#define UP frame[2].xyz
#define DARKNESS frame[2].w
#define PIXEL frame[3].x // the pixels that make one on a picture 720 high
#define SELECTED frame[3].y
#define TINTED (frame[3].z > 0.)
#define SUN_NEAR frame[3].w
#define HIGHLIGHT frame[4].rgb
#define SHADOW_TEXEL frame[4].w // in metres
#define TO_SUN mat3x4(frame[5], frame[6], frame[7])
#define AMBIENT frame[8].rgb
#define SKY_LIGHT frame[8].w // more from above, and less from below
#define SUNLIGHT frame[9].rgb
#define FOG_START frame[9].w
#define FOG frame[10].rgb
#define FOG_PER_METRE frame[10].w
#define TEAM frame[11].rgb
#define STRIPE frame[12].rgb

uniform vec4 material[8];
#define COLOR material[0]
#define EMISSIVE material[1].rgb
#define CUTOFF material[1].w
#define GLOW_DISTANCE material[2].x
#define GLOW_EXPONENT material[2].y
#define SPOT_OUTER material[2].z
#define SPOT_INNER material[2].w
#define UNLIT (material[3].x > 0.)
#define CROSSFADE (material[3].y > 0.)
#define SPOT (material[3].z > 0.)
#define DIMMING material[3].w // by night
#define KEYED (material[4].x > 0.) // each texel is either clear or opaque
#define NO_ALPHA (material[4].y > 0.)
#define MASKED (material[4].z > 0.)
#define PAINTED (material[4].w > 0.)
#define METALLIC material[5].x
#define ROUGHNESS material[5].y
#define TRANSMISSION material[5].z
#define EMISSIVE_STRENGTH material[5].w
#define EMISSIVE_SET material[6].x // each of these is 1 more than a map's set of texture coordinates, or 0 for no map
#define NORMAL_SET material[6].y
#define OCCLUSION_SET material[6].z
#define METAL_SET material[6].w
#define TRANSMISSION_SET material[7].x
#define NORMAL_STRENGTH material[7].y
#define OCCLUSION_STRENGTH material[7].z
#define EMISSION_ADDS (material[7].w > 0.)

VARYING vec3 position, normal;
VARYING vec2 uv;
VARYING vec4 color;
#ifdef SHADING
VARYING vec2 second_uv;
#endif
flat VARYING vec4 state; // emission, node, fading, and whether it is selected

#ifdef VERTEX

layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec2 mesh_uv;
layout(location = 3) in vec4 mesh_color;
layout(location = 4) in mat3x4 rows;
layout(location = 7) in vec4 pose_color;
layout(location = 8) in vec4 pose; // texture shift, emission and node
layout(location = 9) in vec2 mesh_second_uv;

invariant gl_Position;

void main() {
    position = vec4(mesh_position, 1) * rows;
    mat3 axes = transpose(mat3(rows));
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    normal = cofactors * mesh_normal * (dot(axes[0], cofactors[0]) < 0. ? -1. : 1.);
    uv = mesh_uv + pose.xy;
#ifdef SHADING
    second_uv = mesh_second_uv;
#endif
    color = COLOR * mesh_color * vec4(pose_color.rgb, 1);
    state = vec4(pose.zw, pose_color.a, pose.w == SELECTED);

    // The far plane is at infinity.
    gl_Position = vec4(position.xy * PROJECTION.xz + position.z * PROJECTION.yw, -position.z - 2. * NEAR, -position.z);
#ifdef EDGES
    gl_Position.z -= NEAR * .002;
#endif
#ifdef POINTS
    if (SPOT) {
        float facing = dot(normalize(axes[2]), normalize(position));
        state.z *= clamp((facing - SPOT_OUTER) / max(SPOT_INNER - SPOT_OUTER, 1e-6), 0., 1.);
    }
    gl_PointSize = SPOT ? max(36. * PIXEL, 18.) : max(4. * PIXEL, 4.);
    gl_Position.z -= NEAR * .002; // a lamp's dot lies in its lens
#endif
}

#else

uniform sampler2D image, night_image;
uniform highp sampler2DShadow sun_depths;

#ifdef PICK
out uvec4 result;
#else
out vec4 result;
#endif

vec4 texel() {
    vec4 day = vec4(1);
#ifdef IMAGE
    day = texture(image, uv);
#endif
#ifdef NIGHT_IMAGE
    vec4 night = texture(night_image, uv);
    night.a *= DARKNESS;
#ifdef ADDED
    day = vec4(day.rgb * day.a * (CROSSFADE ? 1. - DARKNESS : 1.) + night.rgb * night.a, 1);
#else
    day.a *= CROSSFADE ? 1. - DARKNESS : 1. - night.a;
    day = vec4((day.rgb * day.a + night.rgb * night.a) / max(day.a + night.a, 1e-5), day.a + night.a);
#endif
#endif
    return day;
}

// How much of the sun reaches the surface. It is looked up a little above it, so that it does not shade itself.
float sunshine(vec3 n) {
#ifdef SHADOWS
    vec3 seen = vec4(position + 2.5 * SHADOW_TEXEL * n, 1) * TO_SUN;
    vec3 place = vec3(.5 - .5 * seen.xy / seen.z, 1. + SUN_NEAR / (seen.z + SHADOW_TEXEL));
    vec2 spread = vec2(.8, -.8) / float(textureSize(sun_depths, 0).x);
    float lit = texture(sun_depths, place + vec3(spread.xx, 0)) + texture(sun_depths, place + vec3(spread.xy, 0)) +
                texture(sun_depths, place + vec3(spread.yx, 0)) + texture(sun_depths, place + vec3(spread.yy, 0));
    return mix(lit / 4., 1., max(smoothstep(.45, .49, length(place.xy - .5)), DARKNESS));
#else
    return 1.;
#endif
}

vec3 facing_normal() {
    return normal * inversesqrt(max(dot(normal, normal), 1e-30)) * (gl_FrontFacing ? 1. : -1.);
}

// The sky from above, a little back from the ground, and the sun.
vec3 light(vec3 n) {
    if (UNLIT)
        return vec3(1);
    float dimmed = EMISSIVE * state.x == vec3(0) || EMISSION_ADDS ? 1. - DIMMING * DARKNESS : 1.;
#ifdef POINTS
    return vec3(dimmed);
#else
    return dimmed * min(AMBIENT + SKY_LIGHT * dot(n, UP) + SUNLIGHT * max(dot(n, SUN), 0.) * sunshine(n), 1.);
#endif
}

#ifdef SHADING
uniform sampler2D emissive_map, normal_map, occlusion_map, metal_map, transmission_map, paint_map;

vec2 uv_of(float set) {
    return set > 1. ? second_uv : uv;
}

vec3 map_texel(sampler2D map, float set) {
    return set > 0. ? texture(map, uv_of(set)).rgb : vec3(1);
}

// As sb_paint describes.
vec3 painted(vec3 base) {
    vec2 masks = texture(paint_map, uv).rg;
    vec3 paint = mix(STRIPE, mix(TEAM, vec3(.5), masks.r), masks.g);
    return mix(min(2. * base, 1.) * paint, vec3(1), max(2. * base - 1., 0.));
}

// The directions in which the texture's coordinates grow come from their slopes on the screen. Green points up the image.
vec3 mapped_normal() {
    vec3 n = facing_normal();
    vec2 du = dFdx(uv_of(NORMAL_SET)), dv = dFdy(uv_of(NORMAL_SET));
    vec3 across = cross(dFdy(position), n), along = cross(n, dFdx(position));
    vec3 right = across * du.x + along * dv.x, down = across * du.y + along * dv.y;
    vec3 bent = 2. * map_texel(normal_map, NORMAL_SET) - 1.;
    if (NORMAL_SET == 0. || min(dot(right, right), dot(down, down)) < 1e-36)
        return n;
    return normalize(n * max(bent.z, .01) + NORMAL_STRENGTH * (bent.x * normalize(right) - bent.y * normalize(down)));
}

// A likeness of glTF's shading that agrees with the simulators' for a rough surface: the smoother it is, the more it
// mirrors the sun and the sky, and a metal does so in its own colour. The fourth number is how much it hides.
vec4 shade(vec3 texel_color) {
    vec3 n = mapped_normal(), eye = -normalize(position), base = texel_color * color.rgb;
    vec3 factors = map_texel(metal_map, METAL_SET);
    float metal = METALLIC * factors.b, smoothness = UNLIT ? 0. : 1. - ROUGHNESS * factors.g;
    float grazing = pow(1. - clamp(dot(n, eye), 0., 1.), 5.);
    vec3 mirror = mix(mix(vec3(.1), base, metal), vec3(1), grazing) * smoothness;
    float sky = mix(.3, 1., smoothstep(-.6 + .5 * smoothness, .6 - .5 * smoothness, dot(reflect(-eye, n), UP)));
    float glint = pow(max(dot(n, normalize(SUN + eye)), 1e-4), exp2(1. + 9. * smoothness)) * sunshine(n);
    vec3 mirrored = (mirror * sky * 1.4 * AMBIENT + mix(vec3(1), base, metal) * smoothness * glint * 2. * SUNLIGHT) * (1. - DIMMING * DARKNESS);
    vec3 lit = base * light(n) * (1. - metal * smoothness) + mirrored;
    lit *= mix(1., map_texel(occlusion_map, OCCLUSION_SET).r, OCCLUSION_STRENGTH);

    vec3 emitted = EMISSIVE * state.x * (EMISSION_ADDS ? map_texel(emissive_map, EMISSIVE_SET) : texel_color);
    emitted *= pow(EMISSIVE_STRENGTH, 1. / 2.2);
    float clear = TRANSMISSION * map_texel(transmission_map, TRANSMISSION_SET).r * (1. - metal);
    return vec4(min(lit + emitted, 1.), 1. - .75 * clear * (1. - grazing));
}
#endif

float glow() {
    return GLOW_DISTANCE > 0. ? 1. / (1. + pow(GLOW_DISTANCE / length(position), GLOW_EXPONENT)) : 1.;
}

// A star is a soft dot. A lamp has a glare round it too, which grows as night falls.
float point_shape() {
#ifdef POINTS
    float radius = 2. * length(gl_PointCoord - .5);
    if (!SPOT)
        return smoothstep(0., .6, 1. - radius);
    float glare = pow(max(1. - radius, 0.), 2.5) * mix(.25, .9, DARKNESS);
    return max(1. - smoothstep(.12, .22, radius), glare);
#else
    return 1.;
#endif
}

// The share of a pixel's samples that a cut-out covers: a crisp edge from near, and from afar the share of its texels
// that are there, so that a fence thins out and does not vanish.
float cut_out(float alpha) {
    float edge = clamp((alpha - CUTOFF) / max(fwidth(alpha), 1e-4) + .5, 0., 1.);
#ifdef IMAGE
    vec2 texels = fwidth(uv) * vec2(textureSize(image, 0));
    edge = mix(edge, alpha, KEYED ? clamp(max(texels.x, texels.y) - 1., 0., 1.) : 0.);
#endif
    return edge;
}

void main() {
    vec4 surface = texel();
    vec3 rgb = surface.rgb * min(EMISSIVE * state.x + color.rgb * light(facing_normal()), 1.);
    float alpha = NO_ALPHA ? 1. : surface.a * color.a, hiding = 1.;
#ifdef SHADING
    vec4 shaded = shade(PAINTED ? painted(surface.rgb) : surface.rgb);
    rgb = shaded.rgb;
    hiding = shaded.a;
#endif
#if defined(CUT_OUT)
    alpha = cut_out(alpha);
    if (alpha < .01)
        discard;
#elif defined(OPAQUE_TEXELS)
    if (alpha < .995)
        discard;
#elif defined(TRANSLUCENT_TEXELS)
    if (alpha >= .995)
        discard;
#elif defined(TRANSLUCENT) || defined(ADDED)
    alpha = min((MASKED ? step(CUTOFF, alpha) : alpha) * state.z, 1.) * hiding * glow() * point_shape();
#endif

#if defined(PICK)
    if (alpha < .5)
        discard;
    result = uvec4(uint(state.y) + 1u, floatBitsToUint(-position.z), 0, 0);
#elif defined(EDGES)
    result = vec4(mix(vec3(.05, .1, .2), vec3(.6, .8, 1), DARKNESS), .7);
#else
    if (TINTED)
        rgb = color.rgb * light(facing_normal()) * (.6 + .4 * surface.g);
    float fog = clamp((length(position) - FOG_START) * FOG_PER_METRE, 0., 1.);
#ifdef ADDED
    rgb *= 1. - fog;
#else
    rgb = mix(mix(rgb, FOG, fog), HIGHLIGHT, .45 * state.w);
#endif
    result = vec4(rgb, alpha);
#endif
}

#endif
