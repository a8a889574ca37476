#include "formats/blend/sdna.h"

#include "base/bytes.h"
#include "base/encoding.h"

#include <math.h>
#include <zlib.h>

enum { HEADER_BYTES = 12, FIRST_WITH_WHOLE_END = 230, FIRST_WITHOUT_ENGINE = 280 };

typedef enum scalar { OTHER, UNSIGNED, SIGNED, REAL, POINTER } scalar;

typedef struct field {
    uint32_t offset, size, count; // `size` is of one element
    scalar kind;
    bool indirect;   // a pointer to pointers
    uint32_t record; // the struct that it is, or SB_NONE
} field;

struct sb_sdna_struct {
    sb_str name;
    uint32_t size;
    field *fields;
    uint32_t field_count;
    sb_map names;
};

static uint64_t load(const sb_sdna_file *file, const uint8_t *at, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; at && i < size; i++)
        value = value << 8 | at[file->big_endian ? i : size - 1 - i];
    return value;
}

static uint64_t take(const sb_sdna_file *file, sb_reader *in, size_t size) {
    return load(file, sb_take(in, 1, size), size);
}

static bool refuse(sb_sdna_fault *fault, sb_code code, size_t offset, const char *message) {
    *fault = (sb_sdna_fault){.code = code, .offset = offset, .message = message};
    return false;
}

// ---- The container

static void end_inflating(void *stream) {
    inflateEnd(stream);
}

enum { GZIP_WINDOW = 15 + 16, CHUNK = 1 << 20 };
// A gzip file's stated size cannot be trusted. Past this size, the rest is first inflated and discarded, to measure it.
enum { SUSPICIOUS_BYTES = 128 * CHUNK };

static bool would_pass_limit(sb_arena *arena, z_stream *stream) {
    uint8_t *discarded = sb_alloc_raw(arena, CHUNK, 1);
    z_stream ahead;
    if (inflateCopy(&ahead, stream) != Z_OK)
        sb_out_of_memory(arena);
    inflateValidate(&ahead, false);
    do {
        ahead.next_out = discarded;
        ahead.avail_out = CHUNK;
    } while (inflate(&ahead, Z_NO_FLUSH) == Z_OK && ahead.total_out <= SB_LIMIT_FILE_BYTES);
    bool passes = ahead.total_out > SB_LIMIT_FILE_BYTES;
    inflateEnd(&ahead);
    return passes;
}

static bool gunzip(sb_arena *arena, sb_bytes *bytes, sb_sdna_fault *fault) {
    z_stream *stream = SB_NEW(arena, z_stream, 1);
    if (inflateInit2(stream, GZIP_WINDOW) != Z_OK)
        sb_out_of_memory(arena);
    sb_defer(arena, end_inflating, stream);
    stream->next_in = bytes->at;
    stream->avail_in = bytes->count;
    sb_bytes out = {0};
    int status = Z_OK;
    while (status == Z_OK) {
        if (out.count == SUSPICIOUS_BYTES && would_pass_limit(arena, stream))
            return refuse(fault, SB_DIAG_LIMIT, 0, "the file unpacks to more than 2 GiB (SB_LIMIT_FILE_BYTES)");
        if (out.count && memcmp(out.at, "BLENDER", SB_MIN(out.count, 7)) != 0)
            break; // the header's check has the message
        stream->next_out = SB_EXTEND(arena, &out, CHUNK);
        stream->avail_out = CHUNK;
        status = inflate(stream, Z_NO_FLUSH);
        out.count -= stream->avail_out;
    }
    *bytes = out;
    if (status == Z_MEM_ERROR)
        sb_out_of_memory(arena);
    if (status == Z_BUF_ERROR)
        return refuse(fault, SB_DIAG_CUT_SHORT, stream->total_in, "the compressed file ends too soon");
    return status >= Z_OK || refuse(fault, SB_DIAG_DAMAGED, stream->total_in, "the compressed data is damaged");
}

