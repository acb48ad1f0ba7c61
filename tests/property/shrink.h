/* Cutting a failing program down to a few lines. */
#ifndef TIRCSE_TESTS_PROPERTY_SHRINK_H
#define TIRCSE_TESTS_PROPERTY_SHRINK_H

#include "base/text.h"

/* Must refuse a candidate that is not a program, as many are not. */
typedef bool (*still_fails)(void *user, const char *candidate);

/* Replaces `program` by shorter ones that still fail, until no single edit gives another. */
void shrink(tc_text *program, still_fails fails, void *user);

#endif
