/* A JSON writer. It puts in the commas, the line breaks and the escapes.
 *
 * Each function takes the key of the member that it writes, or NULL in an array and at the top. */
#ifndef TIRCSE_BASE_JSON_H
#define TIRCSE_BASE_JSON_H

#include "base/text.h"

/* Start one as `(tc_json){.out = &text}`. */
typedef struct tc_json {
    tc_text *out;
    /* Containers this deep or less put each item on a line; zero writes all on one. */
    uint32_t broken_depth;
    uint32_t depth;
    bool after_item;
} tc_json;

void tc_json_begin_object(tc_json *json, const char *key);
void tc_json_end_object(tc_json *json);
void tc_json_begin_array(tc_json *json, const char *key);
void tc_json_end_array(tc_json *json);

/* Bytes that are not UTF-8 become U+FFFD. The result is safe inside an HTML script element. */
void tc_json_bytes(tc_json *json, const char *key, const char *bytes, size_t length);
void tc_json_string(tc_json *json, const char *key, const char *string);
void tc_json_signed(tc_json *json, const char *key, int64_t value);
void tc_json_unsigned(tc_json *json, const char *key, uint64_t value);
void tc_json_bool(tc_json *json, const char *key, bool value);
void tc_json_null(tc_json *json, const char *key);
/* Starts a value that the caller writes to the returned text: a float, or a very large integer. */
tc_text *tc_json_value(tc_json *json, const char *key);

#endif
