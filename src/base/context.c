#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *resize_with_libc(void *user, void *block, size_t size) {
    (void)user;
    if (size > 0) return realloc(block, size);
    free(block);
    return NULL;
}

void tc_context_init(tc_context *ctx, const tc_allocator *allocator) {
    *ctx = (tc_context){.allocator = {.resize = resize_with_libc}};
    if (allocator) ctx->allocator = *allocator;
}

TC_PRINTF(4, 0)
static void record(tc_context *ctx, tc_status status, tc_place place, const char *format,
                   va_list details) {
    if (tc_failed(ctx)) return;
    ctx->error.status = status;
    ctx->error.place = place;
    (void)vsnprintf(ctx->error.message, sizeof ctx->error.message, format, details);
}

bool tc_fail(tc_context *ctx, tc_status status, const char *format, ...) {
    va_list details;
    va_start(details, format);
    record(ctx, status, ctx->place, format, details);
    va_end(details);
    return false;
}

bool tc_fail_at(tc_context *ctx, tc_status status, tc_place place, const char *format, ...) {
    va_list details;
    va_start(details, format);
    record(ctx, status, place, format, details);
    va_end(details);
    return false;
}

void tc_clear_error(tc_context *ctx) {
    ctx->error.status = TC_OK;
    ctx->error.place = (tc_place){0};
    ctx->error.message[0] = '\0';
}

void *tc_reallocate(tc_context *ctx, void *block, size_t count, size_t size) {
    size_t bytes = 0;
    void *resized = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes))
        resized = ctx->allocator.resize(ctx->allocator.user, block, bytes ? bytes : 1);
    if (!resized) tc_fail(ctx, TC_ERROR_MEMORY, "out of memory");
    return resized;
}

void *tc_allocate(tc_context *ctx, size_t count, size_t size) {
    void *block = tc_reallocate(ctx, NULL, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void tc_free(tc_context *ctx, void *block) {
    if (block) ctx->allocator.resize(ctx->allocator.user, block, 0);
}
