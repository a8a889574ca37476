#include "io/xml.h"

#include "base/bytes.h"
#include "base/encoding.h"
#include "base/number.h"
#include "base/os/building.h"
#include "base/os/c_locale.h"
#include "base/text.h"
#include "base/unicode.h"

#include <libxml/parser.h>
#include <libxml/relaxng.h>
#include <limits.h>
#include <stdatomic.h>

#if LIBXML_VERSION >= 21200
typedef const xmlError *library_error;
#else
typedef xmlError *library_error;
#endif

// Each level of the tree is a level of recursion, here and in readers.
#define SB_LIMIT_XML_DEPTH 256U

// What the library has made for one document. It frees a NULL without complaint.
typedef struct objects {
    xmlParserCtxt *context;
    xmlDoc *document;
    xmlRelaxNGParserCtxt *schema_parser;
    xmlRelaxNG *schema;
    xmlRelaxNGValidCtxt *validator;
} objects;

typedef struct parser {
    sb_arena *arena;   // for the result
    sb_arena *scratch; // owns the library's objects
    const char *file;
    sb_diags *diags;
    sb_severity severity;
    uint32_t faults;
    sb_str text;
    bool validating, out_of_memory;
    objects *held;
} parser;

SB_PRINTF(4, 5) static bool fault(parser *p, sb_code code, sb_location where, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_vreport(p->diags, p->severity, code, where, format, args);
    va_end(args);
    p->faults++;
    return false;
}

static sb_location place_of(const parser *p, const xmlNode *node) {
    long line = xmlGetLineNo(node);
    return (sb_location){p->file, line > 0 ? (uint32_t)line : 1, 1};
}

// ---- The library

// The library says "invalid attribute" of a wrong name and of a wrong value alike, and blames each ancestor in turn.
// Returns false to leave the error in its words.
static bool explain_misfit(parser *p, library_error error) {
    const xmlNode *node = error->node;
    if (!node || node->type != XML_ELEMENT_NODE)
        return p->faults > 0;
    sb_location where = place_of(p, node);
    const char *tag = (const char *)node->name;
    const xmlAttr *attribute = error->str1 ? xmlHasProp(node, (const xmlChar *)error->str1) : NULL;
    if (error->code == XML_RELAXNG_ERR_INVALIDATTR && attribute)
        fault(p, SB_DIAG_BAD_VALUE, where, "<%.200s> does not take %.200s=\"%.200s\"; check the name and the value",
              tag, error->str1, attribute->children ? (const char *)attribute->children->content : "");
    else if (error->code == XML_RELAXNG_ERR_ATTRVALID)
        fault(p, SB_DIAG_BAD_VALUE, where, "an attribute that <%.200s> needs is missing, or has a wrong value", tag);
    else
        return p->faults && (error->code == XML_RELAXNG_ERR_INTEREXTRA || error->code == XML_RELAXNG_ERR_CONTENTVALID);
    return true;
}

// The library's messages do not show the character that it stopped at. Returns false to leave the error in its words.
static bool explain_character(parser *p, library_error error, sb_location where) {
    sb_lines lines = sb_lines_of(p->file, p->text);
    while (lines.number < where.line && sb_lines_next(&lines))
        continue;
    sb_str rest = lines.line;
    if (error->code == XML_ERR_INVALID_CHAR && !sb_utf8_is_valid(p->text))
        return !fault(p, SB_DIAG_ENCODING, where, "the file is not UTF-8, and declares no code page that is known");
    for (uint32_t column = 1; column < where.column && rest.size; column++)
        sb_utf8_take(&rest);
    return sb_first_look_alike(sb_str_first(rest, 3)).character &&
           !fault(p, SB_DIAG_SYNTAX, where, "XML does not allow '%.*s' here", SB_FMT(rest));
}

static void on_error(void *context, library_error error) {
    parser *p = context;
    p->out_of_memory |= error->code == XML_ERR_NO_MEMORY;
    // Errors after the first syntax error are only its consequences.
    if (error->level < XML_ERR_ERROR || p->out_of_memory || (p->faults && !p->validating))
        return;
    if (p->validating && explain_misfit(p, error))
        return;
    sb_str rest = sb_str_of(error->message ? error->message : "the file is not XML"), message;
    sb_str_cut(&rest, '\n', &message);
    message = sb_str_trim(message);
    sb_location where = {p->file, (uint32_t)SB_MAX(error->line, 1), (uint32_t)SB_MAX(error->int2, 1)};
    if (p->validating && error->node)
        where = place_of(p, error->node);
    if (!p->validating && explain_character(p, error, where))
        return;
    if (sb_str_starts_nocase(message, "excessive depth")) { // later versions have a limit of their own, far beyond ours
        SB_REPORT_LIMIT(p->diags, where, SB_LIMIT_XML_DEPTH, "elements inside each other");
        p->faults++;
        return;
    }
    bool capital = message.size > 1 && message.at[1] == sb_lower(message.at[1]);
    fault(p, p->validating ? SB_DIAG_BAD_VALUE : SB_DIAG_SYNTAX, where, "%c%.*s",
          capital ? sb_lower(message.at[0]) : message.at[0], SB_FMT(sb_str_skip(message, 1)));
}

