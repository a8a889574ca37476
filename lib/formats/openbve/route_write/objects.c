// The railway's objects: a file for each kind, and for each object a free object or a signal in the block beside it.
#include "formats/openbve/route_write/writer.h"

#include "base/path.h"
#include "formats/openbve/animated/animated_write.h"
#include "formats/openbve/common/csv_print.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/geometry.h"
#include "sample/still.h"

#define MOST_OF_A_BLOCK 0.998 // OpenBVE takes a position in the last thousandth for the next block's
#define ROUNDING_M 1e-4
#define VIEW_DISTANCE_M 600.0

enum { BLOCKS_TRIED = 8 }; // on either side of the nearest

typedef struct placer {
    sb_route_writer *writer;
    const sb_railway *railway;
    const char **files; // by kind; NULL if it shows nothing
    sb_chain starts;    // of the blocks
    sb_map defined;     // a kind, a shift and whether it is a signal, to its number in the route
    uint32_t counts[2]; // of free objects and of signals
} placer;

// ---- Kinds

static bool is_static(const sb_scene *scene) {
    bool moves = false;
    SB_EACH (const sb_asset, asset, scene->assets) {
        moves |= asset->drivers.count || asset->emitters.count;
        SB_EACH (const sb_node, node, asset->nodes)
            moves |= node->facing != SB_FACING_NONE;
    }
    return !moves;
}

static void report_levels(const placer *p, const sb_scene *scene) {
    SB_EACH (const sb_asset, asset, scene->assets)
        SB_EACH (const sb_node, node, asset->nodes)
            if (node->near_m > 0)
                SB_RAILWAY_LOSE(p->railway, SB_DIAG_DROPPED, node->name, "distance range",
                                "a static object has one level of detail, the nearest");
}

// The writers of meshes and textures take them from the exporter's scene.
static bool put_static(const placer *p, sb_arena *scratch, sb_instance *instance, uint32_t kind) {
    sb_bve_output *output = &p->writer->output;
    const sb_scene *whole = output->exporter->scene;
    output->exporter->scene = sb_scene_still(scratch, instance);
    bool afforded = sb_export_afford_every_copy(output->exporter);
    sb_bve_pieces pieces = sb_bve_pieces_of_still(output);
    if (afforded && pieces.count)
        p->files[kind] = sb_bve_put_file(output, "", p->railway->kinds.at[kind].name, "csv",
                                         sb_bve_print_csv(output, &pieces, (sb_bve_csv_style){.in_folder = true}));
    output->exporter->scene = whole;
    report_levels(p, sb_model_scene(sb_instance_model(instance)));
    return afforded;
}

static bool put_animated(const placer *p, const sb_instance *instance, uint32_t kind) {
    sb_bve_output *output = &p->writer->output;
    sb_bytes text;
    if (!sb_animated_print(output, &(sb_animated_request){.instance = instance, .in_folder = true}, &text))
        return false;
    p->files[kind] = sb_bve_put_file(output, "", p->railway->kinds.at[kind].name, "animated", text);
    return true;
}

static bool put_kind(const placer *p, uint32_t kind) {
    sb_arena *scratch = sb_arena_child(p->writer->arena);
    sb_railway_model own = sb_railway_model_of(p->railway, scratch, &p->railway->kinds.at[kind]);
    if (!own.model)
        return false;
    sb_run run = sb_run_start(scratch, own.model, &own.play, p->railway->exporter->diags);
    sb_run_step(&run);
    bool put = is_static(sb_model_scene(own.model)) ? put_static(p, scratch, run.instance, kind)
                                                    : put_animated(p, run.instance, kind);
    sb_arena_free(scratch);
    return put;
}

