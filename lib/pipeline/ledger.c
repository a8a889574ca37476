#include "pipeline/ledger.h"

#include "base/os/building.h"
#include "base/outputs.h"
#include "pipeline/paths.h"

// Both files are runs of frames: a mark, a checksum and sized bytes. The mark changes with the layout.
static const char mark[4] = {'\xB7', 'S', 'L', '1'};

static sb_bytes frame(sb_arena *arena, sb_bytes content) {
    sb_writer out = {.arena = arena};
    sb_put(&out, mark, sizeof mark);
    sb_put_u64(&out, sb_digest_of_bytes(content).low);
    sb_put_sized(&out, content);
    return out.bytes;
}

// The next whole frame. A full disk can leave part of one, and later builds add theirs after it.
static bool next_frame(sb_reader *in, sb_reader *content) {
    for (; sb_reader_left(in) > sizeof mark; in->offset++) {
        sb_reader attempt = *in;
        if (memcmp(sb_take(&attempt, sizeof mark, 1), mark, sizeof mark) != 0)
            continue;
        uint64_t checksum = sb_take_u64(&attempt);
        sb_bytes bytes = sb_take_sized(&attempt);
        if (!attempt.failed && sb_digest_of_bytes(bytes).low == checksum) {
            *in = attempt;
            *content = sb_reader_of(bytes);
            return true;
        }
    }
    return false;
}

static sb_reader open_file(sb_arena *arena, const char *path) {
    sb_bytes bytes;
    return sb_reader_of(sb_os_read(arena, path, &bytes) ? (sb_bytes){0} : bytes);
}

// ---- Fields

static void put_stamp(sb_writer *out, const sb_stamp *stamp) {
    sb_put_terminated(out, stamp->path);
    sb_put_u8(out, (uint8_t)(stamp->info.kind << 2 | stamp->opened << 1 | stamp->recent));
    if (!stamp->opened)
        return;
    sb_put_u64(out, stamp->info.size);
    sb_put_u64(out, stamp->info.inode);
    sb_put_u64(out, (uint64_t)stamp->info.modified_ns);
    sb_put_u64(out, (uint64_t)stamp->info.changed_ns);
    sb_put_digest(out, stamp->digest);
}

static sb_stamp take_stamp(sb_reader *in) {
    const char *path = sb_take_terminated(in);
    uint8_t bits = sb_take_u8(in);
    sb_stamp stamp = {path, {.kind = (sb_file_kind)(bits >> 2 & 3)}, .opened = bits & 2, .recent = bits & 1};
    if (!stamp.opened)
        return stamp;
    stamp.info.size = sb_take_u64(in);
    stamp.info.inode = sb_take_u64(in);
    stamp.info.modified_ns = (int64_t)sb_take_u64(in);
    stamp.info.changed_ns = (int64_t)sb_take_u64(in);
    stamp.digest = sb_take_digest(in);
    return stamp;
}

static void put_holdings(sb_writer *out, const sb_holdings *all) {
    sb_put_varint(out, all->count);
    SB_EACH (const sb_owned, owned, *all) {
        sb_put_digest(out, owned->step);
        sb_put_digest(out, owned->job);
        sb_put_terminated(out, owned->name);
        sb_put_digest(out, owned->digest);
    }
}

static void take_holdings(sb_arena *arena, sb_reader *in, sb_holdings *all) {
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_owned owned = {.step = sb_take_digest(in)};
        owned.job = sb_take_digest(in);
        owned.name = sb_take_terminated(in);
        owned.digest = sb_take_digest(in);
        if (sb_path_stays_inside(owned.name))
            SB_PUSH(arena, all, owned);
    }
}

sb_ownership sb_ownership_of(sb_arena *arena, const sb_holdings *holdings) {
    sb_ownership ownership = sb_ownership_in(arena);
    SB_EACH (const sb_owned, owned, *holdings)
        sb_ownership_add(&ownership, owned->name, owned->digest);
    return ownership;
}

// ---- The ledger

sb_ledger sb_ledger_read(sb_arena *arena, const char *path) {
    sb_ledger ledger = {.rest = sb_reader_of((sb_bytes){0})};
    sb_reader file = open_file(arena, path), *in = &ledger.rest;
    if (!next_frame(&file, in))
        return ledger;
    ledger.settled = sb_take_digest(in);
    ledger.job_count = sb_take_u32(in);
    ledger.skipped = sb_take_u32(in);
    ledger.warnings = sb_take_u32(in);
    uint64_t count = sb_take_varint(in);
    SB_RESERVE(arena, &ledger.stamps, SB_MIN(count, sb_reader_left(in)));
    for (; count && !in->failed; count--)
        SB_PUSH(arena, &ledger.stamps, take_stamp(in));
    return ledger;
}

void sb_ledger_read_rest(sb_arena *arena, sb_ledger *ledger) {
    sb_reader file = ledger->rest, *in = &file;
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_ledger_job job = {.id = sb_take_digest(in)};
        job.key = sb_take_digest(in);
        job.record = sb_take_sized(in);
        SB_PUSH(arena, &ledger->jobs, job);
    }
    take_holdings(arena, in, &ledger->owned);
}

bool sb_ledger_write(sb_arena *arena, const char *path, const sb_ledger *ledger, sb_diags *diags) {
    sb_writer out = {.arena = sb_arena_child(arena)};
    sb_put_digest(&out, ledger->settled);
    sb_put_u32(&out, ledger->job_count);
    sb_put_u32(&out, ledger->skipped);
    sb_put_u32(&out, ledger->warnings);
    sb_put_varint(&out, ledger->stamps.count);
    SB_EACH (const sb_stamp, stamp, ledger->stamps)
        put_stamp(&out, stamp);
    sb_put_varint(&out, ledger->jobs.count);
    SB_EACH (const sb_ledger_job, job, ledger->jobs) {
        sb_put_digest(&out, job->id);
        sb_put_digest(&out, job->key);
        sb_put_sized(&out, job->record);
    }
    put_holdings(&out, &ledger->owned);
    bool written = sb_write_file(out.arena, path, frame(out.arena, out.bytes), diags);
    sb_arena_free(out.arena);
    return written;
}

// ---- The journal

bool sb_journal_add(sb_arena *arena, const char *path, const sb_holdings *owned, sb_diags *diags) {
    sb_writer out = {.arena = arena};
    put_holdings(&out, owned);
    const char *error = sb_os_append(path, frame(arena, out.bytes));
    return !error || sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(path), "cannot write this file: %s", error);
}

void sb_journal_read(sb_arena *arena, const char *path, sb_holdings *owned) {
    for (sb_reader file = open_file(arena, path), content; next_frame(&file, &content);)
        take_holdings(arena, &content, owned);
}
