#include "simbake/commands.h"

#include "base/number.h"
#include "base/os/building.h"
#include "base/os/process.h"
#include "base/path.h"
#include "io/archive.h"
#include "pipeline/cache.h"
#include "simbake/progress.h"

#define WATCH_INTERVAL_S 0.2

typedef struct size_limit {
    bool given;
    uint64_t bytes;
} size_limit;

typedef struct build_flags {
    sb_build_request request;
    sb_pipeline_arguments arguments;
    sb_options reading; // --search and --encoding
    bool explain, watch;
    size_limit prune;
} build_flags;

static const char *flag_variable(sb_arena *arena, const char *text, void *field) {
    return strchr(text, '=') && *text != '=' ? flag_texts(arena, text, field) : "NAME=VALUE";
}

static const char *flag_shard(sb_arena *arena, const char *text, void *field) {
    sb_build_request *request = field;
    sb_str count = sb_str_of(text), index;
    bool parsed = sb_str_cut(&count, '/', &index) && !flag_count(arena, sb_str_copy(arena, index), &request->shard) &&
                  !flag_count(arena, count.at, &request->shard_count);
    return parsed && request->shard && request->shard <= request->shard_count ? NULL : "I/N, with I from 1 to N";
}

static const char *flag_size(sb_arena *arena, const char *text, void *field) {
    static const char *const units[] = {"", "k", "m", "g", "t"};
    double size = -1;
    sb_str unit = sb_str_trim(sb_str_of(text + sb_number_scan(sb_str_of(text), &size)));
    (void)arena;
    unit.size -= sb_str_ends_nocase(unit, "b");
    for (size_t i = 0; i < SB_COUNT(units); i++) {
        if (sb_str_is_nocase(unit, units[i]) && size >= 0 && size < 1e18) {
            *(size_limit *)field = (size_limit){true, (uint64_t)size};
            return NULL;
        }
        size *= 1000;
    }
    return "a size such as 500M or 2G";
}

#define AT(member) offsetof(build_flags, member)
static const flag flags[] = {
    {"--var", 'D', "NAME=VALUE", "set one of the pipeline's variables", flag_variable, AT(arguments.variables)},
    {"--write-to", 0, "FOLDER", "let the pipeline write there too; may be repeated", flag_texts,
     AT(arguments.write_to)},
    {"--jobs", 'j', "N", "jobs at once (default: one a core)", flag_count, AT(request.threads)},
    {"--dry-run", 'n', NULL, "list what would be done, and change nothing", flag_switch, AT(request.dry_run)},
    {"--explain", 0, NULL, "say why each job is needed", flag_switch, AT(explain)},
    {"--keep-going", 'k', NULL, "go on after an asset fails", flag_switch, AT(request.keep_going)},
    {"--watch", 0, NULL, "build again whenever a file changes, until Ctrl+C", flag_switch, AT(watch)},
    {"--strict", 0, NULL, "fail on any warning or loss", flag_switch, AT(request.strict)},
    {0},
};

static const flag cache_flags[] = {
    {"--cache", 0, "FOLDER", "a cache to share (default: $SIMBAKE_CACHE, or .simbake/cache)", flag_text,
     AT(request.cache)},
    {"--shard", 0, "I/N", "do the I-th of N shares of the jobs, into the cache only", flag_shard, AT(request)},
    {"--prune", 0, "SIZE", "afterwards, cut the cache to this size, oldest first", flag_size, AT(prune)},
    {0},
};

static bool build_once(sb_arena *arena, const sb_pipeline *pipeline, const build_flags *f, sb_build_result *result) {
    bool done = build_with_progress(arena, pipeline, f->request, f->explain, result);
    if (f->prune.given && !f->request.dry_run) {
        uint64_t freed = sb_cache_prune(arena, sb_build_cache_folder(arena, pipeline, &f->request), f->prune.bytes);
        printf("pruned %s from the cache\n", sb_size_text(freed).at);
    }
    return done;
}

// Polling costs what a build with nothing to do costs, and works on every kind of disk.
static _Noreturn void watch(sb_arena *arena, const char *path, const build_flags *f) {
    for (;;) {
        sb_arena *round = sb_arena_child(arena);
        sb_diags *diags = sb_diags_in(round);
        sb_stamps own = {&(sb_stamp){path, sb_os_stat(path), .opened = true}, 1};
        sb_build_result result = {0};
        const sb_pipeline *pipeline = sb_pipeline_read(round, path, &f->arguments, diags);
        if (pipeline)
            build_once(round, pipeline, f, &result);
        print_diags(diags, 0);
        puts("watching for changes");
        fflush(stdout);
        for (bool unchanged = true; unchanged; sb_os_sleep(WATCH_INTERVAL_S))
            unchanged = !result.has_changed_input && sb_stamps_hold(round, "", &own) &&
                        (!pipeline || sb_stamps_hold(round, pipeline->base, &result.stamps));
        sb_arena_free(round);
    }
}

int command_build(sb_arena *arena, sb_diags *diags, char **arguments) {
    build_flags f = {.request.cache = sb_os_variable(arena, "SIMBAKE_CACHE")};
    const usage help = {
        .command = "simbake build",
        .operands = "[PIPELINE.xml]",
        .most = 1,
        .about = "Makes everything that a pipeline file describes, doing only what has changed since the last time.\n"
                 "The default file is pipeline.xml, which `simbake init` writes.",
        .examples = "  simbake build release.xml --var version=1.2 --keep-going\n"
                    "  parallel simbake build release.xml --shard {}/4 ::: 1 2 3 4 && simbake build release.xml",
        .groups = (const flag_group[]){{"Building", flags, &f},
                                       {NULL, force_flags, &f.request.force},
                                       {"Reading", addon_flags, &f.reading},
                                       {"The cache", cache_flags, &f},
                                       {0}},
    };
    sb_names operands;
    int status;
    if (!flags_parse(arena, &help, arguments, &operands, &status))
        return status;
    const char *path = operands.count ? operands.at[0] : "pipeline.xml";
    if (!operands.count && sb_os_stat(path).kind == SB_FILE_MISSING)
        return usage_error(&help, "name a pipeline file; there is no pipeline.xml here");
    if (sb_is_archive(path) && sb_os_stat(path).kind == SB_FILE_PLAIN)
        return usage_error(&help, "a build cannot write in an archive; unpack '%s', or give it to `simbake init`",
                           path);
    if (sb_os_stat(path).kind == SB_FILE_FOLDER)
        path = sb_path_join(arena, path, "pipeline.xml");
    f.arguments.search = (sb_names){.at = (const char **)f.reading.search, .count = (uint32_t)f.reading.search_count};
    f.arguments.encoding = f.reading.encoding;
    if (f.watch)
        watch(arena, path, &f);
    const sb_pipeline *pipeline = sb_pipeline_read(arena, path, &f.arguments, diags);
    if (!pipeline)
        return sb_diag_is(sb_diags_get(diags, 0), SB_DIAG_USAGE) ? EXIT_USAGE : EXIT_FAILED;
    return build_once(arena, pipeline, &f, &(sb_build_result){0}) ? EXIT_DONE : EXIT_FAILED;
}
