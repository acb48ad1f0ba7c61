#include "host.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

host_fixture host;

void host_set_up(void) {
    host.context = tircse_context_new_with_allocator(test_heap_resize, &host.heap);
    host.f = tircse_function_new(host.context, "f");
}

void host_tear_down(void) {
    tircse_context_free(host.context);
    if (host.heap.live_blocks) abort(); /* Criterion ignores assertions here */
}

tircse_expr host_int(int64_t value) {
    return tircse_int(host.f, TIRCSE_INT32, value);
}

tircse_expr host_op(tircse_op op, tircse_expr a, tircse_expr b) {
    return tircse_binary(host.f, op, a, b);
}

tircse_expr host_scalar(const char *name) {
    tircse_expr variable = tircse_variable(host.f, name, TIRCSE_INT32);
    tircse_add_parameter(host.f, variable);
    return variable;
}

tircse_expr host_buffer(const char *name) {
    tircse_expr length = host_int(64);
    tircse_buffer_info info = {sizeof info, TIRCSE_INT32, .rank = 1, .shape = &length};
    tircse_expr buffer = tircse_buffer(host.f, name, &info);
    tircse_add_parameter(host.f, buffer);
    return buffer;
}

tircse_stmt *host_store(tircse_expr buffer, int64_t index, tircse_expr value) {
    return tircse_add_store(host.f, buffer, (tircse_expr[]){host_int(index)}, 1, value);
}

tircse_script *host_parse(const char *text) {
    tircse_script *script =
        tircse_script_parse(host.context, text, strlen(text), TIRCSE_DIALECT_0_25);
    host.f = tircse_script_function(script, 0);
    return script;
}

int host_count(const char *text) {
    const char *at = tircse_function_print(host.f, TIRCSE_DIALECT_AUTO, NULL);
    if (!at) cr_assert_fail("%s", tircse_error(host.context)->message);
    int count = 0;
    for (; at && (at = strstr(at, text)); at++) count++;
    return count;
}

void host_expect_error(tircse_status status, const char *text) {
    const tircse_diagnostic *error = tircse_error(host.context);
    cr_assert(error && error->status == status && strstr(error->message, text),
              "expected `%s`, found `%s`", text, error ? error->message : "no error");
    tircse_clear_error(host.context);
}
