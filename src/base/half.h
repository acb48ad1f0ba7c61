/* The 16-bit floats, as their bits. Rounding is to nearest, with ties to even. */
#ifndef TIRCSE_BASE_HALF_H
#define TIRCSE_BASE_HALF_H

#include <stdint.h>

uint16_t tc_float16_from_double(double value);
double tc_float16_to_double(uint16_t bits);
uint16_t tc_bfloat16_from_double(double value);
double tc_bfloat16_to_double(uint16_t bits);

#endif
