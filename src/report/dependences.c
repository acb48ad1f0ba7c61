/* The dependence graph within one trip of each loop, its depth and its critical path.
 *
 * An access is compared with a window of the latest ones in its alias class. When the window is
 * full, the access is ordered after all of it and before all that follows. So the graph stays
 * linear in size, and two statements with no path between them are truly independent. */
#include "report/analysis.h"

enum { WINDOW = 64 };

#define DEPENDENCE_NAME(id, name) name,
const char *const tc_dependence_names[TC_DEPENDENCE_COUNT] = {TC_DEPENDENCES(DEPENDENCE_NAME)};

typedef struct entry {
    tc_location location;
    uint32_t stmt;
    bool is_store, is_fence;
} entry;

typedef TC_VECTOR(entry) window;

typedef struct linker {
    tc_analysis *analysis;
    uint32_t stmt;
    TC_VECTOR(window) windows; /* by class */
    tc_ids linked_to;          /* by statement: 1 + the last statement that got an edge from it */
    tc_ids controls;           /* the open statements that have suites and are in the graph */
    tc_ids loops;
    tc_ids since_wild; /* the statements that have touched memory that a call can reach */
    uint32_t last_wild, last_exit; /* 1 + a number */
} linker;

static void depend_on(linker *l, uint32_t from, tc_dependence kind, tc_expr through) {
    tc_analysis *a = l->analysis;
    uint32_t *last = TC_SLOT(a->ctx, &l->linked_to, from);
    if (from == l->stmt || *last == l->stmt + 1 || !a->vertices[from].is_present) return;
    *last = l->stmt + 1;
    TC_APPEND(a->ctx, &a->edges, (tc_edge){from, kind, through});
}

static void link_values(linker *l) {
    const tc_uses *uses = &l->analysis->before.uses;
    const tc_numbered *at = &uses->statements.items[l->stmt];
    for (uint32_t i = at->first_mention; i < at->end_mention; i++) {
        tc_expr variable = uses->mentions.items[i].variable;
        const tc_stmt *stmt = tc_definition_of(uses, variable).stmt;
        if (stmt && tc_suite_count(stmt) == 0)
            depend_on(l, tc_number_of(uses, stmt), TC_DEPENDS_VALUE, variable);
    }
}

/* Memory */

static tc_alias alias_of(const linker *l, const entry *earlier, const entry *later) {
    const tc_memory *memory = &l->analysis->memory;
    tc_alias alias = tc_alias_of(&memory->aliases, &earlier->location, &later->location, true);
    if (alias == TC_ALIAS_CANNOT &&
        tc_is_contended(memory, &later->location, memory->aliases.pointers.has_threads))
        return tc_alias_of(&memory->aliases, &earlier->location, &later->location, false);
    return alias;
}

/* Stores at or after the load reach it by way of a loop around both. */
static void reach_round_loops(linker *l, tc_touch *touch, const entry *load) {
    tc_analysis *a = l->analysis;
    const tc_memory *memory = &a->memory;
    tc_extent loop = tc_extent_of(memory, tc_stmt_numbered(a, l->loops.items[0]));
    uint32_t here = tc_extent_of(memory, tc_stmt_numbered(a, l->stmt)).begin;
    tc_history history = tc_history_of(memory, &memory->writes, load->location.base, loop.end);
    const tc_access *store;
    for (int steps = 0; (store = tc_step_back(&history, here)); steps++) {
        touch->has_more_reaching |= steps == WINDOW || !store->location.base;
        if (steps == WINDOW) return;
        if (store->location.base &&
            tc_alias_of(&memory->aliases, &store->location, &load->location, false))
            TC_APPEND(a->ctx, &a->reaching, tc_number_of(&a->before.uses, store->stmt));
    }
}

