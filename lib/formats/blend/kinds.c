// Each kind of sensor and actuator in a .blend file, and the element of a brick file that says the same.
#include "formats/blend/blend.h"

#include "formats/bricks/keys.h"

typedef struct brick {
    sb_blend *blend;
    sb_arena *arena;
    uint32_t object;
    sb_sdna_record data;
    sb_xml *element;
} brick;

// How a field of the brick's data becomes an attribute.
typedef enum conversion { TEXT, NUMBER, COUNT, BIT, NOT_BIT, CHOICE, OBJECT, NAME } conversion;

typedef struct attribute {
    const char *name, *field;
    conversion how;
    int64_t bit;
    const char *words; // a choice's words by number; the first is also the default
} attribute;

enum { ANY = -1 };

typedef struct kind {
    int64_t type, subtype; // `subtype` is the `type` field of the brick's data
    const char *tag;       // NULL for a kind that is not supported
    const char *title;     // such a kind's name in a warning
    attribute attributes[9];
    void (*more)(const brick *b);
} kind;

static int64_t integer(const brick *b, const char *field) {
    return sb_record_integer(b->data, field);
}

static void set(const brick *b, const char *name, const char *value) {
    sb_element_set(b->arena, b->element, name, value);
}

static void warn(const brick *b, const char *what) {
    sb_warn(b->blend->diags, SB_DIAG_UNSUPPORTED, b->element->where, "'%.200s': the brick '%.200s' %s",
            sb_blend_name(b->blend->objects.at[b->object].record), sb_xml_get(b->element, "name"), what);
}

// An object that is not in the scene keeps its name, and is reported when the description is built.
static const char *object_name(const brick *b, const char *field) {
    sb_sdna_record record = sb_blend_follow(b->blend, b->data, field, "Object");
    uint32_t object = sb_blend_object_for(b->blend, b->object, record);
    return object == SB_NONE ? sb_blend_name(record) : b->blend->objects.at[object].name;
}

static void convert(const brick *b, const attribute *a) {
    double number = sb_record_number(b->data, a->field);
    switch (a->how) {
    case TEXT: set(b, a->name, sb_record_text(b->data, a->field)); break;
    case NAME: set(b, a->name, sb_blend_name(sb_record_part(b->data, a->field))); break;
    case OBJECT: set(b, a->name, object_name(b, a->field)); break;
    case NUMBER: sb_element_set_number(b->arena, b->element, a->name, number); break;
    case BIT: set(b, a->name, integer(b, a->field) & a->bit ? "true" : NULL); break;
    case NOT_BIT: set(b, a->name, integer(b, a->field) & a->bit ? "false" : NULL); break;
    case COUNT:
        if (number >= 1)
            sb_element_set_number(b->arena, b->element, a->name, (uint32_t)integer(b, a->field));
        break;
    case CHOICE:
        if (!sb_element_set_choice(b->arena, b->element, a->name, a->words, integer(b, a->field)))
            sb_element_set_choice(b->arena, b->element, a->name, a->words, 0);
        break;
    }
}

// ---- Sensors

static const char *key_name(const brick *b, const char *field) {
    for (const sb_key_name *key = sb_key_names; key->name; key++)
        if (key->blender_code == integer(b, field))
            return key->name;
    if (integer(b, field))
        warn(b, sb_sprintf(b->arena, "watches the key %lld, which has no name here", (long long)integer(b, field)));
    return NULL;
}

static void keyboard(const brick *b) {
    const char *first = key_name(b, "qual"), *second = key_name(b, "qual2");
    set(b, "key", integer(b, "type") == 1 ? "any" : key_name(b, "key"));
    if (integer(b, "type") != 1)
        set(b, "with", first && second ? sb_sprintf(b->arena, "%s %s", first, second) : first ? first : second);
    if (*sb_record_text(b->data, "targetName") && *sb_record_text(b->data, "toggleName"))
        warn(b, "does not log what is typed");
}

