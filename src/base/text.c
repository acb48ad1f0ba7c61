#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void tc_write_unsigned(tc_text *text, uint64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    do digits[--first] = (char)('0' + value % 10);
    while (value /= 10);
    tc_write_bytes(text, digits + first, sizeof digits - first);
}

void tc_write_signed(tc_text *text, int64_t value) {
    if (value < 0) tc_write_char(text, '-');
    tc_write_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void tc_write_format(tc_text *text, const char *format, ...) {
    va_list details;
    va_start(details, format);
    int length = vsnprintf(NULL, 0, format, details);
    va_end(details);
    if (length < 0 || !TC_RESERVE(text->ctx, text, (size_t)length + 1)) return;
    va_start(details, format);
    (void)vsnprintf(text->items + text->count, (size_t)length + 1, format, details);
    va_end(details);
    text->count += (uint32_t)length;
}

const char *tc_text_string(tc_text *text) {
    if (!TC_RESERVE(text->ctx, text, 1)) return "";
    text->items[text->count] = '\0';
    return text->items;
}

void tc_text_free(tc_text *text) {
    TC_RELEASE(text->ctx, text);
}