static bool read_header(sb_sdna_file *file, sb_sdna_fault *fault) {
    static const char too_new[] =
        "the file is from Blender 2.80 or later, which has no game engine; "
        "export glTF from Blender and convert that (File > Export > glTF 2.0, with Include > Custom Properties "
        "and Mesh > Apply Modifiers ticked, unless you have shape keys, which applying drops)";
    sb_str text = sb_str_of_bytes(file->bytes);
    if (sb_str_starts_nocase(text, "\x28\xB5\x2F\xFD") ||
        (sb_str_starts_nocase(text, "BLENDER") && sb_is_digit(text.size > 7 ? text.at[7] : 0)))
        return refuse(fault, SB_DIAG_UNSUPPORTED, 0, too_new); // zstd, or the longer header of 5.0
    if (memcmp(text.at, "BLENDER", SB_MIN(text.size, 7)) != 0)
        return refuse(fault, SB_DIAG_UNKNOWN_FORMAT, 0, "this is not a .blend file: it does not begin with 'BLENDER'");
    if (text.size < HEADER_BYTES)
        return refuse(fault, SB_DIAG_CUT_SHORT, text.size, "the file ends within its header");
    const char *h = text.at;
    if ((h[7] != '_' && h[7] != '-') || sb_lower(h[8]) != 'v' || !sb_is_digit(h[9]) || !sb_is_digit(h[10]) ||
        !sb_is_digit(h[11]))
        return refuse(fault, SB_DIAG_DAMAGED, 7, "the header is damaged");
    file->pointer_size = h[7] == '_' ? 4 : 8;
    file->big_endian = h[8] == 'V';
    file->version = (uint32_t)((h[9] - '0') * 100 + (h[10] - '0') * 10 + (h[11] - '0'));
    return file->version < FIRST_WITHOUT_ENGINE || refuse(fault, SB_DIAG_UNSUPPORTED, 0, too_new);
}

static bool read_blocks(sb_sdna_file *file, sb_sdna_fault *fault) {
    sb_reader in = sb_reader_of(file->bytes);
    for (sb_seek(&in, HEADER_BYTES);;) {
        size_t start = in.offset;
        const uint8_t *code = sb_take(&in, 1, 4);
        sb_sdna_block block = {.size = (uint32_t)take(file, &in, 4)};
        uint64_t address = take(file, &in, file->pointer_size);
        block.type = (uint32_t)take(file, &in, 4);
        take(file, &in, 4); // the count, which follows from the sizes
        if (code && memcmp(code, "ENDB", 4) == 0 && (!in.failed || file->version < FIRST_WITH_WHOLE_END))
            return true;
        block.at = sb_take(&in, block.size, 1);
        if (in.failed || !code)
            return refuse(fault, SB_DIAG_CUT_SHORT, start, "the file ends within a block, or before its last one");
        memcpy(block.code, code, 4);
        uint32_t index = SB_PUSH(file->arena, &file->blocks, block);
        if (address && (!block.code[2] || strcmp(block.code, "DATA") == 0))
            sb_map_put(&file->addresses, SB_KEY(address), index);
    }
}

// ---- The catalogue

typedef SB_ARRAY(sb_str) strings;

static bool takes_tag(sb_reader *in, const char *tag) {
    sb_seek(in, (in->offset + 3) / 4 * 4);
    const uint8_t *found = sb_take(in, 1, 4);
    in->failed |= !found || memcmp(found, tag, 4) != 0;
    return !in->failed;
}

static strings take_strings(sb_sdna_file *file, sb_reader *in, const char *tag) {
    strings list = {0};
    for (uint64_t count = takes_tag(in, tag) ? take(file, in, 4) : 0; count && !in->failed; count--) {
        sb_str rest = {(const char *)in->data + in->offset, sb_reader_left(in)}, name;
        sb_str_cut(&rest, 0, &name);
        sb_take(in, name.size + 1, 1);
        SB_PUSH(file->arena, &list, name);
    }
    return list;
}

