#include "formats/maszyna/scenery_write/scenery_write.h"

#include "formats/maszyna/scenery_write/writer.h"
#include "formats/maszyna/trainset/trainset.h"
#include "formats/maszyna/write/folders.h"
#include "formats/railway/pieces.h"
#include "formats/spelling.h"

#define REGION_M 249000.0 // tracks that are further from the origin along x or z do not join
#define SPARE_TRACK_M 25.0

void sb_mz_put_point(const sb_mz_world *world, sb_writer *out, sb_vec3 point) {
    sb_vec3 v = sb_sub(point, world->origin);
    sb_put_u8(out, ' ');
    sb_put_vector(out, (sb_vec3){rint(v.x * 1e5) / 1e5, rint(v.y * 1e5) / 1e5, rint(v.z * 1e5) / 1e5}, " ");
}

// ---- Where it goes

// Outside a folder `scenery`, a build's output folder stands for the installation, and a single file's own folder does.
static void find_folders(sb_mz_world *w, sb_exporter *exporter) {
    sb_arena *arena = w->arena;
    const char *folder = sb_path_folder(arena, sb_path_normal(arena, exporter->path)),
               *name = sb_path_name(exporter->path);
    bool in_scenery = sb_str_is_nocase(sb_str_of(sb_path_name(folder)), "scenery") ||
                      (exporter->place && sb_str_is_nocase(sb_str_of(sb_path_name(exporter->place)), "scenery"));
    const char *below = in_scenery || exporter->place || !sb_path_stays_inside(exporter->path) ? "" : folder;
    const char *stem = sb_path_join(arena, below, sb_str_copy(arena, sb_path_stem(sb_export_namesake(exporter))));
    w->root = exporter->root = in_scenery ? "../" : sb_mz_way_up(arena, below);
    w->title = sb_str_lower(arena, sb_str_of(sb_distinct_name(arena, sb_str_of(sb_str_lower(arena, sb_str_of(stem))))));
    exporter->own_folder = sb_sprintf(arena, "%stextures/%s", w->root, w->title);
    if (!in_scenery || strcmp(name, sb_str_lower(arena, sb_str_of(name))) != 0)
        sb_warn(exporter->diags, SB_DIAG_BAD_PATH, sb_in_file(exporter->path),
                "the simulator finds this only as 'scenery/%s', beside its 'models' and 'textures'",
                sb_str_lower(arena, sb_str_of(name)));
}

static void keep_within_region(sb_mz_world *w) {
    sb_box box = SB_BOX_EMPTY;
    SB_EACH (const sb_traffic_segment, segment, w->railway->network.segments)
        for (int i = 0; i < 2; i++)
            sb_box_add(&box, segment->course.ends[i]);
    if (sb_box_is_empty(&box) || fmax(fmax(-box.min.x, box.max.x), fmax(-box.min.z, box.max.z)) < REGION_M)
        return;
    w->origin = (sb_vec3){rint((box.min.x + box.max.x) / 2), 0, rint((box.min.z + box.max.z) / 2)};
    bool fits = fmax(box.max.x - box.min.x, box.max.z - box.min.z) < 2 * REGION_M;
    SB_RAILWAY_LOSE(w->railway, fits ? SB_DIAG_APPROXIMATED : SB_DIAG_DROPPED, w->railway->site.name, "region",
                    "MaSzyna's world ends 250 km from its origin, so all is moved to lie round that%s",
                    fits ? "" : "; tracks that are still beyond do not join");
}

// ---- The train

static bool put_train(const sb_mz_world *w, const sb_formation *train, sb_writer *out) {
    const sb_railway *railway = w->railway;
    if (!w->start_track)
        return true;
    if (!train->vehicles.count) {
        sb_print(out, "// A train stands at the start with: trainset none %s ", w->start_track);
        sb_put_decimals(out, &w->start_offset_m, 1, "");
        sb_put_text(out, " 0.1\r\n");
        sb_note(railway->exporter->diags, SB_DIAG_USAGE, sb_in_file(railway->exporter->path),
                "it has no train to drive; %s",
                railway->block_m > 0 ? "a route gets one with --option train=FOLDER"
                                     : "its last line says where to put one");
        return true;
    }
    sb_mz_trainset_place place = {
        .root = w->root,
        .folder = sb_sprintf(w->arena, "simbake/%s", w->title),
        .name = w->title,
        .track = w->start_track,
        .offset_m = w->start_offset_m,
        .gauge_m = railway->network.segments.at[railway->way.at[0].entry / 2].width_m,
    };
    return sb_mz_write_trainset(railway->exporter, train, &place, out);
}

// ---- The whole

static void report_the_rest(const sb_railway *railway) {
    const sb_line *line = &railway->line;
    if (line->backgrounds.count || line->fogs.count)
        SB_RAILWAY_LOSE(railway, SB_DIAG_DROPPED, railway->site.name, "surroundings",
                        "MaSzyna has its own sky, light and fog; the line's are left out");
    if (line->stations.count)
        SB_RAILWAY_LOSE(railway, SB_DIAG_DROPPED, railway->site.name, "timetable",
                        "its stops are marked, but there is no timetable, and no station holds its signal");
}

static void put_head(const sb_mz_world *w, sb_writer *out) {
    unsigned minutes = (unsigned)(fmod(sb_railway_clock(w->railway), SB_DAY_S) / 60);
    sb_print(out, "//$n %s\r\n//$d Converted by simbake.\r\n",
             sb_plain_name(w->arena, sb_str_of(w->railway->site.name)));
    sb_print(out, "time %02u:%02u endtime\r\n", minutes / 60, minutes % 60);
}

bool sb_mz_write_world(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    sb_railway railway;
    sb_formation train;
    if (!sb_railway_find(exporter, &railway) || !sb_railway_find_train(&railway, &train))
        return false;
    if (railway.way.count)
        sb_way_lead_in(&railway, train.vehicles.count  ? train.length_m + SPARE_TRACK_M
                                 : railway.block_m > 0 ? SB_ROOM_FOR_A_TRAIN_M
                                                       : 0);
    if (!sb_cut_into_pieces(&railway))
        return false;

    sb_mz_world w = {&railway,
                     arena,
                     .train_m = train.length_m,
                     .cars = train.vehicles.count,
                     .models.arena = arena,
                     .tracks.arena = arena,
                     .logic.arena = arena};
    w.steps = SB_NEW(arena, sb_mz_step, railway.way.count);
    find_folders(&w, exporter);
    keep_within_region(&w);
    sb_mz_actors actors = {0};
    if (!sb_mz_place_models(&w, &actors))
        return false;
    sb_mz_add_signalling(&w, &actors);
    sb_mz_write_rules(&w);
    sb_mz_write_tracks(&w);
    report_the_rest(&railway);

    sb_writer out = {.arena = arena};
    put_head(&w, &out);
    const sb_writer *parts[] = {&w.tracks, &w.models, &w.logic};
    for (size_t i = 0; i < SB_COUNT(parts); i++) {
        sb_put_text(&out, parts[i]->bytes.count ? "\r\n" : "");
        sb_put_str(&out, sb_str_of_bytes(parts[i]->bytes));
    }
    sb_put_text(&out, "\r\nFirstInit\r\n\r\n");
    if (!put_train(&w, &train, &out))
        return false;
    sb_export_main(exporter, out.bytes);
    return true;
}