static void hover_alone(const brick *b) {
    set(b, "alone", "true");
}

static void hover_any(const brick *b) {
    set(b, "any", "true");
}

static void watched_actuator(const brick *b) {
    const char *name = sb_blend_plain_name(b->blend, sb_record_text(b->data, "name"));
    set(b, "actuator", sb_link_name(b->arena, sb_str_of(name)));
}

static void property_range(const brick *b) {
    set(b, "max", integer(b, "type") == 2 ? sb_record_text(b->data, "maxvalue") : NULL);
}

#define MOUSE_BUTTON                                                                                                   \
    {                                                                                                                  \
        { "button", "type", CHOICE, 0, "left left middle left right wheelup wheeldown" }                               \
    }

// clang-format off
static const kind sensors[] = {
    {0, ANY, "always"},
    {1, ANY, NULL, "touch"},
    {2, ANY, "near", NULL, {{"property", "name", TEXT}, {"distance", "dist", NUMBER}, {"reset", "resetdist", NUMBER}}},
    {3, ANY, "keyboard", .more = keyboard},
    {4, ANY, "property", NULL, {{"property", "name", TEXT},
        {"test", "type", CHOICE, 0, "equal unequal between changed equal less greater"}, {"value", "value", TEXT}},
        property_range},
    {5, 1, "mouse", NULL, MOUSE_BUTTON},
    {5, 2, "mouse", NULL, MOUSE_BUTTON},
    {5, 4, "mouse", NULL, MOUSE_BUTTON},
    {5, 5, "mouse", NULL, MOUSE_BUTTON},
    {5, 6, "mouse", NULL, MOUSE_BUTTON},
    {5, 8, "movement"},
    {5, 16, "hover", .more = hover_alone},
    {5, 32, "hover", .more = hover_any},
    {5, ANY, NULL, "mouse"},
    {6, ANY, NULL, "collision"},
    {7, ANY, NULL, "radar"},
    {8, ANY, "random", NULL, {{"seed", "seed", COUNT}}},
    {9, ANY, NULL, "ray"},
    {10, ANY, "message", NULL, {{"subject", "subject", TEXT}}},
    {11, ANY, NULL, "joystick"},
    {12, ANY, "actuator", .more = watched_actuator},
    {13, ANY, "delay", NULL, {{"delay", "delay", COUNT}, {"duration", "duration", COUNT}, {"repeat", "flag", BIT, 1}}},
    {14, ANY, NULL, "armature"},
    {ANY, ANY, NULL, "unknown"},
};
// clang-format on

// ---- Actuators

static void motion(const brick *b) {
    enum { OWN_MOVE = 4, OWN_TURN = 8 };
    static const char *const forces[] = {"forceloc", "forcerot", "linearvelocity", "angularvelocity"};
    sb_vec3 move = sb_blend_vector(b->data, "dloc"), turn = sb_scale(sb_blend_vector(b->data, "drot"), 1 / SB_DEGREE);
    move =
        (sb_vec3){fabs(move.x) < 1e-4 ? 0 : move.x, fabs(move.y) < 1e-4 ? 0 : move.y, fabs(move.z) < 1e-4 ? 0 : move.z};
    turn = sb_scale(turn, sb_blend_is_before(b->data, 255, 1) ? 0.8726646259971648 : 1);
    sb_element_set_vector(b->arena, b->element, "move", move, (sb_vec3){0});
    set(b, "move-axes", sb_length(move) > 0 && !(integer(b, "flag") & OWN_MOVE) ? "world" : NULL);
    sb_element_set_vector(b->arena, b->element, "turn", turn, (sb_vec3){0});
    set(b, "turn-axes", sb_length(turn) > 0 && !(integer(b, "flag") & OWN_TURN) ? "world" : NULL);
    double force = 0;
    for (size_t i = 0; i < SB_COUNT(forces); i++)
        force += sb_length(sb_blend_vector(b->data, forces[i]));
    if (force > 0 || integer(b, "type"))
        warn(b, "only moves and turns; its forces, velocities and jumps need physics");
}

