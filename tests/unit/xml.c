#include "support/support.h"

#include "io/xml.h"

static const char schema[] = "<element name='a' xmlns='http://relaxng.org/ns/structure/1.0'>"
                             "<zeroOrMore><element name='b'><empty/></element></zeroOrMore></element>";

static const sb_xml *parse(fixture *f, const char *text, sb_xml_options options) {
    return sb_xml_parse(f->arena, "a.xml", sb_bytes_of(text, strlen(text)), options, f->diags);
}

static void a_document_is_a_plain_tree(void **state) {
    fixture *f = *state;
    const sb_xml *root = parse(f,
                               "<?xml version='1.0' encoding='iso-8859-1'?><a xmlns='urn:x' n=' 1.5' s='x&amp;y'>\n"
                               "<!-- no --><B> caf\xE9 <![CDATA[<3]]> </B>\n<c/></a>",
                               (sb_xml_options){0});
    assert_int_equal(root->children.count, 2);
    assert_string_equal(root->text, "");
    assert_string_equal(sb_xml_child(root, "b")->text, "caf\xC3\xA9 <3");
    assert_int_equal(sb_xml_child(root, "c")->where.line, 3);
    assert_string_equal(sb_xml_get(root, "s"), "x&y");
    assert_near(sb_xml_number(root, "n", 0, f->diags), 1.5, 0);
    assert_null(sb_xml_get(sb_xml_child(root, "absent"), "s"));
    assert_quiet(f);
}

static void a_fault_of_syntax_is_reported_once(void **state) {
    fixture *f = *state;
    assert_null(parse(f, "<a>\n<b></a>", (sb_xml_options){.warn_only = true}));
    assert_reported(f, "a.xml:2:8: warning: opening and ending tag mismatch");
    assert_int_equal(sb_diags_count(f->diags), 1);
}

static void entities_are_refused(void **state) {
    fixture *f = *state;
    assert_null(parse(f, "<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'>]><a>&e;</a>", (sb_xml_options){0}));
    assert_reported(f, "error: the file declares the entity 'e'");
}

static void a_schema_names_the_line_at_fault(void **state) {
    fixture *f = *state;
    sb_xml_options options = {.schema = sb_bytes_of(schema, strlen(schema))};
    assert_non_null(parse(f, "<a><b/></a>", options));
    assert_null(parse(f, "<a>\n<b/>\n<c/></a>", options));
    assert_reported(f, "a.xml:3:1: error:");
}

static void deep_nesting_is_refused(void **state) {
    fixture *f = *state;
    sb_writer text = {.arena = f->arena};
    for (int i = 0; i < 200000; i++)
        sb_put_text(&text, i < 100000 ? "<a>" : "</a>");
    assert_null(parse(f, sb_writer_text(&text), (sb_xml_options){0}));
    assert_reported(f, "SB_LIMIT_XML_DEPTH");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_document_is_a_plain_tree), TEST(a_fault_of_syntax_is_reported_once),
        TEST(entities_are_refused),       TEST(a_schema_names_the_line_at_fault),
        TEST(deep_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