static void on_parse_error(void *context, library_error error) {
    on_error(((xmlParserCtxt *)context)->_private, error);
}

// Without a DTD there are no entities to fetch or to multiply, so the parser's limits on sizes can be lifted: the
// vertices of a model are one text of many megabytes.
static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id, const xmlChar *system_id,
                      xmlChar *content) {
    (void)type, (void)public_id, (void)system_id, (void)content;
    xmlParserCtxt *library = context;
    parser *p = library->_private;
    fault(p, SB_DIAG_UNSUPPORTED, (sb_location){p->file, (uint32_t)library->input->line, 1},
          "the file declares the entity '%.200s'; write its text out instead", (const char *)name);
    xmlStopParser(library);
}

static void free_objects(void *context) {
    const objects *held = context;
    xmlRelaxNGFreeValidCtxt(held->validator);
    xmlRelaxNGFree(held->schema);
    xmlRelaxNGFreeParserCtxt(held->schema_parser);
    xmlFreeDoc(held->document);
    xmlFreeParserCtxt(held->context);
}

static void *or_give_up(const parser *p, void *object) {
    if (!object)
        sb_out_of_memory(p->scratch);
    return object;
}

// libxml2 sets up its globals with no lock of its own, so one thread at a time passes between the next two functions.
// Nothing between them may allocate from an arena.
static atomic_flag in_setup = ATOMIC_FLAG_INIT; // NOLINT(*-avoid-non-const-global-variables): it guards the process's

static void begin_setup(void) {
    while (atomic_flag_test_and_set(&in_setup))
        sb_os_sleep(0.0001);
}

static void end_setup(void) {
    atomic_flag_clear(&in_setup);
}

// An editor that saves in another encoding leaves the declaration as it was, so that counts only for a code page.
// libxml2 is not left to decode it, since it would take the strict set of that name and not Windows' page.
static const char *declared_encoding(sb_arena *arena, sb_bytes bytes) {
    sb_str rest = sb_str_of_bytes(bytes), declaration;
    sb_str_cut(&rest, '>', &declaration);
    const char *name =
        sb_str_starts_nocase(declaration, "<?xml") ? strstr(sb_str_copy(arena, declaration), "encoding") : NULL;
    if (!name || !(name = strpbrk(name, "\"'")))
        return NULL;
    name = sb_str_copy(arena, (sb_str){name + 1, strcspn(name + 1, "\"'")});
    return sb_encoding_is_known(name) && !sb_str_starts_nocase(sb_str_of(name), "UTF") ? name : NULL;
}

static xmlDoc *read_document(parser *p, sb_bytes bytes) {
    sb_str text = p->text = sb_text_decode(p->scratch, bytes, declared_encoding(p->scratch, bytes));
    if (!text.size || text.size > INT_MAX) {
        fault(p, SB_DIAG_SYNTAX, sb_in_file(p->file), "the file is %s", text.size ? "too large for XML" : "empty");
        return NULL;
    }
    begin_setup();
    xmlInitParser();
    end_setup();
    xmlParserCtxt *library = p->held->context = or_give_up(p, xmlNewParserCtxt());
    library->_private = p;
    library->sax->serror = on_parse_error;
    library->sax->entityDecl = on_entity;
    xmlDoc *document = xmlCtxtReadMemory(library, text.at, (int)text.size, NULL, NULL,
                                         XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_BIG_LINES | XML_PARSE_HUGE |
                                             XML_PARSE_IGNORE_ENC);
    p->held->document = document;
    if (!p->faults && !p->out_of_memory && !xmlDocGetRootElement(document))
        fault(p, SB_DIAG_SYNTAX, sb_in_file(p->file), "the file is not XML");
    return p->faults || p->out_of_memory ? NULL : document;
}

