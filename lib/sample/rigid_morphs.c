// Morph targets as a series of states: a mesh for each point of a grid over the weights that can change.
#include "sample/rigid.h"

#include "analysis/intervals.h"
#include "builder/formula_build.h"
#include "builder/vertices.h"

#define MOST_VERTICES (1U << 20) // in all the states together
#define FINE_STEP_SHARE 0.005    // of the mesh's size; no step need be smaller
#define MOST_WEIGHT 4

// One of the grid's axes.
typedef struct axis {
    uint32_t target;
    sb_formula weight;
    double low, high;
    double reach; // how far the target moves a vertex, from one end to the other
    uint32_t steps;
} axis;
typedef SB_ARRAY(axis) axes;

static double furthest_offset(const sb_mesh *mesh, uint32_t target) {
    const sb_stream *offsets = sb_mesh_stream(mesh, SB_ATTRIBUTE_MORPH_POSITION, target);
    double furthest = 0;
    for (uint32_t i = 0; offsets && i < offsets->values.count; i += 3)
        furthest = fmax(furthest, sb_length(sb_vec3_load(offsets->values.at + i)));
    return furthest;
}

// The bounds of a formula that intervals cannot follow: 0 and 1, and whatever its curves give beyond those.
static sb_interval keyed_range(const sb_asset *asset, const sb_formula *weight) {
    enum { SAMPLES_PER_SPAN = 16 }; // a cubic may overshoot its keys
    sb_interval range = {.low = 0, .high = 1};
    SB_EACH (const sb_op, op, *weight) {
        const sb_curve *curve = op->code == SB_OP_CURVE ? &asset->curves.at[op->index] : NULL;
        for (uint32_t i = 0; curve && i < curve->keys.count; i++) {
            const sb_key *key = &curve->keys.at[i];
            int samples = key->interpolation == SB_CUBIC && i + 1 < curve->keys.count ? SAMPLES_PER_SPAN : 1;
            for (int n = 0; n < samples; n++) {
                double y = n ? sb_curve_at(curve, key->x + (key[1].x - key->x) * n / samples) : key->y;
                range.low = sb_clamp(y, -MOST_WEIGHT, range.low);
                range.high = sb_clamp(y, range.high, MOST_WEIGHT);
            }
        }
    }
    return range;
}

static axes find_axes(sb_arena *scratch, const sb_asset *asset, uint32_t node, const sb_mesh *mesh) {
    axes all = {0};
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->node != node || driver->channel != SB_CHANNEL_MORPH)
            continue;
        sb_interval range = sb_formula_interval(scratch, asset, sb_driver_source(driver), true);
        if (!(range.low >= -MOST_WEIGHT && range.high <= MOST_WEIGHT))
            range = keyed_range(asset, sb_driver_source(driver));
        axis a = {.target = sb_morph_target(driver),
                  .weight = *sb_driver_source(driver),
                  .low = range.low,
                  .high = range.high,
                  .steps = 1};
        a.reach = furthest_offset(mesh, a.target) * (a.high - a.low);
        SB_PUSH(scratch, &all, a);
    }
    return all;
}

// With one step, the weight is the nearest to 0 that it can be.
static double weight_at(const axis *a, uint32_t step) {
    return a->steps == 1 ? sb_clamp(0, a->low, a->high) : a->low + (a->high - a->low) * step / (a->steps - 1);
}

static double error_of(const axis *a) {
    return a->steps == 1 ? a->reach : a->reach / (a->steps - 1) / 2;
}

// Gives one more step to the coarsest axis for as long as there is room. Returns the count of states.
static uint32_t refine(axes *all, const sb_mesh *mesh, uint32_t most_states) {
    sb_box box = sb_mesh_box(mesh);
    double fine = FINE_STEP_SHARE * sb_length(sb_sub(box.max, box.min));
    uint32_t most = SB_MIN(most_states, SB_MAX(2, MOST_VERTICES / SB_MAX(mesh->vertices.count, 1)));
    for (uint32_t states = 1;;) {
        axis *coarsest = NULL;
        SB_EACH (axis, a, *all)
            if (a->reach > 0 && states / a->steps * (a->steps + 1) <= most &&
                (a->steps == 1 || 2 * error_of(a) > fine) && (!coarsest || error_of(a) > error_of(coarsest)))
                coarsest = a;
        if (!coarsest)
            return states;
        states = states / coarsest->steps * (coarsest->steps + 1);
        coarsest->steps++;
    }
}

