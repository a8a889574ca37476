// Each of the model's nodes becomes a chain, outermost first, of whichever of these it needs:
//
//     door          its rest transform and its extras; a scale of 0 hides it
//     door_shear    the rest of a sheared transform
//     door_move     a link for each driver that moves it, so that clips of different drivers never meet on one node
//     door_face     a facing node's turn to the viewer
//     door_mesh     below a slide, the mesh: Blender discards a move of an object whose location has keys
//
// The last link before that has the children. Each placement adds a node of its own, above those of its asset. glTF
// wants a skinned mesh on a root node, so that is a link of its own, `door_skin`, unless a node above has to hide it.
#include "formats/gltf/writer.h"

typedef struct out_node {
    const char *name, *extras;
    uint32_t parent, mesh, camera, skin;
    uint32_t source;                    // the model's node whose mesh it has
    const gltf_batch *batch;            // if it has instances
    uint32_t first_child, next_sibling; // 0 for none: the first node is nobody's child
    sb_vec3 translation, scale;
    sb_quat rotation;
    bool switches, hidden, slides, moves;
} out_node;

// The end of a node's chain, to which its children are attached.
typedef struct chain_end {
    uint32_t node;
    bool may_hide;
    bool may_collapse; // its scale may become 0, and editors lose the transforms below that
} chain_end;

typedef struct layout {
    gltf_writer *w;
    sb_arena *arena;
    SB_ARRAY(out_node) nodes;
    sb_map names;
    chain_end *ends;           // for each node of the model
    uint32_t *tops;            // for each placed asset: its root
    const char **prefixes;     // for each placed asset: `placement/`
    const gltf_placed *placed; // the asset instance that is being laid out
} layout;

static uint32_t add_node(layout *l, const char *name, uint32_t parent) {
    out_node node = {.name = sb_unique_name(l->arena, &l->names, name),
                     .parent = parent,
                     .mesh = SB_NONE,
                     .camera = SB_NONE,
                     .skin = SB_NONE,
                     .scale = {1, 1, 1},
                     .rotation = SB_QUAT_IDENTITY};
    return SB_PUSH(l->arena, &l->nodes, node);
}

// Adds a helper node to a chain. The reader folds such nodes back into their owner.
static uint32_t add_link(layout *l, uint32_t owner, const char *suffix, uint32_t parent, const char *extras) {
    uint32_t link = add_node(l, sb_sprintf(l->arena, "%s_%s", l->nodes.at[owner].name, suffix), parent);
    l->nodes.at[link].extras = extras;
    return link;
}

// ---- Shear

// A Jacobi rotation: turns the columns `a` and `b` until they are orthogonal, and turns `turn_a` and `turn_b` likewise.
static void square_up(sb_vec3 *a, sb_vec3 *b, sb_vec3 *turn_a, sb_vec3 *turn_b) {
    double angle = atan2(2 * sb_dot(*a, *b), sb_dot(*a, *a) - sb_dot(*b, *b)) / 2, c = cos(angle), s = sin(angle);
    sb_vec3 *pairs[2][2] = {{a, b}, {turn_a, turn_b}};
    for (size_t i = 0; i < 2; i++) {
        sb_vec3 p = *pairs[i][0], q = *pairs[i][1];
        *pairs[i][0] = sb_add(sb_scale(p, c), sb_scale(q, s));
        *pairs[i][1] = sb_sub(sb_scale(q, c), sb_scale(p, s));
    }
}

// Factors `m` into a transform without shear, which it leaves in `m`, and an inner rotation, which it returns; glTF
// forbids shear in a node. This is the one-sided Jacobi method.
static sb_quat take_out_shear(sb_affine *m) {
    sb_affine turn = SB_AFFINE_IDENTITY;
    for (int sweep = 0; sweep < 10; sweep++) {
        square_up(&m->x, &m->y, &turn.x, &turn.y);
        square_up(&m->x, &m->z, &turn.x, &turn.z);
        square_up(&m->y, &m->z, &turn.y, &turn.z);
    }
    sb_vec3 translation, scale;
    sb_quat q;
    sb_affine_decompose(&turn, &translation, &q, &scale);
    return (sb_quat){-q.x, -q.y, -q.z, q.w};
}

