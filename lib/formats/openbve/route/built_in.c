#include "formats/openbve/route/built_in.h"

#include "base/path.h"
#include "formats/format.h"
#include "formats/openbve/route/signals.h"
#include "formats/openbve/route/stand_ins.h"
#include "formats/openbve/route/variants.h"
#include "io/xml.h"

// What has been made or read so far.
typedef struct cache {
    sb_map assets; // by the name of a file, or of what is made from several
    bool noted, has_signal_set, has_replacements;
    const sb_xml *signal_set;
    sb_map replacements; // a name to an index into `replacement_paths`
    sb_names replacement_paths;
} cache;

static cache *cache_of(const sb_route *route) {
    cache *c = sb_import_state(route->importer, "route.built_in", sizeof *c);
    c->assets.arena = c->replacements.arena = route->importer->arena;
    c->replacements.ignore_case = true;
    return c;
}

// ---- The folder

const char *const sb_route_installed[] = {
#ifdef _WIN32
    "C:/Program Files (x86)/openBVE/Data/Compatibility",
    "C:/Program Files/openBVE/Data/Compatibility",
#else
    "/usr/lib/openbve/Data/Compatibility",
    "/usr/share/games/openbve/Data/Compatibility",
    "/Applications/OpenBVE.app/Data/Compatibility",
#endif
    NULL,
};

bool sb_route_find_compatibility(sb_importer *importer, const char **folder) {
    const sb_disk *disk = importer->files->disk;
    const char *given = sb_option_get(importer->options, "compatibility");
    *folder = NULL;
    for (size_t i = 0; !given && !*folder && sb_route_installed[i]; i++)
        *folder = disk->kind(disk, sb_route_installed[i]) == SB_FILE_FOLDER ? sb_route_installed[i] : NULL;
    if (!given || sb_str_is_nocase(sb_str_of(given), "none"))
        return true;
    *folder = given;
    return disk->kind(disk, given) == SB_FILE_FOLDER ||
           sb_fail(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(given),
                   "the option 'compatibility' must name OpenBVE's folder Data/Compatibility, and this is no folder");
}

static const char *find(const sb_route *route, const char *name) {
    return route->compatibility ? sb_files_find(route->importer->files, route->compatibility, sb_str_of(name)) : NULL;
}

// Returns SB_NONE if there is no such static object.
static uint32_t read_object(const sb_route *route, const char *name, sb_location where) {
    const char *path = find(route, name);
    uint32_t asset = path ? sb_import_asset(route->importer, path, where) : SB_NONE;
    return asset != SB_NONE && sb_route_is_static(route, asset) ? asset : SB_NONE;
}

static const sb_xml *read_xml(const sb_route *route, const char *name) {
    sb_importer *importer = route->importer;
    const char *path = find(route, name);
    sb_bytes bytes;
    if (!path || !sb_files_read(importer->files, importer->arena, path, &bytes, route->diags, SB_WARNING, SB_NOWHERE))
        return NULL;
    return sb_xml_parse(importer->arena, path, bytes, (sb_xml_options){.warn_only = true}, route->diags);
}

static uint32_t remember(const sb_route *route, const char *name, uint32_t asset) {
    sb_map_put(&cache_of(route)->assets, sb_str_of(name), asset);
    return asset;
}

static uint32_t recall(const sb_route *route, const char *name) {
    return sb_map_get(&cache_of(route)->assets, sb_str_of(name));
}

static void note_stand_ins(const sb_route *route, sb_location where) {
    cache *c = cache_of(route);
    if (!c->noted && route->compatibility)
        sb_warn(route->diags, SB_DIAG_MISSING_FILE, where,
                "'%s' lacks some of OpenBVE's built-in objects, so plain stand-ins are used", route->compatibility);
    else if (!c->noted)
        sb_note(route->diags, SB_DIAG_APPROXIMATED, where,
                "plain stand-ins are used for OpenBVE's built-in signals, signs and poles; for its own, give "
                "--option compatibility=OpenBVE/Data/Compatibility");
    c->noted = true;
}

// ---- Single objects

