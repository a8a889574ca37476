#include "sample/clip_tracks.h"

#include "play/run.h"
#include "runtime/expanded.h"
#include "sample/series.h"

// A cue of no stated length is over when nothing has changed for a while; one that loops for ever is cut off.
#define STILL_S 5.0
#define LONGEST_S 120.0

typedef struct watched {
    uint32_t signal;
    double latest;
    bool changed;
    sb_series series;
} watched;

typedef SB_ARRAY(watched) watch_list;

static watch_list machine_variables(sb_arena *arena, const sb_asset *asset, double tolerance) {
    bool *computed = SB_NEW(arena, bool, asset->signals.count);
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->channel == SB_CHANNEL_SIGNAL)
            computed[driver->signal] = true;
    watch_list list = {0};
    for (uint32_t s = 0; s < asset->signals.count; s++)
        if (sb_is_variable(asset, s) && !computed[s])
            SB_PUSH(arena, &list, (watched){.signal = s, .series = sb_series_begin(arena, 1, tolerance)});
    return list;
}

// Returns when the last change was.
static double play_cue(sb_run *run, const sb_asset *asset, const sb_clip *cue, watch_list *list) {
    double last_change_s = 0, length_s = cue->length_s > 0 ? fmin(cue->length_s, LONGEST_S) : LONGEST_S;
    for (double t_s = 0; t_s <= length_s && (cue->length_s > 0 || t_s < last_change_s + STILL_S);) {
        SB_EACH (const sb_track, track, cue->tracks)
            sb_instance_force(run->instance, track->signal, sb_curve_at(&asset->curves.at[track->curve], t_s));
        sb_run_step(run);
        SB_EACH (watched, w, *list) {
            double value = sb_instance_get(run->instance, w->signal);
            if (t_s > 0 && value != w->latest) {
                w->changed = true;
                last_change_s = t_s;
            }
            w->latest = value;
            sb_series_add(&w->series, &value);
        }
        t_s = (double)run->steps / run->rate_hz;
    }
    return last_change_s;
}

static uint32_t add_curve(sb_builder *builder, const sb_keys *keys) {
    sb_curve curve = {0};
    for (uint32_t k = 0; k < keys->times.count; k++)
        SB_PUSH(builder->arena, &curve.keys,
                (sb_key){keys->times.at[k], *sb_keys_value(keys, k), keys->stepped ? SB_STEP : SB_LINEAR});
    return SB_PUSH(builder->arena, &builder->asset.curves, curve);
}

bool sb_clip_as_tracks(sb_builder *builder, const sb_scene *scene, const sb_clip *clip, double rate_hz,
                       double tolerance, sb_clip *tracks, sb_diags *diags) {
    *tracks = *clip;
    if (!clip->cue)
        return true;
    sb_arena *scratch = sb_arena_child(builder->arena);
    const sb_model *model = sb_model_new(scratch, scene, scene->entries.at[0].asset, diags);
    if (model) {
        const sb_asset *asset = sb_scene_main(scene);
        sb_run run = sb_run_start(scratch, model, &(sb_play){.rate_hz = rate_hz}, diags);
        watch_list list = machine_variables(scratch, asset, tolerance);
        *tracks = (sb_clip){.name = clip->name, .length_s = play_cue(&run, asset, clip, &list)};
        SB_EACH (watched, w, list) {
            if (!w->changed)
                continue;
            sb_keys keys = sb_series_finish(&w->series, scratch, 1 / run.rate_hz);
            SB_PUSH(builder->arena, &tracks->tracks, (sb_track){w->signal, add_curve(builder, &keys)});
        }
    }
    sb_arena_free(scratch);
    return model != NULL;
}