// The number of the kind's file as a free object or a signal; with a shift, of a file that includes it there.
static uint32_t number_for(placer *p, uint32_t kind, sb_vec3 shift, bool is_signal) {
    sb_route_writer *w = p->writer;
    const double key[] = {kind, shift.x + 0.0, shift.y + 0.0, shift.z + 0.0, is_signal};
    uint32_t *number = sb_map_slot(&p->defined, SB_KEY(key));
    if (*number != SB_NONE)
        return *number;
    const char *file = p->files[kind];
    if (sb_length(shift) > 0) {
        sb_writer text = {.arena = w->arena};
        sb_print(&text, "[Include]\n%s\nPosition = ", file);
        sb_put_vector(&text, shift, ", ");
        sb_put_u8(&text, '\n');
        const char *name = sb_sprintf(w->arena, "%.*s_shifted", SB_FMT(sb_path_stem(file)));
        file = sb_bve_put_file(&w->output, "", name, "animated", text.bytes);
    }
    sb_route_define(w, is_signal ? "Signal" : "Structure.FreeObj", p->counts[is_signal], file);
    return *number = p->counts[is_signal]++;
}

// ---- Places

// An object as a block sees it.
typedef struct stand {
    uint32_t block;
    sb_affine pose;
    sb_vec3 shift; // from the pose's origin to the object's own, along the object's axes
} stand;

static stand stand_in(const placer *p, uint32_t block, const sb_affine *place) {
    sb_affine frame = sb_route_block_frame(&p->writer->route.blocks.at[block]), inverse;
    return (stand){block, sb_affine_invert(&frame, &inverse) ? sb_affine_mul(&inverse, place) : *place};
}

static bool fits(const placer *p, const stand *at) {
    return at->pose.origin.z > -ROUNDING_M && at->pose.origin.z < MOST_OF_A_BLOCK * p->starts.spacing_m;
}

static void shift_by(stand *at, sb_vec3 shift) {
    at->shift = sb_add(at->shift, shift);
    at->pose.origin = sb_sub(at->pose.origin, sb_affine_vector(&at->pose, shift));
}

// On the outside of a curve there are gaps between the blocks. An object in one is shifted along one of its own axes,
// by a round amount, so that others of its kind can use the same file.
static void shift_into_block(const placer *p, stand *at) {
    const double along[] = {at->pose.x.z, at->pose.y.z, at->pose.z.z}, step_m = p->starts.spacing_m / 2;
    size_t axis = fabs(along[0]) > fabs(along[2]) ? 0 : 2;
    axis = fabs(along[1]) > fabs(along[axis]) ? 1 : axis;
    double shift_m = rint((at->pose.origin.z - step_m) / along[axis] / step_m) * step_m;
    shift_by(at, (sb_vec3){axis == 0 ? shift_m : 0, axis == 1 ? shift_m : 0, axis == 2 ? shift_m : 0});
}

static uint32_t block_at(const placer *p, double position_m) {
    return (uint32_t)sb_clamp((position_m - p->writer->first_m) / p->starts.spacing_m, 0, p->starts.points.count - 1);
}

// An object that knows its track positions keeps to those, since a line may loop back through its own scenery.
static stand stand_for(const placer *p, const sb_railway_object *object) {
    const sb_affine *m = &object->place;
    const sb_affine place = {sb_scale(sb_bve_flip(m->x), -1), sb_bve_flip(m->y), sb_bve_flip(m->z),
                             sb_bve_flip(sb_sub(m->origin, p->writer->origin))};
    bool has_span = object->span.to_m > object->span.from_m;
    uint32_t first = has_span ? block_at(p, object->span.from_m) : 0;
    uint32_t last = block_at(p, has_span ? object->span.to_m : INFINITY);
    uint32_t nearest = sb_chain_nearest(&p->starts, first, last, place.origin);
    for (uint32_t i = 0; i <= 2 * BLOCKS_TRIED; i++) {
        uint32_t block = i % 2 ? nearest - (i + 1) / 2 : nearest + i / 2;
        if (block >= p->starts.points.count)
            continue;
        stand at = stand_in(p, block, &place);
        if (fits(p, &at))
            return at;
    }
    stand at = stand_in(p, nearest, &place);
    shift_into_block(p, &at);
    return at;
}

static double rounded(double value) {
    return rint(value * 1e6) / 1e6;
}