static uint32_t object_or_stand_in(const sb_route *route, const char *name, sb_route_stand_in_kind kind,
                                   int32_t variant, sb_location where) {
    uint32_t asset = recall(route, name);
    if (asset != SB_NONE || (asset = read_object(route, name, where)) != SB_NONE)
        return remember(route, name, asset);
    note_stand_ins(route, where);
    return remember(route, name, sb_route_stand_in(route->importer, name, kind, variant));
}

uint32_t sb_route_built_in_pole(sb_route *route, int32_t span, sb_location where) {
    static const char *const names[] = {"Poles/pole_1.csv", "Poles/pole_2.csv", "Poles/pole_3.csv", "Poles/pole_4.csv"};
    bool exists = span >= 0 && (size_t)span < SB_COUNT(names);
    return exists ? object_or_stand_in(route, names[span], SB_STAND_IN_POLE, span, where) : SB_NONE;
}

uint32_t sb_route_built_in_transponder(sb_route *route, int32_t type, sb_location where) {
    static const char *const names[] = {"Transponders/s.csv", "Transponders/sn.csv", "Transponders/falsestart.csv",
                                        "Transponders/porigin.csv", "Transponders/pstop.csv"};
    bool exists = type >= 0 && (size_t)type < SB_COUNT(names);
    return exists ? object_or_stand_in(route, names[type], SB_STAND_IN_TRANSPONDER, 0, where) : SB_NONE;
}

uint32_t sb_route_built_in_stop(sb_route *route, sb_location where) {
    return object_or_stand_in(route, "stop.csv", SB_STAND_IN_STOP, 0, where);
}

uint32_t sb_route_built_in_board(sb_route *route, bool ends_limit, int32_t arrow, sb_location where) {
    static const char *const names[] = {"Limits/limit_left.csv", "Limits/limit_straight.csv", "Limits/limit_right.csv"};
    int32_t side = (arrow > 0) - (arrow < 0);
    return ends_limit ? object_or_stand_in(route, "Limits/limit_infinite.csv", SB_STAND_IN_LIMIT_END, 0, where)
                      : object_or_stand_in(route, names[side + 1], SB_STAND_IN_BOARD, side, where);
}

uint32_t sb_route_built_in_signal_post(sb_route *route, sb_location where) {
    return object_or_stand_in(route, "Signals/Japanese/signal_post.csv", SB_STAND_IN_SIGNAL_POST, 0, where);
}

// ---- Numbers on speed boards

// Returns SB_NONE if a file is missing.
static uint32_t read_digits(const sb_route *route, const char *name, const char *digits, sb_location where) {
    static const char *const objects[] = {"Limits/limit_1_digit.csv", "Limits/limit_2_digits.csv",
                                          "Limits/limit_3_digits.csv"};
    uint32_t images[SB_COUNT(objects)], count = (uint32_t)strlen(digits);
    uint32_t object = read_object(route, objects[count - 1], where);
    for (uint32_t i = 0; i < count; i++) {
        const char *path = find(route, sb_sprintf(route->arena, "Limits/Graphics/limit_%c.png", digits[i]));
        images[i] = path ? sb_import_image(route->importer, path, (sb_image){0}, where) : SB_NONE;
        if (object == SB_NONE || images[i] == SB_NONE)
            return SB_NONE;
    }
    sb_builder builder = sb_builder_begin(route->importer->scene, name);
    sb_route_copy_object(route, &builder, SB_NONE, object,
                         &(sb_route_override){.images = images, .image_count = count});
    return sb_builder_finish(&builder);
}

uint32_t sb_route_built_in_digits(sb_route *route, uint32_t speed, sb_location where) {
    speed = SB_MIN(speed, 999);
    const char *name = sb_sprintf(route->arena, "limit_%u", speed);
    uint32_t asset = recall(route, name);
    if (asset != SB_NONE || (asset = read_digits(route, name, strchr(name, '_') + 1, where)) != SB_NONE)
        return remember(route, name, asset);
    note_stand_ins(route, where);
    return remember(route, name, sb_route_stand_in(route->importer, name, SB_STAND_IN_DIGITS, (int32_t)speed));
}

// ---- Signals

typedef SB_ARRAY(sb_route_aspect) aspect_list;

