// XML, through libxml2. Nothing is fetched: no network, no external entity, no DTD.
//
// A document is a plain tree in the caller's arena. Names are without their namespace prefix, and text is UTF-8.
#pragma once

#include "base/diag.h"

typedef struct sb_xml_attribute {
    const char *name, *value;
} sb_xml_attribute;

typedef struct sb_xml sb_xml;
struct sb_xml {
    const char *name;
    const char *text;  // what stands directly inside it, trimmed; empty if there is nothing
    sb_location where; // the line on which its start tag ends
    SB_ARRAY(sb_xml_attribute) attributes;
    SB_ARRAY(sb_xml) children; // the elements, in order:  SB_EACH(const sb_xml, child, element->children) ...
};

// Zero means the default.
typedef struct sb_xml_options {
    sb_bytes schema; // RELAX NG in its XML form, which the document must satisfy
    bool warn_only;  // faults are warnings, for a file that the reader can do without
} sb_xml_options;

// Returns the root element, or NULL with the reasons in `diags`. `file` is for locations, and must outlive the tree.
const sb_xml *sb_xml_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_xml_options options, sb_diags *diags);

// These ignore the case of ASCII letters, and accept a NULL element, so that calls can be nested.

bool sb_xml_is_nocase(const sb_xml *element, const char *name);
// The first child of that name, or NULL.
const sb_xml *sb_xml_child(const sb_xml *element, const char *name);
// An attribute's value, or NULL.
const char *sb_xml_get(const sb_xml *element, const char *name);
// An attribute's value, or `fallback`.
const char *sb_xml_get_or(const sb_xml *element, const char *name, const char *fallback);
// An attribute as a number. If it is absent this gives `fallback`, and if it is no number a warning as well.
double sb_xml_number(const sb_xml *element, const char *name, double fallback, sb_diags *diags);
