#include "formats/animated_images.h"

#include "base/path.h"
#include "builder/formula_build.h"
#include "builder/mesh.h"
#include "builder/vertices.h"
#include "image/image.h"

typedef struct animation {
    sb_indices images;
    sb_curve frame_of_time;
} animation;

// The faces of one mesh that show one animation, as a mesh for each frame.
typedef struct flipbook {
    uint32_t animation;
    sb_indices meshes;
} flipbook;

typedef struct split_mesh {
    uint32_t still; // the other faces, or SB_NONE
    SB_ARRAY(flipbook) flipbooks;
} split_mesh;

typedef struct animations {
    SB_ARRAY(animation) all;
    SB_ARRAY(split_mesh) splits;
    sb_map of_image, of_mesh; // to indices into those two
} animations;

static animations *animations_of(sb_importer *importer) {
    animations *known = sb_import_state(importer, "animated images", sizeof *known);
    known->of_image.arena = known->of_mesh.arena = importer->arena;
    return known;
}

void sb_animated_image_add(sb_importer *importer, uint32_t image, sb_location where) {
    sb_scene *scene = importer->scene;
    sb_image how = scene->images.at[image];
    sb_str stem = sb_path_stem(how.name);
    sb_arena *scratch = sb_arena_child(importer->arena);
    sb_frames frames;
    sb_picture first;
    const char *problem = sb_gif_frames(scratch, how.data, &frames);
    problem = problem ? problem : sb_image_decode_plain(scratch, how.data, how.keyed ? &how.key : NULL, &first);
    if (problem) {
        sb_warn_once(importer->diags, SB_DIAG_UNSUPPORTED, where, "only the first frame of '%s' is shown: %s", how.name,
                     problem);
    } else {
        animation made = {0};
        for (uint32_t i = 0; i < frames.count; i++) {
            how.name = sb_sprintf(scene->arena, "%.*s_%u.png", SB_FMT(stem), i);
            how.data = frames.at[i].png;
            SB_UNSHARE(scene->arena, &how.data);
            SB_PUSH(importer->arena, &made.images, SB_PUSH(scene->arena, &scene->images, how));
            SB_PUSH(scene->arena, &made.frame_of_time.keys, (sb_key){.x = made.frame_of_time.period, .y = i});
            made.frame_of_time.period += frames.at[i].length_s;
        }
        animations *known = animations_of(importer);
        sb_map_put(&known->of_image, SB_KEY(image), SB_PUSH(importer->arena, &known->all, made));
    }
    sb_arena_free(scratch);
}

// ---- Meshes

// SB_NONE for a still part.
static uint32_t animation_of(sb_importer *importer, const sb_part *part) {
    return sb_map_get(&animations_of(importer)->of_image, SB_KEY(importer->scene->materials.at[part->material].image));
}

// The parts that show `which`, with only the vertices that they use. There may be none.
static sb_mesh parts_showing(sb_importer *importer, uint32_t index, uint32_t which) {
    sb_arena *arena = importer->scene->arena, *scratch = sb_arena_child(importer->arena);
    const sb_mesh *whole = &importer->scene->meshes.at[index];
    uint32_t *renumbered = SB_NEW(scratch, uint32_t, whole->vertices.count); // plus 1
    sb_indices used = {0};
    sb_mesh faces = {0};
    SB_EACH (const sb_part, part, whole->parts) {
        if (animation_of(importer, part) != which)
            continue;
        for (uint32_t i = 0; i < part->index_count; i++) {
            uint32_t vertex = whole->indices.at[part->first_index + i];
            if (!renumbered[vertex])
                renumbered[vertex] = SB_PUSH(scratch, &used, vertex) + 1;
            SB_PUSH(arena, &faces.indices, renumbered[vertex] - 1);
        }
        sb_mesh_close_part(arena, &faces, part->primitive, part->material);
    }
    sb_mesh mesh = sb_mesh_gather(arena, whole, used.at, used.count);
    mesh.indices = faces.indices;
    mesh.parts = faces.parts;
    sb_arena_free(scratch);
    return mesh;
}

static flipbook make_flipbook(sb_importer *importer, uint32_t index, uint32_t which) {
    sb_scene *scene = importer->scene;
    sb_mesh faces = parts_showing(importer, index, which);
    flipbook book = {.animation = which};
    SB_EACH (const uint32_t, image, animations_of(importer)->all.at[which].images) {
        sb_mesh frame = sb_mesh_borrow(scene->arena, &faces);
        SB_EACH (sb_part, part, frame.parts) {
            sb_material material = scene->materials.at[part->material];
            material.image = *image;
            part->material = sb_import_material(importer, material);
        }
        SB_PUSH(importer->arena, &book.meshes, SB_PUSH(scene->arena, &scene->meshes, frame));
    }
    return book;
}

