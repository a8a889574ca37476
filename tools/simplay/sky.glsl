// The background: a sky that pales towards the horizon, over a haze where the ground would be.

uniform vec4 frame[3];
#define EDGES frame[0] // of the picture at a depth of 1: left, bottom, right, top
#define UP frame[1].xyz
#define DARKNESS frame[1].w
#define PLAIN frame[2] // a colour, and 1 if it replaces the sky

VARYING vec2 ray;

#ifdef VERTEX

void main() {
    vec2 corner = 2. * vec2(gl_VertexID & 1, gl_VertexID >> 1); // of one triangle that covers the picture
    ray = mix(EDGES.xy, EDGES.zw, corner);
    gl_Position = vec4(2. * corner - 1., 0, 1);
}

#else

out vec4 result;

void main() {
    float height = dot(normalize(vec3(ray, -1)), UP);
    vec3 zenith = mix(vec3(.36, .58, .86), vec3(.015, .025, .07), DARKNESS);
    vec3 horizon = mix(vec3(.84, .90, .96), vec3(.09, .12, .20), DARKNESS);
    vec3 ground = mix(vec3(.50, .57, .66), vec3(.025, .03, .05), DARKNESS);
    horizon += vec3(.22, .03, -.10) * sin(3.14159 * DARKNESS); // dusk
    vec3 sky = mix(horizon, height > 0. ? zenith : ground, 1. - exp(-(height > 0. ? 3.5 : 1.8) * abs(height)));
    result = vec4(mix(sky, PLAIN.rgb, PLAIN.a), 1);
}

#endif
