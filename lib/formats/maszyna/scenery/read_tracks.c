// A scenery's tracks, trainsets and vehicles.
#include "formats/maszyna/scenery/read.h"

// Tracks follow `origin`, but not `rotate` or `scale`.
static sb_mz_path read_path(sb_mz_reader *r) {
    sb_mz_path path;
    path.ends[0] = sb_add(SB_LAST(r->origins), sb_mz_vector(&r->in));
    path.roll_deg[0] = sb_mz_number(&r->in);
    path.controls[0] = sb_mz_vector(&r->in);
    path.controls[1] = sb_mz_vector(&r->in);
    path.ends[1] = sb_add(SB_LAST(r->origins), sb_mz_vector(&r->in));
    path.roll_deg[1] = sb_mz_number(&r->in);
    path.radius_m = sb_mz_number(&r->in);
    return path;
}

static void read_look(sb_mz_reader *r, sb_mz_track *track) {
    track->visible = sb_mz_need(&r->in) && sb_mz_is(&r->in, "vis");
    if (!track->visible)
        return;
    track->textures[0] = sb_mz_read_name(r);
    track->repeat_m = sb_mz_number(&r->in);
    track->textures[1] = sb_mz_read_name(r);
    track->height_m = sb_mz_number(&r->in);
    track->side_m = sb_mz_number(&r->in);
    track->slope_m = sb_mz_number(&r->in);
}

static void read_options(sb_mz_reader *r, sb_mz_track *track) {
    while (sb_mz_within(r, "endtrack")) {
        sb_mz_clause option = {sb_mz_word(r), r->in.where};
        uint32_t count = strcmp(option.keyword, "sleepermodel") == 0 ? 7 : 1;
        while (option.words.count < count && sb_mz_until(&r->in, "endtrack")) {
            const char *word = sb_mz_word(r);
            SB_PUSH(r->arena, &option.words, word);
        }
        if (option.words.count < count)
            sb_mz_unread(&r->in, 0);
        SB_PUSH(r->arena, &track->options, option);
    }
}

void sb_mz_read_track(sb_mz_reader *r) {
    sb_mz_track track = {.head = r->head, .kind = sb_mz_read_word(r)};
    track.path_count = sb_mz_is(&r->in, "switch") || sb_mz_is(&r->in, "cross") || sb_mz_is(&r->in, "tributary") ? 2 : 1;
    double *numbers[] = {&track.length_m,  &track.width_m, &track.friction,
                         &track.clatter_m, &track.quality, &track.damage};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        *numbers[i] = sb_mz_number(&r->in);
    track.environment = sb_mz_read_word(r);
    read_look(r, &track);
    for (uint32_t i = 0; i < track.path_count; i++)
        track.paths[i] = read_path(r);
    read_options(r, &track);
    sb_mz_register(r, &r->scenery->track_names, SB_PUSH(r->arena, &r->scenery->tracks, track));
}

void sb_mz_read_trainset(sb_mz_reader *r) {
    sb_mz_trainset trainset = {.where = r->in.where};
    trainset.timetable = sb_mz_read_name(r);
    trainset.track = sb_mz_read_name(r);
    trainset.offset_m = sb_mz_number(&r->in);
    trainset.speed_km_h = sb_mz_number(&r->in);
    r->trainset = SB_PUSH(r->arena, &r->scenery->trainsets, trainset);
}

void sb_mz_read_vehicle(sb_mz_reader *r) {
    sb_mz_vehicle vehicle = {.head = r->head, .trainset = r->trainset};
    vehicle.folder = sb_mz_read_word(r);
    vehicle.skin = sb_mz_read_word(r);
    vehicle.type = sb_mz_read_word(r);
    if (vehicle.trainset == SB_NONE)
        vehicle.track = sb_mz_read_word(r);
    vehicle.gap_m = sb_mz_number(&r->in);
    vehicle.driver = sb_mz_read_word(r);
    if (vehicle.trainset == SB_NONE)
        vehicle.speed_km_h = sb_mz_number(&r->in);
    else
        vehicle.coupling = sb_mz_read_word(r);
    vehicle.load = sb_mz_number(&r->in);
    while (sb_mz_within(r, "enddynamic")) {
        const char *word = sb_mz_word(r);
        SB_PUSH(r->arena, &vehicle.words, word);
    }
    SB_PUSH(r->arena, &r->scenery->vehicles, vehicle);
}
