// Finishing the COLLADA file that Assimp writes. Its animations would be a matrix for every key, which is large and
// which importers blend in different ways; so it is given none, and each moving node gets curves for its translation,
// its angles and its scale here.
#include "simbake-assimp/curves.h"

#include "base/number.h"

typedef SB_ARRAY(const struct aiNode *) node_list;

typedef struct finisher {
    sb_arena *arena;
    sb_writer out;
    sb_writer sources, samplers, channels; // the three parts of the animation
    uint32_t curve_count;
} finisher;

// ---- The animation

static void put_source(finisher *f, const char *role, const char *type, const char *parameter, sb_str values,
                       uint32_t count) {
    const char *id = sb_sprintf(f->arena, "simbake-curve%u-%s", f->curve_count, role);
    sb_print(&f->sources, "      <source id=\"%s\"><%s_array id=\"%s-array\" count=\"%u\">", id, type, id, count);
    sb_put_str(&f->sources, sb_str_trim(values));
    sb_print(&f->sources,
             "</%s_array><technique_common><accessor source=\"#%s-array\" count=\"%u\" stride=\"1\"><param name=\"%s\" "
             "type=\"%s\"/></accessor></technique_common></source>\n",
             type, id, count, parameter, sb_str_lower(f->arena, sb_str_of(type)));
    sb_print(&f->samplers, "<input semantic=\"%s\" source=\"#%s\"/>", role, id);
}

static bool varies(const curve *c) {
    SB_EACH (const float, value, c->values)
        if (*value != c->values.at[0])
            return true;
    return false;
}

static void put_number(sb_writer *out, float value) {
    sb_put_text(out, sb_float_text(value).at);
    sb_put_u8(out, ' ');
}

static void put_curve(finisher *f, sb_str node_id, const char *element, const char *member, const curve *c) {
    sb_arena *scratch = sb_arena_child(f->arena);
    sb_writer times = {.arena = scratch}, values = {.arena = scratch}, kinds = {.arena = scratch};
    for (uint32_t k = 0; k < c->values.count; k++) {
        put_number(&times, (float)c->times_s.at[k]);
        put_number(&values, c->values.at[k]);
        sb_put_text(&kinds, "LINEAR ");
    }
    sb_print(&f->samplers, "      <sampler id=\"simbake-curve%u\">", f->curve_count);
    put_source(f, "INPUT", "float", "TIME", sb_str_of_bytes(times.bytes), c->values.count);
    put_source(f, "OUTPUT", "float", member, sb_str_of_bytes(values.bytes), c->values.count);
    put_source(f, "INTERPOLATION", "Name", "INTERPOLATION", sb_str_of_bytes(kinds.bytes), c->values.count);
    sb_put_text(&f->samplers, "</sampler>\n");
    sb_print(&f->channels, "      <channel source=\"#simbake-curve%u\" target=\"%s/%s.%s\"/>\n", f->curve_count++,
             sb_str_copy(f->arena, node_id), element, member);
    sb_arena_free(scratch);
}

static void put_animation(finisher *f) {
    if (!f->curve_count)
        return;
    sb_put_text(&f->out, "<library_animations>\n    <animation id=\"simbake-drive\" name=\"drive\">\n");
    sb_put_str(&f->out, sb_str_of_bytes(f->sources.bytes));
    sb_put_str(&f->out, sb_str_of_bytes(f->samplers.bytes));
    sb_put_str(&f->out, sb_str_of_bytes(f->channels.bytes));
    sb_put_text(&f->out, "    </animation>\n  </library_animations>\n  ");
}

// ---- Nodes

