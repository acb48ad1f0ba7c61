/* Public calls, and the host's own intrinsics. */
#include "api/api.h"
#include "expr/build.h"
#include "expr/declared.h"

static const tc_result_rule results[] = {[TIRCSE_RESULT_VOID] = TC_RESULT_VOID,
                                         [TIRCSE_RESULT_FIRST] = TC_RESULT_FIRST,
                                         [TIRCSE_RESULT_NAMED] = TC_RESULT_NAMED};

static const tc_effect effects[] = {[TIRCSE_EFFECT_PURE] = TC_EFFECT_PURE,
                                    [TIRCSE_EFFECT_PARTIAL] = TC_EFFECT_PARTIAL,
                                    [TIRCSE_EFFECT_READS] = TC_EFFECT_READS,
                                    [TIRCSE_EFFECT_WRITES] = TC_EFFECT_WRITES,
                                    [TIRCSE_EFFECT_OPAQUE] = TC_EFFECT_OPAQUE};

typedef struct declaration {
    tc_owned owned;
    tc_declared link;
    char name[];
} declaration;

/* Only a reset frees declarations, and it frees the newest first. */
static void release_declaration(tc_owned *owned) {
    owned->context->core.declared = ((declaration *)owned)->link.previous;
}

/* A name is printed as it is, so it must be no more than a name. */
static bool check_name(tc_context *ctx, const char *name) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    return tc_api_require(ctx, name && *name && name[strspn(name, allowed)] == '\0',
                          "an intrinsic's name needs letters, digits, '_' and '.' only");
}

bool tircse_declare_intrinsic(tircse_context *context, const char *name, tircse_result_rule result,
                              tircse_effect effect) {
    tc_context *ctx = tc_api_context(context);
    if (!ctx || !check_name(ctx, name) ||
        !tc_api_require(ctx, result && (unsigned)result < TC_COUNT_OF(results), "no such rule") ||
        !tc_api_require(ctx, effect && (unsigned)effect < TC_COUNT_OF(effects), "no such effect"))
        return false;
    if (tc_intrinsic_named(name) != TC_FN_UNKNOWN ||
        *tc_declared_info(context->core.declared, name)->name)
        return tc_fail(ctx, TC_ERROR_ARGUMENT, "'%s' is an intrinsic already", name);
    size_t size = strlen(name) + 1;
    declaration *new = tc_api_new(context, sizeof *new + size, release_declaration);
    if (!new) return false;
    memcpy(new->name, name, size);
    new->link =
        (tc_declared){context->core.declared, {new->name, results[result], effects[effect], 0}};
    context->core.declared = &new->link;
    return true;
}

tircse_expr tircse_call(tircse_function *function, const char *name, tircse_type type,
                        const tircse_expr *arguments, size_t count) {
    tc_ir *ir = tc_api_exprs(function, arguments, count);
    if (!ir || !check_name(ir->ctx, name) || !tc_api_check_type(ir->ctx, type)) return TC_NONE;
    tc_callee_id callee = tc_callee_named(ir, tc_intern(ir, name));
    tc_expr call = tc_call(ir, callee, type, arguments, (uint32_t)count);
    if (!call || type == TC_UNKNOWN || type == tc_type_of(ir, call)) return call;
    return tc_build(ir, TC_OP_CALL, type, callee, arguments, (uint32_t)count);
}
