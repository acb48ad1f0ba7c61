/* Value types: a kind, a width and a number of lanes, packed into one comparable word. */
#ifndef TIRCSE_EXPR_TYPE_H
#define TIRCSE_EXPR_TYPE_H

#include "base/context.h"

/* id, spelling, and the width if the spelling implies one */
#define TC_KINDS(X)                                 \
    X(VOID, "void", 0)                              \
    X(UNKNOWN, "unknown", 0) /* of opaque syntax */ \
    X(HANDLE, "handle", 64)                         \
    X(BOOL, "bool", 8)                              \
    X(INT, "int", 0)                                \
    X(UINT, "uint", 0)                              \
    X(FLOAT, "float", 0)                            \
    X(BFLOAT, "bfloat16", 16)                       \
    X(FLOAT8_E3M4, "float8_e3m4", 8)                \
    X(FLOAT8_E4M3, "float8_e4m3", 8)                \
    X(FLOAT8_E4M3B11FNUZ, "float8_e4m3b11fnuz", 8)  \
    X(FLOAT8_E4M3FN, "float8_e4m3fn", 8)            \
    X(FLOAT8_E4M3FNUZ, "float8_e4m3fnuz", 8)        \
    X(FLOAT8_E5M2, "float8_e5m2", 8)                \
    X(FLOAT8_E5M2FNUZ, "float8_e5m2fnuz", 8)        \
    X(FLOAT8_E8M0FNU, "float8_e8m0fnu", 8)          \
    X(FLOAT6_E2M3FN, "float6_e2m3fn", 6)            \
    X(FLOAT6_E3M2FN, "float6_e3m2fn", 6)            \
    X(FLOAT4_E2M1FN, "float4_e2m1fn", 4)

#define TC_KIND_ID(id, spelling, bits) TC_KIND_##id,
typedef enum tc_kind { TC_KINDS(TC_KIND_ID) TC_KIND_COUNT } tc_kind;

typedef uint32_t tc_type;

/* Set in a lane count that is multiplied by the machine's vscale. */
enum { TC_SCALABLE = 0x8000 };

#define TC_TYPE(kind, bits, lanes) ((tc_type)(kind) | (tc_type)(bits) << 8 | (tc_type)(lanes) << 16)
#define TC_VOID TC_TYPE(TC_KIND_VOID, 0, 0)
#define TC_UNKNOWN TC_TYPE(TC_KIND_UNKNOWN, 0, 1)
#define TC_HANDLE TC_TYPE(TC_KIND_HANDLE, 64, 1)
#define TC_BOOL TC_TYPE(TC_KIND_BOOL, 8, 1)
#define TC_INT32 TC_TYPE(TC_KIND_INT, 32, 1)
#define TC_INT64 TC_TYPE(TC_KIND_INT, 64, 1)
#define TC_UINT32 TC_TYPE(TC_KIND_UINT, 32, 1)
#define TC_UINT64 TC_TYPE(TC_KIND_UINT, 64, 1)
#define TC_FLOAT16 TC_TYPE(TC_KIND_FLOAT, 16, 1)
#define TC_FLOAT32 TC_TYPE(TC_KIND_FLOAT, 32, 1)
#define TC_FLOAT64 TC_TYPE(TC_KIND_FLOAT, 64, 1)

static inline tc_kind tc_type_kind(tc_type type) {
    return (tc_kind)(type & 0xff);
}

static inline unsigned tc_type_bits(tc_type type) {
    return type >> 8 & 0xff;
}

static inline unsigned tc_type_lanes(tc_type type) {
    return type >> 16;
}

static inline tc_type tc_with_lanes(tc_type type, unsigned lanes) {
    return (type & 0xffff) | lanes << 16;
}

static inline bool tc_is_vector(tc_type type) {
    return tc_type_lanes(type) > 1;
}

static inline bool tc_is_bool(tc_type type) {
    return tc_type_kind(type) == TC_KIND_BOOL;
}

static inline bool tc_is_signed(tc_type type) {
    return tc_type_kind(type) == TC_KIND_INT;
}

/* Signed or unsigned, but not bool. */
static inline bool tc_is_integer(tc_type type) {
    return tc_is_signed(type) || tc_type_kind(type) == TC_KIND_UINT;
}

static inline bool tc_is_float(tc_type type) {
    return tc_type_kind(type) >= TC_KIND_FLOAT;
}

/* The scalar types whose overflow is undefined, and so the only ones that obey algebra. */
static inline bool tc_is_index_type(tc_type type) {
    return type == TC_INT32 || type == TC_INT64;
}

/* Returned by value so that a name can be used in place: `tc_type_name(type).text`. */
typedef struct tc_type_spelling {
    char text[40];
} tc_type_spelling;

tc_type_spelling tc_type_name(tc_type type);
/* Reads a name such as "int32", "float16x4" or "int8xvscalex4". False if it is not one. */
bool tc_type_parse(const char *text, size_t length, tc_type *type);

#endif
