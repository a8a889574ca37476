// The commands for what surrounds the line: backgrounds, fog, light and viewpoints.
#include "formats/openbve/route/surroundings.h"

#include "base/path.h"
#include "base/unicode.h"
#include "formats/openbve/common/paths.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/blocks.h"
#include "formats/openbve/route/commands.h"
#include "image/image.h"
#include "io/xml.h"

#define USUAL_REPEATS 6
#define USUAL_LIGHT 178
#define USUAL_SUN_HEIGHT_DEG 60
#define USUAL_SUN_BEARING_DEG (-26.57)
#define USUAL_FOG 128
#define NO_FOG_START_M 800 // beyond the view distance, so that fog can thin out towards it
#define NO_FOG_END_M 1600
#define VIEW_FOV_RAD (45 * SB_DEGREE)

static sb_arena *scene_arena(const sb_route *route) {
    return route->importer->scene->arena;
}

// Where a change takes effect: at the start of the open block, or of everything before the track has begun.
static double present_position(const sb_route *route) {
    return route->blocks.count > 1 ? sb_route_block_start(route, route->blocks.count - 1) : 0;
}

static void read_color(const sb_route *route, const sb_route_statement *s, uint32_t first, double usual,
                       float color[3]) {
    for (uint32_t i = 0; i < 3; i++)
        color[i] = (float)sb_clamp(sb_route_number(route, s, first + i, usual) / 255, 0, 1);
}

// ---- Backgrounds

static sb_route_background *background_numbered(sb_route *route, int32_t index) {
    sb_route_slot slot = {.list = SB_ROUTE_BACKGROUNDS, .index = index};
    uint32_t *number = sb_map_slot(&route->defined, SB_KEY(slot));
    if (*number == SB_NONE)
        *number = SB_PUSH(route->arena, &route->backgrounds,
                          (sb_route_background){.image = SB_NONE, .repeats = USUAL_REPEATS});
    return &route->backgrounds.at[*number];
}

// A dynamic background lists pictures for the times of day.
static const char *first_picture_of(const sb_route *route, const char *path, sb_location where) {
    sb_bytes bytes;
    if (!sb_files_read(route->importer->files, route->arena, path, &bytes, route->diags, SB_WARNING, where))
        return NULL;
    const sb_xml *root = sb_xml_parse(route->arena, path, bytes, (sb_xml_options){.warn_only = true}, route->diags);
    const sb_xml *texture = sb_xml_child(sb_xml_child(root, "Background"), "Texture");
    const char *picture = texture ? sb_bve_find(route->importer, path, sb_str_of(texture->text)) : NULL;
    sb_warn(route->diags, SB_DIAG_UNSUPPORTED, where, "'%s' is a dynamic background; %s", sb_path_name(path),
            picture ? "only its first picture is shown" : "it is left out");
    return picture;
}

static void define_background(sb_route *route, const sb_route_statement *s) {
    const char *path = sb_route_file(route, s, 0, route->in_objects, "background");
    if (path && sb_has_extension(path, "xml"))
        path = first_picture_of(route, path, s->where);
    uint32_t image = path ? sb_import_image(route->importer, path, (sb_image){0}, s->where) : SB_NONE;
    if (image != SB_NONE)
        background_numbered(route, s->indices[0])->image = image;
}

static void set_repeats(sb_route *route, const sb_route_statement *s) {
    int32_t repeats = sb_route_integer(route, s, 0, USUAL_REPEATS);
    if (repeats > 0)
        background_numbered(route, s->indices[0])->repeats = repeats;
    else
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, s->where, "a background repeats at least once; this is ignored");
}

static void set_aspect(sb_route *route, const sb_route_statement *s) {
    background_numbered(route, s->indices[0])->keeps_aspect = sb_route_integer(route, s, 0, 0) == 1;
}

// A quarter of the picture lies below the horizon.
static sb_line_background shown_from(const sb_route *route, const sb_route_background *b, double position_m) {
    sb_image_info info;
    double height = 0.5;
    if (b->keeps_aspect && !sb_image_inspect(route->importer->scene->images.at[b->image].data, &info))
        height = 2 * SB_PI * info.height / ((double)info.width * b->repeats);
    return (sb_line_background){.position_m = position_m,
                                .background = {.image = b->image,
                                               .repeats = (float)b->repeats,
                                               .bottom = (float)(-height / 4),
                                               .top = (float)(3 * height / 4)}};
}

