/* Where a function's work goes and what would remove it, found without running it.
 * docs/analyze.md defines each figure. The conventions are those of tircse.h. */
#ifndef TIRCSE_ANALYZE_H
#define TIRCSE_ANALYZE_H

#include <tircse/tircse.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The findings on one function or on all of a script's. Later changes to them do not alter it, and
 * it is freed no later than they are. */
typedef struct tircse_analysis tircse_analysis;

/* The value of an integer parameter, or of a variable in a shape. */
typedef struct tircse_setting {
    const char *name;
    int64_t value;
} tircse_setting;

typedef struct tircse_analysis_options {
    size_t size;
    /* Savings are those of optimising with these. Its `worth_naming` must be NULL. */
    const tircse_options *optimizer;
    const tircse_setting *settings; /* a name that no function has is an error */
    size_t setting_count;
    bool transitive; /* the JSON lists all that each statement depends on, which is quadratic */
} tircse_analysis_options;

/* Neither changes a function. `options` may be NULL. */
TIRCSE_API tircse_analysis *tircse_script_analyze(tircse_script *script,
                                                  const tircse_analysis_options *options);
TIRCSE_API tircse_analysis *tircse_function_analyze(tircse_function *function,
                                                    const tircse_analysis_options *options);
TIRCSE_API void tircse_analysis_free(tircse_analysis *analysis);

typedef enum tircse_report_format {
    TIRCSE_REPORT_TEXT = 0, /* a screen for each function */
    TIRCSE_REPORT_JSON = 1, /* every fact */
    TIRCSE_REPORT_DOT = 2,  /* the dependence graph */
    TIRCSE_REPORT_HTML = 3  /* one self-contained page */
} tircse_report_format;

/* The text lasts as that of tircse_script_print() does. */
TIRCSE_API const char *tircse_analysis_print(tircse_analysis *analysis, tircse_report_format format,
                                             size_t *length);

typedef enum tircse_metric {
    TIRCSE_METRIC_INT_OPS = 0,
    TIRCSE_METRIC_DIV_OPS = 1, /* these are among the integer operations */
    TIRCSE_METRIC_FLOAT_OPS = 2,
    TIRCSE_METRIC_LOADS = 3,
    TIRCSE_METRIC_STORES = 4,
    TIRCSE_METRIC_BARRIERS = 5,
    TIRCSE_METRIC_BYTES = 6, /* loaded and stored */
    TIRCSE_METRIC_CYCLES = 7
} tircse_metric;

typedef enum tircse_cost_kind {
    TIRCSE_COST_AS_WRITTEN = 0,
    TIRCSE_COST_OPTIMIZED = 1,
    TIRCSE_COST_SAVED = 2
} tircse_cost_kind;

typedef struct tircse_amount {
    size_t size;
    const char *formula; /* an integer, or Python over the sizes; lasts as long as the analysis */
    double estimate;     /* its value, with 128 for each size that is not known */
    bool is_number;
    bool is_exact; /* otherwise it is an upper bound, or for a saving the difference of two */
} tircse_amount;

/* `function` counts from zero, in the script's order. */
TIRCSE_API bool tircse_analysis_cost(tircse_analysis *analysis, size_t function,
                                     tircse_cost_kind kind, tircse_metric metric,
                                     tircse_amount *amount);

/* Its strings last as long as the analysis. */
typedef struct tircse_advice {
    size_t size;
    /* Of a recommendation: "cse", "hoist", "dead_code", "constant_fold" or "strength_reduction".
     * Of what was held back: "alias", "overflow", "fault" or "barriers". */
    const char *kind;
    const char *message;
    const char *remedy; /* what would free a value that was held back; otherwise NULL */
    uint32_t line;
    double cycles; /* the estimated saving */
} tircse_advice;

/* The largest saving comes first. Beyond the last, these give false without an error. */
TIRCSE_API bool tircse_analysis_recommendation(tircse_analysis *analysis, size_t function,
                                               size_t index, tircse_advice *advice);
TIRCSE_API bool tircse_analysis_held_back(tircse_analysis *analysis, size_t function, size_t index,
                                          tircse_advice *advice);

#ifdef __cplusplus
}
#endif

#endif
