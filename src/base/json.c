#include "base/json.h"

/* The length of the well-formed UTF-8 sequence of several bytes at `at`, or zero. */
static size_t sequence_length(const unsigned char *at, size_t left) {
    if (at[0] < 0xc2 || at[0] > 0xf4) return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (length > left) return 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return overlong || surrogate || code > 0x10ffff ? 0 : length;
}

static void write_ascii(tc_text *out, char c) {
    if (c == '"' || c == '\\')
        tc_write_bytes(out, (char[]){'\\', c}, 2);
    else if (c == '\n')
        tc_write(out, "\\n");
    else if (c < ' ' || c == 0x7f)
        tc_write_format(out, "\\u%04x", (unsigned)c);
    else
        tc_write_char(out, c);
}

/* In a script element, HTML heeds only "</", "<!" and "<script"; "i < n" can stay readable. */
static bool may_open_markup(const char *at, size_t left) {
    return at[0] == '<' && left > 1 && at[1] != ' ' && at[1] != '=';
}

static void write_quoted(tc_text *out, const char *bytes, size_t length) {
    tc_write_char(out, '"');
    for (size_t i = 0; i < length;) {
        size_t several = sequence_length((const unsigned char *)bytes + i, length - i);
        if (several)
            tc_write_bytes(out, bytes + i, several);
        else if ((unsigned char)bytes[i] >= 0x80)
            tc_write(out, "\\ufffd");
        else if (may_open_markup(bytes + i, length - i))
            tc_write(out, "\\u003c");
        else
            write_ascii(out, bytes[i]);
        i += several ? several : 1;
    }
    tc_write_char(out, '"');
}

static bool is_broken(const tc_json *json) {
    return json->depth > 0 && json->depth <= json->broken_depth;
}

static void break_line(tc_text *out, uint32_t depth) {
    tc_write_char(out, '\n');
    while (depth-- > 0) tc_write(out, "  ");
}

tc_text *tc_json_value(tc_json *json, const char *key) {
    if (json->after_item) tc_write(json->out, is_broken(json) ? "," : ", ");
    if (is_broken(json)) break_line(json->out, json->depth);
    json->after_item = true;
    if (key) {
        write_quoted(json->out, key, strlen(key));
        tc_write(json->out, ": ");
    }
    return json->out;
}

static void begin(tc_json *json, const char *key, char bracket) {
    tc_write_char(tc_json_value(json, key), bracket);
    json->depth++;
    json->after_item = false;
}

static void end(tc_json *json, char bracket) {
    if (json->after_item && is_broken(json)) break_line(json->out, json->depth - 1);
    tc_write_char(json->out, bracket);
    json->depth--;
    json->after_item = true;
}

void tc_json_begin_object(tc_json *json, const char *key) {
    begin(json, key, '{');
}

void tc_json_end_object(tc_json *json) {
    end(json, '}');
}

void tc_json_begin_array(tc_json *json, const char *key) {
    begin(json, key, '[');
}

void tc_json_end_array(tc_json *json) {
    end(json, ']');
}

void tc_json_bytes(tc_json *json, const char *key, const char *bytes, size_t length) {
    write_quoted(tc_json_value(json, key), bytes, length);
}

void tc_json_string(tc_json *json, const char *key, const char *string) {
    tc_json_bytes(json, key, string, strlen(string));
}

void tc_json_signed(tc_json *json, const char *key, int64_t value) {
    tc_write_signed(tc_json_value(json, key), value);
}

void tc_json_unsigned(tc_json *json, const char *key, uint64_t value) {
    tc_write_unsigned(tc_json_value(json, key), value);
}

void tc_json_bool(tc_json *json, const char *key, bool value) {
    tc_write(tc_json_value(json, key), value ? "true" : "false");
}

void tc_json_null(tc_json *json, const char *key) {
    tc_write(tc_json_value(json, key), "null");
}