// Returns the end of the chain so far.
static uint32_t set_rest(layout *l, uint32_t head, sb_affine rest) {
    out_node *node = &l->nodes.at[head];
    if (sb_affine_is_identity(&rest) || sb_affine_decompose(&rest, &node->translation, &node->rotation, &node->scale))
        return head;
    sb_quat first = take_out_shear(&rest);
    sb_affine_decompose(&rest, &node->translation, &node->rotation, &node->scale);
    uint32_t link = add_link(l, head, "shear", head, GLTF_LINK_EXTRAS("shear"));
    l->nodes.at[link].rotation = first;
    return link;
}

// ---- Drivers

static const char *axis_suffix(sb_vec3 axis, const char *const names[4]) {
    if (axis.y == 0 && axis.z == 0)
        return names[0];
    return axis.x == 0 && axis.z == 0 ? names[1] : axis.x == 0 && axis.y == 0 ? names[2] : names[3];
}

static uint32_t add_motion(layout *l, uint32_t head, uint32_t parent, const sb_node_track *track) {
    static const char *const moves[] = {"tx", "ty", "tz", "move"}, *const turns[] = {"rx", "ry", "rz", "turn"};
    static const char *const scales[] = {"sx", "sy", "sz", "scale"};
    sb_channel channel = track->driver->channel;
    const char *const *names = channel == SB_CHANNEL_MOVE ? moves : channel == SB_CHANNEL_SCALE ? scales : turns;
    const char *suffix = track->width == 4 ? "turn" : axis_suffix(track->driver->axis, names);
    uint32_t link = add_link(l, head, suffix, parent, sb_gltf_link_extras(l->w, track));

    double v[4];
    sb_gltf_link_value(track, track->rest, v);
    out_node *node = &l->nodes.at[link];
    node->moves = track->moves;
    node->slides = channel == SB_CHANNEL_MOVE;
    if (channel == SB_CHANNEL_MOVE)
        node->translation = (sb_vec3){v[0], v[1], v[2]};
    else if (channel == SB_CHANNEL_SCALE)
        node->scale = (sb_vec3){v[0], v[1], v[2]};
    else
        node->rotation = (sb_quat){v[0], v[1], v[2], v[3]};
    return link;
}

// ---- Meshes

static bool is_skinned(const gltf_writer *w, const sb_node *node) {
    return node->joints.count && sb_skin_streams_of(&w->scene->meshes.at[node->mesh]).sets;
}

static bool switches_frames(const sb_node_track *frame) {
    return frame->moves && !frame->too_many_frames;
}

// A look that takes few values becomes one copy of the mesh for each value, shown in turn, which plays without an
// extension. A graph gets one more copy, whose materials it can change.
static void add_frames(layout *l, uint32_t head, uint32_t tail, uint32_t track, gltf_mesh_instance mesh_instance) {
    const sb_node_track *frame = &l->w->recording->tracks.at[track];
    l->w->targets[track] = (gltf_target){.node = l->nodes.count, .scale = {1, 1, 1}};
    for (uint32_t i = 0; i < frame->frames.count + l->w->has_graph; i++) {
        uint32_t link = add_link(l, head, sb_sprintf(l->arena, "f%u", i), tail,
                                 i ? GLTF_LINK_EXTRAS("spare") : GLTF_LINK_EXTRAS("fixed"));
        out_node *node = &l->nodes.at[link];
        mesh_instance.look = frame->frames.at[i % frame->frames.count];
        mesh_instance.track = i < frame->frames.count ? SB_NONE : track - 1;
        node->mesh = sb_gltf_mesh_index(l->w, mesh_instance);
        node->source = frame->node;
        node->switches = true;
        node->hidden = i > 0;
    }
}

