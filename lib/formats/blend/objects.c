// What an object is: its look, its colour and the rest of its element in the description.
#include "formats/blend/blend.h"

#include "formats/format.h"

enum { NOT_RENDERED = 4, INSTANCES_OTHERWISE = 8 | 16 | 512 };
enum { DYNAMIC = 1, ACTOR = 4 }; // Object.gameflag

static void report_losses(sb_blend *blend, sb_sdna_record object) {
    int64_t type = sb_record_integer(object, "type");
    if (type >= SB_BLEND_CURVE && type <= SB_BLEND_METABALL && type != SB_BLEND_TEXT)
        sb_blend_report(blend, object, "is a curve, surface or metaball; as in the game engine, it is not drawn");
    if (sb_record_integer(object, "gameflag") & DYNAMIC)
        sb_blend_report(blend, object, "is a dynamic body; without physics only its bricks move it");
    if (sb_record_integer(object, "transflag") & INSTANCES_OTHERWISE)
        sb_blend_report(blend, object,
                        "is repeated along frames, vertices or faces; as in the game engine, the copies are left out");
    if (sb_record_list(object, "lodlevels").count > 1)
        sb_blend_report(blend, object, "has levels of detail; only the nearest is kept");
    if (sb_record_list(object, "constraints").count)
        sb_blend_report(blend, object, "has constraints, which are not applied");
    if (type != SB_BLEND_MESH && sb_record_list(object, "modifiers").count)
        sb_blend_report(blend, object, "has modifiers, which are applied only to meshes");
}

static void describe_color(sb_blend *blend, sb_sdna_record record, sb_sdna_record mesh, sb_xml *element) {
    sb_sdna_record material = sb_blend_animated_material(blend, record, mesh);
    if (!material.type && mesh.type && sb_blend_plays_material(blend, record))
        sb_blend_report(blend, record,
                        "plays curves for a material's colour, which need one material without an image");
    bool is_text = sb_record_integer(record, "type") == SB_BLEND_TEXT;
    if (!material.type && !is_text && !sb_blend_shows_color(blend, record, mesh)) {
        if (sb_xml_get(element, "action") || sb_record_list(record, "actuators").count)
            sb_element_set(blend->arena, element, "tint", "false");
        return;
    }
    static const char *const channels[] = {"r", "g", "b"};
    double color[] = {0, 0, 0, material.type ? 1 : sb_clamp(sb_record_number_at(record, "col", 3), 0, 1)};
    for (uint32_t i = 0; i < SB_COUNT(channels); i++)
        color[i] = sb_blend_shade(blend, material.type ? sb_record_number(material, channels[i])
                                                       : sb_record_number_at(record, "col", i));
    sb_element_set_numbers(blend->arena, element, "color", color, SB_COUNT(color));
}

static void describe_look(sb_blend *blend, const sb_blend_object *object, sb_xml *element) {
    sb_sdna_record record = object->record;
    int64_t type = sb_record_integer(record, "type");
    sb_sdna_record mesh = type == SB_BLEND_MESH ? sb_blend_follow(blend, record, "data", "Mesh") : (sb_sdna_record){0};
    sb_element_set(blend->arena, element, "asset", sb_blend_look(blend, object, mesh));
    sb_blend_describe_shapes(blend, mesh, element);
    sb_blend_describe_skin(blend, object, element);
    if (type == SB_BLEND_CAMERA)
        sb_blend_describe_camera(blend, record, element);
    if (type == SB_BLEND_LAMP && blend->scenes.at[object->scene].is_main)
        sb_blend_describe_lamp(blend, record, element);
    const char *action =
        sb_blend_action(blend, sb_blend_follow(blend, sb_record_part(record, "adt"), "action", "bAction"));
    if (!action)
        action = sb_blend_action(
            blend, sb_blend_follow(blend, sb_record_part(sb_record_part(mesh, "key"), "adt"), "action", "bAction"));
    sb_element_set(blend->arena, element, "action", action);
    describe_color(blend, record, mesh, element);
    sb_element_set(blend->arena, element, "visible",
                   sb_record_integer(record, "restrictflag") & NOT_RENDERED ? "false" : NULL);
}

static void describe_object(sb_blend *blend, uint32_t index, sb_xml *element) {
    sb_arena *arena = blend->arena;
    const sb_blend_object *object = &blend->objects.at[index];
    sb_sdna_record record = object->record;
    if (object->is_template && object->parent == SB_NONE) {
        sb_element_set(arena, element, "template", "true");
        sb_element_set(arena, element, "copies", sb_option_get(blend->importer->options, "copies"));
    }
    describe_look(blend, object, element);
    sb_blend_describe_place(blend, object, element);
    uint32_t states =
        (uint32_t)sb_record_integer(record, sb_record_integer(record, "init_state") ? "init_state" : "state");
    if (states > 1)
        sb_element_set_states(arena, element, "states", states);
    sb_element_set(arena, element, "actor", sb_record_integer(record, "gameflag") & ACTOR ? "true" : NULL);
    sb_element_set(arena, element, "address",
                   strcmp(object->name, sb_blend_name(record)) ? sb_blend_name(record) : NULL);
    report_losses(blend, record);
    sb_blend_describe_logic(blend, index, element);
    if (sb_record_integer(record, "type") == SB_BLEND_TEXT)
        sb_blend_describe_text(blend, record, element);
}

void sb_blend_describe_object(sb_blend *blend, uint32_t index, sb_xml *holder) {
    const sb_blend_object *object = &blend->objects.at[index];
    sb_xml element = sb_element("object", sb_record_place(object->record));
    sb_element_set(blend->arena, &element, "name", object->name);
    if (object->bone_depth)
        sb_blend_describe_bone(blend, object, &element);
    else
        describe_object(blend, index, &element);
    SB_EACH (const uint32_t, child, object->children)
        sb_blend_describe_object(blend, *child, &element);
    SB_PUSH(blend->arena, &holder->children, element);
}
