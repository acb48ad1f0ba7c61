#include "base/json.h"

#include <criterion/criterion.h>

static tc_context ctx;
static tc_text text;

static void set_up(void) {
    tc_context_init(&ctx, NULL);
    text.ctx = &ctx;
}

static void tear_down(void) {
    tc_text_free(&text);
}

TestSuite(json, .init = set_up, .fini = tear_down);

static const char *sample(uint32_t broken_depth) {
    tc_json json = {.out = &text, .broken_depth = broken_depth};
    tc_json_begin_object(&json, NULL);
    tc_json_begin_array(&json, "a");
    tc_json_signed(&json, NULL, -1);
    tc_json_bool(&json, NULL, true);
    tc_json_null(&json, NULL);
    tc_json_end_array(&json);
    tc_json_begin_object(&json, "b");
    tc_json_end_object(&json);
    tc_json_unsigned(&json, "c", 2);
    tc_json_end_object(&json);
    return tc_text_string(&text);
}

static const char *quoted(const char *string) {
    text.count = 0;
    tc_json_string(&(tc_json){.out = &text}, NULL, string);
    return tc_text_string(&text);
}

Test(json, writes_one_line) {
    cr_assert_str_eq(sample(0), "{\"a\": [-1, true, null], \"b\": {}, \"c\": 2}");
}

Test(json, breaks_lines_down_to_a_depth) {
    cr_assert_str_eq(sample(1), "{\n  \"a\": [-1, true, null],\n  \"b\": {},\n  \"c\": 2\n}");
}

Test(json, text_stays_text) {
    cr_assert_str_eq(quoted("\"\\\n\x01"), "\"\\\"\\\\\\n\\u0001\"");
    cr_assert_str_eq(quoted("</script><!--"), "\"\\u003c/script>\\u003c!--\"");
    cr_assert_str_eq(quoted("i < n <= m"), "\"i < n <= m\"");
}

Test(json, keeps_utf8_and_replaces_what_is_not) {
    cr_assert_str_eq(quoted("é€😀"), "\"é€😀\"");
    cr_assert_str_eq(quoted("\xff"), "\"\\ufffd\"");
    cr_assert_str_eq(quoted("\xe2\x82"), "\"\\ufffd\\ufffd\"");
    cr_assert_str_eq(quoted("\xe0\x80\x80"), "\"\\ufffd\\ufffd\\ufffd\"");
    cr_assert_str_eq(quoted("\xed\xa0\x80"), "\"\\ufffd\\ufffd\\ufffd\"");
}
