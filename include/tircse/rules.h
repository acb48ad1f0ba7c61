/* tircse: rewrite rules, their checker, and the simplifier. It follows the conventions of tircse.h.
 * docs/rules.md describes the language of terms and rules. */
#ifndef TIRCSE_RULES_H
#define TIRCSE_RULES_H

#include <tircse/tircse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Rules --------------------------------------------------------------------------------- */

typedef struct tircse_rules tircse_rules;

/* The built-in rules, as a rule file. It is printed text: see tircse_script_print(). */
TIRCSE_API const char *tircse_builtin_rules_print(tircse_context *context, size_t *length);

/* Reads a rule file, which need not end with a NUL. */
TIRCSE_API tircse_rules *tircse_rules_parse(tircse_context *context, const char *text,
                                            size_t length);
TIRCSE_API void tircse_rules_free(tircse_rules *rules);
TIRCSE_API size_t tircse_rules_count(const tircse_rules *rules);

/* Proofs come from z3, which is run as a child process. Without it, what a search cannot settle is
 * only tested. */
typedef struct tircse_prover_options {
    size_t size;
    const char *z3; /* the program: NULL means "z3" on PATH, and "" means none */
    /* Called before each rule is checked. */
    void (*progress)(void *user, size_t done, size_t count);
    void *user;
} tircse_prover_options;

/* Gives each rule its verdict, unless that has been done. A bad rule is not an error here. */
TIRCSE_API bool tircse_rules_check(tircse_rules *rules, const tircse_prover_options *options);
/* Checks, and then fails with TIRCSE_ERROR_ARGUMENT if a rule is refuted. Only accepted rules can
 * be put in options. They no longer change, so any number of contexts and threads may use them. */
TIRCSE_API bool tircse_rules_accept(tircse_rules *rules, const tircse_prover_options *options);
/* Did the check want z3, and not find it? */
TIRCSE_API bool tircse_rules_lacked_z3(const tircse_rules *rules);

/* From best to worst. */
typedef enum tircse_rule_verdict {
    TIRCSE_RULE_PROVED = 1,
    TIRCSE_RULE_TESTED = 2,    /* no counterexample, and no proof */
    TIRCSE_RULE_OVERFLOWS = 3, /* the right side can overflow or fault where the left does not */
    TIRCSE_RULE_REFUTED = 4    /* for some values both sides are defined, and differ */
} tircse_rule_verdict;

/* "proved", "tested", "overflows" or "refuted"; NULL for anything else. */
TIRCSE_API const char *tircse_rule_verdict_name(tircse_rule_verdict verdict);

/* Values that the interpreter has confirmed, as text such as "-3", "0.5", "nan" or "True". */
typedef struct tircse_counterexample {
    size_t count;
    const char *const *names, *const *values;
    const char *left_term, *right_term; /* the two sides, with the values put in */
    const char *left_value;
    const char *right_value; /* NULL if the right side has none */
    const char *right_fault; /* why not */
} tircse_counterexample;

typedef struct tircse_rule_info {
    size_t size;
    const char *name;
    uint32_t line, column;
    size_t type_count;
    tircse_type type; /* the one that the next three fields are about */
    tircse_rule_verdict verdict;
    bool never_differs;                          /* that much is proved, whatever the verdict */
    const tircse_counterexample *counterexample; /* NULL if it is proved or tested */
} tircse_rule_info;

#define TIRCSE_WORST_TYPE SIZE_MAX

/* Fills `info`, whose `size` must be set, for one of a checked rule's types: by its index, or the
 * first that has the worst verdict. What it points to lasts as long as the rules. */
TIRCSE_API bool tircse_rules_describe(const tircse_rules *rules, size_t rule, size_t type_index,
                                      tircse_rule_info *info);

/* Warnings about a rule that can loop, that an earlier one shadows, that the simplifier already
 * knows, or whose condition seems never to hold. Beyond the last this gives NULL. */
TIRCSE_API const tircse_diagnostic *tircse_rules_warning(const tircse_rules *rules, size_t index);

/* All that the check found, as the JSON of `tircse rules check --json`. It is printed text. */
TIRCSE_API const char *tircse_rules_print_json(tircse_rules *rules, size_t *length);

/* ---- Terms --------------------------------------------------------------------------------- */

typedef struct tircse_simplify_options {
    size_t size;
    bool assume_no_overflow;
    const tircse_rules *rules; /* accepted ones, to try before the built-in ones */
    const char *variables;     /* such as "n:int64, f:float32"; other names are int32 */
    /* Called for each step. The text lasts for the call, which must not use the context. */
    void (*trace)(void *user, const char *rule, const char *before, const char *after);
    void *user;
} tircse_simplify_options;

/* The normal form of "TERM" or "TERM if FACTS". It is printed text. */
TIRCSE_API const char *tircse_simplify(tircse_context *context, const char *term,
                                       const tircse_simplify_options *options, size_t *length);

typedef enum tircse_equivalence {
    TIRCSE_EQUIVALENT = 1, /* equal wherever the facts hold and both are defined */
    TIRCSE_NOT_EQUIVALENT = 2,
    TIRCSE_EQUIVALENCE_UNKNOWN = 3
} tircse_equivalence;

typedef struct tircse_equivalence_info {
    size_t size;
    tircse_equivalence answer;
    const tircse_counterexample *counterexample; /* lasts until the context's next comparison */
    bool lacked_z3;
} tircse_equivalence_info;

/* Fills `info`, whose `size` must be set. Either term may have facts, and they hold for both. Of
 * `options`, only `variables` is read. An error in `b` is on line 2. */
TIRCSE_API bool tircse_compare_terms(tircse_context *context, const char *a, const char *b,
                                     const tircse_simplify_options *options,
                                     const tircse_prover_options *prover,
                                     tircse_equivalence_info *info);

#ifdef __cplusplus
}
#endif

#endif
