#include "formats/openbve/route/sounds.h"

#include "builder/formula_build.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/blocks.h"
#include "formats/openbve/route/commands.h"

#define LINESIDE_RADIUS_M 15
#define ANNOUNCEMENT_RADIUS_M 30
#define TRIGGER_M 10.0 // so a rider that is put down further on does not set it off

static uint32_t sound_of(sb_route *route, const sb_route_statement *s, uint32_t argument) {
    const char *path = sb_route_file(route, s, argument, route->in_sounds, "sound");
    return path ? sb_import_sound(route->importer, path, s->where) : SB_NONE;
}

static void add_emitter(sb_builder *builder, uint32_t node, uint32_t sound, float radius_m, uint32_t group) {
    sb_emitter emitter = {.node = node,
                          .sound = sound,
                          .radius_m = radius_m,
                          .volume = 1,
                          .pitch = 1,
                          .group = group,
                          .state = group == SB_NONE ? SB_NONE : 1};
    SB_PUSH(builder->arena, &builder->asset.emitters, emitter);
}

static const char *name_of(const sb_route *route, uint32_t sound) {
    return sb_bve_object_name(route->arena, route->importer->scene->sounds.at[sound].name);
}

static void add_lineside_sound(sb_route *route, const sb_route_statement *s) {
    uint32_t sound = sound_of(route, s, 0);
    if (sound == SB_NONE)
        return;
    sb_builder builder = sb_builder_begin(route->importer->scene, name_of(route, sound));
    add_emitter(&builder, sb_add_node(&builder, builder.asset.name, SB_NONE), sound, LINESIDE_RADIUS_M, SB_NONE);
    sb_route_item item = {
        .asset = sb_builder_finish(&builder), .structure = SB_STRUCTURE_UNSEEN, .position_m = s->position_m};
    item.pose.x = sb_route_length(route, s, 1, 0);
    item.pose.y = sb_route_length(route, s, 2, 0);
    sb_route_place(route, 0, item, s->where);
}

// The command's variant is the argument that names the sound; a rail comes before it.
static void add_announcement(sb_route *route, const sb_route_statement *s) {
    sb_arena *arena = route->importer->scene->arena;
    uint32_t sound = sound_of(route, s, (uint32_t)s->command->variant);
    if (sound == SB_NONE || (s->command->variant && sb_route_integer(route, s, 0, 0) != 0))
        return;
    while (route->announcements.count <= sound)
        SB_PUSH(route->arena, &route->announcements, (sb_curve){0});
    sb_curve *due = &route->announcements.at[sound];
    if (!due->keys.count)
        SB_PUSH(arena, &due->keys, (sb_key){.x = s->position_m, .y = 0});
    if (due->keys.count > 1 && SB_LAST(due->keys).x >= s->position_m)
        due->keys.count--;
    else
        SB_PUSH(arena, &due->keys, (sb_key){.x = s->position_m, .y = 1});
    SB_PUSH(arena, &due->keys, (sb_key){.x = s->position_m + TRIGGER_M, .y = 0});
}

void sb_route_add_announcements(const sb_route *route, sb_builder *builder) {
    sb_arena *arena = builder->arena;
    const sb_line *line = &builder->asset.line;
    for (uint32_t sound = 0; sound < route->announcements.count; sound++) {
        if (!route->announcements.at[sound].keys.count)
            continue;
        uint32_t node = sb_add_node(builder, name_of(route, sound), line->viewer_node);
        uint32_t curve = SB_PUSH(arena, &builder->asset.curves, route->announcements.at[sound]);
        uint32_t group = SB_PUSH(arena, &builder->asset.groups, (sb_group){.state_count = 2});
        sb_formula due = sb_formula_curve(arena, curve, sb_formula_signal(arena, line->viewer_position));
        sb_add_driver(builder, node, SB_CHANNEL_STATE, (sb_vec3){0}, due);
        SB_LAST(builder->asset.drivers).group = group;
        add_emitter(builder, node, sound, ANNOUNCEMENT_RADIUS_M, group);
    }
}

const sb_route_command sb_route_sound_commands[] = {
    {"Track.Doppler", add_lineside_sound},
    {"Track.DopplerAll", add_lineside_sound},
    {"Track.Announce", add_announcement, 0},
    {"Track.AnnounceAll", add_announcement, 0},
    {"Track.RailAnnounce", add_announcement, 1},
    {"Track.RailAnnounceAll", add_announcement, 1},
    {0},
};
