#include "formats/openbve/route/geometry.h"

#include "formats/openbve/common/polygons.h"

// ---- Blocks

static sb_vec3 forward(double heading_rad) {
    return (sb_vec3){sin(heading_rad), 0, cos(heading_rad)};
}

// Track positions count along the slope, so a block is shorter than its length when seen from above.
static double level_length(const sb_route *route, const sb_route_block *block) {
    return route->block_m / sqrt(1 + block->gradient * block->gradient);
}

sb_vec3 sb_route_block_end(const sb_route *route, const sb_route_block *block) {
    double arc_m = level_length(route, block);
    double chord_m = block->radius_m != 0 ? 2 * block->radius_m * sin(block->half_turn_rad) : arc_m;
    sb_vec3 way = sb_scale(block->forward, chord_m);
    way.y = arc_m * block->gradient;
    return sb_add(block->start, way);
}

sb_vec3 sb_route_direction(const sb_route_block *block, double heading_rad) {
    return sb_unit_or(sb_add(forward(heading_rad), (sb_vec3){0, block->gradient, 0}), (sb_vec3){0, 0, 1});
}

// Heights are linear between the blocks that set them. Block number 0 counts as one, even if it is not built.
static void fill_in_heights(sb_route *route) {
    double known = -(double)route->first_block, known_m = route->rw ? SB_RW_EXTRA_HEIGHT_M : 0;
    sb_route_block *blocks = route->blocks.at;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < route->blocks.count; i++) {
        if (isnan(blocks[i].height_m))
            continue;
        for (; filled < i; filled++)
            blocks[filled].height_m = known_m + (blocks[i].height_m - known_m) * (filled - known) / (i - known);
        known = i;
        known_m = blocks[filled++].height_m;
    }
    for (; filled < route->blocks.count; filled++)
        blocks[filled].height_m = known_m;
}

void sb_route_lay_block(const sb_route *route, sb_route_block *block, const sb_route_block *before) {
    double heading_rad = before ? before->heading_rad + before->half_turn_rad : route->first_heading_rad;
    block->start = before ? sb_route_block_end(route, before) : (sb_vec3){0, 0, 0};
    block->half_turn_rad = block->radius_m != 0 ? level_length(route, block) / (2 * block->radius_m) : 0;
    block->heading_rad = heading_rad + atan(block->turn) + block->half_turn_rad;
    block->forward = forward(block->heading_rad);
}

void sb_route_lay_track(sb_route *route) {
    SB_EACH (sb_route_block, block, route->blocks)
        sb_route_lay_block(route, block, block > route->blocks.at ? block - 1 : NULL);
    fill_in_heights(route);
}

// ---- Rails

static sb_vec3 beside(sb_vec3 point, const sb_route_block *block, sb_route_offset offset) {
    return sb_add(point, (sb_vec3){offset.x * block->forward.z, offset.y, -offset.x * block->forward.x});
}

void sb_route_piece_ends(const sb_route *route, const sb_route_piece *piece, sb_vec3 ends[2]) {
    const sb_route_block *block = &route->blocks.at[piece->block];
    ends[0] = beside(block->start, block, piece->start);
    ends[1] = block == &SB_LAST(route->blocks) ? beside(sb_route_block_end(route, block), block, piece->start)
                                               : beside(block[1].start, block + 1, piece->end);
}

// Its x axis is level.
static sb_affine frame_along(sb_vec3 origin, sb_vec3 direction) {
    sb_vec3 z = sb_unit_or(direction, (sb_vec3){0, 0, 1}), x = sb_unit_or((sb_vec3){z.z, 0, -z.x}, (sb_vec3){1, 0, 0});
    return (sb_affine){.x = x, .y = sb_cross(z, x), .z = z, .origin = origin};
}

sb_affine sb_route_block_frame(const sb_route_block *block) {
    return frame_along(block->start, (sb_vec3){block->forward.x, block->gradient, block->forward.z});
}

static sb_affine frame_of(const sb_route *route, uint32_t index) {
    const sb_route_piece *piece = &route->pieces.at[index];
    const sb_route_block *block = &route->blocks.at[piece->block];
    sb_vec3 ends[2], along_chord = {block->forward.x, block->gradient, block->forward.z};
    if (index == block->first_piece || block == &SB_LAST(route->blocks))
        return frame_along(beside(block->start, block, piece->start), along_chord);
    sb_route_piece_ends(route, piece, ends);
    return frame_along(ends[0], sb_sub(ends[1], ends[0]));
}

// ---- Items

static void turn(sb_affine *m, sb_vec3 axis, double angle_rad) {
    if (angle_rad == 0)
        return;
    sb_affine rotation = sb_affine_rotation(axis, angle_rad);
    *m = sb_affine_mul(m, &rotation);
}

static sb_affine frame_for(const sb_route *route, const sb_route_item *item, sb_route_frame *last) {
    const sb_route_block *block = &route->blocks.at[route->pieces.at[item->piece].block];
    if (item->on_ground || item->structure == SB_STRUCTURE_WEATHER)
        return frame_along(sb_sub(block->start, (sb_vec3){0, item->on_ground ? block->height_m : 0, 0}),
                           block->forward);
    if (last->piece != item->piece)
        *last = (sb_route_frame){.piece = item->piece, .axes = frame_of(route, item->piece)};
    return last->axes;
}

sb_affine sb_route_item_transform(const sb_route *route, const sb_route_item *item, sb_route_frame *last) {
    uint32_t block = route->pieces.at[item->piece].block;
    sb_affine m = frame_for(route, item, last);
    sb_vec3 offset = {item->pose.x, item->pose.y, item->position_m - sb_route_block_start(route, block)};
    if (item->structure == SB_STRUCTURE_POLE) // it moves square to rail 0, whatever its own rail does
        m.origin = beside(m.origin, &route->blocks.at[block], (sb_route_offset){.x = item->pose.x});
    else
        m.origin = sb_affine_point(&m, offset);
    turn(&m, (sb_vec3){0, 1, 0}, item->pose.yaw_rad);
    turn(&m, (sb_vec3){1, 0, 0}, -item->pose.pitch_rad);
    turn(&m, (sb_vec3){0, 0, 1}, -item->pose.roll_rad);
    // The object's own x axis is flipped too, as it was read.
    sb_vec3 x = item->mirrored ? m.x : sb_sub((sb_vec3){0}, m.x);
    return (sb_affine){
        .x = sb_bve_flip(x), .y = sb_bve_flip(m.y), .z = sb_bve_flip(m.z), .origin = sb_bve_flip(m.origin)};
}
