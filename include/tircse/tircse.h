/* tircse: common-subexpression elimination for TIR loop nests. For C11 and C++.
 *
 * Ownership. A context owns all that is made in it. Free a thing early if you like; resetting or
 * freeing the context frees the rest. Strings and arrays that you pass in are copied.
 *
 * Errors. A call that fails keeps the reason in the context and returns a neutral value: NULL,
 * false or zero. Until tircse_clear_error(), later calls do nothing and return such values too, so
 * one check at the end is enough. A null or ill-typed argument is an error like any other. The
 * library never prints, exits or jumps.
 *
 * Threads. There is no global state. Use a context, and what it owns, on one thread at a time.
 *
 * Structs. One that starts with `size` may grow in later versions. Zero it, set `size` to its
 * sizeof, and then set what you need: zero always means the default. */
#ifndef TIRCSE_TIRCSE_H
#define TIRCSE_TIRCSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TIRCSE_VERSION "0.1.0"

#if defined(__GNUC__)
#define TIRCSE_API __attribute__((visibility("default")))
#else
#define TIRCSE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is linked, which may be later than TIRCSE_VERSION. */
TIRCSE_API const char *tircse_version(void);

/* ---- Contexts and errors ------------------------------------------------------------------- */

typedef struct tircse_context tircse_context;

/* Acts like realloc, except that a size of zero frees the block. It may return NULL at any time. */
typedef void *(*tircse_allocator)(void *user, void *block, size_t size);

/* Both return NULL if memory runs out. */
TIRCSE_API tircse_context *tircse_context_new(void);
TIRCSE_API tircse_context *tircse_context_new_with_allocator(tircse_allocator allocator,
                                                             void *user);
/* Frees all that the context owns and forgets its error, which leaves it as good as new. */
TIRCSE_API void tircse_context_reset(tircse_context *context);
TIRCSE_API void tircse_context_free(tircse_context *context);

typedef enum tircse_status {
    TIRCSE_OK = 0,
    TIRCSE_ERROR_MEMORY = 1,
    TIRCSE_ERROR_SYNTAX = 2,
    TIRCSE_ERROR_TYPE = 3,        /* also a name that is not in scope */
    TIRCSE_ERROR_LIMIT = 4,       /* the input is too large or too deep */
    TIRCSE_ERROR_UNSUPPORTED = 5, /* the input is valid, but needs what tircse does not do */
    TIRCSE_ERROR_ARGUMENT = 6,    /* the call broke a rule of this header */
    TIRCSE_ERROR_INTERNAL = 7
} tircse_status;

/* An error or a warning. */
typedef struct tircse_diagnostic {
    tircse_status status;
    uint32_t line, column; /* from 1, the column in bytes of UTF-8; line 0 means no place */
    const char *message;
} tircse_diagnostic;

/* The first error since the last clearing, or NULL if there was none. A null context, which is
 * what a failed tircse_context_new() gives, has the error "out of memory". */
TIRCSE_API const tircse_diagnostic *tircse_error(tircse_context *context);
/* Lets work go on. TIRCSE_ERROR_MEMORY stays, because it can leave things half made: only
 * tircse_context_reset() ends it. */
TIRCSE_API void tircse_clear_error(tircse_context *context);

/* ---- Scripts ------------------------------------------------------------------------------- */

/* A file of TVMScript: its functions, and the text around them. */
typedef struct tircse_script tircse_script;
typedef struct tircse_function tircse_function;

/* An expression of one function. Equal structure means equal numbers, and zero is none. */
typedef uint32_t tircse_expr;

typedef enum tircse_dialect {
    TIRCSE_DIALECT_AUTO = 0, /* to read, detect it; to print, use the one that was read */
    TIRCSE_DIALECT_0_23 = 1, /* TVM 0.12 to 0.23 */
    TIRCSE_DIALECT_0_24 = 2,
    TIRCSE_DIALECT_0_25 = 3 /* and later */
} tircse_dialect;

enum { TIRCSE_MAX_SCRIPT_BYTES = 256 << 20 };

/* `text` is UTF-8, or UTF-16 with a byte-order mark. It need not end with a NUL. */
TIRCSE_API tircse_script *tircse_script_parse(tircse_context *context, const char *text,
                                              size_t length, tircse_dialect dialect);