static const char *pose_text(const placer *p, const sb_affine *pose) {
    bool is_upright = hypot(pose->z.x, pose->z.z) > 1e-9;
    double values[] = {pose->origin.x, pose->origin.y,
                       (is_upright ? atan2(pose->z.x, pose->z.z) : atan2(-pose->x.z, pose->x.x)) / SB_DEGREE,
                       atan2(pose->z.y, hypot(pose->z.x, pose->z.z)) / SB_DEGREE,
                       is_upright ? atan2(-pose->x.y, pose->y.y) / SB_DEGREE : 0};
    size_t count = SB_COUNT(values);
    for (size_t i = 0; i < count; i++)
        values[i] = rounded(values[i]);
    while (count > 2 && values[count - 1] == 0)
        count--;
    return sb_route_numbers(p->writer->arena, values, count);
}

// How many sections have begun at a position, whose commands come before the signals'.
static uint32_t sections_begun(const placer *p, double position_m) {
    const sb_line *line = &p->railway->line;
    uint32_t low = 0, high = line->sections.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sb_route_rounded_m(sb_route_position(p->writer, line->sections.at[middle].position_m)) <= position_m)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A signal below the rails would get a post, and another height.
static void place_object(placer *p, const sb_railway_object *object) {
    sb_route_writer *w = p->writer;
    stand at = stand_for(p, object);
    bool is_signal = object->section != SB_NONE && sb_has_extension(p->files[object->kind], "animated");
    if (is_signal && rounded(at.pose.origin.y) < 0)
        shift_by(&at, sb_scale((sb_vec3){at.pose.x.y, at.pose.y.y, at.pose.z.y}, at.pose.origin.y));
    double position_m = sb_route_rounded_m(w->first_m + at.block * w->route.block_m + fmax(at.pose.origin.z, 0));
    uint32_t number = number_for(p, object->kind, at.shift, is_signal);
    if (is_signal)
        sb_route_say(w, position_m, "SigF %u; %lld; %s", number,
                     (long long)object->section + 1 - sections_begun(p, position_m), pose_text(p, &at.pose));
    else
        sb_route_say(w, position_m, "FreeObj 0; %u; %s", number, pose_text(p, &at.pose));
}

// ---- The whole

// Of the objects that stand in for each other at several distances, the nearest is kept.
static bool is_kept(const placer *p, const sb_railway_object *object) {
    const char *name = p->railway->kinds.at[object->kind].name;
    if (object->near_m > 0)
        SB_RAILWAY_LOSE(p->railway, SB_DIAG_DROPPED, name, "distance range",
                        "it is for the distance only, and is left out");
    else if (object->far_m > 0 && object->far_m < VIEW_DISTANCE_M)
        SB_RAILWAY_LOSE(p->railway, SB_DIAG_APPROXIMATED, name, "distance range", "it is seen from as far as all else");
    return object->near_m <= 0;
}

bool sb_route_write_objects(sb_route_writer *writer) {
    const sb_railway *railway = writer->railway;
    placer p = {.writer = writer,
                .railway = railway,
                .files = SB_NEW(writer->arena, const char *, railway->kinds.count),
                .starts.spacing_m = writer->route.block_m,
                .defined.arena = writer->arena};
    bool *is_put = SB_NEW(writer->arena, bool, railway->kinds.count);
    SB_EACH (const sb_route_block, block, writer->route.blocks)
        SB_PUSH(writer->arena, &p.starts.points, block->start);
    SB_EACH (const sb_railway_object, object, railway->objects) {
        if (!is_kept(&p, object))
            continue;
        if (!is_put[object->kind] && !put_kind(&p, object->kind))
            return false;
        is_put[object->kind] = true;
        if (p.files[object->kind])
            place_object(&p, object);
    }
    if (!p.counts[0]) // OpenBVE lists only a route that names an object which exists
        sb_route_define(writer, "Structure.FreeObj", 0,
                        sb_bve_put_file(&writer->output, "", "nothing", "csv",
                                        sb_bve_print_csv(&writer->output, &(sb_bve_pieces){0}, (sb_bve_csv_style){0})));
    return true;
}
