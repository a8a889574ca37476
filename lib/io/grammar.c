// libxml2 says that a file breaks the schema, but not what would have been right, and often not where. Both are
// looked up here, in the part of RELAX NG that our schemas use.
#include "io/grammar.h"

#include "base/bytes.h"
#include "base/number.h"

#include <math.h>

typedef struct explainer {
    sb_arena *arena;
    const sb_xml *grammar;
    sb_diags *diags;
} explainer;

// An <element>, <attribute>, <value> or <data> of the schema.
typedef struct rule {
    const sb_xml *pattern;
    bool required;
} rule;
typedef SB_ARRAY(rule) rules;

static void gather(const explainer *e, const sb_xml *pattern, const char *kind, bool required, rules *found) {
    SB_EACH (const sb_xml, child, pattern->children) {
        if (sb_xml_is_nocase(child, kind)) {
            SB_PUSH(e->arena, found, (rule){child, required});
        } else if (sb_xml_is_nocase(child, "ref")) {
            SB_EACH (const sb_xml, define, e->grammar->children)
                if (strcmp(sb_xml_get_or(define, "name", ""), sb_xml_get(child, "name")) == 0)
                    gather(e, define, kind, required, found);
        } else if (!sb_xml_is_nocase(child, "element") && !sb_xml_is_nocase(child, "attribute")) {
            bool needed = sb_xml_is_nocase(child, "interleave") || sb_xml_is_nocase(child, "oneOrMore") ||
                          sb_xml_is_nocase(child, "list");
            gather(e, child, kind, required && needed, found);
        }
    }
}

static void list_choice(sb_writer *out, const rules *all, const rule *r, const char *word) {
    sb_print(out, "%s%s", r == all->at ? "" : r == &SB_LAST(*all) ? " or " : ", ", word);
}

// ---- Values. Each function returns what was expected instead, or NULL if it finds no fault.

static const char *misfit_among(const explainer *e, const rules *choices, sb_str value) {
    sb_writer words = {.arena = e->arena};
    SB_EACH (const rule, r, *choices) {
        if (sb_str_equal(value, sb_str_of(r->pattern->text)))
            return NULL;
        list_choice(&words, choices, r, r->pattern->text);
    }
    return sb_writer_text(&words);
}

static const char *misfit_of_word(const explainer *e, const sb_xml *data, sb_str word) {
    sb_str type = sb_str_of(sb_xml_get(data, "type"));
    if (sb_str_is_nocase(type, "boolean"))
        return sb_str_equal(word, SB_STR("true")) || sb_str_equal(word, SB_STR("false")) ||
                       sb_str_is_nocase(word, "0") || sb_str_is_nocase(word, "1")
                   ? NULL
                   : "true or false";
    double number, bound, least = sb_str_is_nocase(type, "positiveInteger");
    bool is_number = sb_number_parse(word, &number);
    if (sb_str_is_nocase(type, "double") && !is_number)
        return "a number, with a point as its decimal mark";
    if (!sb_str_is_nocase(type, "double") && (!is_number || number != floor(number) || number < least))
        return least > 0 ? "a whole number from 1" : "a whole number from 0";
    SB_EACH (const sb_xml, param, data->children) {
        sb_str name = sb_str_of(sb_xml_get(param, "name"));
        if (!sb_number_parse(sb_str_of(param->text), &bound))
            continue;
        if (sb_str_is_nocase(name, "minExclusive") && number <= bound)
            return sb_sprintf(e->arena, "more than %s", param->text);
        if (sb_str_is_nocase(name, "minInclusive") && number < bound)
            return sb_sprintf(e->arena, "at least %s", param->text);
        if (sb_str_is_nocase(name, "maxInclusive") && number > bound)
            return sb_sprintf(e->arena, "at most %s", param->text);
    }
    return NULL;
}

// Our patterns forbid an empty name, a slash, and perhaps white space.
static const char *misfit_of_name(const sb_xml *data, const char *name) {
    const sb_xml *pattern = sb_xml_child(data, "param");
    bool one_word = pattern && strstr(pattern->text, "\\s");
    if (!pattern || (*name && !strpbrk(name, one_word ? "/ \t\r\n" : "/")))
        return NULL;
    return one_word ? "a name with no blank or slash" : "a name with no slash";
}

static const char *misfit(const explainer *e, const sb_xml *attribute, const char *value) {
    rules choices = {0}, items = {0};
    gather(e, attribute, "value", true, &choices);
    gather(e, attribute, "data", true, &items);
    if (!items.count)
        return choices.count ? misfit_among(e, &choices, sb_str_trim(sb_str_of(value))) : NULL;
    const sb_xml *data = items.at[0].pattern;
    if (strstr("string token", sb_xml_get(data, "type")))
        return misfit_of_name(data, value);
    uint32_t count = 0;
    for (sb_str rest = sb_str_of(value), word; rest.size; count += word.size != 0) {
        sb_str_cut(&rest, ' ', &word);
        const char *expected = word.size ? misfit_of_word(e, data, word) : NULL;
        if (expected)
            return expected;
    }
    if (count == items.count || !items.at[0].required)
        return NULL;
    return items.count > 1 ? sb_sprintf(e->arena, "%u numbers with blanks between", items.count) : "one value";
}

// ---- Names

// Returns the rule for `name`. If there is none, reports the names that are allowed and returns NULL.
static const sb_xml *rule_for(const explainer *e, const rules *all, const char *kind, const char *name,
                              const char *owner, sb_location where) {
    sb_writer names = {.arena = e->arena};
    sb_suggestion likely = {0};
    SB_EACH (const rule, r, *all) {
        const char *candidate = sb_xml_get(r->pattern, "name");
        if (strcmp(candidate, name) == 0)
            return r->pattern;
        sb_suggest(&likely, sb_str_of(name), candidate);
        list_choice(&names, all, r, candidate);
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
        const sb_xml *own = rule_for(e, &attributes, "attribute", given->name, owner, element->where);
        const char *expected = own ? misfit(e, own, given->value) : NULL;
        if (expected)
            sb_fail(e->diags, SB_DIAG_BAD_VALUE, element->where, "%s=\"%.200s\": expected %s", given->name,
                    given->value, expected);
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

const sb_xml *sb_grammar_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_xml_options options,
                               const char *what, sb_diags *diags) {
    sb_diags *faults = sb_diags_in(arena);
    const sb_xml *root = sb_xml_parse(arena, file, bytes, options, faults);
    if (root)
        return root;
    const sb_xml *grammar = sb_xml_parse(arena, "schema", options.schema, (sb_xml_options){0}, NULL);
    explainer e = {arena, grammar, sb_diags_in(arena)};
    root = sb_xml_parse(arena, file, bytes, (sb_xml_options){0}, NULL);
    if (root && e.grammar)
        explain_children(&e, sb_xml_child(e.grammar, "start"),
                         &(sb_xml){.name = "", .children = {.at = (sb_xml *)root, .count = 1}}, what);
    faults = sb_diags_count(e.diags) ? e.diags : faults;
    for (uint32_t i = 0; i < sb_diags_count(faults); i++) {
        sb_diag fault = *sb_diags_get(faults, i);
        fault.severity = options.warn_only ? SB_WARNING : fault.severity;
        sb_diags_add(diags, &fault);
    }
    return NULL;
}