/* Frees its functions too. */
TIRCSE_API void tircse_script_free(tircse_script *script);

/* The dialect that it was read in. */
TIRCSE_API tircse_dialect tircse_script_dialect(const tircse_script *script);
TIRCSE_API size_t tircse_script_warning_count(const tircse_script *script);
TIRCSE_API const tircse_diagnostic *tircse_script_warning(tircse_script *script, size_t index);
TIRCSE_API size_t tircse_script_function_count(const tircse_script *script);
TIRCSE_API tircse_function *tircse_script_function(tircse_script *script, size_t index);

/* Printed text ends with a NUL. It belongs to the context, and lasts until the next call that
 * prints in that context. `length` may be NULL. */
TIRCSE_API const char *tircse_script_print(tircse_script *script, tircse_dialect dialect,
                                           size_t *length);
TIRCSE_API const char *tircse_function_print(tircse_function *function, tircse_dialect dialect,
                                             size_t *length);
TIRCSE_API const char *tircse_expr_print(tircse_function *function, tircse_expr expr,
                                         size_t *length);

/* ---- Types --------------------------------------------------------------------------------- */

typedef enum tircse_type_kind {
    TIRCSE_KIND_VOID = 0,    /* of a call that has no result */
    TIRCSE_KIND_UNKNOWN = 1, /* of opaque syntax */
    TIRCSE_KIND_HANDLE = 2,  /* 64 bits */
    TIRCSE_KIND_BOOL = 3,    /* 8 bits */
    TIRCSE_KIND_INT = 4,
    TIRCSE_KIND_UINT = 5,
    TIRCSE_KIND_FLOAT = 6,
    TIRCSE_KIND_BFLOAT = 7 /* the narrower floats follow; tircse_type_parse() gives them */
} tircse_type_kind;

/* A kind, a width and a number of lanes. Equal types are equal numbers. */
typedef uint32_t tircse_type;

#define TIRCSE_TYPE(kind, bits, lanes) (0U + (kind) + 0x100U * (bits) + 0x10000U * (lanes))
#define TIRCSE_TYPE_KIND(type) (0xffU & (type))
#define TIRCSE_TYPE_BITS(type) (0xffU & (type) >> 8)
#define TIRCSE_TYPE_LANES(type) ((type) >> 16)
/* Added to a number of lanes that is multiplied by the machine's vscale. */
#define TIRCSE_SCALABLE 0x8000U

#define TIRCSE_VOID TIRCSE_TYPE(TIRCSE_KIND_VOID, 0, 0)
#define TIRCSE_UNKNOWN TIRCSE_TYPE(TIRCSE_KIND_UNKNOWN, 0, 1)
#define TIRCSE_HANDLE TIRCSE_TYPE(TIRCSE_KIND_HANDLE, 64, 1)
#define TIRCSE_BOOL TIRCSE_TYPE(TIRCSE_KIND_BOOL, 8, 1)
#define TIRCSE_INT32 TIRCSE_TYPE(TIRCSE_KIND_INT, 32, 1)
#define TIRCSE_INT64 TIRCSE_TYPE(TIRCSE_KIND_INT, 64, 1)
#define TIRCSE_FLOAT32 TIRCSE_TYPE(TIRCSE_KIND_FLOAT, 32, 1)
#define TIRCSE_FLOAT64 TIRCSE_TYPE(TIRCSE_KIND_FLOAT, 64, 1)

/* To and from TVM's names, such as "uint8", "float16x4" and "float8_e5m2". */
TIRCSE_API tircse_type tircse_type_parse(tircse_context *context, const char *name);
TIRCSE_API const char *tircse_type_print(tircse_context *context, tircse_type type);

/* ---- Functions ----------------------------------------------------------------------------- */

/* A function with no parameters and an empty body. */
TIRCSE_API tircse_function *tircse_function_new(tircse_context *context, const char *name);
/* Ignores one that belongs to a script. */
TIRCSE_API void tircse_function_free(tircse_function *function);
TIRCSE_API const char *tircse_function_name(const tircse_function *function);
/* Is every statement ended, and every variable bound once and used only in its scope? Optimising,
 * printing and running ask this first. */
