#include "simbake/convert_folder.h"

#include "base/digests.h"
#include "base/path.h"
#include "convert/convert.h"
#include "simbake/commands.h"
#include "simbake/progress.h"

const flag folder_flags[] = {
    {"--format", 0, "EXTENSION", "convert every asset in the folder or archive IN into the folder OUT", flag_format,
     offsetof(folder_options, format)},
    {"--shared-textures", 0, "FOLDER", "put all their images in this folder of OUT, each once", flag_text,
     offsetof(folder_options, shared_textures)},
    {0},
};

// Two folders may have one name, such as ".", from two places. Each gets its own log, so that neither's outputs seem
// stale.
static const char *state_for(sb_arena *arena, const char *in, const char *out) {
    const char *here = sb_os_real_path(arena, "");
    const char *from = sb_path_normal(arena, sb_path_join(arena, here ? here : "", out));
    const char *way = sb_path_between(arena, from, sb_path_normal(arena, sb_path_join(arena, here ? here : "", in)));
    const char *name = sb_digest_text(arena, sb_digest_of(way, strlen(way)));
    return sb_path_join(arena, out, sb_sprintf(arena, ".simbake/%.16s", name));
}

int convert_folder(sb_arena *arena, const usage *help, const sb_names *operands, const folder_options *folder,
                   const sb_options *options) {
    const char *textures = folder->shared_textures ? sb_path_normal(arena, folder->shared_textures) : NULL;
    sb_diags *faults = sb_diags_in(arena);
    if (textures && !sb_path_stays_inside(textures))
        return usage_error(help, "--shared-textures takes a folder inside the output");
    if (!sb_options_check(options, faults)) {
        print_diags(faults, 0);
        return EXIT_USAGE;
    }

    sb_pipeline_source source = {"folder", {sb_path_normal(arena, operands->at[0])}};
    sb_step step = {SB_STEP_CONVERT,
                    .sources = {&(uint32_t){0}, 1},
                    .to = sb_path_normal(arena, operands->at[1]),
                    .format = folder->format,
                    .options = *options,
                    .shared_textures = textures};
    sb_pipeline pipeline = {.base = "",
                            .name = "convert",
                            .encoding = options->encoding,
                            .digest = sb_options_digest(arena, options),
                            .state = state_for(arena, source.root.path, step.to),
                            .sources = {&source, 1},
                            .steps = {&step, 1}};
    const char *const words[] = {source.root.path, step.to, step.format, textures};
    for (size_t i = 0; i < SB_COUNT(words); i++)
        pipeline.digest = sb_digest_add_text(pipeline.digest, words[i]);
    sb_step_find_root(arena, pipeline.base, &step);
    for (size_t i = 0; i < options->search_count; i++)
        pipeline.digest = sb_digest_add_text(pipeline.digest, options->search[i]);
    sb_build_request request = {options->threads, .keep_going = true, .strict = options->strict,
                                .force = options->force, .no_cache = true};
    return build_with_progress(arena, &pipeline, request, false, &(sb_build_result){0}) ? EXIT_DONE : EXIT_FAILED;
}