static void choose_background(sb_route *route, const sb_route_statement *s) {
    int32_t index = sb_route_integer(route, s, 0, 0);
    const sb_route_background *b = background_numbered(route, index);
    if (b->image == SB_NONE)
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, s->where, "the route has no background %d; the last one stays",
                     index);
    else
        SB_PUSH(scene_arena(route), &route->line.backgrounds, shown_from(route, b, present_position(route)));
}

void sb_route_end_surroundings(sb_route *route) {
    const sb_route_background *first = background_numbered(route, 0);
    sb_line *line = &route->line;
    if (first->image == SB_NONE || (line->backgrounds.count && line->backgrounds.at[0].position_m == 0))
        return;
    SB_PUSH(scene_arena(route), &line->backgrounds, (sb_line_background){0});
    memmove(line->backgrounds.at + 1, line->backgrounds.at,
            (line->backgrounds.count - 1) * sizeof *line->backgrounds.at);
    line->backgrounds.at[0] = shown_from(route, first, 0);
}

// ---- Light

// The entry that holds from the present position on, to be changed.
static sb_light *present_light(sb_route *route) {
    sb_line_light entry = {.position_m = present_position(route), .light = SB_LAST(route->line.lights).light};
    if (entry.position_m != SB_LAST(route->line.lights).position_m)
        SB_PUSH(scene_arena(route), &route->line.lights, entry);
    return &SB_LAST(route->line.lights).light;
}

// The angles are those of the way that the light travels.
static void aim_light(sb_light *light, double down_deg, double bearing_deg) {
    double down = down_deg * SB_DEGREE, bearing = bearing_deg * SB_DEGREE;
    sb_vec3_store(light->to_sun,
                  sb_bve_flip((sb_vec3){-cos(down) * sin(bearing), sin(down), -cos(down) * cos(bearing)}));
}

void sb_route_begin_surroundings(sb_route *route) {
    const float usual = USUAL_LIGHT / 255.0F;
    sb_line_light entry = {.light = {.ambient = {usual, usual, usual}, .sun = {usual, usual, usual}}};
    aim_light(&entry.light, USUAL_SUN_HEIGHT_DEG, USUAL_SUN_BEARING_DEG);
    SB_PUSH(scene_arena(route), &route->line.lights, entry);
}

static void set_ambient_light(sb_route *route, const sb_route_statement *s) {
    read_color(route, s, 0, USUAL_LIGHT, present_light(route)->ambient);
}

static void set_sunlight(sb_route *route, const sb_route_statement *s) {
    read_color(route, s, 0, USUAL_LIGHT, present_light(route)->sun);
}

static void set_light_direction(sb_route *route, const sb_route_statement *s) {
    double down_deg = sb_route_number(route, s, 0, USUAL_SUN_HEIGHT_DEG);
    aim_light(present_light(route), down_deg, sb_route_number(route, s, 1, USUAL_SUN_BEARING_DEG));
}

// ---- Fog and visibility

static void set_fog_behavior(sb_route *route, const sb_route_statement *s) {
    route->gradual_fog = sb_route_integer(route, s, 0, 0) == 1;
}

static void push_fog(sb_route *route, double position_m, sb_fog fog) {
    sb_line *line = &route->line;
    while (line->fogs.count && SB_LAST(line->fogs).position_m >= position_m)
        line->fogs.count--;
    SB_PUSH(scene_arena(route), &line->fogs, (sb_line_fog){.position_m = position_m, .fog = fog});
}

// Fog changes over the block that sets it, or else all the way from the command before.
static void set_fog(sb_route *route, const sb_route_statement *s) {
    sb_fog fog = {.start_m = (float)sb_route_number(route, s, 0, 0)};
    fog.end_m = (float)sb_route_number(route, s, 1, 0);
    read_color(route, s, 2, USUAL_FOG, fog.color);
    sb_fog clear = fog;
    clear.start_m = NO_FOG_START_M;
    clear.end_m = NO_FOG_END_M;
    double position_m = present_position(route);
    bool over_one_block = !route->gradual_fog && position_m > 0;
    if (!route->line.fogs.count)
        push_fog(route, 0, clear);
    if (over_one_block && SB_LAST(route->line.fogs).position_m < position_m)
        push_fog(route, position_m, SB_LAST(route->line.fogs).fog);
    push_fog(route, position_m + (over_one_block ? route->block_m : 0), fog.start_m < fog.end_m ? fog : clear);
}