// `look` is the node's track of that property, or SB_NONE.
static void add_mesh(layout *l, uint32_t node, const sb_node *source, uint32_t look) {
    gltf_writer *w = l->w;
    uint32_t head = w->chains[node].head, tail = w->chains[node].tail;
    gltf_mesh_instance mesh_instance = {.mesh = source->mesh,
                                        .placed = l->placed->overridden_like,
                                        .track = SB_NONE,
                                        .skinned = is_skinned(w, source),
                                        .look = SB_PLAIN_LOOK};
    if (look != SB_NONE || source->inside_out)
        mesh_instance.look = sb_look_of(w->recording->rest, node);
    if (look != SB_NONE && switches_frames(&w->recording->tracks.at[look + 1])) {
        add_frames(l, head, tail, look + 1, mesh_instance);
        return;
    }
    if (look != SB_NONE && (w->recording->tracks.at[look].moves || w->has_graph)) {
        mesh_instance.track = look;
        // A lamp that fades in gets its highest alpha, for viewers that can switch it on but not fade it.
        if (!sb_instance_pose(w->recording->rest, node)->visible)
            mesh_instance.look.at[SB_LOOK_ALPHA] = w->recording->tracks.at[look].high[SB_LOOK_ALPHA];
    }
    if (mesh_instance.skinned && !l->ends[node].may_hide)
        tail = add_link(l, head, "skin", SB_NONE, sb_gltf_skin_extras(w, l->nodes.at[tail].name));
    else if (l->nodes.at[tail].slides)
        tail = add_link(l, head, "mesh", tail, GLTF_LINK_EXTRAS("fixed"));
    l->nodes.at[tail].mesh = sb_gltf_mesh_index(w, mesh_instance);
    l->nodes.at[tail].source = node;
    for (uint32_t i = w->recording->first_track[node]; i < w->recording->first_track[node + 1]; i++)
        if (w->recording->tracks.at[i].property == SB_PROPERTY_WEIGHT)
            w->targets[i].node = tail;
}

// ---- Nodes and placed assets

static void lay_out_node(layout *l, const sb_placed_node *at, chain_end above) {
    gltf_writer *w = l->w;
    const sb_node *source = at->node;
    const char *name = *source->name ? source->name : "node";
    uint32_t node = at->id, look = SB_NONE;
    uint32_t head = add_node(
        l, at->owner.placement ? sb_sprintf(l->arena, "%s%s", l->prefixes[at->owner.id], name) : name, above.node);
    uint32_t tail = set_rest(l, head, source->rest);
    bool keep_rest = above.may_collapse || tail != head, collapses = fabs(sb_affine_determinant(&source->rest)) < 1e-12;

    for (uint32_t i = w->recording->first_track[node]; i < w->recording->first_track[node + 1]; i++) {
        const sb_node_track *track = &w->recording->tracks.at[i];
        w->targets[i].node = SB_NONE;
        if (track->property == SB_PROPERTY_VISIBLE && !w->shows_hidden) {
            w->targets[i] = (gltf_target){.node = head, .scale = l->nodes.at[head].scale};
            l->nodes.at[head].hidden = track->rest[0] == 0;
            l->nodes.at[head].switches = track->moves || w->has_graph || track->rest[0] == 0;
        } else if (track->property == SB_PROPERTY_MOTION) {
            w->targets[i].node = tail = add_motion(l, head, tail, track);
            collapses |= track->driver->channel == SB_CHANNEL_SCALE;
        } else if (track->property == SB_PROPERTY_FACING && (track->moves || w->has_graph)) {
            w->targets[i].parent = tail;
            w->targets[i].node = tail = add_link(l, head, "face", tail, sb_gltf_link_extras(w, track));
        } else if (track->property == SB_PROPERTY_LOOK) {
            look = i;
        }
    }
    out_node *out = &l->nodes.at[head];
    out->extras = sb_gltf_node_extras(w, at, (gltf_head){out->name, keep_rest || out->switches, out->switches});
    w->chains[node] = (gltf_chain){head, tail};
    l->ends[node] =
        (chain_end){tail, above.may_hide || out->switches, above.may_collapse || collapses || out->switches};
    if (source->mesh != SB_NONE && w->scene->meshes.at[source->mesh].parts.count)
        add_mesh(l, node, source, look);
}

