#include "formats/railway/pieces.h"

#include "formats/railway/way.h"

#define LEAST_KINK_RAD 1e-5
#define MOST_KINK_RAD (SB_PI / 2 + 0.01) // a sharper one is no curve, but a place to reverse

// ---- Cutting

static double pieces_in(const sb_traffic_segment *segment) {
    return fmax(ceil(segment->course.length_m / SB_PIECE_M - 1e-6), 1);
}

static sb_vec3 velocity_at(const sb_traffic_course *course, double t) {
    sb_vec3 chord = sb_scale(sb_sub(course->ends[1], course->ends[0]), 6 * t * (1 - t));
    return sb_add(chord, sb_add(sb_scale(course->controls[0], 3 * (1 - t) * (1 - 3 * t)),
                                sb_scale(course->controls[1], 3 * t * (2 - 3 * t))));
}

// Lengths keep their sum, since a route's are its track positions.
sb_traffic_course sb_course_part(const sb_traffic_course *whole, double from, double to) {
    sb_traffic_point ends[] = {sb_traffic_course_at(whole, from), sb_traffic_course_at(whole, to)};
    sb_traffic_course part = {.ends = {ends[0].position, to == 1 ? whole->ends[1] : ends[1].position},
                              .roll_rad = {ends[0].roll_rad, ends[1].roll_rad},
                              .length_m = whole->length_m * (to - from)};
    if (sb_traffic_course_is_straight(whole))
        return part;
    part.controls[0] = sb_scale(velocity_at(whole, from), (to - from) / 3);
    part.controls[1] = sb_scale(velocity_at(whole, to), (from - to) / 3);
    double all_m = sb_traffic_course_length_to(whole, 1);
    part.length_m = all_m > 0 ? whole->length_m * sb_traffic_course_length_to(&part, 1) / all_m : 0;
    return part;
}

// `firsts` has each segment's first piece, and after those their number.
static uint32_t new_end(const uint32_t *firsts, uint32_t end) {
    return end == SB_NONE ? SB_NONE : end & 1 ? 2 * firsts[end / 2 + 1] - 1 : 2 * firsts[end / 2];
}

static void cut_segment(sb_arena *arena, sb_traffic_data *cut, const sb_traffic_segment *whole,
                        const uint32_t *firsts) {
    uint32_t count = (uint32_t)pieces_in(whole);
    for (uint32_t i = 0; i < count; i++) {
        sb_traffic_segment piece = *whole;
        uint32_t own = cut->segments.count;
        if (count > 1)
            piece.course = sb_course_part(&whole->course, (double)i / count, (i + 1.0) / count);
        piece.next[0] = i ? 2 * own - 1 : new_end(firsts, whole->next[0]);
        piece.next[1] = i + 1 < count ? 2 * own + 2 : new_end(firsts, whole->next[1]);
        piece.switches[0] = i ? SB_NONE : whole->switches[0];
        piece.switches[1] = i + 1 < count ? SB_NONE : whole->switches[1];
        SB_PUSH(arena, &cut->segments, piece);
    }
}

static sb_way cut_way(const sb_railway *railway, const sb_traffic_data *cut, const uint32_t *firsts) {
    sb_way way = {0};
    SB_EACH (const sb_way_step, step, railway->way) {
        sb_way_step piece = {.entry = new_end(firsts, step->entry), .from_m = step->from_m};
        for (uint32_t left = firsts[step->entry / 2 + 1] - firsts[step->entry / 2]; left--;) {
            SB_PUSH(railway->arena, &way, piece);
            piece.from_m += cut->segments.at[piece.entry / 2].course.length_m;
            piece.entry = step->entry & 1 ? piece.entry - 2 : piece.entry + 2;
        }
    }
    return way;
}

static void cut_limits(sb_arena *arena, const sb_traffic_data *whole, sb_traffic_data *cut, const uint32_t *firsts) {
    SB_EACH (const sb_traffic_sign, sign, whole->signs) {
        sb_traffic_sign own = *sign;
        for (own.segment = firsts[sign->segment]; own.kind == SB_SIGN_LIMIT && own.segment < firsts[sign->segment + 1];
             own.segment++)
            SB_PUSH(arena, &cut->signs, own);
    }
}

