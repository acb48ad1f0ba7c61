/* Runs one kernel that TVM built, on one thread and without Python, so that callgrind can count it.
 *
 *     driver LIBRARY SYMBOL INPUT OUTPUT SECONDS
 *
 * INPUT holds a record for each argument, followed by its data if it is a tensor. OUTPUT gets the
 * tensors' data after the first call. The kernel is called until SECONDS of CPU time have passed,
 * and the shortest call's time is printed. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <tvm/ffi/c_api.h>

enum { MAX_ARGUMENTS = 64, MAX_RANK = 8, ALIGNMENT = 128 };

typedef struct record {
    TVMFFIAny scalar; /* None for a tensor */
    DLDataType dtype;
    int32_t rank;
    int64_t shape[MAX_RANK];
    size_t bytes;
} record;

typedef struct argument {
    record header;
    DLTensor tensor;
    void *initial;
} argument;

static void need(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "driver: %s\n", what);
    exit(1);
}

static void *allocate(size_t bytes) {
    void *memory = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
    need(memory != NULL, "out of memory");
    return memory;
}

/* What kernels ask of TVM's runtime */

void TVMFFIErrorSetRaisedFromCStrParts(const char *kind, const char **parts, int32_t count) {
    for (int32_t i = 0; i < count; i++) fputs(parts[i] ? parts[i] : "", stderr);
    need(0, kind);
}

static void *allocate_workspace(int device, int id, uint64_t bytes, int code, int bits) {
    (void)device, (void)id, (void)code, (void)bits;
    return allocate(bytes);
}

static int free_workspace(int device, int id, void *memory) {
    (void)device, (void)id;
    free(memory);
    return 0;
}

typedef struct thread_group {
    void *barrier;
    int32_t tasks;
} thread_group;

static int launch_serially(int (*task)(int, thread_group *, void *), void *data, int tasks) {
    (void)tasks;
    return task(0, &(thread_group){.tasks = 1}, data);
}

static void provide(void *library, const char *name, void (*function)(void)) {
    void (**slot)(void) = dlsym(library, name);
    if (slot) *slot = function;
}

static TVMFFISafeCallType load_kernel(const char *path, const char *symbol) {
    void *library = dlopen(path, RTLD_NOW);
    need(library != NULL, dlerror());
    provide(library, "__TVMBackendAllocWorkspace", (void (*)(void))allocate_workspace);
    provide(library, "__TVMBackendFreeWorkspace", (void (*)(void))free_workspace);
    provide(library, "__TVMBackendParallelLaunch", (void (*)(void))launch_serially);
    TVMFFISafeCallType kernel = (TVMFFISafeCallType)dlsym(library, symbol);
    need(kernel != NULL, dlerror());
    return kernel;
}

/* Arguments */

static TVMFFIAny read_tensor(FILE *file, argument *a) {
    record *header = &a->header;
    a->initial = allocate(header->bytes);
    need(fread(a->initial, 1, header->bytes, file) == header->bytes, "the input is cut short");
    a->tensor = (DLTensor){.data = allocate(header->bytes),
                           .device = {kDLCPU, 0},
                           .ndim = header->rank,
                           .dtype = header->dtype,
                           .shape = header->shape};
    return (TVMFFIAny){.type_index = kTVMFFIDLTensorPtr, .v_ptr = &a->tensor};
}

static int read_arguments(const char *path, argument *arguments, TVMFFIAny *values) {
    FILE *file = fopen(path, "rb");
    need(file != NULL, "cannot read the input");
    int count = 0;
    for (record header; fread(&header, sizeof header, 1, file) == 1; count++) {
        need(count < MAX_ARGUMENTS, "too many arguments");
        arguments[count].header = header;
        values[count] = header.scalar;
        if (header.scalar.type_index == kTVMFFINone)
            values[count] = read_tensor(file, &arguments[count]);
    }
    fclose(file);
    return count;
}

static void write_tensors(const char *path, const argument *arguments, int count) {
    FILE *file = fopen(path, "wb");
    need(file != NULL, "cannot write the output");
    for (const argument *a = arguments; a < arguments + count; a++)
        if (a->initial) fwrite(a->tensor.data, 1, a->header.bytes, file);
    need(fclose(file) == 0, "cannot write the output");
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double time_call(TVMFFISafeCallType kernel, const argument *arguments,
                        const TVMFFIAny *values, int count) {
    for (const argument *a = arguments; a < arguments + count; a++)
        if (a->initial) memcpy(a->tensor.data, a->initial, a->header.bytes);
    TVMFFIAny result = {0};
    double start = cpu_seconds();
    need(kernel(NULL, values, count, &result) == 0, "the kernel failed");
    return cpu_seconds() - start;
}

int main(int argc, char **argv) {
    static argument arguments[MAX_ARGUMENTS];
    TVMFFIAny values[MAX_ARGUMENTS];
    need(argc == 6, "usage: driver LIBRARY SYMBOL INPUT OUTPUT SECONDS");
    TVMFFISafeCallType kernel = load_kernel(argv[1], argv[2]);
    int count = read_arguments(argv[3], arguments, values);
    double deadline = cpu_seconds() + strtod(argv[5], NULL);
    double best = time_call(kernel, arguments, values, count);
    write_tensors(argv[4], arguments, count);
    while (cpu_seconds() < deadline) {
        double seconds = time_call(kernel, arguments, values, count);
        if (seconds < best) best = seconds;
    }
    printf("%.9f\n", best);
    return 0;
}
