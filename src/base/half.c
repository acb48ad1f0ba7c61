#include "base/half.h"

#include <math.h>
#include <string.h>

/* The two formats differ only in how many of their 15 other bits are the fraction's. */
enum { FLOAT16_FRACTION = 10, BFLOAT16_FRACTION = 7, SIGN = 0x8000 };
enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023, DOUBLE_EXPONENTS = 0x7ff };

static int bias_of(int fraction) {
    return (1 << (14 - fraction)) - 1;
}

static uint64_t infinity_of(int fraction) {
    return SIGN - (UINT64_C(1) << fraction);
}

static uint64_t shift_and_round(uint64_t value, int count) {
    if (count > DOUBLE_FRACTION + 1) return 0;
    uint64_t odd = value >> count & 1;
    return (value + (UINT64_C(1) << (count - 1)) - 1 + odd) >> count;
}

/* A carry out of the fraction raises the exponent, as far as infinity, with no special case. */
static uint16_t narrow(double value, int fraction) {
    uint64_t bits, leading_one = UINT64_C(1) << DOUBLE_FRACTION;
    memcpy(&bits, &value, sizeof bits);
    uint64_t sign = bits >> 48 & SIGN, infinity = infinity_of(fraction);
    if (isnan(value)) return (uint16_t)(sign | infinity | UINT64_C(1) << (fraction - 1));
    int exponent =
        (int)(bits >> DOUBLE_FRACTION & DOUBLE_EXPONENTS) - DOUBLE_BIAS + bias_of(fraction);
    int dropped = DOUBLE_FRACTION - fraction + (exponent < 1 ? 1 - exponent : 0);
    uint64_t magnitude = shift_and_round((bits & (leading_one - 1)) | leading_one, dropped);
    if (exponent > 1) magnitude += (uint64_t)(exponent - 1) << fraction;
    return (uint16_t)(sign | (magnitude < infinity ? magnitude : infinity));
}

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + DOUBLE_BIAS) << DOUBLE_FRACTION;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double widen(uint16_t bits, int fraction) {
    unsigned magnitude = bits & (SIGN - 1U), leading_one = 1U << fraction;
    int exponent = (int)(magnitude >> fraction);
    double value = magnitude == infinity_of(fraction) ? INFINITY : NAN;
    if (magnitude < infinity_of(fraction)) {
        unsigned significand = exponent ? magnitude % leading_one + leading_one : magnitude;
        value =
            significand * power_of_two((exponent ? exponent : 1) - bias_of(fraction) - fraction);
    }
    return bits & SIGN ? -value : value;
}

uint16_t tc_float16_from_double(double value) {
    return narrow(value, FLOAT16_FRACTION);
}

double tc_float16_to_double(uint16_t bits) {
    return widen(bits, FLOAT16_FRACTION);
}

uint16_t tc_bfloat16_from_double(double value) {
    return narrow(value, BFLOAT16_FRACTION);
}

double tc_bfloat16_to_double(uint16_t bits) {
    return widen(bits, BFLOAT16_FRACTION);
}
