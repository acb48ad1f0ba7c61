/* The C library does the hard cases, but is never shown a decimal point, which is the one thing
 * that a locale changes. */
#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"

enum { EXACT_DIGITS = 15, ROUND_TRIP_DIGITS = 17, EXACT_POWERS = 22, HUGE_EXPONENT = 100000 };

/* digits * 10^exponent */
typedef struct decimal {
    char digits[TC_MAX_NUMBER_BYTES + 16];
    int count, exponent;
} decimal;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static double value_of(decimal *d) {
    if (d->count > EXACT_DIGITS || abs(d->exponent) > EXACT_POWERS) {
        (void)snprintf(d->digits + d->count, 16, "e%d", d->exponent);
        return strtod(d->digits, NULL);
    }
    /* Both numbers are exact, so one operation rounds correctly. */
    double whole = 0;
    double power = 1;
    for (int i = 0; i < d->count; i++) whole = whole * 10 + (d->digits[i] - '0');
    for (int i = abs(d->exponent); i > 0; i--) power *= 10;
    return d->exponent < 0 ? whole / power : whole * power;
}

static const char *take_mantissa(const char *at, const char *end, decimal *d) {
    d->count = d->exponent = 0;
    for (bool fraction = false; at < end; at++) {
        if (is_digit(*at)) {
            d->digits[d->count++] = *at;
            d->exponent -= fraction;
        } else if (*at == '.' && !fraction) {
            fraction = true;
        } else if (*at != '_' || d->count == 0) {
            break;
        }
    }
    return at;
}

static bool take_exponent(const char *at, const char *end, decimal *d) {
    if (at == end) return true;
    if ((*at++ | ' ') != 'e' || at == end) return false;
    bool negative = *at == '-';
    if ((negative || *at == '+') && ++at == end) return false;
    int exponent = 0;
    for (; at < end && is_digit(*at); at++)
        exponent = TC_MIN(exponent * 10 + (*at - '0'), HUGE_EXPONENT);
    d->exponent += negative ? -exponent : exponent;
    return at == end;
}

static bool is_word(const char *at, const char *end, const char *word) {
    while (at < end && *word && (*at | ' ') == *word) at++, word++;
    return at == end && !*word;
}

bool tc_parse_double(const char *text, size_t length, double *value) {
    if (length == 0 || length > TC_MAX_NUMBER_BYTES) return false;
    const char *end = text + length;
    bool negative = *text == '-';
    text += negative || *text == '+';
    decimal d;
    const char *rest = take_mantissa(text, end, &d);
    if (d.count > 0 && take_exponent(rest, end, &d))
        *value = value_of(&d);
    else if (is_word(text, end, "inf") || is_word(text, end, "infinity"))
        *value = INFINITY;
    else if (is_word(text, end, "nan"))
        *value = NAN;
    else
        return false;
    if (negative) *value = -*value;
    return true;
}

static void round_to_digits(double value, int count, decimal *d) {
    char printed[48];
    (void)snprintf(printed, sizeof printed, "%.*e", count - 1, value);
    const char *at = printed;
    for (d->count = 0; *at != 'e'; at++)
        if (is_digit(*at)) d->digits[d->count++] = *at;
    d->exponent = (int)strtol(at + 1, NULL, 10) - (d->count - 1);
    for (; d->count > 1 && d->digits[d->count - 1] == '0'; d->count--) d->exponent++;
}

static void write_zeros(tc_text *text, int count) {
    for (; count > 0; count--) tc_write_char(text, '0');
}

static void write_decimal(tc_text *text, const decimal *d) {
    int point = d->count + d->exponent;
    bool scientific = point < -3 || point > 16;
    int whole = scientific ? 1 : TC_MAX(0, TC_MIN(point, d->count));
    tc_write_bytes(text, d->digits, (size_t)whole);
    if (!scientific) write_zeros(text, point > 0 ? d->exponent : 1);
    if (!scientific || d->count > 1) tc_write_char(text, '.');
    if (!scientific) write_zeros(text, whole == d->count ? 1 : -point);
    tc_write_bytes(text, d->digits + whole, (size_t)(d->count - whole));
    if (scientific) tc_write_format(text, "e%+03d", point - 1);
}

static void write_magnitude(tc_text *text, double value) {
    if (value < 1e15 && value == (double)(uint64_t)value) {
        tc_write_unsigned(text, (uint64_t)value);
        tc_write(text, ".0");
        return;
    }
    decimal d;
    for (int count = isnormal(value) ? EXACT_DIGITS : 1;; count++) {
        round_to_digits(value, count, &d);
        if (count == ROUND_TRIP_DIGITS || value_of(&d) == value) break;
    }
    write_decimal(text, &d);
}

void tc_write_double(tc_text *text, double value) {
    if (signbit(value) && !isnan(value)) tc_write_char(text, '-');
    if (isfinite(value))
        write_magnitude(text, fabs(value));
    else
        tc_write(text, isnan(value) ? "nan" : "inf");
}