// The ipo actuator of 2.58 and before plays its owner's action.
static void play(const brick *b) {
    enum { FORCE = 1, CHILDREN = 16, PROPERTY_MODE = 6 };
    sb_sdna_record owner = b->blend->objects.at[b->object].record;
    bool own = !sb_record_has(b->data, "act");
    sb_sdna_record action =
        sb_blend_follow(b->blend, own ? sb_record_part(owner, "adt") : b->data, own ? "action" : "act", "bAction");
    set(b, "action", sb_blend_action(b->blend, action));
    set(b, "property", integer(b, "type") == PROPERTY_MODE ? sb_record_text(b->data, "name") : NULL);
    set(b, "frame-property", sb_record_text(b->data, "frameProp"));
    set(b, "continue", integer(b, "end_reset") ? "false" : NULL);
    if (integer(b, "flag") & FORCE)
        warn(b, "plays its action as motion; as a force it needs physics");
    if (integer(b, "flag") & CHILDREN)
        warn(b, "plays its action on its owner alone; the children's own actions do not keep step with it");
}

static void camera(const brick *b) {
    int64_t axis = integer(b, "axis");
    if (!sb_element_set_choice(b->arena, b->element, "axis", SB_AXIS_WORDS, axis))
        set(b, "axis", axis == 'y' ? "y" : "x");
    if (sb_record_has(b->data, "damping"))
        sb_element_set_number(b->arena, b->element, "drift", sb_record_number(b->data, "damping"));
}

static void copied_property(const brick *b) {
    set(b, "object", integer(b, "type") == 2 ? object_name(b, "ob") : NULL);
}

// A constraint stores its axis as a bit.
static uint32_t constrained_axis(const brick *b, const char *field) {
    uint32_t axis = integer(b, field) & 1 ? 0 : integer(b, field) & 2 ? 1 : 2;
    sb_element_set_choice(b->arena, b->element, "axis", SB_AXIS_WORDS, axis);
    return axis;
}

static void confine(const brick *b) {
    uint32_t axis = constrained_axis(b, "flag");
    bool limits = integer(b, "flag") & 7;
    sb_element_set_number(b->arena, b->element, "min",
                          limits ? sb_record_number_at(b->data, "minloc", axis) : -INFINITY);
    sb_element_set_number(b->arena, b->element, "max",
                          limits ? sb_record_number_at(b->data, "maxloc", axis) : INFINITY);
}

static void orient(const brick *b) {
    double unit = sb_blend_is_before(b->data, 269, 4) ? 1 : SB_DEGREE;
    constrained_axis(b, "mode");
    if (integer(b, "mode") & 7)
        sb_element_set_vector(b->arena, b->element, "direction", sb_blend_vector(b->data, "maxrot"), (sb_vec3){0});
    sb_element_set_number(b->arena, b->element, "min", sb_record_number(b->data, "minloc") / unit);
    sb_element_set_number(b->arena, b->element, "max", sb_record_number(b->data, "maxloc") / unit);
}

static void lifetime(const brick *b) {
    if (integer(b, "time") > 0)
        sb_element_set_number(b->arena, b->element, "life", (double)integer(b, "time") / 50);
    if (sb_length(sb_blend_vector(b->data, "linVelocity")) + sb_length(sb_blend_vector(b->data, "angVelocity")) > 0)
        warn(b, "adds its object at rest; a velocity needs physics");
}

static void replace(const brick *b) {
    sb_sdna_record mesh = sb_blend_follow(b->blend, b->data, "me", "Mesh");
    enum { KEEP_DRAWN_MESH = 2 };
    if (!mesh.type || integer(b, "flag") & KEEP_DRAWN_MESH) {
        b->element->name = "inert";
        set(b, "kind", "shapes for physics");
        return;
    }
    set(b, "asset", sb_blend_look(b->blend, &b->blend->objects.at[b->object], mesh));
}