TIRCSE_API bool tircse_function_verify(tircse_function *function);

enum {
    TIRCSE_NOALIAS = 1,        /* no two parameters overlap */
    TIRCSE_BARRIERS_PLACED = 2 /* as the option of that name, for this function alone */
};

TIRCSE_API unsigned tircse_function_flags(const tircse_function *function);
TIRCSE_API bool tircse_function_set_flags(tircse_function *function, unsigned flags);

/* A parameter is a scalar variable or a buffer. A free variable has a value from the start without
 * being passed, as `n` has in a parameter of shape (n, 4). Not for a function that was parsed. */
TIRCSE_API bool tircse_add_parameter(tircse_function *function, tircse_expr variable);
TIRCSE_API bool tircse_add_free_variable(tircse_function *function, tircse_expr variable);
/* Beyond the last, these give zero without an error. */
TIRCSE_API tircse_expr tircse_parameter(const tircse_function *function, size_t index);
TIRCSE_API tircse_expr tircse_free_variable(const tircse_function *function, size_t index);

/* ---- Building expressions ------------------------------------------------------------------ */

/* Comments list the operands. */
typedef enum tircse_op {
    TIRCSE_OP_NONE = 0,
    TIRCSE_OP_VARIABLE = 1, /* a buffer is a variable too */
    TIRCSE_OP_INT = 2,      /* also the booleans */
    TIRCSE_OP_FLOAT = 3,
    TIRCSE_OP_STRING = 4,
    TIRCSE_OP_ADD = 5,
    TIRCSE_OP_SUB = 6,
    TIRCSE_OP_MUL = 7,
    TIRCSE_OP_DIV = 8, /* integers truncate */
    TIRCSE_OP_MOD = 9,
    TIRCSE_OP_FLOOR_DIV = 10,
    TIRCSE_OP_FLOOR_MOD = 11,
    TIRCSE_OP_MIN = 12,
    TIRCSE_OP_MAX = 13,
    TIRCSE_OP_EQ = 14,
    TIRCSE_OP_NE = 15,
    TIRCSE_OP_LT = 16,
    TIRCSE_OP_LE = 17,
    TIRCSE_OP_GT = 18,
    TIRCSE_OP_GE = 19,
    TIRCSE_OP_AND = 20, /* the right side may or may not run */
    TIRCSE_OP_OR = 21,
    TIRCSE_OP_NOT = 22,
    TIRCSE_OP_BIT_AND = 23,
    TIRCSE_OP_BIT_OR = 24,
    TIRCSE_OP_BIT_XOR = 25,
    TIRCSE_OP_BIT_NOT = 26,
    TIRCSE_OP_SHIFT_LEFT = 27,
    TIRCSE_OP_SHIFT_RIGHT = 28,
    TIRCSE_OP_CAST = 29,
    TIRCSE_OP_REINTERPRET = 30,
    TIRCSE_OP_SELECT = 31,       /* condition, then, else; the arm not taken may or may not run */
    TIRCSE_OP_IF_THEN_ELSE = 32, /* the same, but the arm not taken does not run */
    TIRCSE_OP_RAMP = 33,         /* base, stride */
    TIRCSE_OP_BROADCAST = 34,
    TIRCSE_OP_SHUFFLE = 35, /* vectors, then an index for each lane of the result */
    TIRCSE_OP_LET = 36,     /* variable, value, body */
    TIRCSE_OP_LOAD = 37,    /* buffer, indices */
    TIRCSE_OP_ELEMENT = 38, /* as LOAD, but only names the place: to store to, or for address_of */
    TIRCSE_OP_DATA = 39,    /* a buffer's pointer, before its offset is added */
    TIRCSE_OP_CALL = 40,
    TIRCSE_OP_REGION = 41,  /* buffer, then the start and the extent in each dimension */
    TIRCSE_OP_REDUCER = 42, /* four equal runs: left and right variables, results, identities */
    TIRCSE_OP_OPAQUE = 43   /* syntax that is carried, not understood */
} tircse_op;

