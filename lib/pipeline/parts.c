#include "pipeline/parts.h"

#include "pipeline/fields.h"

enum { OWN_PIECE_FROM_BYTES = 4096 };

bool sb_part_split(sb_arena *arena, sb_bytes package, sb_outputs *pieces, sb_diags *diags) {
    const sb_package *opened = sb_package_in(arena, package, NULL, diags);
    if (!opened)
        return false;
    sb_writer index = {.arena = arena};
    SB_PUSH(arena, pieces, (sb_output){"index"});
    SB_EACH (const sb_chunk, chunk, *sb_package_chunks(opened)) {
        bool apart = chunk->stored.count >= OWN_PIECE_FROM_BYTES;
        sb_put(&index, chunk->tag, 4);
        sb_put_u16(&index, chunk->flags);
        sb_put_u16(&index, chunk->item_size);
        sb_put_u32(&index, chunk->size);
        sb_put_varint(&index, apart ? SB_PUSH(arena, pieces, (sb_output){"chunk", chunk->stored}) : 0);
        if (!apart)
            sb_put_sized(&index, chunk->stored);
    }
    pieces->at[0].bytes = index.bytes;
    return true;
}

bool sb_part_join(sb_arena *arena, const sb_outputs *pieces, sb_chunks *chunks) {
    *chunks = (sb_chunks){0};
    sb_reader in = sb_reader_of(pieces->count ? pieces->at[0].bytes : (sb_bytes){0});
    while (sb_reader_left(&in)) {
        sb_chunk chunk = {.tag = (const char *)sb_take(&in, 4, 1)};
        chunk.flags = sb_take_u16(&in);
        chunk.item_size = sb_take_u16(&in);
        chunk.size = sb_take_u32(&in);
        uint64_t piece = sb_take_varint(&in);
        if (piece >= pieces->count || chunk.size > SB_LIMIT_FILE_BYTES)
            return false;
        chunk.stored = piece ? pieces->at[piece].bytes : sb_take_sized(&in);
        if (in.failed)
            return false;
        SB_PUSH(arena, chunks, chunk);
    }
    return chunks->count > 0;
}
