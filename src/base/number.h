/* Doubles as decimal text, whatever the host's locale. */
#ifndef TIRCSE_BASE_NUMBER_H
#define TIRCSE_BASE_NUMBER_H

#include "base/text.h"

/* Reads all of the text as Python's float() would: a sign, digits with an optional point and
 * exponent, "inf" or "nan". False if it is anything else, or is over TC_MAX_NUMBER_BYTES long. */
bool tc_parse_double(const char *text, size_t length, double *value);

/* Writes the fewest digits that read back as `value`, as Python's repr() does: "1.0", "1e-05",
 * "-inf", "nan". */
void tc_write_double(tc_text *text, double value);

#endif
