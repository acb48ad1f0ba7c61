/* Checked construction. These apply the IR's type rules, and neither convert nor fold.
 * Bad operands fail the context with TC_ERROR_TYPE, at the context's place. */
#ifndef TIRCSE_EXPR_BUILD_H
#define TIRCSE_EXPR_BUILD_H

#include "expr/expr.h"

/* Any node with operands. `type` is read only where the operands do not decide it: for CAST,
 * REINTERPRET, CALL and FORM, and for the lanes of RAMP and BROADCAST. */
tc_expr tc_build(tc_ir *ir, tc_op op, tc_type type, uint32_t ref, const tc_expr *operands,
                 uint32_t count);

/* Does an existing node obey the type rules? Its operands are not checked in turn. */
bool tc_check_node(tc_ir *ir, tc_expr e);

tc_expr tc_unary(tc_ir *ir, tc_op op, tc_expr a);
tc_expr tc_binary(tc_ir *ir, tc_op op, tc_expr a, tc_expr b);
tc_expr tc_ternary(tc_ir *ir, tc_op op, tc_expr a, tc_expr b, tc_expr c);
tc_expr tc_cast(tc_ir *ir, tc_type type, tc_expr a);
tc_expr tc_string(tc_ir *ir, tc_symbol text);

/* The type comes from the callee's result rule, or from `named` where the rule gives none. */
tc_expr tc_call(tc_ir *ir, tc_callee_id callee, tc_type named, const tc_expr *arguments,
                uint32_t count);

#endif
