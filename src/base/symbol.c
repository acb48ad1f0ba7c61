#include "base/symbol.h"

#include <string.h>

static uint64_t hash_text(const char *text, size_t length) {
    uint64_t hash = length;
    uint64_t word = 0;
    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = tc_mix(hash, word);
    }
    for (word = 0; length > 0; length--) word = word << 8 | (unsigned char)*text++;
    return tc_mix(hash, word);
}

static tc_symbol search(const tc_symbols *symbols, tc_symbol symbol, const char *text,
                        size_t length) {
    while (symbol) {
        const tc_spelling *spelling = &symbols->spellings.items[symbol - 1];
        if (spelling->length == length && memcmp(spelling->text, text, length) == 0) break;
        symbol = spelling->same_hash;
    }
    return symbol;
}

tc_symbol tc_symbol_find(const tc_symbols *symbols, const char *text, size_t length) {
    return search(symbols, tc_map_get(&symbols->by_hash, hash_text(text, length)), text, length);
}

tc_symbol tc_symbol_intern(tc_context *ctx, tc_symbols *symbols, const char *text, size_t length) {
    if (length == 0) return 0;
    uint64_t hash = hash_text(text, length);
    tc_symbol newest = tc_map_get(&symbols->by_hash, hash);
    tc_symbol found = search(symbols, newest, text, length);
    if (found) return found;

    char *copy = tc_arena_allocate(ctx, &symbols->arena, length + 1, 1);
    if (!copy) return 0;
    memcpy(copy, text, length);
    if (!TC_PUSH(ctx, &symbols->spellings, (tc_spelling){copy, (uint32_t)length, newest})) return 0;
    tc_map_set(ctx, &symbols->by_hash, hash, symbols->spellings.count);
    return symbols->spellings.count;
}

void tc_symbols_free(tc_context *ctx, tc_symbols *symbols) {
    TC_RELEASE(ctx, &symbols->spellings);
    tc_map_free(ctx, &symbols->by_hash);
    tc_arena_free(ctx, &symbols->arena);
}