static void add_aspect(const sb_route *route, aspect_list *list, uint32_t number, uint32_t asset) {
    if (asset != SB_NONE)
        SB_PUSH(route->arena, list,
                (sb_route_aspect){.number = number, .asset = asset, .image = SB_NONE, .glow_image = SB_NONE});
}

static aspect_list read_aspects(const sb_route *route, uint32_t index, sb_location where) {
    cache *c = cache_of(route);
    if (!c->has_signal_set)
        c->signal_set = sb_xml_child(read_xml(route, "Signals/Japanese.xml"), "CompatibilitySignals");
    c->has_signal_set = true;
    aspect_list list = {0};
    for (uint32_t i = 0, seen = 0; c->signal_set && i < c->signal_set->children.count; i++) {
        const sb_xml *signal = &c->signal_set->children.at[i];
        if (!sb_xml_is_nocase(signal, "Signal") || seen++ != index)
            continue;
        SB_EACH (const sb_xml, aspect, signal->children)
            add_aspect(route, &list,
                       (uint32_t)sb_clamp(sb_xml_number(aspect, "Number", 0, route->diags), 0, UINT16_MAX),
                       read_object(route, sb_path_join(route->arena, "Signals", aspect->text), where));
    }
    return list;
}

static aspect_list stand_in_aspects(const sb_route *route, uint32_t index, sb_location where) {
    static const char *const aspects[SB_BUILT_IN_SIGNALS] = {"02",    "04",    "024",    "0124", "0234",
                                                             "01234", "02345", "012345", "034"};
    aspect_list list = {0};
    note_stand_ins(route, where);
    for (const char *digit = aspects[index]; *digit; digit++) {
        sb_route_stand_in_kind kind = index == SB_BUILT_IN_REPEATER ? SB_STAND_IN_REPEATER : SB_STAND_IN_SIGNAL;
        uint32_t number = (uint32_t)(*digit - '0');
        add_aspect(route, &list, number, sb_route_stand_in(route->importer, "head", kind, (int32_t)number));
    }
    return list;
}

uint32_t sb_route_built_in_signal(sb_route *route, uint32_t index, sb_location where) {
    const char *name = index == SB_BUILT_IN_REPEATER ? "repeater" : sb_sprintf(route->arena, "signal%u", index);
    uint32_t asset = recall(route, name);
    if (asset != SB_NONE)
        return asset;
    aspect_list list = read_aspects(route, index, where);
    if (!list.count)
        list = stand_in_aspects(route, index, where);
    return remember(route, name, sb_route_add_signal(route, name, list.at, list.count));
}

// ---- Replacements

static void add_replacement(cache *c, const sb_xml *object) {
    const sb_xml *names = sb_xml_child(object, "Name"), *path = sb_xml_child(object, "Path");
    sb_str name;
    for (sb_str rest = sb_str_of(names && path ? names->text : ""); rest.size;) {
        sb_str_cut(&rest, ';', &name);
        uint32_t *index = sb_map_slot(&c->replacements, sb_str_trim(name));
        if (*index == SB_NONE)
            *index = SB_PUSH(c->replacements.arena, &c->replacement_paths, path->text);
    }
}

static void read_replacements(const sb_route *route, cache *c) {
    const sb_xml *lists = sb_xml_child(read_xml(route, "CompatibilityObjects.xml"), "Compatibility");
    for (uint32_t i = 0; lists && i < lists->children.count; i++) {
        const sb_xml *objects = sb_xml_child(read_xml(route, lists->children.at[i].text), "ObjectList");
        for (uint32_t k = 0; objects && k < objects->children.count; k++)
            add_replacement(c, &objects->children.at[k]);
    }
}

const char *sb_route_replacement(sb_route *route, sb_str name, sb_location where) {
    cache *c = cache_of(route);
    if (!c->has_replacements)
        read_replacements(route, c);
    c->has_replacements = true;
    uint32_t index = sb_map_get(&c->replacements, name);
    const char *path = index == SB_NONE ? NULL : find(route, c->replacement_paths.at[index]);
    if (path)
        sb_note(route->diags, SB_DIAG_MISSING_FILE, where, "'%.*s' is missing, so OpenBVE's replacement is used",
                SB_FMT(name));
    return path;
}
