// What a line looks like from its viewer: its background, light and fog, and how far along the track one sees.
#include "private/surroundings.h"

#include "private/model_cells.h"
#include "private/node.h"

// A camera that is further than this from the viewer has left the line, and sees all of it with no fog.
#define NEAR_VIEWER_M 250.0

// NULL if the model is no line with a viewer.
static const sb_line *line_of(const sb_instance *instance) {
    const sb_line *line = &instance->model->placed.at[0].compiled->asset->line;
    return line->view_distance_m > 0 ? line : NULL;
}

static bool is_near(const sb_instance *instance, const sb_pose *viewer) {
    return instance->has_camera && sb_length(sb_sub(instance->camera, viewer->world.origin)) < NEAR_VIEWER_M;
}

sb_track_window sb_track_window_of(const sb_instance *instance) {
    const sb_line *line = line_of(instance);
    const sb_asset_instance *own = &instance->model->placed.at[0];
    if (!line || !is_near(instance, &instance->poses[own->compiled->nodes[line->viewer_node].pose]))
        return (sb_track_window){0};
    double position_m = instance->signals[line->viewer_position];
    return (sb_track_window){.spans = line->spans.at,
                             .first_id = own->first_child,
                             .count = SB_MIN(line->spans.count, own->compiled->asset->placements.count),
                             .from_m = position_m - line->view_distance_m,
                             .to_m = position_m + line->view_distance_m};
}

sb_eye sb_instance_eye(const sb_instance *instance) {
    sb_track_window window = sb_track_window_of(instance);
    bool is_told = instance->distances_set || sb_instance_is_set(instance, sb_model_distance_slot(instance->model));
    bool is_on_line = window.from_m < window.to_m;
    return (sb_eye){.position = instance->camera,
                    .measures = instance->has_camera && !is_told,
                    .from_m = is_on_line ? window.from_m : -INFINITY,
                    .to_m = is_on_line ? window.to_m : INFINITY};
}

static float mix(float a, float b, double share) {
    return (float)(a + ((double)b - a) * share);
}

static sb_fog fog_at(const sb_line *line, double position_m) {
    const sb_line_fog *before = line->fogs.at, *last = &SB_LAST(line->fogs);
    while (before < last && before[1].position_m <= position_m)
        before++;
    if (before == last || position_m <= before->position_m)
        return before->fog;
    const sb_fog *a = &before->fog, *b = &before[1].fog;
    double share = (position_m - before->position_m) / (before[1].position_m - before->position_m);
    sb_fog fog = {.start_m = mix(a->start_m, b->start_m, share), .end_m = mix(a->end_m, b->end_m, share)};
    for (size_t i = 0; i < SB_COUNT(fog.color); i++)
        fog.color[i] = mix(a->color[i], b->color[i], share);
    return fog;
}

bool sb_instance_surroundings(sb_instance *instance, sb_surroundings *surroundings) {
    const sb_line *line = line_of(instance);
    if (!line || !line->lights.count)
        return false;
    double position_m = instance->signals[line->viewer_position];
    *surroundings = (sb_surroundings){.background.image = SB_NONE, .light = line->lights.at[0].light};
    SB_EACH (const sb_line_background, entry, line->backgrounds)
        if (entry->position_m <= position_m)
            surroundings->background = entry->background;
    SB_EACH (const sb_line_light, entry, line->lights)
        if (entry->position_m <= position_m)
            surroundings->light = entry->light;
    if (line->fogs.count && is_near(instance, sb_instance_pose(instance, line->viewer_node)))
        surroundings->fog = fog_at(line, position_m);
    return true;
}