static scalar scalar_of(sb_str type, uint32_t size) {
    if (sb_str_is_nocase(type, "float") || sb_str_is_nocase(type, "double"))
        return size == 4 || size == 8 ? REAL : OTHER;
    if (!size || size > 8)
        return OTHER;
    if (sb_str_is_nocase(type, "short") || sb_str_is_nocase(type, "int") || sb_str_is_nocase(type, "long") ||
        sb_str_is_nocase(type, "int64_t"))
        return SIGNED;
    return sb_str_ends_nocase(type, "char") || sb_str_is_nocase(type, "ushort") || sb_str_is_nocase(type, "uint64_t")
               ? UNSIGNED
               : OTHER;
}

// Parses a declarator such as `*mtex[18]` or `(*func)()`, and returns the bare name.
static sb_str declare(const sb_sdna_file *file, sb_str name, field *f) {
    name = sb_str_first(name, 256);
    size_t stars = 0, size = 0;
    while (stars < name.size && (name.at[stars] == '*' || name.at[stars] == '('))
        stars++;
    if (stars)
        *f = (field){.offset = f->offset,
                     .size = file->pointer_size,
                     .count = 1,
                     .kind = POINTER,
                     .indirect = stars > 1,
                     .record = SB_NONE};
    name = sb_str_skip(name, stars);
    while (size < name.size && name.at[size] != '[' && name.at[size] != ')')
        size++;
    uint32_t extent = 0;
    for (size_t i = size; i < name.size; i++) {
        if (name.at[i] == ']')
            f->count = (uint32_t)SB_MIN((uint64_t)f->count * extent, UINT16_MAX + 1);
        extent = sb_is_digit(name.at[i]) ? SB_MIN(extent * 10 + (uint32_t)(name.at[i] - '0'), UINT16_MAX + 1) : 0;
    }
    return sb_str_first(name, size);
}

typedef struct catalogue {
    strings names, types;
    const uint8_t *sizes;
    uint32_t *records; // for each type, its struct's index plus 1, or 0
} catalogue;

// A field of a struct type holds its type's number here, and is resolved once all structs are known.
static bool read_struct(sb_sdna_file *file, sb_reader *in, catalogue *c) {
    uint64_t type = take(file, in, 2), count = take(file, in, 2), offset = 0;
    if (type >= c->types.count || count * 4 > sb_reader_left(in))
        return false;
    sb_sdna_struct s = {.name = c->types.at[type],
                        .size = (uint32_t)load(file, c->sizes + 2 * type, 2),
                        .fields = SB_NEW(file->arena, field, count),
                        .field_count = (uint32_t)count,
                        .names = {.arena = file->arena}};
    c->records[type] = file->structs.count + 1;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t of = take(file, in, 2), name = take(file, in, 2);
        if (of >= c->types.count || name >= c->names.count)
            return false;
        uint32_t size = (uint32_t)load(file, c->sizes + 2 * of, 2);
        field *f = &s.fields[i];
        *f = (field){.offset = (uint32_t)offset,
                     .size = size,
                     .count = 1,
                     .kind = scalar_of(c->types.at[of], size),
                     .indirect = false,
                     .record = (uint32_t)of};
        sb_map_put(&s.names, declare(file, c->names.at[name], f), i);
        if ((offset += (uint64_t)f->size * f->count) > s.size)
            return false;
    }
    SB_PUSH(file->arena, &file->structs, s);
    return true;
}

static bool read_catalogue(sb_sdna_file *file, const sb_sdna_block *block) {
    sb_reader in = sb_reader_of(sb_bytes_of(block->at, block->size));
    catalogue c = {0};
    takes_tag(&in, "SDNA");
    c.names = take_strings(file, &in, "NAME");
    c.types = take_strings(file, &in, "TYPE");
    c.sizes = takes_tag(&in, "TLEN") ? sb_take(&in, c.types.count, 2) : NULL;
    c.records = SB_NEW(file->arena, uint32_t, c.types.count);
    for (uint64_t count = takes_tag(&in, "STRC") ? take(file, &in, 4) : 0; count && !in.failed; count--)
        if (!read_struct(file, &in, &c))
            return false;
    SB_EACH (sb_sdna_struct, s, file->structs) {
        for (field *f = s->fields; f < s->fields + s->field_count; f++)
            if (f->record != SB_NONE)
                f->record = c.records[f->record] - 1;
    }
    return !in.failed;
}