static void add_camera(layout *l, const sb_view *view, uint32_t parent) {
    uint32_t node = add_node(l, sb_sprintf(l->arena, "%s_camera", l->nodes.at[parent].name), parent);
    l->nodes.at[node].extras = GLTF_LINK_EXTRAS("spare");
    l->nodes.at[node].camera = l->w->document->lists[GLTF_CAMERAS].count;
    sb_json *json = sb_gltf_begin(l->w->document, GLTF_CAMERAS);
    sb_json_string(json, "name", view->name);
    const char *type = view->half_height_m > 0 ? "orthographic" : "perspective";
    sb_json_string(json, "type", type);
    sb_json_object(json, type);
    if (view->half_height_m > 0) {
        sb_json_float(json, "xmag", (float)sb_clamp(view->half_width_m, 1e-6, 1e30));
        sb_json_float(json, "ymag", (float)sb_clamp(view->half_height_m, 1e-6, 1e30));
        sb_json_float(json, "zfar", 10000);
    } else {
        sb_json_float(json, "yfov", (float)sb_clamp(view->fov_y_rad, 0.01, 3.1));
    }
    sb_json_float(json, "znear", 0.05F);
    sb_json_end_object(json);
    sb_json_end_object(json);
}

// A skin may name a node only once, so a joint that repeats one gets a link below it.
static uint32_t add_skin(layout *l, const sb_placed_node *at) {
    gltf_document *document = l->w->document;
    gltf_accessor binds = {.count = at->node->joints.count, .width = 16, .component = GLTF_F32};
    void *data;
    binds.view = sb_gltf_blank_view(document, &data, binds.count * sizeof(float[16]), GLTF_DATA, 0);
    sb_map named = {.arena = l->arena};
    sb_json *json = sb_gltf_begin(document, GLTF_SKINS);
    sb_json_string(json, "name", at->node->name);
    sb_json_array(json, "joints");
    for (size_t j = 0; j < binds.count; j++) {
        const sb_joint *joint = &at->node->joints.at[j];
        uint32_t node = l->ends[sb_node_id(&at->owner, joint->node)].node;
        if (sb_map_get(&named, SB_KEY(node)) != SB_NONE)
            node = add_link(l, node, "joint", node, GLTF_LINK_EXTRAS("fixed"));
        sb_map_put(&named, SB_KEY(node), 0);
        sb_json_integer(json, NULL, node);
        gltf_store_affine((float *)data + 16 * j, &joint->inverse_bind);
    }
    sb_json_end_array(json);
    sb_json_integer(json, "inverseBindMatrices", sb_gltf_accessor(document, binds));
    sb_json_end_object(json);
    return document->lists[GLTF_SKINS].count - 1;
}

static void add_skins(layout *l) {
    for (uint32_t n = 0, count = l->nodes.count; n < count; n++) {
        if (l->nodes.at[n].mesh == SB_NONE || !l->w->meshes.at[l->nodes.at[n].mesh].skinned)
            continue;
        sb_placed_node at = sb_model_placed_node(l->w->model, l->nodes.at[n].source);
        uint32_t skin = add_skin(l, &at);
        l->nodes.at[n].skin = skin;
    }
}

static bool has_node_named(const sb_asset *asset, const char *name) {
    SB_EACH (const sb_node, node, asset->nodes)
        if (sb_str_is_nocase(sb_str_of(node->name), name))
            return true;
    return false;
}

static void lay_out_asset(layout *l, const sb_placed_asset *placed) {
    const sb_asset *asset = placed->asset;
    uint32_t index = placed->id;
    chain_end top = index ? l->ends[placed->anchor] : (chain_end){.node = SB_NONE};
    const char *name = *asset->name ? asset->name : "model";
    l->placed = &l->w->placed[index];
    l->prefixes[index] = "";
    if (index) {
        l->prefixes[index] = sb_sprintf(l->arena, "%s%s/", l->prefixes[placed->parent], placed->placement->name);
        name = l->prefixes[index];
    }
    // If a node has the asset's name, the asset's root is renamed, so that the node keeps its name.
    if (!index && has_node_named(asset, name))
        name = sb_sprintf(l->arena, "%s/", name);
    l->tops[index] = top.node = add_node(l, name, top.node);
    l->nodes.at[top.node].extras = sb_gltf_asset_extras(l->w, placed);

    for (uint32_t local = 0; local < asset->nodes.count; local++) {
        sb_placed_node at = sb_asset_placed_node(placed, local);
        if (!l->w->batched_nodes[at.id])
            lay_out_node(l, &at, at.node->parent == SB_NONE ? top : l->ends[at.parent]);
    }
    SB_EACH (const sb_view, view, asset->views)
        add_camera(l, view, l->ends[sb_node_id(placed, view->node)].node);
}

