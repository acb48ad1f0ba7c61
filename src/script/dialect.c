/* Which TVM wrote a file? This looks at words only, and stops at the first that settles it. */
#include "script/lexer.h"
#include "script/syntax.h"

typedef enum sign {
    SIGN_NONE,
    SIGN_TIR,    /* the old module's name: evidence, but files outlive their imports */
    SIGN_TIRX,   /* 0.24 or later */
    SIGN_SBLOCK, /* 0.24, unless a function says `s_tir`, which later ones must for a block */
    SIGN_LAYOUT, /* an import that 0.25 and later print */
    SIGN_OLD,    /* gone in 0.24 */
    SIGN_NEW,    /* came with 0.25 */
} sign;

/* A leading dot means that the word must be an attribute. */
static const struct {
    const char *text;
    sign sign;
} words[] = {
    {"s_tir=", SIGN_NEW},
    {"s_tir =", SIGN_NEW},
    {".let[", SIGN_NEW},
    {".let =", SIGN_NEW},
    {".let=", SIGN_NEW},
    {".alloc_local(", SIGN_NEW},
    {".alloc_shared(", SIGN_NEW},
    {".local_scalar(", SIGN_NEW},
    {".device_entry(", SIGN_NEW},
    {".cta_id(", SIGN_NEW},
    {".thread_id(", SIGN_NEW},
    {".warp_id(", SIGN_NEW},
    {".lane_id(", SIGN_NEW},
    {".block(", SIGN_OLD},
    {".block_attr(", SIGN_OLD},
    {".LetStmt(", SIGN_OLD},
    {".allocate(", SIGN_OLD},
    {".allocate_const(", SIGN_OLD},
    {".realize(", SIGN_OLD},
    {".sblock(", SIGN_SBLOCK},
    {".sblock_alloc_buffer(", SIGN_SBLOCK},
    {".bind(", SIGN_TIRX},
    {".Bind(", SIGN_TIRX},
};

static bool starts_with(const char *text, const char *prefix) {
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Other libraries have a `.block(` too, so an attribute counts only after a name like `T`. */
static bool follows_alias(const char *text, const char *word) {
    const char *dot = word - 1;
    const char *start = dot;
    while (start > text && tc_is_name_char(start[-1])) start--;
    return (*start == 'T' && dot - start <= 3) || starts_with(start, "tir");
}

static sign sign_of_word(const char *text, const char *word) {
    bool attribute = word > text && word[-1] == '.';
    if (attribute && !follows_alias(text, word)) return SIGN_NONE;
    for (size_t i = 0; i < TC_COUNT_OF(words); i++)
        if (starts_with(word - attribute, words[i].text)) return words[i].sign;
    return SIGN_NONE;
}

/* Where an import line, commented out or not, names TVM's `tir` or `tirx`; or NULL. */
static const char *module_in_import(const char *line, const char *end) {
    line += strspn(line, " \t#");
    if (!starts_with(line, "from tvm") && !starts_with(line, "import tvm")) return NULL;
    for (const char *at = line + 1; at < end; at++)
        if (!tc_is_name_char(at[-1]) && starts_with(at, "tir") &&
            !tc_is_name_char(at[at[3] == 'x' ? 4 : 3]))
            return at;
    return NULL;
}

static sign sign_of_import(const char *line) {
    const char *module = module_in_import(line, tc_line_end(line));
    if (!module) return SIGN_NONE;
    if (starts_with(module, "tirx.layout")) return SIGN_LAYOUT;
    return module[3] == 'x' ? SIGN_TIRX : SIGN_TIR;
}

static sign sign_of_string(const char *inside) {
    if (starts_with(inside, "tir.")) return SIGN_TIR;
    return starts_with(inside, "tirx.") ? SIGN_TIRX : SIGN_NONE;
}

static const char *skip_string(const char *at) {
    char quote[] = {*at, *at, *at, '\0'};
    if (starts_with(at, quote)) {
        const char *close = strstr(at + 3, quote);
        return close ? close + 3 : at + 3;
    }
    for (at++; *at && *at != quote[0] && *at != '\n'; at++) at += *at == '\\' && at[1];
    return at + (*at == quote[0]);
}

static const char *take_sign(const char *text, const char *at, sign *found) {
    if (*at == '"' || *at == '\'') {
        *found = sign_of_string(at + 1);
        return skip_string(at);
    }
    if (*at == '#') {
        *found = sign_of_import(at);
        return tc_line_end(at);
    }
    if (!tc_is_name_char(*at)) return at + 1;
    bool starts_line = at == text || at[-1] == '\n' || at[-1] == '\r' ||
                       (at - text > 1 && at[-1] == ' ' && at[-2] == ' ');
    *found = sign_of_word(text, at);
    if (!*found && starts_line && (starts_with(at, "from ") || starts_with(at, "import ")))
        *found = sign_of_import(at);
    while (tc_is_name_char(*at)) at++;
    return at;
}

tc_dialect tc_detect_dialect(const char *text, const char *end, bool *certain) {
    sign strongest = SIGN_NONE;
    for (const char *at = text; at < end && strongest < SIGN_OLD;) {
        sign found = SIGN_NONE;
        at = take_sign(text, at, &found);
        strongest = TC_MAX(strongest, found);
    }
    *certain = strongest != SIGN_NONE && strongest != SIGN_TIRX;
    if (strongest == SIGN_NEW || strongest == SIGN_LAYOUT) return TC_DIALECT_0_25;
    return strongest == SIGN_TIRX || strongest == SIGN_SBLOCK ? TC_DIALECT_0_24 : TC_DIALECT_0_23;
}

void tc_convert_imports(const char *text, const char *end, tc_dialect dialect, tc_text *out) {
    while (text < end) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        const char *next = newline ? newline + 1 : end;
        const char *module = module_in_import(text, next);
        if (module && starts_with(module, "tirx.layout") && dialect != TC_DIALECT_0_25) {
            text = next;
        } else if (module) {
            tc_write_bytes(out, text, (size_t)(module - text));
            tc_write(out, dialect == TC_DIALECT_0_23 ? "tir" : "tirx");
            text = module + (module[3] == 'x' ? 4 : 3);
        }
        tc_write_bytes(out, text, (size_t)(next - text));
        text = next;
    }
}
