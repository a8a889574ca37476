// The background: a sky that pales towards the horizon, over a haze where the ground would be. A line may
// put its own picture round the viewer instead.

uniform vec4 frame[5];
#define EDGES frame[0] // of the picture at a depth of 1: left, bottom, right, top
#define UP frame[1].xyz
#define DARKNESS frame[1].w
#define FORWARD frame[2].xyz // the model's +Z
#define REPEATS frame[3].x // of the line's picture, with PICTURE defined
#define BOTTOM frame[3].y
#define TOP frame[3].z
#define FOG frame[4] // a colour, and how much of the background it hides

VARYING vec2 ray;

#ifdef VERTEX

void main() {
    vec2 corner = 2. * vec2(gl_VertexID & 1, gl_VertexID >> 1); // of one triangle that covers the picture
    ray = mix(EDGES.xy, EDGES.zw, corner);
    gl_Position = vec4(2. * corner - 1., 0, 1);
}

#else

uniform sampler2D image;
out vec4 result;

// Above and below the picture, its edge fades into its own mean colour.
vec3 picture(vec3 way) {
    vec2 level = vec2(dot(way, cross(FORWARD, UP)), dot(way, FORWARD));
    float v = (TOP - dot(way, UP) / max(length(level), 1e-6)) / (TOP - BOTTOM), edge = clamp(v, 0., 1.);
    vec3 seen = textureLod(image, vec2(atan(level.x, level.y) / 6.2831853 * REPEATS, edge), 0.).rgb, mean = vec3(0);
    if (v == edge)
        return seen;
    for (float u = 0.; u < 1.; u += .125)
        mean += textureLod(image, vec2(u, edge), 0.).rgb / 8.;
    return mix(seen, mean, min(8. * abs(v - edge), 1.));
}

void main() {
    float height = dot(normalize(vec3(ray, -1)), UP);
    vec3 zenith = mix(vec3(.36, .58, .86), vec3(.015, .025, .07), DARKNESS);
    vec3 horizon = mix(vec3(.84, .90, .96), vec3(.09, .12, .20), DARKNESS);
    vec3 ground = mix(vec3(.50, .57, .66), vec3(.025, .03, .05), DARKNESS);
    horizon += vec3(.22, .03, -.10) * sin(3.14159 * DARKNESS); // dusk
    vec3 sky = mix(horizon, height > 0. ? zenith : ground, 1. - exp(-(height > 0. ? 3.5 : 1.8) * abs(height)));
#ifdef PICTURE
    sky = picture(vec3(ray, -1)) * (1. - .85 * DARKNESS);
#endif
    result = vec4(mix(sky, FOG.rgb, FOG.a), 1);
}

#endif