static bool validate(parser *p, xmlDoc *document, sb_bytes schema_text) {
    p->validating = true;
    xmlRelaxNGParserCtxt *schema_parser = p->held->schema_parser =
        or_give_up(p, xmlRelaxNGNewMemParserCtxt((const char *)schema_text.at, (int)schema_text.count));
    xmlRelaxNGSetParserStructuredErrors(schema_parser, on_error, p);
    sb_host_locale host = sb_os_enter_c_locale();
    begin_setup(); // the first schema builds the tables of types
    xmlRelaxNG *schema = xmlRelaxNGParse(schema_parser);
    end_setup();
    sb_os_leave_c_locale(host);
    if (!schema)
        return fault(p, SB_DIAG_INTERNAL, sb_in_file(p->file), "the schema for this file does not load");
    p->held->schema = schema;
    xmlRelaxNGValidCtxt *validator = p->held->validator = or_give_up(p, xmlRelaxNGNewValidCtxt(schema));
    xmlRelaxNGSetValidStructuredErrors(validator, on_error, p);
    host = sb_os_enter_c_locale();
    int status = xmlRelaxNGValidateDoc(validator, document);
    sb_os_leave_c_locale(host);
    if (status != 0 && !p->faults)
        fault(p, SB_DIAG_BAD_VALUE, sb_in_file(p->file), "the file does not fit its schema");
    return !p->faults;
}

// ---- Our tree

static sb_str text_of(const parser *p, const xmlNode *first) {
    sb_writer text = {.arena = p->arena};
    for (const xmlNode *node = first; node; node = node->next)
        if (node->type == XML_TEXT_NODE && node->content) {
            sb_str piece = sb_str_of((const char *)node->content);
            if (text.bytes.count || sb_str_trim(piece).size || node->parent->type == XML_ATTRIBUTE_NODE)
                sb_put_str(&text, piece);
        }
    return text.bytes.count ? sb_str_of(sb_writer_text(&text)) : SB_STR("");
}

static bool copy_element(parser *p, xmlNode *node, uint32_t depth, sb_xml *element) {
    element->where = place_of(p, node);
    if (depth > SB_LIMIT_XML_DEPTH)
        return SB_REPORT_LIMIT(p->diags, element->where, SB_LIMIT_XML_DEPTH, "elements inside each other");
    element->name = sb_copy(p->arena, (const char *)node->name);
    sb_str text = text_of(p, node->children), trimmed = sb_str_trim(text);
    element->text = trimmed.size == text.size ? text.at : sb_str_copy(p->arena, trimmed);

    for (const xmlAttr *from = node->properties; from; from = from->next) {
        sb_xml_attribute attribute = {sb_copy(p->arena, (const char *)from->name), text_of(p, from->children).at};
        SB_PUSH(p->arena, &element->attributes, attribute);
    }
    element->children.at = SB_NEW(p->arena, sb_xml, xmlChildElementCount(node));
    for (xmlNode *child = xmlFirstElementChild(node); child; child = xmlNextElementSibling(child))
        if (!copy_element(p, child, depth + 1, &element->children.at[element->children.count++]))
            return false;
    return true;
}

const sb_xml *sb_xml_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_xml_options options, sb_diags *diags) {
    parser p = {arena, sb_arena_child(arena), file, diags, options.warn_only ? SB_WARNING : SB_ERROR};
    p.held = SB_NEW(p.scratch, objects, 1);
    sb_defer(p.scratch, free_objects, p.held);
    xmlDoc *document = read_document(&p, bytes);
    sb_xml *root = SB_NEW(arena, sb_xml, 1);
    bool good = document && copy_element(&p, xmlDocGetRootElement(document), 1, root) &&
                (!options.schema.count || validate(&p, document, options.schema));
    sb_arena_free(p.scratch);
    if (p.out_of_memory)
        sb_out_of_memory(arena);
    return good ? root : NULL;
}

bool sb_xml_is_nocase(const sb_xml *element, const char *name) {
    return element && sb_str_is_nocase(sb_str_of(element->name), name);
}

const sb_xml *sb_xml_child(const sb_xml *element, const char *name) {
    for (uint32_t i = 0; element && i < element->children.count; i++)
        if (sb_xml_is_nocase(&element->children.at[i], name))
            return &element->children.at[i];
    return NULL;
}

const char *sb_xml_get_or(const sb_xml *element, const char *name, const char *fallback) {
    for (uint32_t i = 0; element && i < element->attributes.count; i++)
        if (sb_str_is_nocase(sb_str_of(element->attributes.at[i].name), name))
            return element->attributes.at[i].value;
    return fallback;
}

const char *sb_xml_get(const sb_xml *element, const char *name) {
    return sb_xml_get_or(element, name, NULL);
}

double sb_xml_number(const sb_xml *element, const char *name, double fallback, sb_diags *diags) {
    const char *text = sb_xml_get(element, name);
    double number = fallback;
    if (!text || sb_number_parse(sb_str_of(text), &number))
        return number;
    sb_warn(diags, SB_DIAG_BAD_NUMBER, element->where, "%s=\"%.200s\" is not a number; %s is used", name, text,
            sb_number_text(fallback).at);
    return fallback;
}