static split_mesh make_split(sb_importer *importer, uint32_t index) {
    sb_scene *scene = importer->scene;
    split_mesh split = {.still = SB_NONE};
    for (uint32_t i = 0; i < scene->meshes.at[index].parts.count; i++) {
        uint32_t which = animation_of(importer, &scene->meshes.at[index].parts.at[i]);
        bool is_new = which != SB_NONE;
        SB_EACH (const flipbook, book, split.flipbooks)
            is_new &= book->animation != which;
        if (is_new)
            SB_PUSH(importer->arena, &split.flipbooks, make_flipbook(importer, index, which));
    }
    sb_mesh still = split.flipbooks.count ? parts_showing(importer, index, SB_NONE) : (sb_mesh){0};
    if (still.parts.count)
        split.still = SB_PUSH(scene->arena, &scene->meshes, still);
    return split;
}

static split_mesh split_of(sb_importer *importer, uint32_t mesh) {
    if (mesh == SB_NONE)
        return (split_mesh){.still = SB_NONE};
    animations *known = animations_of(importer);
    uint32_t *index = sb_map_slot(&known->of_mesh, SB_KEY(mesh));
    if (*index == SB_NONE)
        *index = SB_PUSH(importer->arena, &known->splits, make_split(importer, mesh));
    return known->splits.at[*index];
}

// ---- Nodes

static void add_flipbook(sb_builder *builder, uint32_t parent, const flipbook *book, sb_curve frame_of_time) {
    sb_arena *arena = builder->arena;
    const sb_node owner = builder->asset.nodes.at[parent];
    uint32_t node = sb_add_node(builder, sb_sprintf(arena, "%s_frames", owner.name), parent);
    uint32_t curve = SB_PUSH(arena, &builder->asset.curves, frame_of_time);
    sb_add_driver(builder, node, SB_CHANNEL_STATE, (sb_vec3){0},
                  sb_formula_curve(arena, curve, sb_formula_leaf(arena, SB_OP_TIME)));
    SB_LAST(builder->asset.drivers).group =
        SB_PUSH(arena, &builder->asset.groups, (sb_group){.state_count = book->meshes.count});
    for (uint32_t i = 0; i < book->meshes.count; i++) {
        sb_add_node(builder, sb_sprintf(arena, "%s_frame%u", owner.name, i), node);
        sb_node *frame = &SB_LAST(builder->asset.nodes);
        frame->mesh = book->meshes.at[i];
        frame->state = i;
        frame->inside_out = owner.inside_out;
    }
}

// The asset's arrays may be shared with a copy of it.
static void animate_asset(sb_importer *importer, uint32_t asset) {
    sb_scene *scene = importer->scene;
    sb_builder builder = sb_builder_edit(scene, asset);
    SB_UNSHARE(scene->arena, &builder.asset.nodes);
    SB_UNSHARE(scene->arena, &builder.asset.drivers);
    SB_UNSHARE(scene->arena, &builder.asset.groups);
    SB_UNSHARE(scene->arena, &builder.asset.curves);
    for (uint32_t node = 0; node < scene->assets.at[asset].nodes.count; node++) {
        split_mesh split = split_of(importer, builder.asset.nodes.at[node].mesh);
        SB_EACH (const flipbook, book, split.flipbooks) {
            builder.asset.nodes.at[node].mesh = split.still;
            add_flipbook(&builder, node, book, animations_of(importer)->all.at[book->animation].frame_of_time);
        }
    }
    scene->assets.at[asset] = builder.asset;
}

static bool shows_animation(sb_importer *importer, const sb_asset *asset) {
    SB_EACH (const sb_node, node, asset->nodes)
        if (split_of(importer, node->mesh).flipbooks.count)
            return true;
    return false;
}

void sb_animated_images_apply(sb_importer *importer, uint32_t first_asset) {
    if (!animations_of(importer)->all.count)
        return;
    for (uint32_t asset = first_asset; asset < importer->scene->assets.count; asset++)
        if (shows_animation(importer, &importer->scene->assets.at[asset]))
            animate_asset(importer, asset);
}