/* With n = the sum of index * stride, an access is at `data` + (offset + n) * sizeof element. */
typedef struct tircse_buffer_info {
    size_t size;
    tircse_type element;
    bool is_volatile;
    size_t rank;
    const tircse_expr *shape;
    const tircse_expr *strides; /* NULL if compact, in row-major order */
    tircse_expr offset;         /* in elements, or none */
    tircse_expr data;           /* a view's pointer; none in other buffers */
    const char *scope;          /* such as "shared" or "local"; NULL means "global" */
} tircse_buffer_info;

/* Has any variable or buffer of the function had this name? */
TIRCSE_API bool tircse_name_is_used(const tircse_function *function, const char *name);
/* Each call makes a new variable. Names need not be unique: printing tells them apart. */
TIRCSE_API tircse_expr tircse_variable(tircse_function *function, const char *name,
                                       tircse_type type);
TIRCSE_API tircse_expr tircse_buffer(tircse_function *function, const char *name,
                                     const tircse_buffer_info *info);

/* Nothing is converted or folded: operands must have the types that their operation needs.
 * A uint64 from 2^63 up is passed as the int64 with the same bits. */
TIRCSE_API tircse_expr tircse_int(tircse_function *function, tircse_type type, int64_t value);
TIRCSE_API tircse_expr tircse_float(tircse_function *function, tircse_type type, double value);
TIRCSE_API tircse_expr tircse_string(tircse_function *function, const char *text);
TIRCSE_API tircse_expr tircse_unary(tircse_function *function, tircse_op op, tircse_expr a);
TIRCSE_API tircse_expr tircse_binary(tircse_function *function, tircse_op op, tircse_expr a,
                                     tircse_expr b);
TIRCSE_API tircse_expr tircse_cast(tircse_function *function, tircse_type type, tircse_expr a);
TIRCSE_API tircse_expr tircse_load(tircse_function *function, tircse_expr buffer,
                                   const tircse_expr *indices, size_t count);
/* Any operation that has operands, but CALL and OPAQUE. `type` is the result's, and is read only
 * for CAST, REINTERPRET, RAMP, BROADCAST and SHUFFLE. */
TIRCSE_API tircse_expr tircse_operation(tircse_function *function, tircse_op op, tircse_type type,
                                        const tircse_expr *operands, size_t count);
/* `name` is as after `T.`, such as "exp". A type of TIRCSE_UNKNOWN asks for the intrinsic's own. A
 * name that is neither TVM's nor declared may do anything, and nothing moves across it. */
TIRCSE_API tircse_expr tircse_call(tircse_function *function, const char *name, tircse_type type,
                                   const tircse_expr *arguments, size_t count);

#define TIRCSE_HOLE "\001"

/* Python text that is printed as it is, with an operand in place of each TIRCSE_HOLE. NULL text
 * means a list of the operands. It keeps them alive, and is never moved or shared. */
TIRCSE_API tircse_expr tircse_opaque(tircse_function *function, const char *text, tircse_type type,
                                     const tircse_expr *operands, size_t count);

/* What a call may do. Each includes what those before it may. */
typedef enum tircse_effect {
    TIRCSE_EFFECT_PURE = 1,    /* a function of its arguments that never faults */
    TIRCSE_EFFECT_PARTIAL = 2, /* a function of its arguments that may be undefined for some */
    TIRCSE_EFFECT_READS = 3,   /* reads memory or machine state */
    TIRCSE_EFFECT_WRITES = 4,  /* may write all that it can reach, but returns */
    TIRCSE_EFFECT_OPAQUE = 5   /* may not return */
} tircse_effect;

typedef enum tircse_result_rule {
    TIRCSE_RESULT_VOID = 1,
    TIRCSE_RESULT_FIRST = 2, /* the type of the first argument */
    TIRCSE_RESULT_NAMED = 3  /* given with each call: `T.name("int32", x)` in text */
} tircse_result_rule;

/* Adds an intrinsic of the host's, for all that is later built or parsed in this context, until it
 * is reset. The name must be new. */
TIRCSE_API bool tircse_declare_intrinsic(tircse_context *context, const char *name,
                                         tircse_result_rule result, tircse_effect effect);

/* ---- Building statements ------------------------------------------------------------------- */

