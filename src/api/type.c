/* Public types. They are the IR's own words, once checked. */
#include "api/api.h"
#include "base/limits.h"

_Static_assert(TIRCSE_VOID == TC_VOID && TIRCSE_UNKNOWN == TC_UNKNOWN &&
                   TIRCSE_HANDLE == TC_HANDLE && TIRCSE_BOOL == TC_BOOL &&
                   TIRCSE_INT32 == TC_INT32 && TIRCSE_FLOAT64 == TC_FLOAT64 &&
                   (int)TIRCSE_KIND_UINT == (int)TC_KIND_UINT &&
                   (int)TIRCSE_KIND_BFLOAT == (int)TC_KIND_BFLOAT && TIRCSE_SCALABLE == TC_SCALABLE,
               "a type crosses the API as it is");

#define KIND_WIDTH(id, spelling, bits) bits,
static const unsigned char fixed_widths[] = {TC_KINDS(KIND_WIDTH)};

static bool is_type(tc_type type) {
    tc_kind kind = tc_type_kind(type);
    unsigned bits = tc_type_bits(type);
    if (kind <= TC_KIND_UNKNOWN) return type == TC_VOID || type == TC_UNKNOWN;
    if (kind >= TC_KIND_COUNT || (tc_type_lanes(type) & TC_MAX_LANES) == 0) return false;
    if (tc_is_integer(type)) return bits >= 1 && bits <= 64;
    if (kind == TC_KIND_FLOAT) return bits == 16 || bits == 32 || bits == 64;
    return bits == fixed_widths[kind];
}

bool tc_api_check_type(tc_context *ctx, tircse_type type) {
    return is_type(type) || tc_fail(ctx, TC_ERROR_TYPE, "%#x is not a type", type);
}

tircse_type tircse_type_parse(tircse_context *context, const char *name) {
    tc_context *ctx = tc_api_context(context);
    tc_type type = TC_VOID;
    if (ctx && tc_api_require(ctx, name, "the name is null") &&
        !tc_type_parse(name, strlen(name), &type))
        tc_fail(ctx, TC_ERROR_TYPE, "'%s' is not a type", name);
    return type;
}

const char *tircse_type_print(tircse_context *context, tircse_type type) {
    tc_context *ctx = tc_api_context(context);
    if (!ctx || !tc_api_check_type(ctx, type)) return NULL;
    tc_write(tc_api_begin_text(context), tc_type_name(type).text);
    return tc_api_end_text(context, NULL);
}
