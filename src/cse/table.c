/* Tables as containers, and their algebra. table_query.c builds them from programs. */
#include "cse/table.h"

enum { LARGEST_UNINDEXED = 12 };

/* 1 + the entry's index, or 0. */
static uint32_t find(const tc_table *table, tc_expr computation) {
    if (table->entries.count > LARGEST_UNINDEXED) return tc_map_get(&table->index, computation);
    for (uint32_t i = 0; i < table->entries.count; i++)
        if (table->entries.items[i].computation == computation) return i + 1;
    return 0;
}

uint32_t tc_table_count(const tc_table *table, tc_expr computation) {
    uint32_t found = find(table, computation);
    return found ? table->entries.items[found - 1].count : 0;
}

tc_table_entry *tc_table_add(tc_context *ctx, tc_table *table, tc_expr computation,
                             uint32_t count) {
    uint32_t found = find(table, computation);
    if (!found) {
        if (!TC_PUSH(ctx, &table->entries, (tc_table_entry){computation, 0, 0})) return NULL;
        found = table->entries.count;
        for (uint32_t i = table->index.count; found > LARGEST_UNINDEXED && i < found; i++)
            tc_map_set(ctx, &table->index, table->entries.items[i].computation, i + 1);
    }
    tc_table_entry *entry = &table->entries.items[found - 1];
    entry->count = TC_MIN((uint64_t)entry->count + count, (uint64_t)INT32_MAX) & INT32_MAX;
    return entry;
}

void tc_table_free(tc_context *ctx, tc_table *table) {
    TC_RELEASE(ctx, &table->entries);
    tc_map_free(ctx, &table->index);
}

void tc_table_union(tc_context *ctx, tc_table *out, const tc_table *part) {
    for (uint32_t i = 0; i < part->entries.count; i++)
        tc_table_add(ctx, out, part->entries.items[i].computation, part->entries.items[i].count);
}

/* Adds what `a` and `b` share; what `third` has too is counted in, or skipped. Only the smaller is
 * read through, so that one large arm costs nothing at each `if` around it. */
static void add_shared(tc_context *ctx, tc_table *out, const tc_table *a, const tc_table *b,
                       const tc_table *third, bool skip_third) {
    const tc_table *small = a->entries.count <= b->entries.count ? a : b;
    const tc_table *large = small == a ? b : a;
    for (uint32_t i = 0; i < small->entries.count; i++) {
        tc_table_entry entry = small->entries.items[i];
        uint32_t other = tc_table_count(large, entry.computation);
        uint32_t extra = other && third ? tc_table_count(third, entry.computation) : 0;
        if (!other || (extra && skip_third)) continue;
        tc_table_add(ctx, out, entry.computation, entry.count + other);
        if (extra) tc_table_add(ctx, out, entry.computation, extra);
    }
}

void tc_table_intersection(tc_context *ctx, tc_table *out, const tc_table *a, const tc_table *b) {
    add_shared(ctx, out, a, b, NULL, false);
}

void tc_table_two_of_three(tc_context *ctx, tc_table *out, const tc_table *a, const tc_table *b,
                           const tc_table *c) {
    add_shared(ctx, out, a, b, c, false);
    add_shared(ctx, out, a, c, b, true);
    add_shared(ctx, out, b, c, a, true);
}

tc_expr tc_representative(tc_context *ctx, tc_classes *classes, tc_expr term) {
    tc_expr key = classes->key(classes, term);
    tc_expr first = key ? tc_map_get(&classes->representatives, key) : term;
    if (!first && term) tc_map_set(ctx, &classes->representatives, key, term);
    return first ? first : term;
}

void tc_table_merge_equivalent(tc_context *ctx, tc_table *out, const tc_table *table,
                               tc_classes *classes) {
    for (uint32_t i = 0; i < table->entries.count; i++) {
        tc_table_entry entry = table->entries.items[i];
        tc_table_add(ctx, out, tc_representative(ctx, classes, entry.computation), entry.count);
    }
}
