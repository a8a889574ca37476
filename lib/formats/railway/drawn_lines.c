#include "formats/railway/drawn_lines.h"

#include "formats/format.h"
#include "formats/railway/pieces.h"
#include "formats/track_network/mesh.h"

#define BALLAST_HEIGHT_M 0.2
#define BALLAST_SIDE_M 0.7
#define BALLAST_SLOPE_M 0.6

// Adds the node's lines to the network, if there is one, and returns their length.
static double add_edges(const sb_railway *railway, uint32_t index, sb_network *network) {
    const sb_node *node = &railway->site.nodes.at[index];
    if (node->mesh == SB_NONE)
        return 0;
    const sb_mesh *mesh = &railway->scene->meshes.at[node->mesh];
    sb_placed_asset top = sb_model_placed_asset(sb_instance_model(railway->start), 0);
    const sb_affine *world = &sb_instance_pose(railway->start, sb_node_id(&top, index))->world;
    double length_m = 0;
    SB_EACH (const sb_part, part, mesh->parts) {
        for (uint32_t i = 0; part->primitive == SB_LINES && i + 1 < part->index_count; i += 2) {
            sb_traffic_course course = {0};
            for (uint32_t k = 0; k < 2; k++) {
                const sb_vertex *vertex = &mesh->vertices.at[mesh->indices.at[part->first_index + i + k]];
                course.ends[k] = sb_affine_point(world, sb_vec3_load(vertex->position));
            }
            if (sb_traffic_ends_meet(course.ends[0], course.ends[1]) ||
                !(sb_length(course.ends[0]) + sb_length(course.ends[1]) < SB_FARTHEST_TRACK_M))
                continue;
            length_m += sb_length(sb_sub(course.ends[1], course.ends[0]));
            if (network)
                sb_network_add(network, course, SB_TRAFFIC_CARRIES_TRAINS, SB_STANDARD_GAUGE_M,
                               (sb_network_piece){.name = node->name});
        }
    }
    return length_m;
}

static void add_line(sb_railway *railway, uint32_t node, sb_network *network) {
    if (add_edges(railway, node, network) > 0)
        sb_map_put(&railway->drawn_lines, SB_KEY(node), 1);
}

static void add_named_lines(sb_railway *railway, sb_network *network) {
    for (uint32_t i = 0; railway->path && i < railway->site.nodes.count; i++)
        if (sb_str_among_nocase(sb_str_of(railway->site.nodes.at[i].name), railway->path, ','))
            add_line(railway, i, network);
    railway->path = network->data.segments.count ? NULL : railway->path;
}

static void add_longest_line(sb_railway *railway, sb_network *network) {
    uint32_t longest = SB_NONE;
    double longest_m = 0;
    for (uint32_t i = 0; i < railway->site.nodes.count; i++) {
        double length_m = add_edges(railway, i, NULL);
        longest = length_m > longest_m ? i : longest;
        longest_m = fmax(longest_m, length_m);
    }
    if (longest != SB_NONE)
        add_line(railway, longest, network);
}

static bool pave(sb_network *network) {
    double texture_m = SB_BALLAST_GAUGES * SB_STANDARD_GAUGE_M;
    sb_paver paver = {network};
    sb_paving look = {.top = sb_plain_covering(&paver, SB_RAILS),
                      .bed = sb_plain_covering(&paver, SB_BALLAST),
                      .top_m = {texture_m, texture_m},
                      .bed_m = {texture_m, texture_m},
                      .height_m = BALLAST_HEIGHT_M,
                      .side_m = BALLAST_SIDE_M,
                      .slope_m = BALLAST_SLOPE_M,
                      .node = SB_NONE};
    while (network->pieces.count < network->data.segments.count)
        SB_PUSH(network->arena, &network->pieces, (sb_network_piece){0});
    for (uint32_t i = 0; i < network->data.segments.count; i++)
        if (!sb_pave(&paver, i, &look))
            return false;
    sb_paver_finish(&paver);
    return true;
}

bool sb_lay_drawn_lines(sb_railway *railway) {
    const sb_options *options = railway->exporter->options;
    sb_importer importer = sb_importer_for(railway->scene, railway->arena, NULL, options, railway->exporter->diags);
    sb_builder builder = sb_builder_begin(railway->scene, "track");
    sb_network network = sb_network_begin(&importer, railway->arena, &builder);
    add_named_lines(railway, &network);
    if (!network.data.segments.count)
        add_longest_line(railway, &network);
    if (!network.data.segments.count)
        return true;
    sb_network_join(&network);
    SB_EACH (sb_traffic_segment, segment, network.data.segments)
        segment->switches[0] = segment->switches[1] = SB_NONE;
    railway->network = network.data;
    if (!sb_cut_into_pieces(railway))
        return false;
    network.data = railway->network;
    if (!sb_option_is(options, "track-mesh", "off") && !pave(&network))
        return false;
    railway->paving.at = builder.asset.nodes.at;
    railway->paving.count = builder.asset.nodes.count;
    return true;
}