/* A statement of one function. It stays valid as long as that does, even if a pass removes it. */
typedef struct tircse_stmt tircse_stmt;

/* Comments list the operands, then the rest. What a statement with a body binds lasts for that
 * body; what another binds lasts to the end of the body that it is in. */
typedef enum tircse_stmt_kind {
    TIRCSE_STMT_LET = 1,      /* value; binds `variable` */
    TIRCSE_STMT_STORE = 2,    /* value, TIRCSE_OP_ELEMENT */
    TIRCSE_STMT_EVALUATE = 3, /* value */
    TIRCSE_STMT_IF = 4,       /* condition; has a body and an else arm */
    TIRCSE_STMT_FOR =
        5, /* start, extent, step; has a body; binds `variable`; `key` is a thread tag */
    TIRCSE_STMT_WHILE = 6, /* condition; has a body */
    TIRCSE_STMT_BREAK = 7,
    TIRCSE_STMT_CONTINUE = 8,
    TIRCSE_STMT_RETURN = 9,     /* value */
    TIRCSE_STMT_ASSERT = 10,    /* condition; `detail` is the message */
    TIRCSE_STMT_ASSUME = 11,    /* condition */
    TIRCSE_STMT_ALLOCATE = 12,  /* binds the buffer `variable` to new memory */
    TIRCSE_STMT_VIEW = 13,      /* binds the buffer `variable` to the memory at its `data` */
    TIRCSE_STMT_ATTRIBUTE = 14, /* value; has a body; `key`; `detail` is the subject */
    TIRCSE_STMT_LAUNCH = 15,    /* extent; has a body; binds `variable`; `key` is a thread tag */
    TIRCSE_STMT_WITH = 16,      /* an opaque value; has a body; may bind `variable` */
    TIRCSE_STMT_BLOCK =
        17,                /* has a body, which starts with the next six kinds; `key` is its name */
    TIRCSE_STMT_AXIS = 18, /* start, extent, value; binds `variable` */
    TIRCSE_STMT_WHERE = 19,  /* condition */
    TIRCSE_STMT_READS = 20,  /* TIRCSE_OP_REGIONs */
    TIRCSE_STMT_WRITES = 21, /* TIRCSE_OP_REGIONs */
    TIRCSE_STMT_MATCH = 22,  /* a TIRCSE_OP_REGION; binds the buffer `variable` to it */
    TIRCSE_STMT_INIT = 23,   /* has a body */
    TIRCSE_STMT_NOTE = 24    /* runs nothing; `detail` is its text */
} tircse_stmt_kind;

/* A loop's variable takes start, start + step, ... while that is below start + extent. */
typedef enum tircse_loop_kind {
    TIRCSE_LOOP_SERIAL = 0,
    TIRCSE_LOOP_PARALLEL = 1,
    TIRCSE_LOOP_VECTORIZED = 2,
    TIRCSE_LOOP_UNROLLED = 3,
    TIRCSE_LOOP_THREAD = 4
} tircse_loop_kind;

typedef enum tircse_axis_kind {
    TIRCSE_AXIS_SPATIAL = 0,
    TIRCSE_AXIS_REDUCE = 1,
    TIRCSE_AXIS_SCAN = 2,
    TIRCSE_AXIS_OPAQUE = 3
} tircse_axis_kind;

typedef enum tircse_allocation_kind {
    TIRCSE_ALLOCATE_HERE = 0,
    TIRCSE_ALLOCATE_IN_BLOCK = 1 /* owned by the block around it */
} tircse_allocation_kind;

typedef struct tircse_stmt_info {
    size_t size;
    tircse_stmt_kind kind;
    unsigned variant; /* its tircse_loop_kind, tircse_axis_kind or tircse_allocation_kind */
    const tircse_expr *operands;
    size_t operand_count;
    tircse_expr variable;
    tircse_expr detail; /* carried as it is, or none; a loop's annotations are here */
    const char *key;
    uint32_t line, column; /* for messages */
    uint64_t host_id;
} tircse_stmt_info;