static void set_visibility(sb_route *route, const sb_route_statement *s) {
    route->visibility = (sb_route_visibility)sb_clamp(sb_route_integer(route, s, 0, 0), 0, SB_SEEN_BY_DISTANCE);
}

// ---- Viewpoints

static void add_viewpoint(sb_route *route, const sb_route_statement *s) {
    sb_str text = sb_route_text(s, 6);
    const char *name =
        text.size ? sb_utf8_repair(route->arena, text) : sb_sprintf(route->arena, "point%u", ++route->viewpoints);
    sb_builder builder = sb_builder_begin(route->importer->scene, name);
    uint32_t node = sb_add_node(&builder, name, SB_NONE);
    builder.asset.nodes.at[node].rest = (sb_affine){.x = {-1, 0, 0}, .y = {0, 1, 0}, .z = {0, 0, -1}};
    SB_PUSH(builder.arena, &builder.asset.views,
            (sb_view){.name = builder.asset.name, .node = node, .fov_y_rad = VIEW_FOV_RAD});
    int32_t rail = sb_route_integer(route, s, 0, 0);
    sb_route_item item = {.asset = sb_builder_finish(&builder),
                          .structure = SB_STRUCTURE_UNSEEN,
                          .position_m = s->position_m,
                          .pose = sb_route_pose_from(route, s, 1)};
    sb_route_place(route, rail, item, s->where);
}

// ---- What is left out

static void leave_out(sb_route *route, const sb_route_statement *s) {
    sb_note(route->diags, SB_DIAG_UNSUPPORTED, sb_in_file(route->path), "%s is left out", s->command->name);
}

static void leave_out_marker(sb_route *route, const sb_route_statement *s) {
    if (sb_route_file(route, s, 0, route->in_objects, "marker"))
        leave_out(route, s);
}

static void leave_out_dynamic_light(sb_route *route, const sb_route_statement *s) {
    if (sb_route_file(route, s, 0, sb_route_either_folder(route, s), "dynamic light"))
        leave_out(route, s);
}

const sb_route_command sb_route_surroundings[] = {
    {"Texture.Background", define_background, .indexed = true},
    {"Texture.Background.X", set_repeats, .indexed = true},
    {"Texture.Background.Aspect", set_aspect, .indexed = true},
    {"Structure.Back", define_background, .indexed = true},
    {"Structure.Back.X", set_repeats, .indexed = true},
    {"Structure.Back.Aspect", set_aspect, .indexed = true},
    {"Structure.Background", define_background, .indexed = true},
    {"Structure.Background.X", set_repeats, .indexed = true},
    {"Structure.Background.Aspect", set_aspect, .indexed = true},
    {"Track.Back", choose_background},
    {"Track.Background", choose_background},
    {"Route.AmbientLight", set_ambient_light},
    {"Track.AmbientLight", set_ambient_light},
    {"Route.DirectionalLight", set_sunlight},
    {"Track.DirectionalLight", set_sunlight},
    {"Route.LightDirection", set_light_direction},
    {"Track.LightDirection", set_light_direction},
    {"Options.FogBehavior", set_fog_behavior},
    {"Track.Fog", set_fog},
    {"Options.ObjectVisibility", set_visibility},
    {"Track.PointOfInterest", add_viewpoint},
    {"Track.Poi", add_viewpoint},
    {"Track.MicSound", leave_out},
    {"Track.Marker", leave_out_marker},
    {"Track.TextMarker", leave_out, .free_text = true},
    {"Track.Brightness", leave_out},
    {"Route.DynamicLight", leave_out_dynamic_light},
    {"Structure.DynamicLight", leave_out_dynamic_light, .indexed = true},
    {"Track.DynamicLight", leave_out},
    {0},
};
