// Draws a part of a mesh, shaded as sb_material describes. Everything is in the view's space, with the eye at 0.
//
// The renderer defines those of these that apply. Each is one more program to compile, so the rest goes by uniforms.
//   HOLES, BLENDING   how it covers what is behind it; see materials.h
//   NIGHT_IMAGE       the material has one, and it is not day
//   SHADING           it has glTF's maps or factors, or emission that adds
//   SHADOWS           the sun casts them
//   LAMPS             the asset's own take the sun's place
//   POINTS            the part is points of light
//   EDGES             draw the wireframe's lines
//   PICK              write the node and its depth, in place of a colour

uniform vec4 frame[14];
#define PROJECTION frame[0] // the scales of x and y, and their shifts
#define SUN frame[1].xyz
#define LIFT frame[1].w // of z, for what must show in front of its surface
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
#define LAMP_COUNT int(frame[8].w)
#define SUNLIGHT frame[9].rgb
#define FOG_START frame[9].w
#define FOG frame[10].rgb
#define FOG_PER_METRE frame[10].w
#define DEPTH frame[11] // z and w, each by a factor and a term
#define TEAM frame[12].rgb
#define STRIPE frame[13].rgb

uniform vec4 call;
#define FIRST_RECORD call.x
#define SPLIT (call.y > 0.) // its fully opaque texels are drawn apart from the rest
#define ADDED (call.z > 0.)

uniform vec4 material[6];
#define GLOW_DISTANCE material[0].x
#define GLOW_EXPONENT material[0].y
#define SPOT_OUTER material[0].z
#define SPOT_INNER material[0].w
#define CUTOFF material[1].x
#define CROSSFADE (material[1].y > 0.)
#define SPOT (material[1].z > 0.)
#define KEYED (material[1].w > 0.)
#define TWO_ALPHAS (material[2].x > 0.) // each texel is either clear or opaque
#define NO_ALPHA (material[2].y > 0.)
#define MASKED (material[2].z > 0.)
#define PAINTED (material[2].w > 0.)
#define METALLIC material[3].x
#define ROUGHNESS material[3].y
#define TRANSMISSION material[3].z
#define EMISSIVE_STRENGTH material[3].w
#define EMISSIVE_SET material[4].x // each of these is 1 more than a map's set of texture coordinates, or 0 for no map
#define NORMAL_SET material[4].y
#define OCCLUSION_SET material[4].z
#define METAL_SET material[4].w
#define TRANSMISSION_SET material[5].x
#define NORMAL_STRENGTH material[5].y
#define OCCLUSION_STRENGTH material[5].z
#define EMISSION_ADDS (material[5].w > 0.)

VARYING vec3 position, normal;
VARYING vec2 uv;
VARYING vec4 color;
#ifdef SHADING
VARYING vec2 second_uv;
#endif
flat VARYING vec4 emission, state;
#define EMISSIVE emission.rgb
#define NODE emission.w
#define FADING state.x
#define DAYLIGHT state.y // what the night leaves of the light
#define UNLIT (state.z > 0.)
#define HIGHLIGHTED state.w

#ifdef VERTEX

layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec2 mesh_uv;
layout(location = 3) in vec4 mesh_color;
layout(location = 4) in vec3 mesh_more; // a second set of texture coordinates, and which of the call's records it has

uniform highp sampler2D records; // as batches.h lays them out, 256 in a row

invariant gl_Position;

