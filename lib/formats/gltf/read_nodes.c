// The hierarchy. A foreign file is one asset. In ours, each node with a "placement" in its extras stands for another:
// the first of a kind describes it, and the others are copies. A copy that an editor has made to differ is read as an
// asset of its own, with the extras of the first.
#include "formats/gltf/reader.h"

#include "base/path.h"

// ---- The tree

static bool read_part(gltf_reader *r, const gltf_node *node, const char *key, double *out, size_t count) {
    const sb_datum *value = sb_datum_get(node->json, key);
    bool read = sb_gltf_numbers(value, out, count);
    if (value && !read)
        sb_warn(r->diags, SB_DIAG_BAD_VALUE, r->where, "nodes[%td].%s is not %zu numbers; it is ignored",
                node - r->nodes.at, key, count);
    return read;
}

static void read_transform(gltf_reader *r, gltf_node *node) {
    double m[16], t[3] = {0}, q[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    if (read_part(r, node, "matrix", m, 16)) {
        node->local = gltf_affine(m);
        sb_affine_decompose(&node->local, &node->translation, &node->rotation, &node->scale);
        return;
    }
    read_part(r, node, "translation", t, 3);
    read_part(r, node, "rotation", q, 4);
    read_part(r, node, "scale", s, 3);
    node->translation = (sb_vec3){t[0], t[1], t[2]};
    node->rotation = sb_quat_unit((sb_quat){q[0], q[1], q[2], q[3]});
    node->scale = (sb_vec3){s[0], s[1], s[2]};
    node->local = sb_affine_compose(node->translation, node->rotation, node->scale);
}

static bool is_root(const gltf_node *node) {
    return sb_datum_get(node->ours, "asset") && !sb_datum_get(node->ours, "placement");
}

static void note_part(gltf_reader *r, uint32_t index) {
    const gltf_node *node = &r->nodes.at[index];
    uint32_t part[] = {node->placement, sb_gltf_index(sb_datum_get(node->ours, "part"))};
    if (part[1] == SB_NONE)
        return;
    r->numbers_parts = true;
    uint32_t *first = sb_map_slot(&r->parts, SB_KEY(part));
    *first = SB_MIN(*first, index);
}

// Adds a node to the scene's tree and to `found`, unless it is there already, as it is in a cycle.
static void adopt(gltf_reader *r, uint32_t index, uint32_t parent, sb_indices *found) {
    gltf_node *node = &r->nodes.at[index], *above = parent == SB_NONE ? NULL : &r->nodes.at[parent];
    if (node->in_scene) {
        sb_warn(r->diags, SB_DIAG_DAMAGED, r->where, "nodes[%u] is in the hierarchy twice; the first place counts",
                index);
        return;
    }
    node->in_scene = true;
    bool places = above && sb_datum_get(above->ours, "placement");
    node->in_copy = above && (above->in_copy || (places && !sb_datum_get(above->ours, "asset")));
    node->extras = sb_gltf_ours(r, node->json);
    node->ours = node->in_copy ? NULL : node->extras;
    node->parent = parent;
    node->placement = places ? parent : above ? above->placement : SB_NONE;
    note_part(r, index);
    node->world = above ? sb_affine_mul(&above->world, &node->local) : node->local;
    node->root = is_root(node) ? index : above ? above->root : SB_NONE;
    if (sb_datum_get(node->ours, "asset") && sb_datum_get(node->ours, "placement")) {
        uint32_t kind[] = {node->root, sb_gltf_index(sb_datum_get(node->ours, "kind"))};
        sb_map_put(&r->kinds, SB_KEY(kind), index);
    }
    SB_PUSH(r->arena, above ? &above->children : &r->tops, index);
    SB_PUSH(r->arena, found, index);
}

// In our files a skinned mesh names the node that it belongs to, wherever the hierarchy has it.
static void find_skin_holders(gltf_reader *r) {
    sb_map named = {.arena = r->arena};
    for (uint32_t i = 0; sb_datum_get(r->document, "skins") && i < r->nodes.count; i++)
        sb_map_put(&named, sb_str_of(sb_gltf_name(r, r->nodes.at[i].json, "node", i)), i);
    SB_EACH (gltf_node, node, r->nodes) {
        const sb_datum *name =
            sb_datum_get(node->json, "skin") ? sb_datum_get(sb_gltf_ours(r, node->json), "holder") : NULL;
        uint32_t holder =
            sb_datum_is(name, SB_JSON_STRING) ? sb_map_get(&named, sb_str_of(sb_datum_text(name))) : SB_NONE;
        node->has_holder = holder != SB_NONE;
        if (node->has_holder)
            SB_PUSH(r->arena, &r->nodes.at[holder].held, (uint32_t)(node - r->nodes.at));
    }
}

static void adopt_listed(gltf_reader *r, const sb_datum *list, uint32_t parent, sb_indices *found) {
    for (size_t i = 0; i < sb_datum_count(list); i++) {
        uint32_t index = sb_gltf_index(sb_datum_item(list, i));
        if (sb_gltf_item(r, "nodes", sb_datum_item(list, i)) && !r->nodes.at[index].has_holder)
            adopt(r, index, parent, found);
    }
}

static void adopt_descendants(gltf_reader *r, sb_indices *found, uint32_t first) {
    for (uint32_t i = first; i < found->count; i++) {
        uint32_t parent = found->at[i];
        adopt_listed(r, sb_datum_get(r->nodes.at[parent].json, "children"), parent, found);
        SB_EACH (const uint32_t, held, r->nodes.at[parent].held)
            adopt(r, *held, parent, found);
    }
}

// A file with no scene is a library, all of which is wanted.
static void adopt_parentless(gltf_reader *r, sb_indices *found) {
    bool *is_child = SB_NEW(r->arena, bool, r->nodes.count);
    SB_EACH (const gltf_node, node, r->nodes) {
        const sb_datum *children = sb_datum_get(node->json, "children");
        for (size_t i = 0; i < sb_datum_count(children); i++)
            if (sb_gltf_index(sb_datum_item(children, i)) < r->nodes.count)
                is_child[sb_gltf_index(sb_datum_item(children, i))] = true;
    }
    for (uint32_t i = 0; i < r->nodes.count; i++)
        if (!is_child[i] && !r->nodes.at[i].has_holder)
            adopt(r, i, SB_NONE, found);
}

void sb_gltf_index_nodes(gltf_reader *r) {
    const sb_datum *nodes = sb_datum_get(r->document, "nodes"), *scenes = sb_datum_get(r->document, "scenes");
    r->parts = r->edited_copies = (sb_map){.arena = r->arena};
    r->nodes.count = (uint32_t)sb_datum_count(nodes);
    r->nodes.at = SB_NEW(r->arena, gltf_node, r->nodes.count);
    for (uint32_t i = 0; i < r->nodes.count; i++) {
        gltf_node *node = &r->nodes.at[i];
        node->json = sb_datum_item(nodes, i);
        node->parent = node->placement = node->asset = SB_NONE;
        read_transform(r, node);
        node->world = node->local;
    }

    find_skin_holders(r);
    sb_indices found = {0};
    const sb_datum *scene = sb_gltf_item(r, "scenes", sb_datum_get(r->document, "scene"));
    scene = scene ? scene : sb_datum_item(scenes, 0);
    if (scene)
        adopt_listed(r, sb_datum_get(scene, "nodes"), SB_NONE, &found);
    else
        adopt_parentless(r, &found);
    adopt_descendants(r, &found, 0);
    for (uint32_t i = 0; i < r->nodes.count; i++) {
        if (r->nodes.at[i].has_holder && !r->nodes.at[i].in_scene) {
            adopt(r, i, SB_NONE, &found);
            adopt_descendants(r, &found, found.count - 1);
        }
    }
    r->tree_order = found;
    if (sb_datum_count(scenes) > 1)
        sb_warn(r->diags, SB_DIAG_UNSUPPORTED, r->where, "the file has %zu scenes; only its default one is read",
                sb_datum_count(scenes));
}

// ---- One asset

typedef struct visit {
    uint32_t node;   // the document's
    uint32_t parent; // the asset's
} visit;
typedef SB_ARRAY(visit) visits;

static uint32_t read_asset(gltf_reader *r, gltf_node *top, const gltf_node *first, uint32_t depth);

static void plan_visits(gltf_reader *r, visits *stack, const sb_indices *nodes, uint32_t parent) {
    for (uint32_t i = nodes->count; i-- > 0;)
        SB_PUSH(r->arena, stack, (visit){nodes->at[i], parent});
}

static const char *name_of(gltf_reader *r, const gltf_node *node) {
    return sb_gltf_name(r, node->json, "node", (uint32_t)(node - r->nodes.at));
}

// A material's drivers act on a node's whole mesh and on all below it, so such primitives get a child of their own.
static void add_meshes(gltf_reader *r, gltf_assembly *a, const gltf_node *node, uint32_t owner) {
    sb_builder *builder = &a->builder;
    const sb_datum *json = sb_gltf_item(r, "meshes", sb_datum_get(node->json, "mesh"));
    const sb_datum *primitives = sb_datum_get(json, "primitives");
    uint32_t mesh = json ? sb_gltf_mesh(r, node, SB_NONE) : SB_NONE, holder = owner;
    if (mesh != SB_NONE && (owner == SB_NONE || builder->asset.nodes.at[owner].mesh != SB_NONE))
        holder = sb_add_node(builder, name_of(r, node), owner);
    if (mesh != SB_NONE) {
        builder->asset.nodes.at[holder].mesh = mesh;
        sb_gltf_deform(r, a, node, holder);
    }

    r->mesh_uses++;
    for (size_t i = 0; r->materials_move && i < sb_datum_count(primitives) && sb_gltf_afford(r, 1); i++) {
        uint32_t material = sb_gltf_animated_material(r, sb_datum_item(primitives, i));
        if (material == SB_NONE || r->materials.at[material].last_use == r->mesh_uses)
            continue;
        r->materials.at[material].last_use = r->mesh_uses;
        const char *name =
            sb_sprintf(r->arena, "%s_%s", name_of(r, node), sb_gltf_material(r, material)->material.name);
        uint32_t child = sb_add_node(builder, name, owner);
        builder->asset.nodes.at[child].mesh = sb_gltf_mesh(r, node, material);
        sb_gltf_animate_material(r, builder, material, child);
        while (child < builder->asset.nodes.count)
            sb_gltf_deform(r, a, node, child++);
    }
}

// One attribute of EXT_mesh_gpu_instancing, or NULL. `count` becomes the length of the shortest so far.
static const gltf_array *instance_array(gltf_reader *r, const sb_datum *attributes, const char *name, uint32_t width,
                                        uint32_t *count) {
    const gltf_array *array = sb_gltf_array(r, sb_datum_get(attributes, name));
    if (array && array->width != width) {
        sb_warn(r->diags, SB_DIAG_DAMAGED, r->where, "%s of some instances has the wrong type, and is left out", name);
        return NULL;
    }
    *count = array ? SB_MIN(*count, array->count) : *count;
    return array;
}

// Each instance of a node's mesh becomes a child. Returns false if the node has none.
static bool add_instances(gltf_reader *r, gltf_assembly *a, const gltf_node *node, uint32_t owner) {
    sb_builder *builder = &a->builder;
    const sb_datum *attributes = sb_gltf_at(node->json, "extensions/EXT_mesh_gpu_instancing/attributes");
    uint32_t count = SB_NONE;
    const gltf_array *arrays[3];
    arrays[0] = instance_array(r, attributes, "TRANSLATION", 3, &count);
    arrays[1] = instance_array(r, attributes, "ROTATION", 4, &count);
    arrays[2] = instance_array(r, attributes, "SCALE", 3, &count);
    if (count == SB_NONE)
        return false;
    if ((r->instances += count) > SB_LIMIT_NODES && !r->failed)
        r->failed = !SB_REPORT_LIMIT(r->diags, r->where, SB_LIMIT_NODES, "nodes");
    for (uint32_t i = 0; i < count && !r->failed; i++) {
        double parts[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t k = 0; k < SB_COUNT(arrays); k++)
            if (arrays[k])
                sb_gltf_element(arrays[k], i, parts[k]);
        const double *t = parts[0], *q = parts[1], *s = parts[2];
        uint32_t child = sb_add_node(builder, sb_sprintf(r->arena, "%s_%u", name_of(r, node), i), owner);
        builder->asset.nodes.at[child].rest = sb_affine_compose(
            (sb_vec3){t[0], t[1], t[2]}, sb_quat_unit((sb_quat){q[0], q[1], q[2], q[3]}), (sb_vec3){s[0], s[1], s[2]});
        add_meshes(r, a, node, child);
    }
    return true;
}

static void add_camera(gltf_reader *r, sb_builder *builder, const gltf_node *node, uint32_t owner) {
    const sb_datum *camera = sb_gltf_item(r, "cameras", sb_datum_get(node->json, "camera"));
    if (!camera)
        return;
    sb_view view = {.name = builder->asset.nodes.at[owner].name,
                    .node = owner,
                    .fov_y_rad = sb_clamp(sb_gltf_number(sb_gltf_at(camera, "perspective/yfov"), 0), 0, 3.1),
                    .half_width_m = fabs(sb_gltf_number(sb_gltf_at(camera, "orthographic/xmag"), 0)),
                    .half_height_m = fabs(sb_gltf_number(sb_gltf_at(camera, "orthographic/ymag"), 0))};
    SB_PUSH(builder->arena, &builder->asset.views, view);
}

static uint32_t read_copy(gltf_reader *r, gltf_node *node, gltf_node *first, uint32_t depth) {
    if (node->content == first->content || !sb_datum_get(first->extras, "part"))
        return read_asset(r, first, first, depth);
    uint64_t key[] = {(uint64_t)(first - r->nodes.at), node->content};
    uint32_t asset = sb_map_get(&r->edited_copies, SB_KEY(key));
    if (asset == SB_NONE)
        sb_map_put(&r->edited_copies, SB_KEY(key), asset = read_asset(r, node, first, depth));
    return asset;
}

// Gives a node of a copy the extras of the same part in `first`.
static void borrow_extras(gltf_reader *r, gltf_node *node, const gltf_node *first) {
    uint32_t part[] = {(uint32_t)(first - r->nodes.at), sb_gltf_index(sb_datum_get(node->extras, "part"))};
    uint32_t original = sb_map_get(&r->parts, SB_KEY(part));
    node->ours = original == SB_NONE ? node->extras : r->nodes.at[original].extras;
    if (original == SB_NONE && part[1] != SB_NONE)
        sb_warn(r->diags, SB_DIAG_UNKNOWN_NAME, r->where,
                "'%s' is a copy of a part that is no longer in the file, so it has lost its formulas",
                name_of(r, node));
}

// Returns false if the asset that it is a copy of is no longer in the file; the copy is then read for what it shows.
static bool place(gltf_reader *r, gltf_assembly *a, gltf_node *node, uint32_t parent, uint32_t depth) {
    uint32_t kind[] = {node->root, sb_gltf_index(sb_datum_get(node->ours, "kind"))};
    bool describes = !node->in_copy && sb_datum_get(node->ours, "asset");
    uint32_t first = describes ? (uint32_t)(node - r->nodes.at) : sb_map_get(&r->kinds, SB_KEY(kind));
    if (first == SB_NONE || r->nodes.at[first].reading) {
        sb_warn(r->diags, SB_DIAG_UNKNOWN_NAME, r->where,
                "'%s' is a copy of a part that is no longer in the file, so it has lost its formulas",
                name_of(r, node));
        return false;
    }
    uint32_t asset = read_copy(r, node, &r->nodes.at[first], depth + 1);
    if (asset == SB_NONE)
        return true;
    if (parent == SB_NONE || sb_gltf_was_moved(node, &SB_AFFINE_IDENTITY)) {
        parent = sb_add_node(&a->builder, name_of(r, node), parent);
        a->builder.asset.nodes.at[parent].rest = node->local;
    }
    sb_gltf_add_placement(r, a, is_root(node) ? NULL : node->ours, parent, asset);
    return true;
}

// `original` is what these nodes are an edited copy of, or NULL.
static void read_visits(gltf_reader *r, gltf_assembly *a, visits *stack, const gltf_node *original, uint32_t depth) {
    while (stack->count && !r->failed) {
        visit next = stack->at[--stack->count];
        gltf_node *node = &r->nodes.at[next.node];
        uint32_t owner = next.parent;
        if (original)
            borrow_extras(r, node, original);
        if (sb_datum_is(sb_datum_get(node->ours, "spare"), SB_JSON_TRUE))
            continue;
        if ((sb_datum_get(node->ours, "placement") || is_root(node)) && place(r, a, node, owner, depth))
            continue;
        if (sb_datum_is(sb_datum_get(node->ours, "link"), SB_JSON_TRUE)) {
            owner = sb_gltf_follow_link(r, a, node, owner);
        } else {
            owner = sb_gltf_add_node(r, a, node, name_of(r, node), owner);
            if (node->tracks.count)
                sb_gltf_animate_node(r, &a->builder, node, owner);
            add_camera(r, &a->builder, node, owner);
        }
        if (owner != SB_NONE && sb_datum_get(r->document, "skins"))
            sb_map_put(&a->nodes_read, SB_KEY(next.node), owner);
        if (!add_instances(r, a, node, owner))
            add_meshes(r, a, node, owner);
        plan_visits(r, stack, &node->children, owner);
    }
}

// `first` describes the asset: it is `top`, unless that is an edited copy.
static uint32_t read_asset(gltf_reader *r, gltf_node *top, const gltf_node *first, uint32_t depth) {
    if (top->asset != SB_NONE || r->failed)
        return top->asset;
    if (depth >= SB_LIMIT_INCLUDE_DEPTH) {
        r->failed = !SB_REPORT_LIMIT(r->diags, r->where, SB_LIMIT_INCLUDE_DEPTH, "placements, one inside another");
        return SB_NONE;
    }
    top->reading = true;
    gltf_assembly a = sb_gltf_begin_asset(r, name_of(r, top), first->ours);
    visits stack = {0};
    plan_visits(r, &stack, &top->children, SB_NONE);
    read_visits(r, &a, &stack, top == first ? NULL : first, depth);
    top->reading = false;
    return top->asset = sb_gltf_finish_asset(r, &a);
}

uint32_t sb_gltf_read_scene(gltf_reader *r) {
    sb_gltf_compare_copies(r);
    gltf_node *root = NULL;
    uint32_t roots = 0;
    SB_EACH (const uint32_t, top, r->tops) {
        if (is_root(&r->nodes.at[*top]) && !roots++)
            root = &r->nodes.at[*top];
    }
    // Nodes that an editor has added beside simbake's one root belong to the same asset.
    if (roots == 1 && !sb_gltf_was_moved(root, &SB_AFFINE_IDENTITY)) {
        SB_EACH (const uint32_t, top, r->tops)
            if (&r->nodes.at[*top] != root)
                SB_PUSH(r->arena, &root->children, *top);
        return read_asset(r, root, root, 0);
    }

    gltf_assembly a = sb_gltf_begin_asset(r, sb_str_copy(r->arena, sb_path_stem(r->path)), NULL);
    for (uint32_t clip = 0; !roots && clip < r->clips.count; clip++)
        sb_gltf_declare_clip(r, &a.builder, clip);
    visits stack = {0};
    plan_visits(r, &stack, &r->tops, SB_NONE);
    read_visits(r, &a, &stack, NULL, 0);
    return sb_gltf_finish_asset(r, &a);
}
