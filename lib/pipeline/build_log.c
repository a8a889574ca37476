#include "pipeline/build_log.h"

#include "base/os/building.h"
#include "base/outputs.h"
#include "base/path.h"

// Both files are runs of frames: a mark, a checksum and sized bytes. The mark changes with the layout.
static const char mark[4] = {'\xB7', 'S', 'L', '1'};

static sb_bytes frame(sb_arena *arena, sb_bytes content) {
    sb_writer out = {.arena = arena};
    sb_put(&out, mark, sizeof mark);
    sb_put_u64(&out, sb_digest_of_bytes(content).low);
    sb_put_sized(&out, content);
    return out.bytes;
}

// Finds the next whole frame. A full disk can leave part of one, and later builds add theirs after it.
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

static void put_outputs(sb_writer *out, const sb_logged_outputs *all) {
    sb_put_varint(out, all->count);
    SB_EACH (const sb_logged_output, output, *all) {
        sb_put_digest(out, output->step);
        sb_put_digest(out, output->job);
        sb_put_terminated(out, output->name);
        sb_put_digest(out, output->digest);
    }
}

static void take_outputs(sb_arena *arena, sb_reader *in, sb_logged_outputs *all) {
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_logged_output output = {.step = sb_take_digest(in)};
        output.job = sb_take_digest(in);
        output.name = sb_take_terminated(in);
        output.digest = sb_take_digest(in);
        if (sb_path_stays_inside(output.name))
            SB_PUSH(arena, all, output);
    }
}

sb_ownership sb_ownership_of(sb_arena *arena, const sb_logged_outputs *outputs) {
    sb_ownership ownership = sb_ownership_in(arena);
    SB_EACH (const sb_logged_output, output, *outputs)
        sb_ownership_add(&ownership, output->name, output->digest);
    return ownership;
}

// ---- The log

sb_build_log sb_build_log_read(sb_arena *arena, const char *path) {
    sb_build_log log = {.rest = sb_reader_of((sb_bytes){0})};
    sb_reader file = open_file(arena, path), *in = &log.rest;
    if (!next_frame(&file, in))
        return log;
    log.clean_request = sb_take_digest(in);
    log.job_count = sb_take_u32(in);
    log.skipped = sb_take_u32(in);
    log.warnings = sb_take_u32(in);
    uint64_t count = sb_take_varint(in);
    SB_RESERVE(arena, &log.stamps, SB_MIN(count, sb_reader_left(in)));
    for (; count && !in->failed; count--)
        SB_PUSH(arena, &log.stamps, take_stamp(in));
    return log;
}

void sb_build_log_read_rest(sb_arena *arena, sb_build_log *log) {
    sb_reader file = log->rest, *in = &file;
    for (uint64_t left = sb_take_varint(in); left && !in->failed; left--) {
        sb_logged_job job = {.id = sb_take_digest(in)};
        job.key = sb_take_digest(in);
        job.result = sb_take_sized(in);
        SB_PUSH(arena, &log->jobs, job);
    }
    take_outputs(arena, in, &log->outputs);
}

bool sb_build_log_write(sb_arena *arena, const char *path, const sb_build_log *log, sb_diags *diags) {
    sb_writer out = {.arena = sb_arena_child(arena)};
    sb_put_digest(&out, log->clean_request);
    sb_put_u32(&out, log->job_count);
    sb_put_u32(&out, log->skipped);
    sb_put_u32(&out, log->warnings);
    sb_put_varint(&out, log->stamps.count);
    SB_EACH (const sb_stamp, stamp, log->stamps)
        put_stamp(&out, stamp);
    sb_put_varint(&out, log->jobs.count);
    SB_EACH (const sb_logged_job, job, log->jobs) {
        sb_put_digest(&out, job->id);
        sb_put_digest(&out, job->key);
        sb_put_sized(&out, job->result);
    }
    put_outputs(&out, &log->outputs);
    bool written = sb_write_file(out.arena, path, frame(out.arena, out.bytes), diags);
    sb_arena_free(out.arena);
    return written;
}

// ---- The journal

bool sb_journal_add(sb_arena *arena, const char *path, const sb_logged_outputs *outputs, sb_diags *diags) {
    sb_writer out = {.arena = arena};
    put_outputs(&out, outputs);
    const char *error = sb_os_append(path, frame(arena, out.bytes));
    return !error || sb_fail(diags, SB_DIAG_CANNOT_WRITE, sb_in_file(path), "cannot write this file: %s", error);
}

void sb_journal_read(sb_arena *arena, const char *path, sb_logged_outputs *outputs) {
    for (sb_reader file = open_file(arena, path), content; next_frame(&file, &content);)
        take_outputs(arena, &content, outputs);
}
