#include "cse/passes.h"

#include "stmt/verify.h"

#define PASS_ROW(id, name, level, counted) {name, level, counted},
const tc_pass_info tc_passes[TC_PASS_COUNT] = {TC_PASSES(PASS_ROW)};

bool tc_optimize(tc_function *function, const tc_options *options, tc_statistics *statistics) {
    (void)statistics;
    return !options->verify_each || tc_verify(function);
}
