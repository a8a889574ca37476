#include "batches.h"

enum {
    MOST_COPIED = 768, // indices of a part, over all its uses: beyond this, a call of its own costs less
    MOST_PASSED = 512, // earlier items that are looked at for each
};

typedef struct batcher {
    sb_arena *arena;
    const queue *queue;
    const sb_rgba *tints;
    bool edges;
    batches made;
} batcher;

// ---- What may be passed

static bool boxes_touch(const sb_box *a, const sb_box *b) {
    const double gap_m = 1e-4;
    return a->min.x <= b->max.x + gap_m && b->min.x <= a->max.x + gap_m && a->min.y <= b->max.y + gap_m &&
           b->min.y <= a->max.y + gap_m && a->min.z <= b->max.z + gap_m && b->min.z <= a->max.z + gap_m;
}

// The two have the same transform.
static bool may_be_coplanar(const queue *q, const item *first, const item *second) {
    const prepared_part *a = &q->placed.at[first->placed].prepared->parts[first->part];
    const prepared_part *b = &q->placed.at[second->placed].prepared->parts[second->part];
    uint64_t common = 0;
    for (size_t i = 0; i < SB_COUNT(a->planes.bits); i++)
        common |= a->planes.bits[i] & b->planes.bits[i];
    return common && boxes_touch(&a->box, &b->box);
}

static bool overlap_in_picture(const item *a, const item *b) {
    return a->area[0] < b->area[2] && b->area[0] < a->area[2] && a->area[1] < b->area[3] && b->area[1] < a->area[3];
}

// Whether item `index` may go into an earlier batch. The items before `later` are in none after that one.
//
// The depth buffer orders solid items, but for ties. Only faces with equal transforms give exact ties, so only their
// order is kept. Blended items keep theirs wherever they overlap, unless both add.
static bool may_join(const queue *q, item_list kind, const uint32_t *batch_of, uint32_t index, uint32_t target,
                     uint32_t later) {
    const item *list = q->lists[kind].at, *it = &list[index];
    for (uint32_t i = index; i-- > later;) {
        if (index - i > MOST_PASSED)
            return kind != LIST_BLENDED;
        if (kind != LIST_BLENDED && q->placed.at[list[i].placed].space != q->placed.at[it->placed].space)
            break;
        if (batch_of[i] <= target || (list[i].covers == ADDED && it->covers == ADDED))
            continue;
        if (kind == LIST_BLENDED ? overlap_in_picture(&list[i], it) : may_be_coplanar(q, &list[i], it))
            return false;
    }
    return true;
}

// ---- Assigning

static batch batch_for(const batcher *b, item_list kind, const item *it) {
    const placed_mesh *placed = &b->queue->placed.at[it->placed];
    prepared_mesh *mesh = placed->prepared;
    uint64_t indices = (uint64_t)it->index_count * (kind == LIST_BLENDED ? 1 : mesh->uses);
    bool copied = b->edges || mesh->deformed || indices <= MOST_COPIED;
    return (batch){.state = it->state,
                   .covers = it->covers,
                   .primitive = mesh->mesh.parts.at[it->part].primitive,
                   .reversed = placed->pose.reversed,
                   .instanced = copied ? NULL : mesh,
                   .first = copied ? 0 : it->first_index,
                   .count = copied ? 0 : it->index_count};
}

// Makes the list's batches, with their counts of records, and returns each item's.
static const uint32_t *assign(batcher *b, item_list kind) {
    const items *list = &b->queue->lists[kind];
    uint32_t *batch_of = SB_NEW(b->arena, uint32_t, list->count);
    sb_indices first_items = {0};
    sb_map latest = {.arena = b->arena};
    for (uint32_t i = 0; i < list->count; i++) {
        batch own = batch_for(b, kind, &list->at[i]);
        const uint64_t key[] = {(uint64_t)own.state << 8 | own.covers << 4 | own.primitive << 1 | own.reversed,
                                (uintptr_t)own.instanced, (uint64_t)own.first << 32 | own.count};
        uint32_t *target = sb_map_slot(&latest, SB_KEY(key));
        if (*target >= first_items.count ||
            (*target + 1 < first_items.count &&
             !may_join(b->queue, kind, batch_of, i, *target, first_items.at[*target + 1]))) {
            *target = SB_PUSH(b->arena, &b->made.at[kind], own);
            SB_PUSH(b->arena, &first_items, i);
        }
        batch_of[i] = *target;
        b->made.at[kind].at[*target].record_count++;
    }
    return batch_of;
}

