/* The back end: a visitor that prints C. It knows only what a matrix multiply needs. */
#include <inttypes.h>
#include <stdio.h>

#include "embed.h"

typedef struct printer {
    tircse_visitor visitor;
    int depth;
    bool understood;
} printer;

/* What comes before, between and after an operation's operands. */
typedef struct spelling {
    const char *before, *between, *after;
} spelling;

static spelling spell(tircse_op op) {
    switch (op) {
    case TIRCSE_OP_ADD: return (spelling){"(", " + ", ")"};
    case TIRCSE_OP_SUB: return (spelling){"(", " - ", ")"};
    case TIRCSE_OP_MUL: return (spelling){"(", " * ", ")"};
    case TIRCSE_OP_LOAD:
    case TIRCSE_OP_ELEMENT: return (spelling){"", "[", "]"};
    default: return (spelling){0};
    }
}

static bool enter_expr(tircse_visitor *visitor, tircse_function *f, tircse_expr expr) {
    tircse_op op = tircse_expr_op(f, expr);
    const char *before = spell(op).before;
    if (op == TIRCSE_OP_INT)
        printf("%" PRId64, tircse_expr_int(f, expr));
    else if (op == TIRCSE_OP_VARIABLE || before)
        printf("%s", before ? before : tircse_expr_text(f, expr));
    else
        ((printer *)visitor)->understood = false;
    return before != NULL;
}

static void after_operand(tircse_visitor *visitor, tircse_function *f, tircse_expr parent,
                          size_t index) {
    (void)visitor;
    spelling words = spell(tircse_expr_op(f, parent));
    printf("%s", index + 1 < tircse_expr_operand_count(f, parent) ? words.between : words.after);
}

static void print_expr(printer *p, tircse_function *f, tircse_expr expr, const char *after) {
    tircse_expr_walk(f, expr, &p->visitor);
    printf("%s", after);
}

static void print_loop(printer *p, tircse_function *f, const tircse_stmt_info *loop) {
    const char *name = tircse_expr_text(f, loop->variable);
    printf("for (int %s = ", name);
    print_expr(p, f, loop->operands[0], "; ");
    printf("%s < ", name);
    print_expr(p, f, loop->operands[0], " + ");
    print_expr(p, f, loop->operands[1], "; ");
    printf("%s += ", name);
    print_expr(p, f, loop->operands[2], ") {");
    printf("%s\n", loop->host_id == INNERMOST_LOOP ? " /* worth vectorising */" : "");
    p->depth++;
}

static bool enter_stmt(tircse_visitor *visitor, tircse_function *f, tircse_stmt *stmt) {
    printer *p = (printer *)visitor;
    tircse_stmt_info info = {.size = sizeof info};
    tircse_stmt_describe(f, stmt, &info);
    printf("%*s", 4 * p->depth, "");
    if (info.kind == TIRCSE_STMT_FOR) {
        print_loop(p, f, &info);
    } else if (info.kind == TIRCSE_STMT_LET) {
        printf("const %s ", tircse_expr_type(f, info.variable) == TIRCSE_INT32 ? "int" : "float");
        print_expr(p, f, info.variable, " = ");
        print_expr(p, f, info.operands[0], ";\n");
    } else if (info.kind == TIRCSE_STMT_STORE) {
        print_expr(p, f, info.operands[1], " = ");
        print_expr(p, f, info.operands[0], ";\n");
    } else {
        p->understood = false;
    }
    return true;
}

static void leave_stmt(tircse_visitor *visitor, tircse_function *f, tircse_stmt *stmt) {
    printer *p = (printer *)visitor;
    tircse_stmt_info info = {.size = sizeof info};
    tircse_stmt_describe(f, stmt, &info);
    if (info.kind == TIRCSE_STMT_FOR) printf("%*s}\n", 4 * --p->depth, "");
}

bool print_c(tircse_function *f) {
    printer p = {.visitor = {.size = sizeof(tircse_visitor),
                             .enter_stmt = enter_stmt,
                             .leave_stmt = leave_stmt,
                             .enter_expr = enter_expr,
                             .after_operand = after_operand},
                 .depth = 1,
                 .understood = true};
    printf("void %s(", tircse_function_name(f));
    for (size_t i = 0; tircse_parameter(f, i); i++) {
        printf("float *restrict ");
        print_expr(&p, f, tircse_parameter(f, i), tircse_parameter(f, i + 1) ? ", " : ") {\n");
    }
    bool walked = tircse_function_walk(f, &p.visitor);
    printf("}\n");
    return walked && p.understood;
}