// The elements have the names that Blender gives them, which it needs in order to read their curves.
static void put_moving_transform(finisher *f, sb_str node_id, const curve all[CURVES_A_NODE]) {
    static const char *const targets[CURVES_A_NODE][2] = {
        {"location", "X"},      {"location", "Y"}, {"location", "Z"}, {"rotationX", "ANGLE"}, {"rotationY", "ANGLE"},
        {"rotationZ", "ANGLE"}, {"scale", "X"},    {"scale", "Y"},    {"scale", "Z"},
    };
    sb_digits first[CURVES_A_NODE];
    for (size_t i = 0; i < CURVES_A_NODE; i++) {
        first[i] = sb_float_text(all[i].values.count ? all[i].values.at[0] : (float)(i >= SCALE_CURVES));
        if (varies(&all[i]))
            put_curve(f, node_id, targets[i][0], targets[i][1], &all[i]);
    }
    sb_print(&f->out,
             "<translate sid=\"location\">%s %s %s</translate><rotate sid=\"rotationZ\">0 0 1 %s</rotate>"
             "<rotate sid=\"rotationY\">0 1 0 %s</rotate><rotate sid=\"rotationX\">1 0 0 %s</rotate>"
             "<scale sid=\"scale\">%s %s %s</scale>",
             first[0].at, first[1].at, first[2].at, first[5].at, first[4].at, first[3].at, first[6].at, first[7].at,
             first[8].at);
}

static void list_nodes(sb_arena *arena, node_list *nodes, const struct aiNode *node) {
    SB_PUSH(arena, nodes, node);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        list_nodes(arena, nodes, node->mChildren[i]);
}

#define NODE "<node id=\""

// The scene's nodes in the order of the file, which leaves out the root unless that has something of its own.
static node_list nodes_of_file(sb_arena *arena, const struct aiScene *scene, const char *text) {
    node_list nodes = {0};
    list_nodes(arena, &nodes, scene->mRootNode);
    uint32_t written = 0;
    for (; (text = strstr(text, NODE)); text++)
        written++;
    written = SB_MIN(written, nodes.count);
    return (node_list){.at = nodes.at + (nodes.count - written), .count = written};
}

// Copies the text up to the last node that moves, and returns the rest.
static const char *copy_nodes(finisher *f, const struct aiScene *scene, const scene_curves *curves, const char *text) {
    node_list nodes = nodes_of_file(f->arena, scene, text);
    const char *id = text;
    for (uint32_t n = 0; n < nodes.count; n++) {
        id = strstr(id, NODE) + strlen(NODE);
        uint32_t channel = sb_map_get(&curves->by_node, sb_str_of(nodes.at[n]->mName.data));
        const char *matrix = channel == SB_NONE ? NULL : strstr(id, "<matrix"),
                   *end = matrix ? strstr(matrix, "</matrix>") : NULL;
        if (!end)
            continue;
        sb_put_str(&f->out, sb_str_between(text, matrix));
        put_moving_transform(f, (sb_str){id, strcspn(id, "\"")}, curves->nodes.at[channel].at);
        text = end + strlen("</matrix>");
    }
    return text;
}

// ---- The whole

static void reset_dates(char *text) {
    static const char *const dates[] = {"<created>", "<modified>"};
    static const char epoch[] = "1970-01-01T00:00:00";
    for (size_t i = 0; i < SB_COUNT(dates); i++) {
        char *date = strstr(text, dates[i]);
        if (date && strcspn(date + strlen(dates[i]), "<") == sizeof epoch - 1)
            memcpy(date + strlen(dates[i]), epoch, sizeof epoch - 1);
    }
}

sb_bytes finish_collada(sb_arena *arena, sb_bytes file, const struct aiScene *scene, const scene_curves *curves) {
    finisher f = {
        .arena = arena, .out.arena = arena, .sources.arena = arena, .samplers.arena = arena, .channels.arena = arena};
    char *text = sb_str_copy(arena, sb_str_of_bytes(file));
    reset_dates(text);
    const char *rest = curves->nodes.count ? copy_nodes(&f, scene, curves, text) : text, *end = strstr(rest, "<scene>");
    if (end) {
        sb_put_str(&f.out, sb_str_between(rest, end));
        put_animation(&f);
    }
    sb_put_text(&f.out, end ? end : rest);
    return f.out.bytes;
}
