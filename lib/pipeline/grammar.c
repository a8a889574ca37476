// libxml2 says that a file breaks the schema, but not what would have been right. That is looked up here.
#include "pipeline/grammar.h"

#include "base/bytes.h"
#include "embedded/pipeline_schema.h"

typedef struct explainer {
    sb_arena *arena;
    const sb_xml *grammar;
    sb_diags *diags;
} explainer;

// An <element> or <attribute> of the schema.
typedef struct rule {
    const sb_xml *pattern;
    bool required;
} rule;
typedef SB_ARRAY(rule) rules;

static void gather(const explainer *e, const sb_xml *pattern, const char *kind, bool required, rules *found) {
    SB_EACH (const sb_xml, child, pattern->children) {
        if (sb_xml_is(child, kind)) {
            SB_PUSH(e->arena, found, (rule){child, required});
        } else if (sb_xml_is(child, "ref")) {
            SB_EACH (const sb_xml, define, e->grammar->children)
                if (strcmp(sb_xml_get_or(define, "name", ""), sb_xml_get(child, "name")) == 0)
                    gather(e, define, kind, required, found);
        } else if (!sb_xml_is(child, "element") && !sb_xml_is(child, "attribute")) {
            gather(e, child, kind, required && (sb_xml_is(child, "interleave") || sb_xml_is(child, "oneOrMore")),
                   found);
        }
    }
}

// The rule for `name`, or NULL after saying what would have done.
static const sb_xml *rule_for(const explainer *e, const rules *all, const char *kind, const char *name,
                              const char *owner, sb_location where) {
    sb_writer names = {.arena = e->arena};
    sb_suggestion likely = {0};
    SB_EACH (const rule, r, *all) {
        const char *candidate = sb_xml_get(r->pattern, "name");
        if (strcmp(candidate, name) == 0)
            return r->pattern;
        sb_suggest(&likely, sb_str_of(name), candidate);
        sb_print(&names, "%s%s", r == all->at ? "" : r == &SB_LAST(*all) ? " or " : ", ", candidate);
    }
    sb_fail(e->diags, SB_DIAG_UNKNOWN_KEY, where, "%s has no %s '%.200s'%s; expected %s", owner, kind, name,
            likely.word ? sb_sprintf(e->arena, " (did you mean '%s'?)", likely.word) : "",
            all->count ? sb_writer_text(&names) : "none");
    return NULL;
}

static void explain_children(const explainer *e, const sb_xml *pattern, const sb_xml *element, const char *owner);

static void explain(const explainer *e, const sb_xml *pattern, const sb_xml *element) {
    const char *owner = sb_sprintf(e->arena, "<%s>", element->name);
    rules attributes = {0};
    gather(e, pattern, "attribute", true, &attributes);
    SB_EACH (const sb_xml_attribute, given, element->attributes) {
        const sb_xml *only =
            sb_xml_child(rule_for(e, &attributes, "attribute", given->name, owner, element->where), "value");
        if (only && strcmp(only->text, given->value) != 0)
            sb_fail(e->diags, SB_DIAG_BAD_VALUE, element->where, "%s=\"%.200s\": expected %s", given->name,
                    given->value, only->text);
    }
    SB_EACH (const rule, r, attributes)
        if (r->required && !sb_xml_get(element, sb_xml_get(r->pattern, "name")))
            sb_fail(e->diags, SB_DIAG_MISSING_ARGUMENT, element->where, "%s: expected the attribute '%s'", owner,
                    sb_xml_get(r->pattern, "name"));
    if (*element->text)
        sb_fail(e->diags, SB_DIAG_SYNTAX, element->where, "%s holds the text '%.60s'; expected only elements", owner,
                element->text);
    explain_children(e, pattern, element, owner);
}

static void explain_children(const explainer *e, const sb_xml *pattern, const sb_xml *element, const char *owner) {
    rules elements = {0};
    gather(e, pattern, "element", true, &elements);
    SB_EACH (const sb_xml, child, element->children) {
        const sb_xml *own = rule_for(e, &elements, "element", child->name, owner, child->where);
        if (own)
            explain(e, own, child);
    }
    SB_EACH (const rule, r, elements)
        if (r->required && !sb_diags_count(e->diags) && !sb_xml_child(element, sb_xml_get(r->pattern, "name")))
            sb_fail(e->diags, SB_DIAG_MISSING_ARGUMENT, element->where, "%s: expected a <%s> inside", owner,
                    sb_xml_get(r->pattern, "name"));
}

const sb_xml *sb_pipeline_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_diags *diags) {
    sb_bytes schema = sb_bytes_of(pipeline_schema, sizeof pipeline_schema);
    sb_diags *faults = sb_diags_in(arena);
    const sb_xml *root = sb_xml_parse(arena, file, bytes, (sb_xml_options){.schema = schema}, faults);
    if (root)
        return root;
    const sb_xml *grammar = sb_xml_parse(arena, "pipeline.rng", schema, (sb_xml_options){0}, NULL);
    explainer e = {arena, grammar, sb_diags_in(arena)};
    root = sb_xml_parse(arena, file, bytes, (sb_xml_options){0}, NULL);
    if (root && e.grammar)
        explain_children(&e, sb_xml_child(e.grammar, "start"),
                         &(sb_xml){.name = "", .children = {.at = (sb_xml *)root, .count = 1}}, "a pipeline file");
    sb_diags_merge(diags, sb_diags_count(e.diags) ? e.diags : faults);
    return NULL;
}