static void link_load(linker *l, tc_touch *touch, const window *w, const entry *load) {
    tc_analysis *a = l->analysis;
    uint32_t stop = 0; /* 1 + the store that is sure to have overwritten all earlier ones */
    for (uint32_t i = w->count; i-- > 0;) {
        const entry *e = &w->items[i];
        tc_alias alias = e->is_store ? alias_of(l, e, load) : TC_ALIAS_CANNOT;
        if (alias || e->is_fence)
            depend_on(l, e->stmt, alias ? TC_DEPENDS_FLOW : TC_DEPENDS_ORDER,
                      tc_touched_buffer(a, touch));
        if (stop) continue;
        touch->has_more_reaching |= e->is_fence;
        if (alias) TC_APPEND(a->ctx, &a->reaching, e->stmt);
        if (alias == TC_ALIAS_MUST && l->stmt < tc_suite_end(&a->before.uses, e->stmt))
            stop = e->stmt + 1;
    }
    if (l->loops.count && stop <= TC_LAST(&l->loops)) reach_round_loops(l, touch, load);
}

/* What the store overwrites in its own suite need not be remembered: the store stands for it. */
static void link_store(linker *l, const tc_touch *touch, window *w, const entry *store) {
    tc_analysis *a = l->analysis;
    uint32_t start = tc_number_of(&a->before.uses, tc_stmt_numbered(a, l->stmt)->parent->first);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < w->count; i++) {
        entry e = w->items[i];
        tc_alias alias = alias_of(l, &e, store);
        tc_dependence kind = e.is_store ? TC_DEPENDS_OUTPUT : TC_DEPENDS_ANTI;
        if (alias || e.is_fence)
            depend_on(l, e.stmt, alias ? kind : TC_DEPENDS_ORDER, tc_touched_buffer(a, touch));
        if (alias != TC_ALIAS_MUST || e.stmt < start || e.is_fence) w->items[kept++] = e;
    }
    w->count = kept;
}

static void remember(linker *l, const tc_touch *touch, window *w, entry e) {
    e.is_fence = w->count == WINDOW;
    while (e.is_fence && w->count)
        depend_on(l, TC_POP(w).stmt, TC_DEPENDS_ORDER, tc_touched_buffer(l->analysis, touch));
    if (!tc_failed(l->analysis->ctx)) TC_APPEND(l->analysis->ctx, w, e);
}

/* False if a call can reach the memory. */
static bool link_touch(linker *l, tc_touch *touch) {
    tc_analysis *a = l->analysis;
    tc_memory *memory = &a->memory;
    entry e = {tc_locate(&memory->aliases, touch->expr), l->stmt, tc_is_store(a, touch), false};
    tc_expr base = e.location.base;
    bool is_private = base && tc_is_private(&memory->aliases.pointers, base);
    a->vertices[l->stmt].is_wild |= !base;
    touch->has_more_reaching = !base || (l->last_wild && !is_private);
    touch->reaching.first = a->reaching.count;
    if (base && tc_history_of(memory, &memory->writes, base, UINT32_MAX).own_left > 0) {
        window *w = TC_SLOT(a->ctx, &l->windows,
                            tc_ref_of(memory->ir, tc_alias_class(&memory->aliases, base)));
        if (e.is_store)
            link_store(l, touch, w, &e);
        else
            link_load(l, touch, w, &e);
        remember(l, touch, w, e);
    }
    touch->reaching.end = a->reaching.count;
    return is_private;
}

static void link_memory(linker *l) {
    tc_analysis *a = l->analysis;
    const tc_vertex *vertex = &a->vertices[l->stmt];
    bool is_private = true;
    for (uint32_t i = vertex->touches.first; i < vertex->touches.end; i++)
        is_private &= link_touch(l, &a->touches.items[i]);
    if (is_private && !vertex->is_wild) return;
    if (l->last_wild) depend_on(l, l->last_wild - 1, TC_DEPENDS_ORDER, TC_NONE);
    TC_APPEND(a->ctx, &l->since_wild, l->stmt);
    if (!vertex->is_wild) return;
    while (l->since_wild.count) depend_on(l, TC_POP(&l->since_wild), TC_DEPENDS_ORDER, TC_NONE);
    l->last_wild = l->stmt + 1;
}

/* Control, and paths */

