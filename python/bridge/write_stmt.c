/* tircse's statements and functions as TVM's. */
#include "writer.h"

/* A statement that is being written. Its node is copied when the first field changes. */
typedef struct draft {
    tircse_stmt *stmt;
    tircse_stmt_info info;
    stmt_source source; /* all zero if a pass made the statement */
    object *node;
} draft;

static object *write_suite(writer *w, tircse_stmt *first, object *original);

static object *own_node(writer *w, draft *d) {
    if (d->node && d->node == d->source.node) d->node = copy_node(w->bridge, d->node);
    return d->node;
}

static void set(writer *w, draft *d, field f, object *child) {
    if (child_of(w->layout, d->node, f) != child) set_child(w->bridge, own_node(w, d), f, child);
}

static bool is_changed(const draft *d, size_t operand) {
    return d->info.operands[operand] != d->source.operands[operand];
}

static void set_operand(writer *w, draft *d, field f, size_t operand) {
    if (is_changed(d, operand)) set(w, d, f, write_expr(w, d->info.operands[operand]));
}

static void set_body(writer *w, draft *d, field f, tircse_stmt *first) {
    set(w, d, f, write_suite(w, first, child_of(w->layout, d->source.node, f)));
}

/* Each kind */

static void write_let(writer *w, draft *d) {
    set_operand(w, d, FIELD_VALUE, 0);
    set(w, d, FIELD_VAR, write_binding(w, d->info.variable, d->info.operands[0]));
}

static void write_store(writer *w, draft *d) {
    set_operand(w, d, FIELD_VALUE, 0);
    if (!is_changed(d, 1)) return;
    tircse_expr target = d->info.operands[1];
    size_t count = tircse_expr_operand_count(w->function, target);
    set(w, d, FIELD_BUFFER, write_expr(w, tircse_expr_operand(w->function, target, 0)));
    set(w, d, FIELD_INDICES, write_operands(w, target, 1, count));
}

static void write_if(writer *w, draft *d) {
    tircse_stmt *otherwise = tircse_stmt_else(w->function, d->stmt);
    set_operand(w, d, FIELD_CONDITION, 0);
    set_body(w, d, FIELD_THEN, tircse_stmt_body(w->function, d->stmt));
    if (otherwise)
        set_body(w, d, FIELD_ELSE, otherwise);
    else
        set(w, d, FIELD_ELSE, NULL);
}

static void write_for(writer *w, draft *d) {
    tircse_function *f = w->function;
    set_operand(w, d, FIELD_MIN, 0);
    set_operand(w, d, FIELD_EXTENT, 1);
    bool steps_by_one =
        d->info.operands[2] == tircse_int(f, tircse_expr_type(f, d->info.variable), 1);
    if (!steps_by_one || child_of(w->layout, d->node, FIELD_STEP)) set_operand(w, d, FIELD_STEP, 2);
    set(w, d, FIELD_VAR, write_binding(w, d->info.variable, 0));
    set_body(w, d, FIELD_BODY, tircse_stmt_body(f, d->stmt));
}

/* A thread's IterVar, for the narrower variable that a pass has given the launch. */
static object *retype_axis(writer *w, const draft *d, object *original) {
    bridge *b = w->bridge;
    object *axis = copy_node(b, original), *domain = new_node(b, NODE_RANGE, NULL);
    tircse_expr zero = tircse_int(w->function, tircse_expr_type(w->function, d->info.variable), 0);
    set_child(b, domain, FIELD_MIN, write_expr(w, zero));
    set_child(b, domain, FIELD_EXTENT, write_expr(w, d->info.operands[0]));
    set_child(b, axis, FIELD_DOMAIN, domain);
    set_child(b, axis, FIELD_VAR, write_binding(w, d->info.variable, 0));
    return axis;
}

static void write_launch(writer *w, draft *d) {
    set_operand(w, d, FIELD_VALUE, 0);
    w->launches++;
    if (d->info.variable != d->source.variable) {
        object *axis =
            retype_axis(w, d, object_in(field_of(w->layout, d->source.node, FIELD_NODE)));
        set_any(w->bridge, own_node(w, d), FIELD_NODE, any_of(axis));
    }
    set_body(w, d, FIELD_BODY, tircse_stmt_body(w->function, d->stmt));
    w->launches--;
}

/* A statement that TVM spells as a call with one argument. */
static void write_argument(writer *w, draft *d) {
    bridge *b = w->bridge;
    if (!is_changed(d, 0)) return;
    TVMFFIAny argument = any_of(write_expr(w, d->info.operands[0]));
    object *call = copy_node(b, child_of(w->layout, d->node, FIELD_VALUE));
    set_child(b, call, FIELD_ARGS, call_helper(b, HELPER_ARRAY, argument).v_obj);
    set(w, d, FIELD_VALUE, call);
}

static void check_declaration(writer *w, const draft *d) {
    if (d->info.variable != d->source.variable ||
        hash_description(w->bridge, d->info.variable) != d->source.description)
        decline(w->bridge, "a buffer's declaration would have to change");
}

