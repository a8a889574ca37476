// Measures the distance from each post beside the track to the nearest train.
#include "runtime/machines/traffic/play.h"

enum {
    MOST_LOOKS = 2048,  // the most segments and marks searched, for one train in one direction
    MOST_PAIRS = 65536, // of a post and a vehicle in one step; beyond that, posts update in rotation
};
#define SIGHT_M 2000.0

typedef struct post_search {
    sb_traffic_journey journey;
    int looks;
} post_search;

// Updates the posts along a segment, whose end `front` is the given distance behind the train's head.
static void pass(post_search *l, uint32_t front, double back_m) {
    const sb_traffic *t = l->journey.traffic;
    const sb_traffic_train_state *now = l->journey.now;
    const sb_traffic_vehicle *first = l->journey.train->vehicles.at;
    const sb_traffic_segment *segment = &t->data->segments.at[front / 2];
    for (uint32_t m = segment->first_mark; l->looks++ < MOST_LOOKS && m != SB_NONE; m = t->data->marks.at[m].next) {
        const sb_traffic_mark *mark = &t->data->marks.at[m];
        double at_m = back_m + (front & 1 ? segment->course.length_m - mark->along_m : mark->along_m);
        double ahead_m = sb_clamp(at_m, first->back_m - first->length_m / 2, now->tail_m) - at_m;
        double *told = &t->signals[t->data->posts.at[mark->post].track_distance];
        if (fabs(ahead_m) < fabs(*told))
            *told = now->speed < 0 ? -ahead_m : ahead_m;
    }
}

static void look_both_ways(sb_traffic_journey journey) {
    const sb_traffic *t = journey.traffic;
    post_search l = {.journey = journey};
    uint32_t end = sb_traffic_journey_trail(&journey, 0);
    double back_m = -journey.now->room_m[SB_TRAFFIC_FRONT];
    while (l.looks < MOST_LOOKS && back_m > -SIGHT_M && (end = sb_traffic_beyond(t, end)) != SB_NONE) {
        back_m -= sb_traffic_course_of(t, end)->length_m;
        pass(&l, end ^= 1, back_m);
    }

    l.looks = 0;
    back_m = -journey.now->room_m[SB_TRAFFIC_FRONT];
    for (uint32_t i = 0; l.looks < MOST_LOOKS && back_m < journey.now->tail_m + SIGHT_M; i++) {
        end = i < journey.now->count ? sb_traffic_journey_trail(&journey, i) : sb_traffic_beyond(t, end ^ 1);
        if (end == SB_NONE)
            break;
        pass(&l, end, back_m);
        back_m += sb_traffic_course_of(t, end)->length_m;
    }
}

// Returns how many vehicles it looked at.
static uint32_t measure(const sb_traffic *t, const sb_traffic_post *post) {
    uint32_t pairs = 0;
    double nearest_m = SB_TRAFFIC_NO_TRAIN_M;
    for (uint32_t i = 0; i < t->data->trains.count; i++) {
        for (uint32_t k = 0; k < t->state->trains[i].shown; k++, pairs++) {
            const double *vehicle = &t->signals[t->data->trains.at[i].vehicles.at[k].first_variable];
            nearest_m = fmin(nearest_m, sb_length(sb_sub(sb_traffic_vehicle_position(vehicle), post->position)));
        }
    }
    t->signals[post->distance] = nearest_m;
    return pairs;
}

void sb_traffic_tell_posts(const sb_traffic *t) {
    const sb_traffic_data *data = t->data;
    for (size_t i = 0, pairs = 0; i < data->posts.count; i++) {
        t->signals[data->posts.at[i].track_distance] = SB_TRAFFIC_NO_TRAIN_M;
        if (pairs >= MOST_PAIRS)
            continue;
        pairs += measure(t, &data->posts.at[t->state->post_turn]);
        t->state->post_turn = (t->state->post_turn + 1) % data->posts.count;
    }
    for (uint32_t i = 0; i < data->trains.count && data->marks.count; i++)
        look_both_ways((sb_traffic_journey){.traffic = t, .train = &data->trains.at[i], .now = &t->state->trains[i]});
}