static void add_batches(layout *l) {
    gltf_writer *w = l->w;
    uint32_t *counts = SB_NEW(l->arena, uint32_t, sb_model_count(w->model).placed_assets);
    SB_EACH (const gltf_batch, batch, w->batches) {
        const char *name = sb_sprintf(l->arena, "%s%s", l->prefixes[batch->owner], *batch->name ? batch->name : "node");
        uint32_t node =
            add_node(l, name, batch->anchor == SB_NONE ? l->tops[batch->owner] : l->ends[batch->anchor].node);
        l->nodes.at[node].extras = sb_gltf_batch_extras(w, batch, counts[batch->owner]++);
        if (batch->transforms.count == 1) {
            node = set_rest(l, node, batch->transforms.at[0]);
        } else {
            l->nodes.at[node].translation = batch->transforms.at[0].origin;
            l->nodes.at[node].batch = batch;
        }
        l->nodes.at[node].mesh = sb_gltf_mesh_index(w, batch->mesh);
    }
}

static void classify_placed_assets(gltf_writer *w, sb_arena *scratch) {
    sb_map overrides = {.arena = scratch}, kinds = {.arena = scratch};
    sb_writer key = {.arena = scratch};
    w->placed = SB_NEW(w->arena, gltf_placed, sb_model_count(w->model).placed_assets);
    w->placed[0].described = true;
    for (uint32_t i = 1; i < sb_model_count(w->model).placed_assets; i++) {
        sb_placed_asset placed = sb_model_placed_asset(w->model, i);
        gltf_placed *out = &w->placed[i];
        out->overridden_like = w->placed[placed.parent].overridden_like;
        if (placed.placement->overrides.count) {
            key.bytes.count = 0;
            sb_put_u32(&key, out->overridden_like);
            sb_put(&key, placed.placement->overrides.at,
                   placed.placement->overrides.count * sizeof(sb_material_override));
            uint32_t *first = sb_map_slot(&overrides, sb_str_of_bytes(key.bytes));
            out->overridden_like = *first = SB_MIN(*first, i);
        }
        out->placed = w->placed[placed.parent].described;
        if (out->placed) {
            uint32_t kind[] = {placed.placement->asset, out->overridden_like};
            uint32_t *first = sb_map_slot(&kinds, SB_KEY(kind));
            out->kind = *first = SB_MIN(*first, i);
            out->described = out->kind == i;
        }
    }
}

static bool needs_pointers(const sb_recording *recording) {
    SB_EACH (const sb_node_track, track, recording->tracks)
        if (track->moves && !track->driver && track->property != SB_PROPERTY_FACING)
            return true;
    return false;
}

// ---- Writing them

// Without pointers the file is for Assimp. If a keyed node leaves out a part of its transform, that searches the whole
// scene for the node, and takes the part from its matrix: a half turn, if the scale is 0.
static void put_transform(const layout *l, sb_json *json, const out_node *node) {
    bool in_full = !l->w->pointers && (node->moves || node->switches);
    sb_vec3 t = node->translation, s = node->hidden ? (sb_vec3){0} : node->scale;
    sb_quat r = sb_quat_unit(node->rotation);
    if (in_full || t.x != 0 || t.y != 0 || t.z != 0) {
        const double exact[] = {t.x, t.y, t.z}; // a float is out by a millimetre at 20 km
        sb_json_array(json, "translation");
        for (size_t i = 0; i < 3; i++)
            sb_json_number(json, NULL, gltf_bounded(exact[i]));
        sb_json_end_array(json);
    }
    if (in_full || r.x != 0 || r.y != 0 || r.z != 0)
        sb_gltf_floats(json, "rotation", (double[]){r.x, r.y, r.z, r.w}, 4);
    if (in_full || gltf_float(s.x) != 1 || gltf_float(s.y) != 1 || gltf_float(s.z) != 1)
        sb_gltf_floats(json, "scale", (double[]){s.x, s.y, s.z}, 3);
}

