// The commands for what surrounds the line: backgrounds, fog, light, sounds and markers.
#include "formats/openbve/route/commands.h"

static void leave_out(sb_route *route, const sb_route_statement *s) {
    sb_note(route->diags, SB_DIAG_UNSUPPORTED, sb_in_file(route->path), "%s is left out", s->command->name);
}

static void find_sound(sb_route *route, const sb_route_statement *s) {
    if (sb_route_file(route, s, (uint32_t)s->command->variant, route->in_sounds, "sound"))
        leave_out(route, s);
}

static void find_image(sb_route *route, const sb_route_statement *s) {
    if (sb_route_file(route, s, 0, route->in_objects, "image"))
        leave_out(route, s);
}

const sb_route_command sb_route_surroundings[] = {
    {"Texture.Background", find_image, .indexed = true},
    {"Texture.Background.X"},
    {"Texture.Background.Aspect"},
    {"Structure.Back", find_image, .indexed = true},
    {"Structure.Back.X"},
    {"Structure.Back.Aspect"},
    {"Structure.Background", find_image, .indexed = true},
    {"Structure.Background.X"},
    {"Structure.Background.Aspect"},
    {"Structure.DynamicLight", leave_out, .indexed = true},
    {"Options.ObjectVisibility"},
    {"Options.FogBehavior"},
    {"Route.AmbientLight", leave_out},
    {"Route.DirectionalLight", leave_out},
    {"Route.LightDirection", leave_out},
    {"Route.DynamicLight", leave_out},
    {"Track.AmbientLight", leave_out},
    {"Track.DirectionalLight", leave_out},
    {"Track.LightDirection", leave_out},
    {"Track.DynamicLight", leave_out},
    {"Track.Back"},
    {"Track.Background"},
    {"Track.Fog", leave_out},
    {"Track.Brightness"},
    {"Track.PointOfInterest", leave_out},
    {"Track.Poi", leave_out},
    {"Track.Marker", find_image},
    {"Track.TextMarker", leave_out, .free_text = true},
    {"Track.Announce", find_sound},
    {"Track.AnnounceAll", find_sound},
    {"Track.RailAnnounce", find_sound, 1},
    {"Track.RailAnnounceAll", find_sound, 1},
    {"Track.Doppler", find_sound},
    {"Track.DopplerAll", find_sound},
    {"Track.MicSound"},
    {0},
};
