/* Random programs that give the optimiser much to do, and many chances to do it wrongly. */
#ifndef TIRCSE_TESTS_PROPERTY_GENERATE_H
#define TIRCSE_TESTS_PROPERTY_GENERATE_H

#include "base/text.h"

/* Appends one TVMScript function, which depends on nothing but the seed.
 *
 * Whatever is in round brackets may be replaced by any other term, and any statement but a barrier
 * may be dropped, without making threads race. The shrinker relies on that. */
void generate_program(uint64_t seed, tc_text *out);

#endif
