/* TVMScript in and out. */
#ifndef TIRCSE_SCRIPT_SCRIPT_H
#define TIRCSE_SCRIPT_SCRIPT_H

#include "base/text.h"
#include "stmt/function.h"

typedef enum tc_dialect {
    TC_DIALECT_DETECT, /* when reading, from the text; when printing, the one that was read */
    TC_DIALECT_0_23,   /* TVM 0.12 to 0.23 */
    TC_DIALECT_0_24,
    TC_DIALECT_0_25, /* and later */
} tc_dialect;

/* A file: its functions, and the text around them. */
typedef struct tc_script {
    tc_context *ctx;
    TC_VECTOR(tc_function *) functions;
    TC_VECTOR(tc_error) warnings;
    tc_dialect dialect;
    struct tc_layout *layout;
} tc_script;

/* `bytes` need not end with a NUL, or outlive the call. NULL on failure. */
tc_script *tc_read_script(tc_context *ctx, const char *bytes, size_t length, tc_dialect dialect);
void tc_script_free(tc_script *script);

/* These append to `out`, and change nothing else. */
bool tc_print_script(const tc_script *script, tc_dialect dialect, tc_text *out);
bool tc_print_function(tc_function *function, tc_dialect dialect, tc_text *out);
bool tc_print_term(tc_ir *ir, tc_expr term, tc_text *out);

#endif
