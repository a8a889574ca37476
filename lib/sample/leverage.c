#include "sample/leverage.h"

#include "builder/mesh.h"

#define LEAST_REACH_M 0.1 // a node with nothing on it may still carry a camera or a coupling

// What lies on one side of a node: above it, or below.
typedef struct chain {
    double size;      // above: how much lengths are magnified. Below: how far the geometry reaches
    uint32_t motions; // on the longest way
} chain;

static double extent(const sb_subject *subject) {
    return fmax(fabs(subject->low[0]), fabs(subject->high[0]));
}

static double magnification(const sb_subject *subject) {
    return subject->driver->channel == SB_CHANNEL_SCALE ? fmax(1, extent(subject)) : 1;
}

static double mesh_reach(const sb_scene *scene, uint32_t mesh, double *known) {
    if (mesh == SB_NONE)
        return 0;
    if (known[mesh] == 0)
        known[mesh] = fmax(sb_mesh_radius(&scene->meshes.at[mesh]), LEAST_REACH_M);
    return known[mesh];
}

// Starts each motion's leverage as the magnification above it, and returns the chain above each node's children.
static const chain *look_down(sb_arena *arena, const sb_recording *recording, double *leverage) {
    const sb_model *model = recording->model;
    chain *above = SB_NEW(arena, chain, sb_model_node_count(model));
    for (uint32_t node = 0; node < sb_model_node_count(model); node++) {
        uint32_t parent = sb_model_parent(model, node);
        chain here = parent == SB_NONE ? (chain){.size = 1} : above[parent];
        here.size *= sb_affine_stretch(&sb_model_node(model, node)->rest);
        for (uint32_t i = recording->first_subject[node]; i < recording->first_subject[node + 1]; i++) {
            if (recording->subjects.at[i].aspect != SB_ASPECT_MOTION)
                continue;
            leverage[i] = here.size;
            here.size *= magnification(&recording->subjects.at[i]);
            here.motions++;
        }
        above[node] = here;
    }
    return above;
}

const double *sb_leverage(sb_arena *arena, const sb_recording *recording) {
    const sb_model *model = recording->model;
    double *leverage = SB_NEW(arena, double, recording->subjects.count);
    double *mesh_reaches = SB_NEW(arena, double, sb_model_scene(model)->meshes.count);
    const chain *above = look_down(arena, recording, leverage);
    chain *below = SB_NEW(arena, chain, sb_model_node_count(model));

    for (uint32_t node = sb_model_node_count(model); node-- > 0;) {
        if (!above[node].motions)
            continue;
        const sb_node *source = sb_model_node(model, node);
        chain here = below[node];
        uint32_t sharers = above[node].motions + here.motions, parent = sb_model_parent(model, node);
        here.size = fmax(fmax(here.size, LEAST_REACH_M), mesh_reach(sb_model_scene(model), source->mesh, mesh_reaches));
        for (uint32_t i = recording->first_subject[node + 1]; i-- > recording->first_subject[node];) {
            const sb_subject *subject = &recording->subjects.at[i];
            if (subject->aspect != SB_ASPECT_MOTION)
                continue;
            double travel = subject->driver->channel == SB_CHANNEL_MOVE ? sb_length(subject->driver->axis) : 0;
            leverage[i] *= sharers * (subject->driver->channel == SB_CHANNEL_MOVE ? travel : here.size);
            here.size = here.size * magnification(subject) + travel * extent(subject);
            here.motions++;
        }
        if (parent != SB_NONE) {
            double reach = sb_length(source->rest.origin) + sb_affine_stretch(&source->rest) * here.size;
            below[parent] = (chain){fmax(below[parent].size, reach), SB_MAX(below[parent].motions, here.motions)};
        }
    }
    return leverage;
}
