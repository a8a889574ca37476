// The vertices of a mesh as its node's morph targets and joints shape them.
#include "runtime/deform.h"

#include "runtime/expanded.h"

// The transforms from the mesh's space to its node's through each joint, worked out as they are needed. No memory may
// be allocated here, so joints share the places of a small table.
enum { TABLE_SIZE = 128 };
typedef struct joint_table {
    sb_instance *instance;
    const sb_placed_node *at;
    sb_affine to_node;
    uint32_t held[TABLE_SIZE]; // 1 more than the joint in each place
    sb_affine transforms[TABLE_SIZE];
} joint_table;

static const sb_affine *joint_transform(joint_table *table, uint32_t index) {
    sb_affine *transform = &table->transforms[index % TABLE_SIZE];
    if (table->held[index % TABLE_SIZE] != index + 1) {
        const sb_joint *joint = &table->at->node->joints.at[index];
        const sb_pose *pose = sb_instance_pose(table->instance, sb_node_id(&table->at->owner, joint->node));
        sb_affine to_world = sb_affine_mul(&pose->world, &joint->inverse_bind);
        *transform = sb_affine_mul(&table->to_node, &to_world);
        table->held[index % TABLE_SIZE] = index + 1;
    }
    return transform;
}

static void apply_skin(sb_instance *instance, const sb_placed_node *at, const sb_mesh *mesh, sb_vertex *vertices) {
    joint_table table = {.instance = instance, .at = at};
    if (!sb_affine_invert(&sb_instance_pose(instance, at->id)->world, &table.to_node))
        return;
    sb_skin_streams skin = sb_skin_streams_of(mesh);
    for (uint32_t v = 0; v < mesh->vertices.count; v++) {
        sb_influence influences[SB_MOST_INFLUENCES];
        uint32_t count = sb_vertex_influences(&skin, v, at->node->joints.count, influences);
        sb_affine blend = {0};
        for (uint32_t i = 0; i < count; i++)
            sb_affine_add_scaled(&blend, joint_transform(&table, influences[i].joint), influences[i].weight);
        if (count)
            sb_vertex_transform(&vertices[v], &blend);
    }
}

bool sb_model_deforms(const sb_model *model, uint32_t node) {
    sb_placed_node at = sb_model_placed_node(model, node);
    return at.node->mesh != SB_NONE && sb_mesh_deforms(sb_model_mesh(model, at.node->mesh)) &&
           (at.node->joints.count || sb_node_find_driver(&at, SB_CHANNEL_MORPH));
}

void sb_instance_morph(sb_instance *instance, uint32_t node, sb_vertex *vertices) {
    const sb_model *model = sb_instance_model(instance);
    sb_placed_node at = sb_model_placed_node(model, node);
    const sb_mesh *mesh = sb_model_mesh(model, at.node->mesh);
    if (!mesh || !mesh->vertices.count)
        return;
    memcpy(vertices, mesh->vertices.at, mesh->vertices.count * sizeof *vertices);
    for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
        if (driver->channel == SB_CHANNEL_MORPH)
            sb_apply_morph(mesh, sb_morph_target(driver), sb_instance_shown(instance, &at.owner, driver), vertices);
    sb_mend_normals(vertices, mesh->vertices.count);
}

void sb_instance_deform(sb_instance *instance, uint32_t node, sb_vertex *vertices) {
    sb_instance_morph(instance, node, vertices);
    sb_placed_node at = sb_model_placed_node(sb_instance_model(instance), node);
    if (at.node->mesh != SB_NONE && at.node->joints.count)
        apply_skin(instance, &at, sb_model_mesh(at.owner.model, at.node->mesh), vertices);
}