sb_sdna_file *sb_sdna_open(sb_arena *arena, const char *path, sb_bytes bytes, sb_sdna_fault *fault) {
    if (sb_str_starts_nocase(sb_str_of_bytes(bytes), "\x1F\x8B") && !gunzip(arena, &bytes, fault))
        return NULL;
    sb_sdna_file *file = SB_NEW(arena, sb_sdna_file, 1);
    *file = (sb_sdna_file){.arena = arena, .path = path, .bytes = bytes, .addresses.arena = arena};
    if (!read_header(file, fault) || !read_blocks(file, fault))
        return NULL;
    file->steps_left = 2000000 + (uint64_t)bytes.count / 4;
    const sb_sdna_block *dna = NULL;
    SB_EACH (const sb_sdna_block, block, file->blocks)
        if (strcmp(block->code, "DNA1") == 0)
            dna = block;
    if (!dna || !read_catalogue(file, dna)) {
        refuse(fault, SB_DIAG_DAMAGED, dna ? (size_t)(dna->at - bytes.at) : 0,
               "the catalogue of structs is missing or damaged");
        return NULL;
    }
    sb_records globals = sb_sdna_all(file, "GLOB");
    file->globals = globals.count ? globals.at[0] : (sb_sdna_record){0};
    file->subversion = (uint32_t)sb_record_integer(file->globals, "subversion");
    return file;
}

// ---- Records

static sb_sdna_record record_at(sb_sdna_file *file, uint32_t type, const uint8_t *at, uint32_t size) {
    const sb_sdna_struct *s = type < file->structs.count ? &file->structs.at[type] : NULL;
    return s && s->size && s->size <= size ? (sb_sdna_record){.file = file, .type = s, .at = at, .size = size}
                                           : (sb_sdna_record){0};
}

sb_records sb_sdna_all(sb_sdna_file *file, const char *code) {
    sb_records all = {0};
    SB_EACH (const sb_sdna_block, block, file->blocks) {
        sb_sdna_record record = record_at(file, block->type, block->at, block->size);
        if (record.type && strcmp(block->code, code) == 0)
            SB_PUSH(file->arena, &all, record);
    }
    return all;
}

bool sb_sdna_step(sb_sdna_file *file) {
    file->tangled = file->tangled || !file->steps_left--;
    return !file->tangled;
}

static const field *field_of(sb_sdna_record record, const char *name) {
    uint32_t index = record.type ? sb_map_get(&record.type->names, sb_str_of(name)) : SB_NONE;
    return index == SB_NONE ? NULL : &record.type->fields[index];
}

bool sb_record_is(sb_sdna_record record, const char *type) {
    return record.type && sb_str_equal(record.type->name, sb_str_of(type));
}

bool sb_record_has(sb_sdna_record record, const char *name) {
    return field_of(record, name);
}

sb_location sb_record_place(sb_sdna_record record) {
    return record.type ? sb_at_byte(record.file->path, (size_t)(record.at - record.file->bytes.at)) : SB_NOWHERE;
}

uint32_t sb_record_count(sb_sdna_record record) {
    return record.type ? record.size / record.type->size : 0;
}

sb_sdna_record sb_record_item(sb_sdna_record record, uint32_t index) {
    if (index >= sb_record_count(record))
        return (sb_sdna_record){0};
    uint32_t offset = index * record.type->size;
    return (sb_sdna_record){
        .file = record.file, .type = record.type, .at = record.at + offset, .size = record.size - offset};
}

static double real_of(uint64_t bits, size_t size) {
    float single;
    double number;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&number, &bits, sizeof number);
    number = size == sizeof single ? single : number;
    return isfinite(number) ? number : 0;
}

