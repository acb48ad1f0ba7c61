/* Intrinsics that the host has declared, which extend the intrinsic table in one context. */
#ifndef TIRCSE_EXPR_DECLARED_H
#define TIRCSE_EXPR_DECLARED_H

#include <string.h>

#include "expr/intrinsic.h"

typedef struct tc_declared {
    const struct tc_declared *previous;
    tc_intrinsic_info info;
} tc_declared;

/* What the list says of a name, or else the table's row for unknown calls. */
static inline const tc_intrinsic_info *tc_declared_info(const tc_declared *list, const char *name) {
    while (list && strcmp(list->info.name, name) != 0) list = list->previous;
    return list ? &list->info : &tc_intrinsics[TC_FN_UNKNOWN];
}

#endif