static void put_mesh(const layout *l, sb_json *json, const out_node *node) {
    sb_json_integer(json, "mesh", node->mesh);
    if (node->skin != SB_NONE)
        sb_json_integer(json, "skin", node->skin);
    uint32_t targets = sb_gltf_target_count(&l->w->scene->meshes.at[l->w->meshes.at[node->mesh].mesh]);
    if (targets)
        sb_gltf_floats(json, "weights", sb_gltf_rest_weights(l->w, l->arena, node->source, targets), targets);
}

static void put_node(const layout *l, const out_node *node) {
    sb_json *json = sb_gltf_begin(l->w->document, GLTF_NODES);
    sb_json_string(json, "name", node->name);
    put_transform(l, json, node);
    if (node->mesh != SB_NONE)
        put_mesh(l, json, node);
    if (node->camera != SB_NONE)
        sb_json_integer(json, "camera", node->camera);
    if (node->first_child) {
        sb_json_array(json, "children");
        for (uint32_t child = node->first_child; child; child = l->nodes.at[child].next_sibling)
            sb_json_integer(json, NULL, child);
        sb_json_end_array(json);
    }
    if (node->batch)
        sb_gltf_put_instances(l->w, json, node->batch);
    if (node->switches && l->w->pointers) {
        sb_gltf_extension(l->w->document, json, GLTF_VISIBILITY);
        sb_json_bool(json, "visible", !node->hidden);
        sb_gltf_end_extension(json);
    }
    sb_gltf_extras(json, node->extras);
    sb_json_end_object(json);
}

void sb_gltf_write_nodes(gltf_writer *w) {
    sb_arena *arena = sb_arena_child(w->arena);
    layout l = {.w = w, .arena = arena, .names = {.arena = arena}};
    l.ends = SB_NEW(arena, chain_end, sb_model_node_count(w->model));
    w->chains = SB_NEW(w->arena, gltf_chain, sb_model_node_count(w->model));
    l.tops = SB_NEW(arena, uint32_t, sb_model_count(w->model).placed_assets);
    l.prefixes = SB_NEW(arena, const char *, sb_model_count(w->model).placed_assets);
    SB_RESERVE(arena, &l.nodes,
               (size_t)sb_model_node_count(w->model) + sb_model_count(w->model).placed_assets +
                   w->recording->tracks.count + 1);
    classify_placed_assets(w, arena);
    sb_gltf_find_batches(w);

    // Assimp takes a channel with a pointer for a translation of node 0.
    if (w->pointers && needs_pointers(w->recording)) {
        add_node(&l, GLTF_POINTER_SINK, SB_NONE);
        l.nodes.at[0].extras = GLTF_LINK_EXTRAS("spare");
    }
    w->root = l.nodes.count;
    for (sb_placed_asset placed = {0}; sb_model_next_asset(w->model, &placed);)
        if (!w->batched_assets[placed.asset - w->scene->assets.at])
            lay_out_asset(&l, &placed);
    add_batches(&l);
    add_skins(&l);

    for (uint32_t i = 0; i < l.nodes.count; i++)
        if (l.nodes.at[i].parent == SB_NONE)
            SB_PUSH(w->arena, &w->document->roots, i);
    for (uint32_t i = l.nodes.count; i--;) {
        if (l.nodes.at[i].parent == SB_NONE)
            continue;
        out_node *parent = &l.nodes.at[l.nodes.at[i].parent];
        l.nodes.at[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    SB_EACH (const out_node, node, l.nodes)
        put_node(&l, node);
    sb_arena_free(arena);
}