static void track(const brick *b) {
    bool old = sb_blend_is_before(b->data, 271, 2);
    int64_t axis = sb_record_integer(old ? b->blend->objects.at[b->object].record : b->data, "trackflag");
    sb_element_set_choice(b->arena, b->element, "axis", SB_AXIS_WORDS, axis);
    sb_element_set_choice(b->arena, b->element, "up", SB_AXIS_WORDS, old ? 2 - (axis % 3 == 2) : integer(b, "upflag"));
}

static void scene_camera(const brick *b) {
    set(b, "camera", integer(b, "type") == 2 ? object_name(b, "camera") : NULL);
}

static void random_range(const brick *b) {
    int64_t distribution = integer(b, "distribution");
    bool whole = distribution == 0 || distribution == 3 || distribution == 4;
    sb_element_set_number(b->arena, b->element, "a", sb_record_number(b->data, whole ? "int_arg_1" : "float_arg_1"));
    sb_element_set_number(b->arena, b->element, "b", sb_record_number(b->data, whole ? "int_arg_2" : "float_arg_2"));
}

static void message_body(const brick *b) {
    set(b, "body", integer(b, "bodyType") ? NULL : sb_record_text(b->data, "body"));
}

static void new_parent(const brick *b) {
    const char *name = object_name(b, "ob");
    set(b, "object", *name ? name : "(none)");
}

static void states(const brick *b) {
    sb_element_set_states(b->arena, b->element, "states", (uint32_t)integer(b, "mask"));
}

static void steer(const brick *b) {
    enum { PATH = 2, FACES = 4 };
    if (integer(b, "flag") & FACES)
        sb_element_set_choice(b->arena, b->element, "face", SB_AXIS_WORDS, integer(b, "facingaxis") - 1);
    if (integer(b, "type") == PATH)
        warn(b, "heads straight for its target, and does not follow its navigation mesh");
}

static void look(const brick *b) {
    enum { USES_X = 2, OWN_X = 32 }; // the next bits are for y
    static const char *const names[2][4] = {{"x-axis", "x-axes", "x-turn", "x-limits"},
                                            {"y-axis", "y-axes", "y-turn", "y-limits"}};
    for (uint32_t i = 0; i < 2; i++) {
        if (!(integer(b, "flag") & USES_X << i))
            continue;
        double limits[2];
        for (uint32_t end = 0; end < 2; end++)
            limits[end] = sb_record_number_at(b->data, i ? "limit_y" : "limit_x", end) / SB_DEGREE;
        sb_element_set_choice(b->arena, b->element, names[i][0], "x y z",
                              (int64_t)sb_clamp(sb_record_number_at(b->data, "object_axis", i), 0, 2));
        set(b, names[i][1], integer(b, "flag") & OWN_X << i ? NULL : "world");
        sb_element_set_number(b->arena, b->element, names[i][2],
                              sb_record_number_at(b->data, "sensitivity", i) / SB_DEGREE);
        if (limits[0] != 0 || limits[1] != 0)
            sb_element_set_numbers(b->arena, b->element, names[i][3], limits, 2);
    }
}

// clang-format off
#define PLAY "play", NULL, { \
    {"mode", "type", CHOICE, 0, "once ping-pong flipper loop-stop loop-end once property"}, {"start", "sta", NUMBER}, \
    {"end", "end", NUMBER}, {"priority", "priority", COUNT}, {"layer", "layer", COUNT}, {"add", "flag", BIT, 32}, \
    {"local", "flag", BIT, 4}, {"blend-in", "blendin", COUNT}}, play

