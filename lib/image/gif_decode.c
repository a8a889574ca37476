// GIF, through giflib: the first frame on a transparent screen, or every frame of an animation.
#include "image/decoder.h"

#include <gif_lib.h>

typedef struct gif {
    sb_reader in;
    GifFileType *file;
    GraphicsControlBlock control; // of the next frame
    int opening_error;
} gif;

static int read_bytes(GifFileType *file, GifByteType *to, int wanted) {
    sb_reader *in = file->UserData;
    size_t size = SB_MIN((size_t)wanted, sb_reader_left(in));
    memcpy(to, sb_take(in, size, 1), size);
    return (int)size;
}

static bool read_extension(gif *g) {
    int code;
    GifByteType *block;
    if (!DGifGetExtension(g->file, &code, &block))
        return false;
    GraphicsControlBlock control;
    if (code == GRAPHICS_EXT_FUNC_CODE && block && DGifExtensionToGCB(block[0], block + 1, &control))
        g->control = control;
    while (block)
        if (!DGifGetExtensionNext(g->file, &block))
            return false;
    return true;
}

static bool find_frame(gif *g) {
    g->control = (GraphicsControlBlock){.TransparentColor = NO_TRANSPARENT_COLOR};
    for (GifRecordType type; DGifGetRecordType(g->file, &type);) {
        if (type == IMAGE_DESC_RECORD_TYPE)
            return true;
        if (type != EXTENSION_RECORD_TYPE || !read_extension(g))
            break;
    }
    return false;
}

// The caller closes `g->file`, whatever the result.
static bool open_first_frame(gif *g, sb_bytes data) {
    *g = (gif){.in = sb_reader_of(data)};
    g->file = DGifOpen(&g->in, read_bytes, &g->opening_error);
    return g->file && find_frame(g) && DGifGetImageDesc(g->file);
}

static bool skip_texels(gif *g) {
    GifByteType *block;
    do {
        if (!DGifGetCodeNext(g->file, &block))
            return false;
    } while (block);
    return true;
}

static bool claims(sb_bytes data) {
    return sb_image_has_mark(data, 0, "GIF87a") || sb_image_has_mark(data, 0, "GIF89a");
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    gif g;
    bool opened = open_first_frame(&g, data);
    if (opened) {
        // Some programs write a screen smaller than the frame.
        const GifImageDesc *frame = &g.file->Image;
        info->width = (uint32_t)SB_MAX(g.file->SWidth, frame->Left + frame->Width);
        info->height = (uint32_t)SB_MAX(g.file->SHeight, frame->Top + frame->Height);
        info->may_have_alpha = g.control.TransparentColor != NO_TRANSPARENT_COLOR ||
                               info->width != (uint32_t)frame->Width || info->height != (uint32_t)frame->Height;
        info->has_more_frames = skip_texels(&g) && find_frame(&g);
    }
    DGifCloseFile(g.file, NULL);
    if (opened)
        return NULL;
    return sb_reader_left(&g.in) ? SB_IMAGE_BAD_HEADER : SB_IMAGE_CUT_SHORT;
}

static void read_palette(sb_decoding *job, const gif *g) {
    const ColorMapObject *map = g->file->Image.ColorMap ? g->file->Image.ColorMap : g->file->SColorMap;
    job->palette_size = map ? (uint32_t)map->ColorCount : 0;
    for (uint32_t i = 0; i < job->palette_size; i++)
        job->palette[i] = (sb_rgba){map->Colors[i].Red, map->Colors[i].Green, map->Colors[i].Blue, 255};
    if (g->control.TransparentColor != NO_TRANSPARENT_COLOR)
        job->palette[g->control.TransparentColor].a = 0;
}

// Returns how many rows were there.
static int read_rows(sb_decoding *job, GifFileType *file, GifPixelType *line) {
    static const struct { int first, step; } passes[] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifImageDesc *frame = &file->Image;
    int rows = 0;
    for (size_t pass = frame->Interlace; pass < (frame->Interlace ? SB_COUNT(passes) : 1); pass++)
        for (int y = passes[pass].first; y < frame->Height; y += passes[pass].step, rows++) {
            if (!frame->Width || !DGifGetLine(file, line, frame->Width))
                return rows;
            sb_rgba *row = sb_picture_row(&job->picture, (uint32_t)(frame->Top + y)) + frame->Left;
            for (int x = 0; x < frame->Width; x++)
                row[x] = job->palette[line[x]];
        }
    return rows;
}