// ---- Rounding kinks

// The direction in which a train enters by this end.
static sb_vec3 way_in(const sb_traffic_data *network, uint32_t end) {
    sb_traffic_course course = sb_course_from(network, end);
    return sb_traffic_course_at(&course, 0).forward;
}

// The angle to the left, seen from above, from one direction to another.
static double bearing_between(sb_vec3 from, sb_vec3 to) {
    return remainder(atan2(to.x, to.z) - atan2(from.x, from.z), 2 * SB_PI);
}

// Of two pieces that lead to each other, each turns by half of the kink. A switch's other way turns by all that is
// left.
static double turn_for(const sb_traffic_data *network, uint32_t end) {
    uint32_t other = network->segments.at[end / 2].next[end & 1];
    if (other == SB_NONE || network->segments.at[other / 2].course.length_m <= 0)
        return 0;
    uint32_t mate = network->segments.at[other / 2].next[other & 1];
    sb_vec3 coming = sb_scale(way_in(network, other), -1);
    double kink_rad = bearing_between(way_in(network, end), coming);
    double others_rad = mate == SB_NONE ? 0 : bearing_between(coming, way_in(network, mate));
    if (fabs(kink_rad) > MOST_KINK_RAD)
        return 0;
    return kink_rad + (fabs(others_rad) > MOST_KINK_RAD ? 0 : others_rad / 2);
}

static void turn_ends(sb_traffic_course *course, const double turns_rad[2]) {
    sb_vec3 ways[2];
    for (int i = 0; i < 2; i++) {
        sb_affine turn = sb_affine_rotation((sb_vec3){0, 1, 0}, turns_rad[i]);
        ways[i] = sb_affine_vector(&turn, sb_traffic_course_at(course, i).forward);
    }
    double control_m = sb_arc_control_m(sb_length(sb_sub(course->ends[1], course->ends[0])),
                                        acos(sb_clamp(sb_dot(ways[0], ways[1]), -1, 1)));
    course->controls[0] = sb_scale(ways[0], control_m);
    course->controls[1] = sb_scale(ways[1], -control_m);
}

static void round_kinks(sb_arena *arena, sb_traffic_data *network) {
    double *turns_rad = SB_NEW(arena, double, 2 * network->segments.count);
    for (uint32_t end = 0; end < 2 * network->segments.count; end++)
        turns_rad[end] = turn_for(network, end);
    for (size_t i = 0; i < network->segments.count; i++)
        if (fmax(fabs(turns_rad[2 * i]), fabs(turns_rad[2 * i + 1])) > LEAST_KINK_RAD)
            turn_ends(&network->segments.at[i].course, &turns_rad[2 * i]);
}

// ---- The whole

bool sb_cut_into_pieces(sb_railway *railway) {
    sb_arena *arena = railway->arena;
    const sb_traffic_data *whole = &railway->network;
    uint32_t *firsts = SB_NEW(arena, uint32_t, whole->segments.count + 1);
    for (uint32_t i = 0; i < whole->segments.count; i++) {
        double count = firsts[i] + pieces_in(&whole->segments.at[i]);
        if (!(count <= SB_LIMIT_TRACK_PIECES))
            return SB_REPORT_LIMIT(railway->exporter->diags, sb_in_file(railway->exporter->path), SB_LIMIT_TRACK_PIECES,
                                   "pieces of track");
        firsts[i + 1] = (uint32_t)count;
    }
    sb_traffic_data cut = {.switches = whole->switches};
    SB_RESERVE(arena, &cut.segments, firsts[whole->segments.count]);
    SB_EACH (const sb_traffic_segment, segment, whole->segments)
        cut_segment(arena, &cut, segment, firsts);
    SB_EACH (const sb_traffic_switch, fork, cut.switches)
        SB_EACH (uint32_t, way, fork->ways)
            *way = new_end(firsts, *way);
    cut_limits(arena, whole, &cut, firsts);
    round_kinks(arena, &cut);
    railway->way = cut_way(railway, &cut, firsts);
    railway->network = cut;
    return true;
}
