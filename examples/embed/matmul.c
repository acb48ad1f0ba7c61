/* The front end. It writes each index out in full, and checks no result: errors are sticky. */
#include "embed.h"

static tircse_expr constant(tircse_function *f, int value) {
    return tircse_int(f, TIRCSE_INT32, value);
}

/* a * scale + b */
static tircse_expr combine(tircse_function *f, tircse_expr a, int scale, tircse_expr b) {
    return tircse_binary(f, TIRCSE_OP_ADD, tircse_binary(f, TIRCSE_OP_MUL, a, constant(f, scale)),
                         b);
}

static tircse_expr add_matrix(tircse_function *f, const char *name) {
    tircse_expr length = constant(f, SIZE * SIZE);
    tircse_buffer_info info = {
        .size = sizeof info, .element = TIRCSE_FLOAT32, .rank = 1, .shape = &length};
    tircse_expr matrix = tircse_buffer(f, name, &info);
    tircse_add_parameter(f, matrix);
    return matrix;
}

static tircse_expr begin_loop(tircse_function *f, const char *name, int extent, uint64_t id) {
    tircse_expr counter = tircse_variable(f, name, TIRCSE_INT32);
    tircse_stmt *loop =
        tircse_begin_for(f, TIRCSE_LOOP_SERIAL, counter, constant(f, 0), constant(f, extent));
    tircse_stmt_set_host_id(f, loop, id);
    return counter;
}

static tircse_expr load(tircse_function *f, tircse_expr matrix, tircse_expr row,
                        tircse_expr column) {
    tircse_expr index = combine(f, row, SIZE, column);
    return tircse_load(f, matrix, &index, 1);
}

tircse_function *build_matmul(tircse_context *context) {
    tircse_function *f = tircse_function_new(context, "matmul");
    tircse_expr a = add_matrix(f, "A");
    tircse_expr b = add_matrix(f, "B");
    tircse_expr c = add_matrix(f, "C");
    tircse_function_set_flags(f, TIRCSE_NOALIAS);

    tircse_expr i_tile = begin_loop(f, "i_tile", SIZE / TILE, 0);
    tircse_expr j_tile = begin_loop(f, "j_tile", SIZE / TILE, 0);
    tircse_expr k = begin_loop(f, "k", SIZE, 0);
    tircse_expr i = combine(f, i_tile, TILE, begin_loop(f, "i", TILE, 0));
    tircse_expr j = combine(f, j_tile, TILE, begin_loop(f, "j", TILE, INNERMOST_LOOP));

    tircse_expr product = tircse_binary(f, TIRCSE_OP_MUL, load(f, a, i, k), load(f, b, k, j));
    tircse_expr target = combine(f, i, SIZE, j);
    tircse_add_store(f, c, &target, 1, tircse_binary(f, TIRCSE_OP_ADD, load(f, c, i, j), product));
    for (int loop = 0; loop < 5; loop++) tircse_end(f);
    return f;
}