static const char *decode(sb_decoding *job) {
    GifPixelType *line = sb_alloc(job->scratch, job->picture.width, 1);
    gif g;
    int rows = 0;
    if (open_first_frame(&g, job->data)) {
        const GifImageDesc *frame = &g.file->Image;
        if ((size_t)frame->Width * (size_t)frame->Height < sb_picture_area(&job->picture))
            memset(job->picture.texels, 0, sb_picture_area(&job->picture) * sizeof(sb_rgba));
        read_palette(job, &g);
        rows = read_rows(job, g.file, line);
        job->picture.incomplete = rows < frame->Height;
    }
    int error = g.file ? g.file->Error : g.opening_error;
    DGifCloseFile(g.file, NULL);
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM && !rows)
        sb_out_of_memory(job->scratch);
    return rows ? NULL : SB_IMAGE_BAD_TEXELS;
}

// A code of 12 bits stands for 4096 texels at most.
const sb_decoder sb_gif_decoder = {claims, inspect, decode, 4096 * 8 / 12};

// ---- Animation

static void close_file(void *context) {
    const gif *g = context;
    DGifCloseFile(g->file, NULL);
}

// Draws the next frame's opaque texels over `screen`. Returns false if it is damaged or does not fit.
static bool draw_frame(sb_decoding *job, const gif *g, GifPixelType *line, sb_picture *screen) {
    const GifImageDesc *frame = &g->file->Image;
    if ((uint32_t)(frame->Left + frame->Width) > screen->width ||
        (uint32_t)(frame->Top + frame->Height) > screen->height)
        return false;
    memset(job->picture.texels, 0, sb_picture_area(screen) * sizeof(sb_rgba));
    read_palette(job, g);
    if (read_rows(job, g->file, line) < SB_MAX(frame->Height, 1))
        return false;
    for (size_t i = 0; i < sb_picture_area(screen); i++)
        if (job->picture.texels[i].a)
            screen->texels[i] = job->picture.texels[i];
    return true;
}

// `before` is the screen as it was under the frame.
static void dispose_of_frame(const gif *g, sb_picture *screen, const sb_rgba *before) {
    const GifImageDesc *frame = &g->file->Image;
    if (g->control.DisposalMode == DISPOSE_PREVIOUS)
        memcpy(screen->texels, before, sb_picture_area(screen) * sizeof(sb_rgba));
    for (int y = 0; g->control.DisposalMode == DISPOSE_BACKGROUND && y < frame->Height; y++)
        memset(sb_picture_row(screen, (uint32_t)(frame->Top + y)) + frame->Left, 0,
               (size_t)frame->Width * sizeof(sb_rgba));
}

const char *sb_gif_frames(sb_arena *arena, sb_bytes data, sb_frames *frames) {
    *frames = (sb_frames){0};
    sb_image_info info;
    const char *fault = sb_image_inspect(data, &info);
    if (fault || info.kind != SB_IMAGE_GIF)
        return fault ? fault : "the file is not a GIF image";

    sb_decoding job = {.scratch = sb_arena_child(arena), .picture = {.width = info.width, .height = info.height}};
    size_t area = sb_picture_area(&job.picture);
    sb_picture screen = job.picture;
    job.picture.texels = SB_NEW(job.scratch, sb_rgba, area);
    screen.texels = SB_NEW(job.scratch, sb_rgba, area);
    sb_rgba *before = SB_NEW(job.scratch, sb_rgba, area);
    GifPixelType *line = sb_alloc(job.scratch, info.width, 1);
    gif *g = SB_NEW(job.scratch, gif, 1);
    sb_defer(job.scratch, close_file, g);

    for (bool more = open_first_frame(g, data); more && !fault; more = find_frame(g) && DGifGetImageDesc(g->file)) {
        memcpy(before, screen.texels, area * sizeof(sb_rgba));
        if (!draw_frame(&job, g, line, &screen))
            break;
        // As in browsers, a frame with next to no delay lasts a tenth of a second.
        sb_frame frame = {.png = sb_png_encode_unindexed(arena, &screen),
                          .length_s = g->control.DelayTime > 1 ? g->control.DelayTime / 100.0 : 0.1};
        SB_PUSH(arena, frames, frame);
        dispose_of_frame(g, &screen, before);
        if ((uint64_t)frames->count * SB_MAX(area, 65536) > SB_LIMIT_ANIMATION_TEXELS)
            fault = "its frames have over 268435456 texels (SB_LIMIT_ANIMATION_TEXELS)";
    }
    sb_arena_free(job.scratch);
    return fault || frames->count ? fault : SB_IMAGE_BAD_TEXELS;
}