/* Appends any statement. If it has a body, those that follow go into that until tircse_end(). */
TIRCSE_API tircse_stmt *tircse_add_stmt(tircse_function *function, const tircse_stmt_info *info);
/* Goes on from the body of an `if` to its else arm. */
TIRCSE_API bool tircse_begin_else(tircse_function *function);
TIRCSE_API bool tircse_end(tircse_function *function);

/* Short forms of tircse_add_stmt(). */
TIRCSE_API tircse_stmt *tircse_add_let(tircse_function *function, tircse_expr variable,
                                       tircse_expr value);
TIRCSE_API tircse_stmt *tircse_add_store(tircse_function *function, tircse_expr buffer,
                                         const tircse_expr *indices, size_t count,
                                         tircse_expr value);
TIRCSE_API tircse_stmt *tircse_begin_if(tircse_function *function, tircse_expr condition);
TIRCSE_API tircse_stmt *tircse_begin_for(tircse_function *function, tircse_loop_kind kind,
                                         tircse_expr variable, tircse_expr start,
                                         tircse_expr extent);

/* ---- Reading ------------------------------------------------------------------------------- */

/* These take constant time. Text and arrays that they give belong to the function, and last until
 * it is next optimised. */
TIRCSE_API tircse_op tircse_expr_op(const tircse_function *function, tircse_expr expr);
TIRCSE_API tircse_type tircse_expr_type(const tircse_function *function, tircse_expr expr);
TIRCSE_API size_t tircse_expr_operand_count(const tircse_function *function, tircse_expr expr);
TIRCSE_API tircse_expr tircse_expr_operand(const tircse_function *function, tircse_expr expr,
                                           size_t index);
TIRCSE_API int64_t tircse_expr_int(const tircse_function *function, tircse_expr expr);
/* As it was given, not yet rounded to its type. */
TIRCSE_API double tircse_expr_float(const tircse_function *function, tircse_expr expr);
/* The name of a VARIABLE or a CALL, or the text of a STRING or an OPAQUE. A let that a pass makes
 * gets a name that is not in use, such as "cse_v1", once optimising has ended. */
TIRCSE_API const char *tircse_expr_text(const tircse_function *function, tircse_expr expr);
/* Is it a function of its variables alone, so that it reads no memory and has no effect? */
TIRCSE_API bool tircse_expr_is_pure(const tircse_function *function, tircse_expr expr);
TIRCSE_API bool tircse_expr_is_buffer(const tircse_function *function, tircse_expr expr);
/* These two fill `info`, whose `size` must be set. */
TIRCSE_API bool tircse_buffer_describe(const tircse_function *function, tircse_expr buffer,
                                       tircse_buffer_info *info);
TIRCSE_API bool tircse_stmt_describe(const tircse_function *function, const tircse_stmt *stmt,
                                     tircse_stmt_info *info);

/* Each gives NULL, without an error, where there is no such statement. */
TIRCSE_API tircse_stmt *tircse_function_body(tircse_function *function);
TIRCSE_API tircse_stmt *tircse_stmt_next(tircse_function *function, const tircse_stmt *stmt);
TIRCSE_API tircse_stmt *tircse_stmt_body(tircse_function *function, const tircse_stmt *stmt);
TIRCSE_API tircse_stmt *tircse_stmt_else(tircse_function *function, const tircse_stmt *stmt);
TIRCSE_API tircse_stmt *tircse_stmt_parent(tircse_function *function, const tircse_stmt *stmt);

/* Make it the first member of your own state. Any hook may be NULL. Hooks may read, print, build
 * expressions and start other walks, but not add statements, optimise or free. A walk takes no
 * C stack for depth, and meets a shared expression once for each use. */
typedef struct tircse_visitor tircse_visitor;
struct tircse_visitor {
    size_t size; /* sizeof(tircse_visitor) */
    /* False skips the body and the else arm, but not `leave_stmt`. */
    bool (*enter_stmt)(tircse_visitor *, tircse_function *, tircse_stmt *);
    /* Called before an else arm that is not empty. */
    void (*enter_else)(tircse_visitor *, tircse_function *, tircse_stmt *);
    void (*leave_stmt)(tircse_visitor *, tircse_function *, tircse_stmt *);
    /* False skips the operands and `leave_expr`. */
    bool (*enter_expr)(tircse_visitor *, tircse_function *, tircse_expr);
    void (*after_operand)(tircse_visitor *, tircse_function *, tircse_expr parent, size_t index);
    void (*leave_expr)(tircse_visitor *, tircse_function *, tircse_expr);
};

