// The track under a train, found for each pixel by where its ray meets the rails' heads and the ballast. Every stripe
// is averaged over the pixel, so nothing flickers in the distance.

uniform vec4 frame[5];
#define EDGES frame[0] // of the picture at a depth of 1: left, bottom, right, top
#define AXES mat3(frame[1].xyz, frame[2].xyz, frame[3].xyz)
#define DARKNESS frame[1].w
#define BLUR frame[2].w // how far the track moves in a frame
#define EYE frame[4].xyz

VARYING vec3 ray;

#ifdef VERTEX

void main() {
    vec2 corner = 2. * vec2(gl_VertexID & 1, gl_VertexID >> 1); // of one triangle that covers the picture
    ray = AXES * vec3(mix(EDGES.xy, EDGES.zw, corner), -1);
    gl_Position = vec4(2. * corner - 1., 0, 1);
}

#else

const float RAIL_MIDDLE = .7525, RAIL_WIDTH = .07, RAIL_HEIGHT = .17;
const float SLEEPER_PITCH = .6, SLEEPER_WIDTH = .26, SLEEPER_LENGTH = 2.6;

out vec4 result;

// How much of a pixel, `size` wide at `x`, lies between `low` and `high`.
float within(float x, float size, float low, float high) {
    return max(min(x + size / 2., high) - max(x - size / 2., low), 0.) / size;
}

// How much of the ground up to `z` is sleepers.
float sleepers_until(float z) {
    return floor(z / SLEEPER_PITCH) * SLEEPER_WIDTH + min(mod(z, SLEEPER_PITCH), SLEEPER_WIDTH);
}

float scatter(vec2 cell, float cells_in_period) {
    return fract(sin(dot(vec2(cell.x, mod(cell.y, cells_in_period)), vec2(12.9898, .7823))) * 4375.85) - .5;
}

// Smooth patches of about `scale` metres, which fade where a pixel is larger.
float patches(vec2 at, vec2 size, float scale) {
    vec2 cell = floor(at / scale), share = smoothstep(0., 1., fract(at / scale));
    float cells = 1200. / scale;
    float near = mix(scatter(cell, cells), scatter(cell + vec2(1, 0), cells), share.x);
    float far = mix(scatter(cell + vec2(0, 1), cells), scatter(cell + 1., cells), share.x);
    return mix(near, far, share.y) * clamp(1.5 - max(size.x, size.y) / scale, 0., 1.);
}

void main() {
    float fall = max(-ray.y, 1e-5);
    vec2 head = EYE.xz + ray.xz * EYE.y / fall, foot = EYE.xz + ray.xz * (EYE.y + RAIL_HEIGHT) / fall;
    vec2 size = fwidth(foot) + vec2(1e-4, 1e-3 + BLUR);
    float head_size = fwidth(head.x) + 1e-4;

    float ballast = 1. - smoothstep(2., 3., abs(foot.x));
    float shown = ballast * (1. - smoothstep(300., 900., distance(foot, EYE.xz)));
    if (shown <= 0. || ray.y >= 0.)
        discard;

    vec3 color = vec3(.47, .45, .42) * (1. + .35 * patches(foot, size, .05) + .3 * patches(foot, size, 2.));
    float sleeper = (sleepers_until(foot.y + size.y / 2.) - sleepers_until(foot.y - size.y / 2.)) / size.y;
    sleeper *= within(foot.x, size.x, -SLEEPER_LENGTH / 2., SLEEPER_LENGTH / 2.);
    color = mix(color, vec3(.27, .22, .18), clamp(sleeper, 0., 1.));

    float reach = abs(foot.x - head.x); // how far sideways the ray goes while it passes a rail's side
    for (float middle = -RAIL_MIDDLE; middle < 1.; middle += 2. * RAIL_MIDDLE) {
        float half_width = RAIL_WIDTH / 2., x = (head.x + foot.x) / 2. - middle;
        color = mix(color, vec3(.30, .19, .13), within(x, head_size, -half_width - reach / 2., half_width + reach / 2.));
        color = mix(color, vec3(.78, .80, .83), within(head.x - middle, head_size, -half_width, half_width));
    }
    result = vec4(color * (1. - .8 * DARKNESS), shown);
}

#endif
