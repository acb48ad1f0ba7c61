/* Running a function, checking one against another, and translating them to C.
 * The conventions are those of tircse.h. A function that was parsed may call the others of its
 * script. What a program itself does wrong is a result, not an error of the context. */
#ifndef TIRCSE_RUN_H
#define TIRCSE_RUN_H

#include <tircse/tircse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Inputs -------------------------------------------------------------------------------- */

/* The value of a parameter, or of a variable in a parameter's shape. Items are converted to the
 * parameter's type: floats are rounded, and integers must fit. */
typedef struct tircse_array {
    const char *name;
    tircse_type type; /* of one item, which has one lane; a 16-bit float is its bits */
    const void *data;
    size_t count;         /* 1 for a scalar */
    const int64_t *shape; /* NULL in a flat list; it can give symbolic sizes their values */
    size_t rank;
} tircse_array;

/* The arguments that you choose for one run. The rest are generated from a seed. */
typedef struct tircse_input {
    const tircse_array *arguments;
    size_t count;
} tircse_input;

/* Called every few million steps of a run. It must not use the context. */
typedef void (*tircse_progress)(void *user, uint64_t steps);

#define TIRCSE_ALL_BLOCKS UINT64_MAX

/* ---- Running ------------------------------------------------------------------------------- */

typedef struct tircse_run tircse_run;

typedef struct tircse_run_options {
    size_t size;
    uint64_t seed;
    uint64_t max_steps;  /* a step is about one operation on one lane; the default is 4e9 */
    uint64_t max_blocks; /* run in one GPU launch, beyond which a grid is sampled; default 64 */
    tircse_progress progress;
    void *user;
    bool allow_overflow; /* signed overflow wraps, and the run goes on */
    bool stub_calls;     /* a call that has no definition gives a made-up value */
    bool lazy;           /* Select, and, or skip what they do not need; work is then not counted */
} tircse_run_options;

typedef enum tircse_ending {
    TIRCSE_END_FINISHED = 0,
    TIRCSE_END_ASSERTION = 1,
    TIRCSE_END_FAULT = 2,    /* a bad division, access or extent, or a false assumption */
    TIRCSE_END_OVERFLOW = 3, /* of int32 or int64, or a shift count out of range */
    TIRCSE_END_LIMIT = 4,    /* too many steps or too much memory */
    TIRCSE_END_EXTERNAL = 5  /* a call that has no definition */
} tircse_ending;

typedef struct tircse_outcome {
    size_t size;
    tircse_ending ending;
    uint32_t line, column; /* these three say where and why it ended, unless it finished */
    const char *message;
    uint64_t steps, overflows;
    uint64_t blocks_run, blocks_launched; /* these differ if a grid was sampled */
    bool stubbed;                         /* some call was given a made-up value */
} tircse_outcome;

/* Work done, scaled up to the whole of any sampled grid. */
typedef struct tircse_counts {
    size_t size;
    uint64_t executions;
    uint64_t int_ops, div_ops, float_ops; /* the integer divisions are among int_ops too */
    uint64_t loads, stores, barriers;
} tircse_counts;

/* `input` and `options` may be NULL. The run is freed with its function, and cannot be read once
 * that has changed. A function that cannot be interpreted is a TIRCSE_ERROR_UNSUPPORTED. */
TIRCSE_API tircse_run *tircse_function_run(tircse_function *function, const tircse_input *input,
                                           const tircse_run_options *options);
TIRCSE_API void tircse_run_free(tircse_run *run);

/* These fill a struct whose `size` must be set. What they point to belongs to the run. */
TIRCSE_API bool tircse_run_outcome(const tircse_run *run, tircse_outcome *outcome);
/* Of one statement without its body, or of the whole function if `stmt` is NULL. */
TIRCSE_API bool tircse_run_counts(const tircse_run *run, const tircse_stmt *stmt,
                                  tircse_counts *counts);
/* The parameters and then the free variables, as the run left them. NULL beyond the last. A scalar
 * has no shape, and a buffer with gaps has that of its flat storage. */
TIRCSE_API const tircse_array *tircse_run_argument(const tircse_run *run, size_t index);
/* NULL if the argument of that name holds these values, bit for bit but with all NaNs equal.
 * Otherwise the first difference, which the run keeps for its JSON. */
TIRCSE_API const char *tircse_run_expect(tircse_run *run, const tircse_array *expected);

enum {
    TIRCSE_RUN_JSON = 1,        /* one JSON object */
    TIRCSE_RUN_BY_STATEMENT = 2 /* with the counts of each statement */
};

TIRCSE_API const char *tircse_run_print(tircse_run *run, unsigned flags, size_t *length);

/* ---- Checking ------------------------------------------------------------------------------ */

typedef struct tircse_check_options {
    size_t size;
    uint64_t seed;
    uint64_t max_steps, max_blocks; /* as for a run */
    tircse_progress progress;
    void *user;
    /* If there are any, each input is one of these, with what it leaves out generated. */
    const tircse_input *inputs;
    size_t input_count;
    uint32_t trials;     /* how many inputs to try; by default 2 to 256, by what they cost */
    bool allow_overflow; /* the second function may overflow or wrap where the first does not */
} tircse_check_options;

typedef enum tircse_verdict {
    TIRCSE_NOT_RUN = 0, /* the first function finished on no input, so nothing is known */
    TIRCSE_SAME = 1,
    TIRCSE_DIFFERS = 2
} tircse_verdict;

typedef struct tircse_comparison {
    size_t size;
    tircse_verdict verdict;
    uint32_t compared, dropped; /* an input is dropped if the first function goes wrong on it */
    bool sampled, stubbed;      /* some grid was not run in full; some call had no definition */
    bool in_after;              /* the place is in the second function */
    uint32_t line, column;
    /* The difference, or why nothing could be run, and the input that this is about. */
    char message[512], input[512];
} tircse_comparison;

/* Tests that `after` does what `before` does, wherever that runs without fault. They must be of one
 * context. Fills `comparison`, whose `size` must be set; false means an error, not a difference. */
TIRCSE_API bool tircse_function_check(tircse_function *before, tircse_function *after,
                                      const tircse_check_options *options,
                                      tircse_comparison *comparison);

/* ---- Emitting C ---------------------------------------------------------------------------- */

/* One self-contained C11 file, as printed text. A GPU kernel is a TIRCSE_ERROR_UNSUPPORTED. */
TIRCSE_API const char *tircse_script_emit_c(tircse_script *script, size_t *length);
TIRCSE_API const char *tircse_function_emit_c(tircse_function *function, size_t *length);

#ifdef __cplusplus
}
#endif

#endif
