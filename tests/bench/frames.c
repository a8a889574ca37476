// frames HOW PACKAGE NUMBER...: what a host's processor does for a frame, short of calling OpenGL. It prints seconds,
// and then figures of what is drawn, which another package can be held to. HOW is:
//   first   from the file's name to the first frame from the cab, with its images as blocks or texels
//   ride    a frame from the cab, as the mean over the track positions that follow
//   pass    a frame of a camera that goes by and looks all round, as in `crowd as-is`; NUMBER is the count of frames
//   crowd   the same among copies of the asset, 100 m apart in a square; the second NUMBER is how many
#include "host.h"
#include "simbake/media.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { LAPS = 5, RIDE_FRAMES = 64 };
#define DELTA_S (1 / 64.0)
#define SPACING_M 100.0
#define ASPECT (16.0 / 9)

typedef struct host {
    sb_world *world; // NULL for a crowd
    sb_instance *instance;
    double sum;
} host;

static double cpu_s(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

// ---- A frame

static sb_vec3 mix(sb_vec3 a, double share, sb_vec3 b) {
    return (sb_vec3){a.x * share - b.x, a.y * share - b.y, a.z * share - b.z};
}

static sb_frustum look_from_cab(const host *h) {
    sb_viewpoint view;
    if (!sb_model_view(sb_instance_model(h->instance), 0, &view))
        exit(EXIT_FAILURE);
    sb_affine eye = sb_instance_pose(h->instance, view.node)->world;
    sb_instance_set_camera(h->instance, eye.origin);
    double up = 1 / tan(view.fov_y_rad / 2), right = up / ASPECT;
    return (sb_frustum){
        {mix(eye.x, right, eye.z), mix(eye.x, -right, eye.z), mix(eye.y, up, eye.z), mix(eye.y, -up, eye.z)}};
}

static void fill(const host *h, const sb_frustum *frustum) {
    if (h->world && !sb_world_fill(h->world, frustum, NULL))
        exit(EXIT_FAILURE);
}

static void walk(host *h, const sb_frustum *frustum) {
    double sum = 0;
    if (h->world)
        sb_world_look(h->world, frustum);
    for (sb_draw d = {0}; h->world ? sb_world_next_draw(h->world, &d) : sb_instance_next_draw(h->instance, &d);)
        sum += d.pose->world.x.x + d.pose->world.origin.y + d.pose->uv_offset[0];
    h->sum = sum;
}

static void frame_from_cab(host *h, double delta_s) {
    sb_instance_step(h->instance, delta_s);
    sb_frustum frustum = look_from_cab(h);
    fill(h, &frustum);
    walk(h, &frustum);
}

// Baking merges meshes and leaves out cells that are behind, but not a triangle all round.
static double triangles_all_round(host *h) {
    double indices = 0;
    fill(h, NULL);
    sb_world_look(h->world, NULL);
    for (sb_draw draw = {0}; sb_world_next_draw(h->world, &draw);)
        indices += sb_model_mesh(sb_world_model(h->world), draw.mesh)->indices.count;
    return indices / 3;
}

// ---- The runs

static void first_frame(host *h, double start_s) {
    frame_from_cab(h, 0);
    const sb_image *image;
    sb_blocks blocks;
    for (uint32_t i = 0; (image = sb_model_image(sb_world_model(h->world), i)); i++)
        if (image->data.count && !sb_image_blocks(image, &blocks))
            sb_texels_free(must(sb_texels_decode(image, NULL), NULL));
    printf("%g\n", cpu_s() - start_s);
    printf("%.0f\n", triangles_all_round(h));
}

static void ride(host *h, char **positions, int count) {
    double total_s = 0, triangles = 0;
    for (int i = 0; i < count; i++) {
        sb_instance_set(h->instance, sb_instance_find(h->instance, "position"), strtod(positions[i], NULL));
        sb_instance_set(h->instance, sb_instance_find(h->instance, "speed"), 20);
        frame_from_cab(h, 0);
        double least_s = INFINITY;
        for (int lap = 0; lap < LAPS; lap++) {
            double start_s = cpu_s();
            for (int frame = 0; frame < RIDE_FRAMES; frame++)
                frame_from_cab(h, DELTA_S);
            least_s = fmin(least_s, (cpu_s() - start_s) / RIDE_FRAMES);
        }
        total_s += least_s;
        triangles += triangles_all_round(h);
    }
    printf("%g\n%.0f\n", total_s / count, triangles);
}

static void pass(host *h, uint32_t frames) {
    double least_s = INFINITY;
    for (int lap = 0; lap < LAPS; lap++) {
        sb_instance_set_time(h->instance, 0);
        double start_s = cpu_s();
        for (uint32_t frame = 0; frame < frames; frame++) {
            sb_instance_set_camera(h->instance, (sb_vec3){5, 2, frame});
            sb_instance_step(h->instance, frame ? DELTA_S : 0);
            fill(h, NULL);
            walk(h, NULL);
        }
        least_s = fmin(least_s, (cpu_s() - start_s) / frames);
    }
    printf("%g\n%.17g\n", least_s, h->sum);
}

static sb_instance *crowd_of(const sb_package *package, uint32_t count) {
    sb_affine *places = must(calloc(count, sizeof *places), NULL);
    int side = (int)ceil(sqrt(count));
    for (int i = 0; i < (int)count; i++) {
        int column = i % side - side / 2, row = i / side - side / 2 + 2; // so that all in range are there
        places[i] = (sb_affine){.x.x = 1, .y.y = 1, .z.z = 1, .origin = {column * SPACING_M, 0, row * SPACING_M}};
    }
    sb_model *crowd = must(sb_model_crowd(must(sb_model_load(package, 0, NULL), NULL), places, count, NULL), NULL);
    free(places);
    return sb_instance_init(must(malloc(sb_instance_size(crowd)), NULL), crowd, 0);
}

int main(int argc, char **argv) {
    bool is_crowd = argc > 4 && strcmp(argv[1], "crowd") == 0;
    if (argc < 3 || (argc < 4 && strcmp(argv[1], "first") != 0))
        return 2;
    double start_s = cpu_s();
    sb_package *package = open_package(argv[2], NULL);
    host h = {.world = is_crowd ? NULL : must(sb_world_open(package, 0, 0, NULL), NULL)};
    h.instance = is_crowd ? crowd_of(package, (uint32_t)strtoul(argv[4], NULL, 10)) : sb_world_instance(h.world);
    if (strcmp(argv[1], "first") == 0)
        first_frame(&h, start_s);
    else if (strcmp(argv[1], "ride") == 0)
        ride(&h, argv + 3, argc - 3);
    else
        pass(&h, (uint32_t)strtoul(argv[3], NULL, 10));
    return 0;
}