double sb_record_number_at(sb_sdna_record record, const char *name, uint32_t index) {
    const field *f = field_of(record, name);
    if (!f || f->kind == OTHER || f->kind == POINTER || index >= f->count)
        return 0;
    uint64_t bits = load(record.file, record.at + f->offset + (size_t)index * f->size, f->size);
    uint64_t sign = (uint64_t)1 << (f->size * 8 - 1);
    if (f->kind != REAL)
        return f->kind == SIGNED ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
    return real_of(bits, f->size);
}

double sb_sdna_float(const sb_sdna_file *file, sb_bytes bytes, uint32_t index) {
    return real_of(load(file, bytes.at + (size_t)index * sizeof(float), sizeof(float)), sizeof(float));
}

double sb_record_number(sb_sdna_record record, const char *name) {
    return sb_record_number_at(record, name, 0);
}

int64_t sb_record_integer(sb_sdna_record record, const char *name) {
    double number = sb_record_number(record, name);
    return fabs(number) < 1e18 ? (int64_t)number : 0;
}

static const sb_sdna_block *block_at(const sb_sdna_file *file, const uint8_t *pointer) {
    uint64_t address = load(file, pointer, file->pointer_size);
    uint32_t index = sb_map_get(&file->addresses, SB_KEY(address));
    return index == SB_NONE ? NULL : &file->blocks.at[index];
}

static sb_sdna_record follow(sb_sdna_file *file, const uint8_t *pointer) {
    const sb_sdna_block *block = block_at(file, pointer);
    return block ? record_at(file, block->type, block->at, block->size) : (sb_sdna_record){0};
}

sb_bytes sb_record_bytes(sb_sdna_record record, const char *name) {
    const field *f = field_of(record, name);
    const sb_sdna_block *block =
        f && f->kind == POINTER && f->count ? block_at(record.file, record.at + f->offset) : NULL;
    return block ? sb_bytes_of(block->at, block->size) : (sb_bytes){0};
}

const char *sb_record_text(sb_sdna_record record, const char *name) {
    enum { LONGEST_TEXT = 1024 };
    const field *f = field_of(record, name);
    if (!f)
        return "";
    sb_bytes bytes =
        f->kind == POINTER ? sb_record_bytes(record, name) : sb_bytes_of(record.at + f->offset, f->size * f->count);
    sb_str rest = sb_str_first(sb_str_of_bytes(bytes), LONGEST_TEXT), text;
    sb_str_cut(&rest, 0, &text);
    return sb_name_decode(record.file->arena, text, SB_DEFAULT_ENCODING);
}

sb_sdna_record sb_record_part(sb_sdna_record record, const char *name) {
    const field *f = field_of(record, name);
    if (!f || !f->count)
        return (sb_sdna_record){0};
    const uint8_t *at = record.at + f->offset;
    return f->kind == POINTER ? follow(record.file, at) : record_at(record.file, f->record, at, f->size);
}

sb_sdna_record sb_record_pointee(sb_sdna_record record, const char *name, uint32_t index) {
    const field *f = field_of(record, name);
    if (!f || f->kind != POINTER)
        return (sb_sdna_record){0};
    sb_bytes array =
        f->indirect ? sb_record_bytes(record, name) : sb_bytes_of(record.at + f->offset, f->size * f->count);
    return index < array.count / f->size ? follow(record.file, array.at + (size_t)index * f->size)
                                         : (sb_sdna_record){0};
}

// Every element begins with the pointer to the next, though a modifier has it inside its first field.
sb_records sb_record_list(sb_sdna_record record, const char *name) {
    sb_records list = {0};
    sb_sdna_file *file = record.file;
    sb_sdna_record item = sb_record_part(sb_record_part(record, name), "first");
    for (; item.type && item.size >= file->pointer_size; item = follow(file, item.at)) {
        file->tangled |= list.count == file->blocks.count;
        if (!sb_sdna_step(file))
            return (sb_records){0};
        SB_PUSH(file->arena, &list, item);
    }
    return list;
}
