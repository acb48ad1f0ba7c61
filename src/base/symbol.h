/* Interned strings: equal text has one small id. */
#ifndef TIRCSE_BASE_SYMBOL_H
#define TIRCSE_BASE_SYMBOL_H

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"

/* Ids are dense, so they can index side arrays. Zero is the empty string. */
typedef uint32_t tc_symbol;

typedef struct tc_spelling {
    const char *text; /* ends with a NUL, and may hold others */
    uint32_t length;
    tc_symbol same_hash; /* an earlier symbol with this hash */
} tc_spelling;

/* All zero is an empty table. */
typedef struct tc_symbols {
    TC_VECTOR(tc_spelling) spellings;
    tc_map by_hash;
    tc_arena arena;
} tc_symbols;

tc_symbol tc_symbol_intern(tc_context *ctx, tc_symbols *symbols, const char *text, size_t length);
/* Zero if the text was never interned. */
tc_symbol tc_symbol_find(const tc_symbols *symbols, const char *text, size_t length);
void tc_symbols_free(tc_context *ctx, tc_symbols *symbols);

static inline const char *tc_symbol_text(const tc_symbols *symbols, tc_symbol symbol) {
    return symbol ? symbols->spellings.items[symbol - 1].text : "";
}

static inline uint32_t tc_symbol_length(const tc_symbols *symbols, tc_symbol symbol) {
    return symbol ? symbols->spellings.items[symbol - 1].length : 0;
}

#endif