static bool may_exit(const tc_stmt *stmt) {
    return stmt->kind == TC_STMT_ASSERT || tc_stmt_has(stmt, TC_STMT_JUMPS);
}

static bool is_in_graph(const tc_stmt *stmt) {
    tc_stmt_kind kind = stmt->kind;
    return kind == TC_STMT_AXIS || kind == TC_STMT_LAUNCH || kind == TC_STMT_WITH ||
           kind == TC_STMT_WHERE ||
           (kind != TC_STMT_BLOCK && !tc_stmt_has(stmt, TC_STMT_AS_WRITTEN));
}

static void close_finished(const linker *l, tc_ids *open) {
    while (open->count && !tc_is_within(&l->analysis->before.uses, l->stmt, TC_LAST(open)))
        open->count--;
}

static void measure(tc_analysis *a, uint32_t number) {
    tc_vertex *vertex = &a->vertices[number];
    for (uint32_t i = vertex->edges.first; i < vertex->edges.end; i++) {
        uint32_t from = a->edges.items[i].from;
        const tc_vertex *earlier = &a->vertices[from];
        bool is_simple = tc_suite_count(tc_stmt_numbered(a, from)) == 0;
        vertex->depth = TC_MAX(vertex->depth, earlier->depth + is_simple);
        if (vertex->predecessor && earlier->path_cycles <= vertex->path_cycles) continue;
        vertex->predecessor = from + 1;
        vertex->path_cycles = earlier->path_cycles;
    }
    vertex->cycles = tc_cycles_of_stmt(&a->before, number);
    vertex->path_cycles += vertex->cycles;
    a->depth = TC_MAX(a->depth, vertex->depth);
}

static void link_stmt(linker *l) {
    tc_analysis *a = l->analysis;
    const tc_stmt *stmt = tc_stmt_numbered(a, l->stmt);
    tc_vertex *vertex = &a->vertices[l->stmt];
    close_finished(l, &l->controls);
    close_finished(l, &l->loops);
    if (tc_is_loop(stmt)) TC_APPEND(a->ctx, &l->loops, l->stmt);
    vertex->is_present = true;
    vertex->edges.first = a->edges.count;
    link_values(l);
    link_memory(l);
    if (l->controls.count) depend_on(l, TC_LAST(&l->controls), TC_DEPENDS_CONTROL, TC_NONE);
    if (l->last_exit) depend_on(l, l->last_exit - 1, TC_DEPENDS_CONTROL, TC_NONE);
    vertex->edges.end = a->edges.count;
    if (may_exit(stmt)) l->last_exit = l->stmt + 1;
    if (tc_suite_count(stmt)) TC_APPEND(a->ctx, &l->controls, l->stmt);
    measure(a, l->stmt);
}

static void mark_critical_path(tc_analysis *a) {
    uint32_t link = 0;
    for (uint32_t number = 0; number < tc_stmt_total(a); number++) {
        if (a->vertices[number].path_cycles <= a->critical_cycles) continue;
        a->critical_cycles = a->vertices[number].path_cycles;
        link = number + 1;
    }
    for (; link; link = a->vertices[link - 1].predecessor) a->vertices[link - 1].is_critical = true;
}

void tc_find_dependences(tc_analysis *a) {
    linker l = {.analysis = a};
    for (; l.stmt < tc_stmt_total(a) && !tc_failed(a->ctx); l.stmt++)
        if (is_in_graph(tc_stmt_numbered(a, l.stmt))) link_stmt(&l);
    mark_critical_path(a);
    for (uint32_t i = 0; i < a->reaching.count; i++)
        a->vertices[a->reaching.items[i]].is_read = true;
    for (uint32_t i = 0; i < l.windows.count; i++) TC_RELEASE(a->ctx, &l.windows.items[i]);
    TC_RELEASE(a->ctx, &l.windows);
    TC_RELEASE(a->ctx, &l.linked_to);
    TC_RELEASE(a->ctx, &l.controls);
    TC_RELEASE(a->ctx, &l.loops);
    TC_RELEASE(a->ctx, &l.since_wild);
}