static const kind actuators[] = {
    {0, 1, NULL, "physics for servo control"},
    {0, ANY, "motion", .more = motion},
    {1, ANY, PLAY},
    {3, ANY, "camera", NULL, {{"object", "ob", OBJECT}, {"height", "height", NUMBER}, {"min", "min", NUMBER},
        {"max", "max", NUMBER}}, camera},
    {5, ANY, "sound", NULL, {{"sound", "sound", NAME},
        {"mode", "type", CHOICE, 0, "play-stop play-end loop-stop loop-end loop-end loop-stop"},
        {"volume", "volume", NUMBER}, {"pitch", "pitch", NUMBER}}},
    {6, ANY, "property", NULL, {{"property", "name", TEXT}, {"mode", "type", CHOICE, 0, "assign add copy toggle level"},
        {"value", "value", TEXT}}, copied_property},
    {9, 0, "confine", NULL, {{"damping", "damp", COUNT}, {"frames", "time", COUNT}}, confine},
    {9, 2, "orient", NULL, {{"damping", "damp", COUNT}, {"frames", "time", COUNT}}, orient},
    {9, ANY, NULL, "physics for distance and force field constraints"},
    {10, 0, "add", NULL, {{"object", "ob", OBJECT}}, lifetime},
    {10, 1, "end"},
    {10, 2, "replace", .more = replace},
    {10, 3, "track", NULL, {{"object", "ob", OBJECT}, {"damping", "time", COUNT}, {"tilt", "flag", BIT, 1}}, track},
    {10, ANY, NULL, "physics to suspend or change"},
    {11, ANY, "scene", NULL, {
        {"do", "type", CHOICE, 0, "restart replace camera overlay background remove suspend resume"},
        {"scene", "scene", NAME}}, scene_camera},
    {13, ANY, "random", NULL, {{"property", "propname", TEXT}, {"seed", "seed", COUNT},
        {"distribution", "distribution", CHOICE, 0,
         "constant coin chance constant integer poisson constant uniform normal exponential"}}, random_range},
    {14, ANY, "message", NULL, {{"to", "toPropName", TEXT}, {"subject", "subject", TEXT}}, message_body},
    {15, ANY, PLAY},
    {17, ANY, "game", NULL, {
        {"do", "type", CHOICE, 0, "load load restart quit save-settings load-settings screenshot"},
        {"file", "filename", TEXT}}},
    {18, ANY, "visibility", NULL, {{"visible", "flag", NOT_BIT, 1}, {"recursive", "flag", BIT, 2}}},
    {19, ANY, NULL, "screen filters"},
    {20, 0, "parent", .more = new_parent},
    {20, ANY, "parent"},
    {21, ANY, PLAY},
    {22, ANY, "state", NULL, {{"mode", "type", CHOICE, 0, "set add remove toggle"}}, states},
    {23, ANY, NULL, "constraints on bones"},
    {24, ANY, "steer", NULL, {{"object", "target", OBJECT}, {"mode", "type", CHOICE, 0, "seek flee"},
        {"distance", "dist", NUMBER}, {"speed", "velocity", NUMBER}, {"stop", "flag", BIT, 1}}, steer},
    {25, 1, "look", .more = look},
    {25, ANY, NULL, "way to show or hide the pointer"},
    {ANY, ANY, NULL, "such kind of actuator"},
};
// clang-format on

// Each table ends in a row that matches any brick.
static void describe(const kind *k, sb_blend *blend, uint32_t object, sb_sdna_record record, sb_xml *element) {
    brick b = {.blend = blend,
               .arena = blend->arena,
               .object = object,
               .data = sb_record_part(record, "data"),
               .element = element};
    while ((k->type != ANY && k->type != sb_record_integer(record, "type")) ||
           (k->subtype != ANY && k->subtype != integer(&b, "type")))
        k++;
    element->name = k->tag ? k->tag : "inert";
    set(&b, "kind", k->title);
    for (const attribute *a = k->attributes; a->name; a++)
        convert(&b, a);
    if (k->more)
        k->more(&b);
}

void sb_blend_describe_sensor(sb_blend *blend, uint32_t object, sb_sdna_record sensor, sb_xml *element) {
    describe(sensors, blend, object, sensor, element);
}

void sb_blend_describe_actuator(sb_blend *blend, uint32_t object, sb_sdna_record actuator, sb_xml *element) {
    describe(actuators, blend, object, actuator, element);
}
