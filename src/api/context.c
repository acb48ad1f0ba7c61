/* Public contexts: their errors, the objects that they own, and the checks on what hosts pass. */
#include "api/api.h"

#define SAME_STATUS(name) ((int)TIRCSE_ERROR_##name == (int)TC_ERROR_##name)
_Static_assert(SAME_STATUS(MEMORY) && SAME_STATUS(SYNTAX) && SAME_STATUS(TYPE) &&
                   SAME_STATUS(LIMIT) && SAME_STATUS(UNSUPPORTED) && SAME_STATUS(ARGUMENT) &&
                   SAME_STATUS(INTERNAL),
               "a status crosses the API by a cast");

/* No struct will grow this far, so a larger size was never set. */
enum { LARGEST_STRUCT = 4096 };

const char *tircse_version(void) {
    return TIRCSE_VERSION;
}

tircse_context *tircse_context_new(void) {
    return tircse_context_new_with_allocator(NULL, NULL);
}

tircse_context *tircse_context_new_with_allocator(tircse_allocator allocator, void *user) {
    tc_context core;
    tc_context_init(&core, allocator ? &(tc_allocator){allocator, user} : NULL);
    tircse_context *context = tc_allocate(&core, 1, sizeof *context);
    if (!context) return NULL;
    context->core = core;
    context->printed.ctx = &context->core;
    return context;
}

void tircse_context_reset(tircse_context *context) {
    if (!context) return;
    while (context->newest) tc_api_free(context->newest);
    tc_text_free(&context->printed);
    tc_clear_error(&context->core);
}

void tircse_context_free(tircse_context *context) {
    if (!context) return;
    tircse_context_reset(context);
    tc_free(&context->core, context);
}

tircse_diagnostic tc_api_diagnostic(const tc_error *error) {
    return (tircse_diagnostic){(tircse_status)error->status, error->place.line, error->place.column,
                               error->message};
}

const tircse_diagnostic *tircse_error(tircse_context *context) {
    static const tircse_diagnostic no_context = {TIRCSE_ERROR_MEMORY, 0, 0, "out of memory"};
    if (!context) return &no_context;
    if (!tc_failed(&context->core)) return NULL;
    context->error = tc_api_diagnostic(&context->core.error);
    return &context->error;
}

void tircse_clear_error(tircse_context *context) {
    if (context && context->core.error.status != TC_ERROR_MEMORY) tc_clear_error(&context->core);
}

tc_context *tc_api_context(tircse_context *context) {
    if (!context || tc_failed(&context->core)) return NULL;
    context->core.place = (tc_place){0};
    return &context->core;
}

static void *new_in(tircse_context *context, tc_owned **newest, size_t size,
                    void (*release)(tc_owned *)) {
    tc_owned *object = tc_allocate(&context->core, 1, size);
    if (!object) return NULL;
    *object = (tc_owned){context, newest, *newest, NULL, release};
    if (*newest) (*newest)->next = object;
    *newest = object;
    return object;
}

void *tc_api_new(tircse_context *context, size_t size, void (*release)(tc_owned *)) {
    return new_in(context, &context->newest, size, release);
}

void *tc_api_new_part(tircse_function *function, size_t size, void (*release)(tc_owned *)) {
    return new_in(function->owned.context, &function->parts, size, release);
}

void tc_api_free(void *object) {
    tc_owned *owned = object;
    if (!owned) return;
    owned->release(owned);
    if (owned->previous) owned->previous->next = owned->next;
    *(owned->next ? &owned->next->previous : owned->newest) = owned->previous;
    tc_free(&owned->context->core, owned);
}

/* Zero on failure. */
static size_t declared_size(tc_context *ctx, const void *theirs) {
    size_t size = *(const size_t *)theirs;
    bool plausible = size >= sizeof size && size <= LARGEST_STRUCT;
    return tc_api_require(ctx, plausible, "a struct's `size` must be set to its sizeof") ? size : 0;
}

bool tc_api_read_struct(tc_context *ctx, void *ours, size_t size, const void *theirs) {
    memset(ours, 0, size);
    if (!theirs) return true;
    size_t their_size = declared_size(ctx, theirs);
    memcpy(ours, theirs, TC_MIN(size, their_size));
    for (size_t i = size; i < their_size; i++)
        if (((const unsigned char *)theirs)[i])
            return tc_fail(ctx, TC_ERROR_UNSUPPORTED, "a field is set that tircse %s does not have",
                           TIRCSE_VERSION);
    return their_size > 0;
}

bool tc_api_write_struct(tc_context *ctx, const void *ours, size_t size, void *theirs) {
    if (!tc_api_require(ctx, theirs, "the struct to fill is null")) return false;
    size_t their_size = declared_size(ctx, theirs);
    memcpy(theirs, ours, TC_MIN(size, their_size));
    *(size_t *)theirs = their_size;
    return their_size > 0;
}

tc_text *tc_api_begin_text(tircse_context *context) {
    context->printed.count = 0;
    return &context->printed;
}

const char *tc_api_end_text(tircse_context *context, size_t *length) {
    const char *text = tc_text_string(&context->printed);
    if (tc_failed(&context->core)) return NULL;
    if (length) *length = context->printed.count;
    return text;
}
