// The commands of Options, Route and Train: what holds for the whole route.
#include "formats/openbve/route/commands.h"

#define SMALLEST_SETTING 1e-6

// Leaves `setting` as it is, after a warning, unless `value` is positive.
static void set_positive(const sb_route *route, const sb_route_statement *s, double *setting, double value) {
    if (value >= SMALLEST_SETTING)
        *setting = value;
    else
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, s->where, "%s must be positive; it is ignored", s->command->name);
}

static void set_units(sb_route *route, const sb_route_statement *s) {
    route->units_m.count = 0;
    for (uint32_t i = 0; i < SB_MAX(s->arguments.count, 1); i++) {
        double unit_m = 1;
        set_positive(route, s, &unit_m, sb_route_number(route, s, i, 1));
        SB_PUSH(route->arena, &route->units_m, unit_m);
    }
}

static void set_speed_unit(sb_route *route, const sb_route_statement *s) {
    set_positive(route, s, &route->speed_unit_m_s, sb_route_number(route, s, 0, 1) * SB_KM_H);
}

static void set_block_length(sb_route *route, const sb_route_statement *s) {
    set_positive(route, s, &route->block_m, sb_route_length(route, s, 0, route->block_m));
}

static void set_gauge(sb_route *route, const sb_route_statement *s) {
    set_positive(route, s, &route->gauge_m, sb_route_number(route, s, 0, route->gauge_m * 1000) / 1000);
}

static void set_direction(sb_route *route, const sb_route_statement *s) {
    double x = sb_route_number(route, s, 0, 0), z = sb_route_number(route, s, 1, 1);
    route->first_heading_rad = atan2(x, z);
}

static void set_cant_behavior(sb_route *route, const sb_route_statement *s) {
    route->signed_cant = sb_route_integer(route, s, 0, 0) == 1;
}

static void set_section_behavior(sb_route *route, const sb_route_statement *s) {
    route->value_based_sections = sb_route_integer(route, s, 0, 0) == 1;
}

static void set_hacks(sb_route *route, const sb_route_statement *s) {
    route->hacks->value = sb_route_integer(route, s, 0, 1) ? "on" : "off";
}

static void set_start_time(sb_route *route, const sb_route_statement *s) {
    route->start_time_s = sb_route_time(route, s, 0, sb_route_text(s, 0));
}

// Of two entries for one aspect, the later holds.
static void set_aspect_limit(sb_route *route, const sb_route_statement *s) {
    double speed_m_s = fmax(sb_route_number(route, s, 0, 0), 0) * route->speed_unit_m_s;
    SB_PUSH(route->importer->scene->arena, &route->line.aspect_limits,
            (sb_aspect_limit){.aspect = (uint32_t)s->indices[0], .speed_m_s = speed_m_s});
}

// ---- Files that belong to the route, and that a scene has no use for

static void find_own_file(sb_route *route, const sb_route_statement *s) {
    sb_route_file(route, s, 0, route->path, "file");
}

static void find_scripted_train(sb_route *route, const sb_route_statement *s) {
    if (sb_route_file(route, s, 0, sb_route_either_folder(route, s), "scripted train"))
        sb_warn_once(route->diags, SB_DIAG_UNSUPPORTED, s->where, "the scripted trains of Route.TfoXml are left out");
}

static void find_timetable(sb_route *route, const sb_route_statement *s) {
    sb_route_file(route, s, 0, route->in_objects, "timetable");
}

static void note_reversal(sb_route *route, const sb_route_statement *s) {
    if (sb_route_integer(route, s, 0, 0))
        sb_warn(route->diags, SB_DIAG_UNSUPPORTED, s->where, "the ride goes towards higher positions all the same");
}

const sb_route_command sb_route_settings[] = {
    {"Options.UnitOfLength", set_units},
    {"Options.UnitOfSpeed", set_speed_unit},
    {"Options.BlockLength", set_block_length},
    {"Options.StartingDirection", set_direction},
    {"Options.CantBehavior", set_cant_behavior},
    {"Options.SectionBehavior", set_section_behavior},
    {"Options.EnableBveTsHacks", set_hacks},
    {"Options.EnableHacks", set_hacks},
    {"Options.ReverseDirection", note_reversal},
    {"Route.Gauge", set_gauge},
    {"Train.Gauge", set_gauge},
    {"Route.StartTime", set_start_time},
    {"Route.Signal", set_aspect_limit, .indexed = true},
    {"Route.Image", find_own_file},
    {"Route.LoadingScreen", find_own_file},
    {"Route.Briefing", find_own_file},
    {"Route.TfoXml", find_scripted_train},
    {"Train.Timetable", find_timetable, .indexed = true},
    {"Train.Timetable.Day", find_timetable, .indexed = true},
    {"Train.Timetable.Night", find_timetable, .indexed = true},
    // These concern only the simulator's menus, its physics or its choice of train.
    {"Options.XParser"},
    {"Options.ObjParser"},
    {"Options.CompatibleTransparencyMode"},
    {"Route.Comment", .free_text = true},
    {"Route.Timetable", .free_text = true},
    {"Route.DeveloperId"},
    {"Route.Change"},
    {"Route.DisplaySpeed"},
    {"Route.InitialViewpoint"},
    {"Route.AccelerationDueToGravity"},
    {"Route.Elevation"},
    {"Route.Temperature"},
    {"Route.Pressure"},
    {"Train.Folder", .free_text = true},
    {"Train.File", .free_text = true},
    {"Train.DownloadLocation"},
    {"Train.Run"},
    {"Train.Rail"},
    {"Train.Flange"},
    {"Train.Velocity"},
    {"Train.Acceleration"},
    {"Train.Station"},
    {"Train.Destination"},
    {0},
};
