/* Writing TVM's IR: what the files that do it share. */
#ifndef TIRCSE_BRIDGE_WRITER_H
#define TIRCSE_BRIDGE_WRITER_H

#include "bridge.h"

typedef struct writer {
    bridge *bridge;
    const layout *layout;
    tircse_function *function;
    object *span;           /* of the statement being written; new nodes get it */
    uint32_t epoch, epochs; /* the body of each let expression has an epoch of its own */
    uint32_t launches;      /* around the statement being written */
    bool shows_alignment;
} writer;

object *write_expr(writer *w, tircse_expr e);
/* An array of the operands of `e` from `first` up to `end`. */
object *write_operands(writer *w, tircse_expr e, size_t first, size_t end);
/* The variable that a statement binds. `value` is that of a let, or else zero. */
object *write_binding(writer *w, tircse_expr variable, tircse_expr value);

/* A load's index, with the alignment of its base in plain sight if it is a ramp. */
tircse_expr show_alignment(bridge *b, tircse_expr index);

#endif