/* Calls the hooks for statements only. They choose which expressions to walk, and when. */
TIRCSE_API bool tircse_function_walk(tircse_function *function, tircse_visitor *visitor);
TIRCSE_API bool tircse_expr_walk(tircse_function *function, tircse_expr expr,
                                 tircse_visitor *visitor);

/* ---- The host's ids ------------------------------------------------------------------------ */

/* A variable, a buffer or a statement can carry a non-zero number of the host's. Passes keep it on
 * what they keep, and what they make has zero. */
TIRCSE_API bool tircse_variable_set_host_id(tircse_function *function, tircse_expr variable,
                                            uint64_t id);
TIRCSE_API uint64_t tircse_variable_host_id(const tircse_function *function, tircse_expr variable);
TIRCSE_API bool tircse_stmt_set_host_id(tircse_function *function, tircse_stmt *stmt, uint64_t id);
TIRCSE_API uint64_t tircse_stmt_host_id(const tircse_function *function, const tircse_stmt *stmt);
/* The first with that id, or none without an error. A statement that was removed is not found.
 * Each searches the whole function: to find many, walk it once. */
TIRCSE_API tircse_expr tircse_find_variable(const tircse_function *function, uint64_t id);
TIRCSE_API tircse_stmt *tircse_find_stmt(tircse_function *function, uint64_t id);

/* ---- Optimising ---------------------------------------------------------------------------- */

typedef enum tircse_level {
    TIRCSE_LEVEL_DEFAULT = 0, /* as TIRCSE_LEVEL_FULL */
    TIRCSE_LEVEL_NONE = 1,    /* -O0: change nothing */
    TIRCSE_LEVEL_CSE = 2,     /* -O1: name what is computed twice */
    TIRCSE_LEVEL_FULL = 3     /* -O2: every pass */
} tircse_level;

/* What to make small, where the two disagree. */
typedef enum tircse_goal {
    TIRCSE_GOAL_WORK = 0,        /* operations executed */
    TIRCSE_GOAL_MACHINE_CODE = 1 /* what a back end such as LLVM or nvcc makes of the result */
} tircse_goal;

/* A question for the host. It may read the function, and must not change it. */
typedef bool (*tircse_predicate)(void *user, tircse_function *function, tircse_expr expr);

typedef struct tircse_options {
    size_t size;
    tircse_level level;
    tircse_goal goal;
    bool assume_no_overflow;          /* regroup int32 and int64 sums without proof that they fit */
    bool barriers_placed;             /* GPU kernels already have all their barriers */
    bool verify_each;                 /* check types and scopes after every pass */
    const char *disabled_passes;      /* names, separated by commas */
    tircse_predicate worth_naming;    /* false keeps a value from being bound to a let */
    void *user;                       /* for `worth_naming` */
    const struct tircse_rules *rules; /* accepted ones, to apply too: see rules.h */
} tircse_options;

/* These work in place. NULL options mean the defaults. If a pass fails, the function that it was
 * working on can only be freed. */
TIRCSE_API bool tircse_script_optimize(tircse_script *script, const tircse_options *options);
TIRCSE_API bool tircse_function_optimize(tircse_function *function, const tircse_options *options);
/* Would those two accept the options? */
TIRCSE_API bool tircse_options_check(tircse_context *context, const tircse_options *options);

/* Passes are numbered from zero, and beyond the last these give NULL. Names are stable between
 * versions; numbers are not. */
TIRCSE_API const char *tircse_pass_name(size_t pass);
/* What the pass's count means, such as "values moved out of loops". */
TIRCSE_API const char *tircse_pass_description(size_t pass);
/* How many changes the pass has made to the function so far. */
TIRCSE_API uint64_t tircse_pass_changes(const tircse_function *function, size_t pass);

/* ---- Facts: normal forms, equivalence and bounds ------------------------------------------- */

