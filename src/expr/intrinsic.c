#include "expr/intrinsic.h"

#include <string.h>

#define INTRINSIC_ROW(id, name, result, effect, traits) \
    {name, TC_RESULT_##result, TC_EFFECT_##effect, traits},
const tc_intrinsic_info tc_intrinsics[TC_FN_COUNT] = {TC_INTRINSICS(INTRINSIC_ROW)};

tc_intrinsic tc_intrinsic_named(const char *name) {
    for (tc_intrinsic known = TC_FN_UNKNOWN + 1; known < TC_FN_COUNT; known++)
        if (*tc_intrinsics[known].name == *name && strcmp(tc_intrinsics[known].name, name) == 0)
            return known;
    return TC_FN_UNKNOWN;
}
