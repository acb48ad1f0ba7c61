/* What TVM calls: a function of PrimFuncs, for `CreatePrimFuncPass`. */
#include <stdlib.h>

#include "bridge.h"

typedef struct transform {
    layout layout;
    tircse_options options;
    object *warn; /* takes a function that is left as it is, and the reason */
    char disabled_passes[];
} transform;

static int raise_error(const char *kind, const char *message) {
    TVMFFIErrorSetRaisedFromCStr(kind, message);
    return -1;
}

static object *optimize(bridge *b, object *function, const tircse_options *options) {
    b->context = tircse_context_new();
    b->function = tircse_function_new(b->context, "main");
    read_function(b, function);
    if (has_failed(b) || !tircse_function_optimize(b->function, options)) return NULL;
    bool is_late = options->barriers_placed && options->goal == TIRCSE_GOAL_MACHINE_CODE;
    return write_function(b, function, is_late);
}

/* TVM may be able to build what tircse cannot follow, so only a lack of memory is an error. */
static int report_failure(const transform *t, const bridge *b, object *function) {
    const tircse_diagnostic *error = tircse_error(b->context);
    if (b->raised) return -1;
    if (error && error->status == TIRCSE_ERROR_MEMORY)
        return raise_error("MemoryError", error->message);
    TVMFFIAny reason = {kTVMFFIRawStr, .v_c_str = b->declined};
    if (error && !b->declined) reason.v_c_str = error->message;
    TVMFFIAny arguments[] = {any_of(function), reason}, ignored = {0};
    return TVMFFIFunctionCall(t->warn, arguments, 2, &ignored);
}

static object *borrow(const TVMFFIAny *argument) {
    if (argument->type_index == kTVMFFIObjectRValueRef) return *(object **)argument->v_ptr;
    return object_in(argument);
}

static int apply(void *self, const TVMFFIAny *arguments, int32_t count, TVMFFIAny *result) {
    const transform *t = self;
    object *function = count > 0 ? borrow(arguments) : NULL;
    if (kind_of(&t->layout, function) != NODE_FUNCTION)
        return raise_error("TypeError", "not a PrimFunc");
    bridge b = {.layout = &t->layout};
    object *optimized = optimize(&b, function, &t->options);
    int status = 0;
    if (has_failed(&b)) {
        status = report_failure(t, &b, function);
        optimized = function;
    }
    if (status == 0) {
        TVMFFIObjectIncRef(optimized);
        *result = any_of(optimized);
    }
    bridge_free(&b);
    return status;
}

static void free_transform(void *self) {
    transform *t = self;
    layout_free(&t->layout);
    TVMFFIObjectDecRef(t->warn);
    free(t);
}

/* make_transform(options: a pointer to tircse_options, warn: a function) */
TVM_FFI_DLL_EXPORT int __tvm_ffi_make_transform( // NOLINT: tvm-ffi fixes the form of the name
    void *self, const TVMFFIAny *arguments, int32_t count, TVMFFIAny *result) {
    (void)self;
    if (count != 2 || arguments[0].type_index != kTVMFFIOpaquePtr ||
        arguments[1].type_index != kTVMFFIFunction)
        return raise_error("TypeError", "make_transform takes options and a function");
    const tircse_options *options = arguments[0].v_ptr;
    size_t size = strlen(options->disabled_passes) + 1;
    transform *t = calloc(1, sizeof *t + size);
    if (!t) return raise_error("MemoryError", "out of memory");
    memcpy(&t->options, options, options->size); /* the package may lack newer fields */
    t->options.disabled_passes = memcpy(t->disabled_passes, options->disabled_passes, size);
    t->warn = arguments[1].v_obj;
    TVMFFIObjectIncRef(t->warn);
    void *function = NULL;
    if (!layout_init(&t->layout) ||
        TVMFFIFunctionCreate(t, apply, free_transform, &function) != 0) {
        free_transform(t);
        return -1;
    }
    *result = any_of(function);
    return 0;
}