static void write_fields(writer *w, draft *d) {
    switch (d->info.kind) {
    case TIRCSE_STMT_LET: write_let(w, d); break;
    case TIRCSE_STMT_STORE: write_store(w, d); break;
    case TIRCSE_STMT_IF: write_if(w, d); break;
    case TIRCSE_STMT_FOR: write_for(w, d); break;
    case TIRCSE_STMT_LAUNCH: write_launch(w, d); break;
    case TIRCSE_STMT_EVALUATE: set_operand(w, d, FIELD_VALUE, 0); break;
    case TIRCSE_STMT_ASSERT: set_operand(w, d, FIELD_CONDITION, 0); break;
    case TIRCSE_STMT_ALLOCATE:
    case TIRCSE_STMT_VIEW: check_declaration(w, d); break;
    case TIRCSE_STMT_WHILE:
    case TIRCSE_STMT_ATTRIBUTE:
        set_operand(w, d, d->info.kind == TIRCSE_STMT_WHILE ? FIELD_CONDITION : FIELD_VALUE, 0);
        set_body(w, d, FIELD_BODY, tircse_stmt_body(w->function, d->stmt));
        break;
    case TIRCSE_STMT_ASSUME:
    case TIRCSE_STMT_RETURN:
        if (kind_of(w->layout, d->node) == NODE_RETURN)
            set_operand(w, d, FIELD_VALUE, 0);
        else
            write_argument(w, d);
        break;
    default: break;
    }
}

/* Statements and suites */

/* The node for a statement that a pass made, if it is of a kind that passes make. */
static node_kind kind_of_new(tircse_stmt_kind kind) {
    switch (kind) {
    case TIRCSE_STMT_LET: return NODE_BIND;
    case TIRCSE_STMT_STORE: return NODE_STORE;
    case TIRCSE_STMT_EVALUATE: return NODE_EVALUATE;
    case TIRCSE_STMT_IF: return NODE_IF;
    default: return NODE_UNKNOWN;
    }
}

static const stmt_source *source_of(const writer *w, uint64_t host_id) {
    return host_id ? &w->bridge->sources.items[host_id - 1] : NULL;
}

static void write_stmt(writer *w, tircse_stmt *stmt) {
    draft d = {.stmt = stmt, .info.size = sizeof d.info};
    if (!tircse_stmt_describe(w->function, stmt, &d.info)) return;
    if (d.info.kind == TIRCSE_STMT_VIEW && !d.info.host_id) return; /* TVM left it undeclared */
    const stmt_source *source = source_of(w, d.info.host_id);
    if (source) w->span = child_of(w->layout, source->node, FIELD_SPAN);
    if (source && source->kind == d.info.kind) d.source = *source;
    d.node = d.source.node ? d.source.node : new_node(w->bridge, kind_of_new(d.info.kind), w->span);
    if (d.info.detail != d.source.detail) decline(w->bridge, "an annotation would have to change");
    if (d.node) write_fields(w, &d);
    PUSH(w->bridge, &w->bridge->items, any_of(d.node));
}

static object *write_nothing(writer *w) {
    object *node = new_node(w->bridge, NODE_EVALUATE, w->span);
    set_child(w->bridge, node, FIELD_VALUE,
              write_expr(w, tircse_int(w->function, TIRCSE_INT32, 0)));
    return node;
}

/* Are the statements on the stack from `mark` up those of the array? */
static bool is_unchanged(const bridge *b, size_t mark, object *statements) {
    if (length_of(statements) != b->items.count - mark) return false;
    for (size_t i = 0; i < length_of(statements); i++)
        if (item_of(statements, i) != b->items.items[mark + i].v_obj) return false;
    return true;
}

/* Takes the statements from `mark` up off the stack, as one. */
static object *pop_sequence(writer *w, size_t mark, object *original) {
    bridge *b = w->bridge;
    if (b->items.count == mark) return write_nothing(w);
    if (b->items.count == mark + 1) return b->items.items[--b->items.count].v_obj;
    if (is_unchanged(b, mark, child_of(w->layout, original, FIELD_SEQ))) {
        b->items.count = mark;
        return original;
    }
    object *node = new_node(b, NODE_SEQUENCE, child_of(w->layout, original, FIELD_SPAN));
    set_child(b, node, FIELD_SEQ, pop_array(b, mark));
    return node;
}

static object *write_suite(writer *w, tircse_stmt *first, object *original) {
    bridge *b = w->bridge;
    size_t mark = b->items.count;
    if (original) w->span = child_of(w->layout, original, FIELD_SPAN);
    if (descend(b)) {
        for (tircse_stmt *s = first; s && !has_failed(b); s = tircse_stmt_next(w->function, s))
            write_stmt(w, s);
        b->depth--;
    }
    return pop_sequence(w, mark, original);
}

object *write_function(bridge *b, object *function, bool shows_alignment) {
    writer w = {b,          b->layout,   b->function,
                .epoch = 1, .epochs = 1, .shows_alignment = shows_alignment};
    draft d = {.source.node = function, .node = function};
    set_body(&w, &d, FIELD_BODY, tircse_function_body(b->function));
    return d.node;
}
