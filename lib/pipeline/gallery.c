// The front page of a site: a card for each page that was made. It runs no script.
#include "pipeline/gather.h"

#include "base/digests.h"
#include "base/number.h"
#include "base/path.h"
#include "io/markup.h"
#include "io/url.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 16px/1.4 system-ui, sans-serif }\n"
    "body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(15rem, 40vw), 1fr)); gap: 1.2rem;\n"
    "     margin: 2rem 0; padding: 0; list-style: none }\n"
    "a { display: block; color: inherit; text-decoration: none }\n"
    "a:hover b { text-decoration: underline }\n"
    "img { display: block; width: 100%; aspect-ratio: 4 / 3; margin-bottom: .4rem; border-radius: 8px }\n"
    "small { display: block; opacity: .7 }\n"
    "</style>\n";

// The step before a gallery makes its pages, and then their thumbnails.
static sb_job_list jobs_of_site(const sb_target *gallery) {
    return gallery[-1].jobs;
}

static bool has_made_files(const sb_job *job) {
    return job->state != SB_JOB_FAILED && job->state != SB_JOB_PENDING && job->result.products.count;
}

sb_digest sb_gallery_key(const sb_plan *plan, const sb_target *target) {
    const sb_manifest *m = &plan->pipeline->manifest;
    const char *const texts[] = {m->name, m->version, m->author, m->licence, m->description};
    sb_digest key = plan->tool;
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        key = sb_digest_add_text(key, texts[i]);
    sb_job_list jobs = jobs_of_site(target);
    SB_EACH (const sb_job, job, jobs)
        key = has_made_files(job) ? sb_digest_join(key, sb_digest_of_bytes(job->stored)) : key;
    return key;
}

static const char *link_to(sb_arena *arena, const char *path) {
    return sb_url_escape(arena, path, "/");
}

static void put_heading(sb_writer *out, const sb_manifest *m) {
    const char *name = sb_markup_text(out->arena, m->name), *const credits[] = {m->version, m->author, m->licence};
    sb_print(out, "<title>%s</title>\n<h1>%s</h1>\n", name, name);
    if (m->description)
        sb_print(out, "<p>%s</p>\n", sb_markup_text(out->arena, m->description));
    sb_put_text(out, "<small>");
    for (size_t i = 0, shown = 0; i < SB_COUNT(credits); i++)
        if (credits[i])
            sb_print(out, "%s%s", shown++ ? " &middot; " : "", sb_markup_text(out->arena, credits[i]));
    sb_put_text(out, "</small>\n");
}

static void put_card(sb_writer *out, const sb_job *page, const sb_job *thumbnail) {
    uint64_t package_bytes = 0;
    SB_EACH (const sb_product, product, page->result.products)
        package_bytes += sb_has_extension(product->name, "sbpk") ? product->size : 0;
    sb_print(out, "<li><a href=\"%s\">", link_to(out->arena, page->output));
    if (thumbnail)
        sb_print(out, "<img alt=\"\" loading=\"lazy\" src=\"%s\">", link_to(out->arena, thumbnail->output));
    sb_print(out, "<b>%s</b><small>%s</small></a></li>\n", sb_markup_text(out->arena, page->name),
             sb_size_text(package_bytes).at);
}

bool sb_gallery_make(sb_gathering *g, sb_bytes *bytes) {
    sb_job_list jobs = jobs_of_site(g->target);
    sb_map thumbnails = {.arena = g->arena};
    for (uint32_t i = 0; i < jobs.count; i++)
        if (jobs.at[i].kind == SB_JOB_THUMBNAIL && has_made_files(&jobs.at[i]))
            sb_map_put(&thumbnails, sb_str_of(jobs.at[i].path), i);

    sb_writer out = {.arena = g->arena};
    sb_put_text(&out, head);
    put_heading(&out, &g->plan->pipeline->manifest);
    sb_put_text(&out, "<ul>\n");
    SB_EACH (const sb_job, job, jobs) {
        uint32_t thumbnail = sb_map_get(&thumbnails, sb_str_of(job->path));
        if (job->kind == SB_JOB_CONVERT && has_made_files(job))
            put_card(&out, job, thumbnail == SB_NONE ? NULL : &jobs.at[thumbnail]);
    }
    sb_put_text(&out, "</ul>\n</html>\n");
    *bytes = out.bytes;
    return true;
}
