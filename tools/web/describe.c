// What the page builds its controls from, as JSON. The type Description in page/core.js mirrors it.
#include "io/json_write.h"
#include "play/input_groups.h"
#include "play/inspect.h"
#include "simplay/framing.h"
#include "web/web.h"

static void put_input(sb_json *json, const sb_input *input) {
    static const char *const controls[] = {[SB_CONTROL_SLIDER] = "slider",
                                           [SB_CONTROL_STEPS] = "steps",
                                           [SB_CONTROL_TOGGLE] = "toggle",
                                           [SB_CONTROL_BUTTON] = "button"};
    sb_json_object(json, NULL);
    sb_json_string(json, "name", input->name);
    sb_json_string(json, "unit", input->unit);
    sb_json_string(json, "control", controls[input->control]);
    sb_json_number(json, "min", input->min);
    sb_json_number(json, "max", input->max);
    sb_json_end_object(json);
}

static void put_groups(sb_json *json, const sb_model *model) {
    sb_input_groups groups = sb_group_inputs(json->out->arena, model);
    sb_json_array(json, "groups");
    SB_EACH (const sb_input_group, group, groups) {
        sb_json_object(json, NULL);
        sb_json_string(json, "title", group->title);
        sb_json_bool(json, "folded", group->folded);
        sb_json_array(json, "inputs");
        SB_EACH (const sb_input, input, group->inputs)
            put_input(json, input);
        sb_json_end_array(json);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void put_stations(sb_json *json, const sb_model *model) {
    sb_json_array(json, "stations");
    sb_halt station;
    for (uint32_t i = 0; sb_inspect_station(model, i, &station); i++)
        sb_json_string(json, NULL, station.name);
    sb_json_end_array(json);
}

static void put_assets(sb_json *json, const sb_package *package) {
    sb_json_array(json, "assets");
    for (uint32_t i = 0; i < sb_package_asset_count(package); i++)
        sb_json_string(json, NULL, sb_package_asset_name(package, i));
    sb_json_end_array(json);
}

EXPORT(const char *, describe, (void)) {
    const playback *s = playing();
    sb_writer out = {.arena = new_reply()};
    sb_json json = {.out = &out};
    sb_json_object(&json, NULL);
    sb_json_string(&json, "name", playback_name(s));
    sb_json_string(&json, "darkness", s->darkness_name);
    sb_json_bool(&json, "hasSeats", take_seat(&(camera){0}, s->model, 0));
    sb_json_bool(&json, "hasSound", sb_model_sound(s->model, 0));
    put_assets(&json, s->package);
    put_stations(&json, s->model);
    put_groups(&json, s->model);
    sb_json_end_object(&json);
    return sb_writer_text(&out);
}

EXPORT(bool, search_finds, (const char *search, const char *title, const char *name)) {
    return sb_search_finds(search, title, name);
}