static uint32_t add_state_mesh(sb_scene *scene, const sb_mesh *mesh, const axes *all, uint32_t state) {
    sb_mesh shaped = sb_mesh_borrow(scene->arena, mesh);
    SB_UNSHARE(scene->arena, &shaped.vertices);
    SB_EACH (const axis, a, *all) {
        sb_apply_morph(mesh, a->target, weight_at(a, state % a->steps), shaped.vertices.at);
        state /= a->steps;
    }
    sb_mend_normals(shaped.vertices.at, shaped.vertices.count);
    sb_mesh_drop_deformation(&shaped);
    return SB_PUSH(scene->arena, &scene->meshes, shaped);
}

static sb_formula with_number(sb_arena *arena, sb_formula x, sb_opcode code, double number) {
    bool neutral = (code == SB_OP_MULTIPLY && number == 1) || (code == SB_OP_SUBTRACT && number == 0);
    return neutral ? x : sb_formula_binary(arena, x, code, sb_formula_number(arena, number));
}

static sb_formula state_formula(sb_arena *arena, const axes *all) {
    sb_formula sum = {0};
    uint32_t stride = 1;
    SB_EACH (const axis, a, *all) {
        if (a->steps == 1)
            continue;
        sb_formula step = with_number(arena, a->weight, SB_OP_SUBTRACT, a->low);
        step = sb_formula_unary(arena, SB_OP_ROUND,
                                with_number(arena, step, SB_OP_MULTIPLY, (a->steps - 1) / (a->high - a->low)));
        step = with_number(arena, with_number(arena, step, SB_OP_MAX, 0), SB_OP_MIN, a->steps - 1);
        step = with_number(arena, step, SB_OP_MULTIPLY, stride);
        sum = sum.count ? sb_formula_binary(arena, sum, SB_OP_ADD, step) : step;
        stride *= a->steps;
    }
    return sum;
}

static bool is_emission(sb_channel channel) {
    return channel == SB_CHANNEL_EMISSION;
}

static void add_states(sb_builder *b, uint32_t node, const sb_mesh *mesh, const axes *all, uint32_t count) {
    const char *name = b->asset.nodes.at[node].name;
    uint32_t holder = sb_add_node(b, sb_sprintf(b->arena, "%s_shapes", name), node);
    uint32_t driver = sb_add_driver(b, holder, SB_CHANNEL_STATE, (sb_vec3){0}, state_formula(b->arena, all));
    b->asset.drivers.at[driver].group = SB_PUSH(b->arena, &b->asset.groups, (sb_group){.state_count = count});
    for (uint32_t state = 0; state < count; state++) {
        uint32_t child = sb_add_node(b, sb_sprintf(b->arena, "%s_shape%u", name, state), holder);
        b->asset.nodes.at[child].state = state;
        b->asset.nodes.at[child].mesh = add_state_mesh(b->scene, mesh, all, state);
        sb_copy_drivers(b, node, child, is_emission);
    }
}

double sb_morphs_to_states(sb_builder *builder, uint32_t node, uint32_t most_states, uint32_t *state_count) {
    sb_arena *scratch = sb_arena_child(builder->arena);
    const sb_mesh mesh = builder->scene->meshes.at[builder->asset.nodes.at[node].mesh];
    axes all = find_axes(scratch, &builder->asset, node, &mesh);
    *state_count = refine(&all, &mesh, most_states);
    if (*state_count > 1)
        add_states(builder, node, &mesh, &all, *state_count);
    builder->asset.nodes.at[node].mesh = *state_count > 1 ? SB_NONE : add_state_mesh(builder->scene, &mesh, &all, 0);
    double error = 0;
    SB_EACH (const axis, a, all)
        error += error_of(a);
    sb_arena_free(scratch);
    return error;
}
