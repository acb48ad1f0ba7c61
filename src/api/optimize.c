/* Public options, the optimiser that takes them, and its table of passes. */
#include "api/rules.h"

static tc_pass pass_named(const char *name, size_t length) {
    tc_pass pass = 0;
    while (pass < TC_PASS_COUNT && (strncmp(tc_passes[pass].name, name, length) != 0 ||
                                    tc_passes[pass].name[length] != '\0'))
        pass++;
    return pass;
}

static bool refuse_pass(tc_context *ctx, const char *name, size_t length) {
    tc_text known = {.ctx = ctx};
    for (tc_pass pass = 0; pass < TC_PASS_COUNT; pass++)
        tc_write_format(&known, "%s%s", pass ? ", " : "", tc_passes[pass].name);
    tc_fail(ctx, TC_ERROR_ARGUMENT, "no pass is called '%.*s'; the passes are %s",
            (int)TC_MIN(length, 64), name, tc_text_string(&known));
    tc_text_free(&known);
    return false;
}

static bool read_disabled(tc_context *ctx, const char *names, uint32_t *disabled) {
    while (names && *(names += strspn(names, ", "))) {
        size_t length = strcspn(names, ", ");
        tc_pass pass = pass_named(names, length);
        if (pass == TC_PASS_COUNT) return refuse_pass(ctx, names, length);
        *disabled |= 1U << pass;
        names += length;
    }
    return true;
}

static bool ask_host(void *user, const tc_ir *ir, tc_expr value) {
    const tc_api_options *options = user;
    tc_place place = ir->ctx->place;
    bool answer = options->host.worth_naming(options->host.user, options->function, value);
    ir->ctx->place = place;
    return answer;
}

bool tc_api_read_options(tc_context *ctx, tc_api_options *options, const tircse_options *host) {
    if (!tc_api_read_struct(ctx, &options->host, sizeof options->host, host)) return false;
    host = &options->host;
    if (!tc_api_require(ctx, (unsigned)host->level <= TIRCSE_LEVEL_FULL, "no such level") ||
        !tc_api_require(ctx, (unsigned)host->goal <= TIRCSE_GOAL_MACHINE_CODE, "no such goal"))
        return false;
    options->core = (tc_options){
        .level = (host->level ? host->level : TIRCSE_LEVEL_FULL) - TIRCSE_LEVEL_NONE,
        .goal = host->goal == TIRCSE_GOAL_WORK ? TC_GOAL_WORK : TC_GOAL_MACHINE_CODE,
        .assume_no_overflow = host->assume_no_overflow,
        .barriers_placed = host->barriers_placed,
        .verify_each = host->verify_each,
        .worth_naming = host->worth_naming ? ask_host : NULL,
        .user = options,
        .rules = tc_api_accepted_rules(ctx, host->rules),
    };
    return !tc_failed(ctx) && read_disabled(ctx, host->disabled_passes, &options->core.disabled);
}

bool tircse_options_check(tircse_context *context, const tircse_options *options) {
    tc_context *ctx = tc_api_context(context);
    tc_api_options ours;
    return ctx && tc_api_read_options(ctx, &ours, options);
}

bool tc_api_optimize(tircse_function *function, tc_api_options *options) {
    tc_function *core = tc_api_function(function);
    if (!core || !tc_api_editable(function)) return false;
    options->function = function;
    function->revision++;
    function->has_unnamed = false;
    function->optimizing = true;
    function->broken = !tc_optimize(core, &options->core, &function->statistics);
    function->optimizing = false;
    function->has_unnamed = true;
    return !function->broken;
}

bool tircse_function_optimize(tircse_function *function, const tircse_options *options) {
    const tc_function *core = tc_api_function(function);
    tc_api_options ours;
    return core && tc_api_read_options(core->ir.ctx, &ours, options) &&
           tc_api_optimize(function, &ours);
}

bool tircse_script_optimize(tircse_script *script, const tircse_options *options) {
    const tc_script *core = tc_api_script(script);
    tc_api_options ours;
    if (!core || !tc_api_read_options(core->ctx, &ours, options)) return false;
    for (uint32_t i = 0; i < core->functions.count; i++)
        if (!tc_api_optimize(&script->functions[i], &ours)) return false;
    return true;
}

const char *tircse_pass_name(size_t pass) {
    return pass < TC_PASS_COUNT ? tc_passes[pass].name : NULL;
}

const char *tircse_pass_description(size_t pass) {
    return pass < TC_PASS_COUNT ? tc_passes[pass].counted : NULL;
}

uint64_t tircse_pass_changes(const tircse_function *function, size_t pass) {
    const tc_function *core = tc_api_draft(function);
    if (!core || !tc_api_require(core->ir.ctx, pass < TC_PASS_COUNT, "no such pass")) return 0;
    return function->statistics.changes[pass];
}
