/* A whole program: its features, its parameters, and its body. */
#include "generate.h"

#include "generator.h"

static void choose_style(generator *g) {
    static const int factors[] = {2, 3, 4, 4, 5, 6, 8, 16};
    g->features = (unsigned)roll(&g->dice) % USE_THREADS;
    if (chance(&g->dice, 40)) g->features &= (unsigned)roll(&g->dice);
    if (chance(&g->dice, 15)) g->features |= USE_THREADS;
    g->index = chance(&g->dice, uses(g, USE_THREADS) ? 60 : 25) ? I64 : I32;
    g->favorites[0] = PICK(&g->dice, factors);
    g->favorites[1] = PICK(&g->dice, factors);
    g->statements_left = between(&g->dice, 3, 14);
}

static void write_buffer(generator *g, const char *name, type t, int size) {
    line(g, "%s: T.Buffer((%d,), \"%s\"),", name, size, types[t].name);
}

static void write_input(generator *g, const char *name, type t) {
    write_buffer(g, name, t, 16);
    add_buffer(g, name, t, 16);
}

/* One to a line, so that the shrinker can drop them. inputs.h gives the names their values. */
static void write_parameters(generator *g) {
    int outputs = OUTPUT_SLOTS * (uses(g, USE_THREADS) ? THREADS * THREAD_BLOCKS : 1);
    write_input(g, "A", I32);
    if (uses(g, USE_FLOATS)) write_input(g, "F", F32);
    write_input(g, "B", g->index);
    write_buffer(g, "O", I32, outputs);
    write_buffer(g, "W", I64, outputs);
    if (uses(g, USE_FLOATS)) write_buffer(g, "R", F32, outputs);
    if (uses(g, USE_SHAPES)) line(g, "matrix: T.handle,");
    for (const char *name = "nmabdpqrf"; *name; name++)
        line(g, "%c: T.%s,", *name, types[g->index].name);
    if (uses(g, USE_FLOATS)) line(g, "x: T.float32,");
    if (uses(g, USE_FLOATS)) line(g, "y: T.float32,");
    declare(g, "n", g->index, (range){0, 5});
    declare(g, "m", g->index, (range){0, 5});
    declare(g, "a", g->index, (range){-20, 20});
    declare(g, "b", g->index, (range){-20, 20});
}

static void write_heading(generator *g) {
    line(g, "@T.prim_func(s_tir=True%s)", uses(g, USE_LETS) ? ", check_well_formed=False" : "");
    line(g, "def main(");
    g->indent++;
    write_parameters(g);
    tc_write(g->out, "):\n");
    /* Threads would race through parameters that overlap. */
    if (uses(g, USE_THREADS) || chance(&g->dice, 60))
        line(g, "T.func_attr({\"tirx.noalias\": True%s})",
             chance(&g->dice, 60) ? ", \"tircse.barriers_placed\": True" : "");
    if (uses(g, USE_SHAPES)) line(g, "D = T.match_buffer(matrix, (n, m), \"int32\")");
    if (uses(g, USE_LETS)) line(g, "e32 = T.int32()");
    if (uses(g, USE_LETS)) line(g, "e64 = T.int64()");
}

void generate_program(uint64_t seed, tc_text *out) {
    generator g = {.ctx = out->ctx, .out = out, .dice = {.seed = seed}, .here = {.slice = ""}};
    choose_style(&g);
    write_heading(&g);
    enter_scope(&g, 0);
    while (g.statements_left > 0) {
        if (uses(&g, USE_THREADS) && chance(&g.dice, 80))
            write_kernel(&g);
        else
            some_statements(&g, 1);
    }
    TC_RELEASE(g.ctx, &g.variables);
    TC_RELEASE(g.ctx, &g.seen);
    TC_RELEASE(g.ctx, &g.buffers);
    TC_RELEASE(g.ctx, &g.hazards);
    while (g.blocks.count > 0) tc_free(g.ctx, TC_POP(&g.blocks));
    TC_RELEASE(g.ctx, &g.blocks);
}
