#include "stmt/stmt.h"

#define STMT_ROW(id, name, operands, suites, traits) {name, operands, suites, traits},
const tc_stmt_info tc_stmt_kinds[TC_STMT_KIND_COUNT] = {TC_STMTS(STMT_ROW)};

void tc_insert(tc_suite *suite, tc_stmt *next, tc_stmt *stmt) {
    if (!stmt) return;
    stmt->parent = suite;
    stmt->next = next;
    stmt->previous = next ? next->previous : suite->last;
    *(stmt->previous ? &stmt->previous->next : &suite->first) = stmt;
    *(next ? &next->previous : &suite->last) = stmt;
}

void tc_unlink(tc_stmt *stmt) {
    if (!stmt) return;
    *(stmt->previous ? &stmt->previous->next : &stmt->parent->first) = stmt->next;
    *(stmt->next ? &stmt->next->previous : &stmt->parent->last) = stmt->previous;
    stmt->previous = stmt->next = NULL;
    stmt->parent = NULL;
}

void tc_splice(tc_suite *suite, tc_stmt *next, tc_suite *from) {
    while (from->first) {
        tc_stmt *stmt = from->first;
        tc_unlink(stmt);
        tc_insert(suite, next, stmt);
    }
}
