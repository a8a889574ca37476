// write_seeds FOLDER: puts each target's seeds in FOLDER/NAME, and prints its name, extensions and sources.
#include "hostile/trial.h"

#include "base/bytes.h"

#include <stdio.h>

int main(int argc, char **argv) {
    sb_arena *arena = sb_arena_new();
    bench b = bench_open(arena);
    bool written = argc == 2;
    for (const target *of = targets; written && of->name; of++) {
        sb_outputs seeds = target_seeds(arena, &b, of);
        for (uint32_t i = 0; i < seeds.count; i++) {
            sb_writer out = {.arena = arena};
            sb_print(&out, "%s\n", seeds.at[i].path);
            sb_put_str(&out, sb_str_of_bytes(seeds.at[i].bytes));
            written &=
                sb_write_file(arena, sb_sprintf(arena, "%s/%s/seed-%03u", argv[1], of->name, i), out.bytes, NULL);
        }
        printf("%s\t%s\t%s\n", of->name, of->extensions, of->sources);
    }
    sb_arena_free(arena);
    return !written;
}