/* What is known at one place in a function: from shapes, loops, guards, asserts and lets. Answers
 * are about evaluations there that neither fault nor overflow. It is freed with the function at
 * the latest, and cannot be used once that has been optimised or added to. */
typedef struct tircse_facts tircse_facts;

typedef struct tircse_facts_options {
    size_t size;
    const tircse_stmt *before; /* the place; NULL means the function's start */
    bool assume_no_overflow;   /* a normal form may overflow where its term does not */
    bool equal_only;           /* terms are equivalent only if they are written alike */
} tircse_facts_options;

/* Takes time in proportion to the statements that lead up to the place. `options` may be NULL. */
TIRCSE_API tircse_facts *tircse_facts_new(tircse_function *function,
                                          const tircse_facts_options *options);
TIRCSE_API void tircse_facts_free(tircse_facts *facts);
/* Adds a scalar boolean that you know to be true. */
TIRCSE_API bool tircse_facts_assume(tircse_facts *facts, tircse_expr condition);

/* The same value, by the form that the optimiser would choose there. */
TIRCSE_API tircse_expr tircse_facts_normalize(tircse_facts *facts, tircse_expr term);
/* Are they proved to have one value? False may mean that it is not known. A term that has an
 * effect is equivalent to nothing. */
TIRCSE_API bool tircse_facts_equivalent(tircse_facts *facts, tircse_expr a, tircse_expr b);
/* Inclusive bounds on every lane of an integer or boolean term. False without an error if int64
 * cannot hold them, which can happen for a uint64. */
TIRCSE_API bool tircse_facts_bounds(tircse_facts *facts, tircse_expr term, int64_t *least,
                                    int64_t *greatest);

/* ---- Computation tables -------------------------------------------------------------------- */

typedef struct tircse_computation {
    tircse_expr expr;
    uint32_t count;
} tircse_computation;

/* What a node computes and how often, in the order first met. Inside a computation that recurs,
 * operands count once. Nothing comes from an operand that may not run, from after an early exit,
 * from inside a kernel or a block, or out of the scope of its variables. */
typedef struct tircse_table {
    const tircse_computation *items;
    size_t count;
} tircse_table;

/* Two predicates, and the tables made under them, which last as long as it does. It is freed with
 * the function at the latest, and cannot be used once that has been optimised or added to. */
typedef struct tircse_query tircse_query;

typedef struct tircse_query_options {
    size_t size;
    tircse_predicate eligible;    /* is it to be counted? NULL counts what the optimiser may name */
    tircse_predicate may_contain; /* are its operands to be searched? NULL means yes */
    void *user;
    /* An `if` or a `for` passes up what two of its three parts compute, and a `while` what both of
     * its parts do. With this, each also passes up all else that it is sure to compute. */
    bool all_sure;
} tircse_query_options;

/* `options` may be NULL. */
TIRCSE_API tircse_query *tircse_query_new(tircse_function *function,
                                          const tircse_query_options *options);
TIRCSE_API void tircse_query_free(tircse_query *query);

TIRCSE_API const tircse_table *tircse_table_of_expr(tircse_query *query, tircse_expr expr);
TIRCSE_API const tircse_table *tircse_table_of_stmt(tircse_query *query, const tircse_stmt *stmt);
/* Of `first` and all that follows it in its body. NULL is an empty body. */
TIRCSE_API const tircse_table *tircse_table_of_sequence(tircse_query *query,
                                                        const tircse_stmt *first);
/* The union of the tables of the node's operands, and of its body and else arm. */
TIRCSE_API const tircse_table *tircse_table_of_expr_children(tircse_query *query, tircse_expr expr);
TIRCSE_API const tircse_table *tircse_table_of_stmt_children(tircse_query *query,
                                                             const tircse_stmt *stmt);
/* The eligible terms inside `expr` that have no other between them and it. */
TIRCSE_API const tircse_table *tircse_table_of_direct_subexpressions(tircse_query *query,
                                                                     tircse_expr expr);
/* Sums the counts of terms that have one normal form, under the first of them. */
TIRCSE_API const tircse_table *
tircse_table_merge_equivalent(tircse_query *query, const tircse_table *table, tircse_facts *facts);

#ifdef __cplusplus
}
#endif

#endif