void main() {
    int record = int(FIRST_RECORD + mesh_more.z) + gl_InstanceID;
    ivec2 at = ivec2(6 * (record & 255), record >> 8);
#define FIELD(index) texelFetch(records, at + ivec2(index, 0), 0)
    mat3x4 rows = mat3x4(FIELD(0), FIELD(1), FIELD(2));
    vec4 pose = FIELD(5);

    position = vec4(mesh_position, 1) * rows;
    mat3 axes = transpose(mat3(rows));
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    normal = cofactors * mesh_normal * (dot(axes[0], cofactors[0]) < 0. ? -1. : 1.);
    uv = mesh_uv + pose.xy;
#ifdef SHADING
    second_uv = mesh_more.xy;
#endif
    color = FIELD(3) * mesh_color;
    emission = FIELD(4);
    state = vec4(pose.z, 1. - max(pose.w, 0.) * DARKNESS, pose.w < 0., NODE == SELECTED);

    gl_Position.zw = position.z * DEPTH.xz + DEPTH.yw;
    gl_Position.xy = position.xy * PROJECTION.xy - gl_Position.w * PROJECTION.zw;
#ifdef EDGES
    gl_Position.z -= LIFT;
#endif
#ifdef POINTS
    if (SPOT) {
        float facing = dot(normalize(axes[2]), normalize(position));
        FADING *= clamp((facing - SPOT_OUTER) / max(SPOT_INNER - SPOT_OUTER, 1e-6), 0., 1.);
    }
    gl_PointSize = SPOT ? max(36. * PIXEL, 18.) : max(4. * PIXEL, 4.);
    gl_Position.z -= LIFT; // a lamp's dot lies in its lens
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
    vec4 day = texture(image, uv);
#ifdef NIGHT_IMAGE
    vec4 night = texture(night_image, uv);
    night.a *= DARKNESS;
    day.a *= CROSSFADE ? 1. - DARKNESS : ADDED ? 1. : 1. - night.a;
    day = vec4(day.rgb * day.a + night.rgb * night.a, day.a + night.a);
    day = ADDED ? vec4(day.rgb, 1) : vec4(day.rgb / max(day.a, 1e-5), day.a);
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

// The simulators light a back face as its front, where glTF and Blender turn its normal round.
vec3 facing_normal() {
    vec3 n = normal * inversesqrt(max(dot(normal, normal), 1e-30));
#if defined(SHADING) || defined(LAMPS)
    n *= gl_FrontFacing ? 1. : -1.;
#endif
    return n;
}

#ifdef LAMPS
// For each: its place and kind; its +Z and outer cone; its colour and 1 over the cones' gap; and how it falls off.
uniform vec4 lamps[128];

vec3 lamplight(vec3 n) {
    vec3 sum = AMBIENT;
    for (int i = 0; i < 4 * LAMP_COUNT; i += 4) {
        vec4 place = lamps[i], back = lamps[i + 1], shine = lamps[i + 2], falloff = lamps[i + 3];
        float d = max(distance(place.xyz, position), 1e-6), facing = dot(n, back.xyz);
        vec3 to_lamp = (place.xyz - position) / d;
        float near = max(dot(n, to_lamp), 0.) * smoothstep(0., 1., (dot(to_lamp, back.xyz) - back.w) * shine.w) *
                     max(1. - d * falloff.z, 0.) / (1. + d * (falloff.x + d * falloff.y));
        sum += shine.rgb * (place.w < 1.5 ? near : place.w < 2.5 ? max(facing, 0.) : .5 + .5 * facing);
    }
    return pow(max(sum, 1e-9), vec3(1. / 2.2));
}
#endif

vec3 light(vec3 n) {
#if defined(POINTS)
    return vec3(1);
#elif defined(LAMPS)
    return UNLIT ? vec3(1) : lamplight(n);
#else
    return UNLIT ? vec3(1) : AMBIENT + SUNLIGHT * max(dot(n, SUN), 0.) * sunshine(n);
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
    vec3 mirrored = 1.4 * (mirror * sky * AMBIENT + mix(vec3(1), base, metal) * smoothness * glint * SUNLIGHT);
    vec3 lit = (base * light(n) * (1. - metal * smoothness) + mirrored) * DAYLIGHT;
    lit *= mix(1., map_texel(occlusion_map, OCCLUSION_SET).r, OCCLUSION_STRENGTH);

    vec3 emitted = EMISSIVE * (EMISSION_ADDS ? map_texel(emissive_map, EMISSIVE_SET) : texel_color);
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
// that are there, so that a fence thins out and does not vanish. OpenBVE makes the texels of a colour key clear and
// black before it filters them, so from near their edge is soft and dark.
float cut_out(float alpha, inout vec3 rgb) {
    float edge = clamp((alpha - CUTOFF) / max(fwidth(alpha), 1e-4) + .5, 0., 1.);
    vec2 texels = fwidth(uv) * vec2(textureSize(image, 0));
    float afar = clamp(max(texels.x, texels.y) - 1., 0., 1.);
    rgb *= KEYED ? mix(alpha, 1., afar) : 1.;
    return mix(edge, alpha, KEYED ? 1. : TWO_ALPHAS ? afar : 0.);
}

void main() {
    vec4 surface = texel();
    vec3 lit = color.rgb * light(facing_normal());
    vec3 rgb = surface.rgb * min(EMISSIVE + lit, 1.) * DAYLIGHT;
    float alpha = NO_ALPHA ? 1. : surface.a * color.a, hiding = 1.;
#ifdef SHADING
    vec4 shaded = shade(PAINTED ? painted(surface.rgb) : surface.rgb);
    rgb = shaded.rgb;
    hiding = shaded.a;
#endif
#if defined(HOLES)
    float edge = cut_out(alpha, rgb);
    alpha = SPLIT ? step(.995, alpha) : edge;
    if (alpha < .01)
        discard;
#elif defined(BLENDING)
    alpha = SPLIT ? alpha * (1. - step(.995, alpha)) : MASKED ? step(CUTOFF, alpha) : alpha;
    alpha = min(alpha * FADING, 1.) * hiding * glow() * point_shape();
#endif

#if defined(PICK)
    if (alpha < .5)
        discard;
    result = uvec4(uint(NODE) + 1u, floatBitsToUint(-position.z), 0, 0);
#elif defined(EDGES)
    result = .7 * vec4(mix(vec3(.05, .1, .2), vec3(.6, .8, 1), DARKNESS), 1);
#else
    if (TINTED)
        rgb = min(lit, 1.) * DAYLIGHT * (.6 + .4 * surface.g);
    float fog = clamp((length(position) - FOG_START) * FOG_PER_METRE, 0., 1.);
    vec3 seen = mix(mix(rgb, FOG, fog), HIGHLIGHT, .45 * HIGHLIGHTED);
#ifdef BLENDING
    result = alpha * (ADDED ? vec4(rgb * (1. - fog), 0) : vec4(seen, 1));
#else
    result = vec4(seen, alpha);
#endif
#endif
}

#endif