// ---- Filling

static float dimming_of(const item *it, bool emits) {
    const sb_material *m = it->material;
    bool has_night = m->night_image != SB_NONE && m->night_image != m->image;
    return m->unlit ? -1 : has_night || it->covers == ADDED || (emits && !m->emission_adds) ? 0 : 0.7F;
}

static record record_of(const batcher *b, const item *it) {
    const placed_mesh *placed = &b->queue->placed.at[it->placed];
    const sb_pose *pose = &placed->pose;
    record out = {.color[3] = it->material->color[3],
                  .node = (float)placed->node,
                  .uv_offset = {pose->uv_offset[0], pose->uv_offset[1]},
                  .fading = pose->color[3]};
    const sb_vec3 columns[] = {placed->to_view.x, placed->to_view.y, placed->to_view.z, placed->to_view.origin};
    for (int i = 0; i < 4; i++) {
        out.rows[0][i] = (float)columns[i].x;
        out.rows[1][i] = (float)columns[i].y;
        out.rows[2][i] = (float)columns[i].z;
    }
    bool emits = false;
    for (int i = 0; i < 3; i++) {
        out.color[i] = it->material->color[i] * pose->color[i];
        out.emissive[i] = it->material->emissive[i] * pose->emission;
        emits |= out.emissive[i] != 0;
    }
    out.dimming = dimming_of(it, emits);
    if (b->tints) {
        sb_rgba tint = b->tints[placed->node];
        sb_vec3_store(out.color, sb_scale((sb_vec3){tint.r, tint.g, tint.b}, 1.0 / 255));
    }
    return out;
}

static void copy_vertices(batcher *b, const item *it, uint32_t record_number) {
    const prepared_mesh *mesh = b->queue->placed.at[it->placed].prepared;
    const uint32_t *corners = mesh->mesh.indices.at + it->first_index;
    gpu_vertex *out = SB_EXTEND(b->arena, &b->made.copies, (size_t)it->index_count * (b->edges ? 2 : 1));
    for (uint32_t i = 0; i < it->index_count; i++) {
        *out++ = mesh_vertex(mesh, corners[i], record_number);
        if (b->edges)
            *out++ = mesh_vertex(mesh, corners[i % 3 == 2 ? i - 2 : i + 1], record_number);
    }
}

static void fill(batcher *b, batch *call, const item *const *members) {
    if (b->edges && (call->primitive != SB_TRIANGLES || call->covers == TRANSLUCENT_TEXELS))
        return;
    call->first_record = b->made.records.count;
    uint32_t first_copy = b->made.copies.count;
    for (uint32_t i = 0; i < call->record_count; i++) {
        SB_PUSH(b->arena, &b->made.records, record_of(b, members[i]));
        if (!call->instanced)
            copy_vertices(b, members[i], i);
    }
    call->primitive = b->edges ? SB_LINES : call->primitive;
    if (!call->instanced) {
        call->first = first_copy;
        call->count = b->made.copies.count - first_copy;
    }
}

static void batch_list(batcher *b, item_list kind) {
    const items *list = &b->queue->lists[kind];
    const uint32_t *batch_of = assign(b, kind);
    batch *calls = b->made.at[kind].at;
    uint32_t count = b->made.at[kind].count, *ends = SB_NEW(b->arena, uint32_t, count);
    for (uint32_t i = 1; i < count; i++)
        ends[i] = ends[i - 1] + calls[i - 1].record_count;
    const item **by_batch = SB_NEW(b->arena, const item *, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        by_batch[ends[batch_of[i]]++] = &list->at[i];
    for (uint32_t i = 0; i < count; i++)
        fill(b, &calls[i], by_batch + ends[i] - calls[i].record_count);
}

batches batches_of(sb_arena *arena, const queue *q, const sb_rgba *tints, bool edges) {
    batcher b = {.arena = arena, .queue = q, .tints = tints, .edges = edges};
    for (item_list kind = 0; kind < ITEM_LISTS; kind++)
        batch_list(&b, kind);
    return b.made;
}
