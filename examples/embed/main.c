/* Builds a tiled matrix multiply, optimises it, and prints it as a C program that tests itself:
 *
 *     ./embed > matmul.c && cc matmul.c && ./a.out */
#include <stdio.h>

#include "embed.h"

static void print_test(void) {
    printf("\nint main(void) {\n"
           "    enum { N = %d };\n"
           "    static float A[N * N], B[N * N], C[N * N];\n"
           "    for (int i = 0; i < N * N; i++) A[i] = i %% 7, B[i] = i %% 11;\n"
           "    matmul(A, B, C);\n"
           "    for (int i = 0; i < N * N; i++) {\n"
           "        for (int k = 0; k < N; k++) C[i] -= A[i / N * N + k] * B[k * N + i %% N];\n"
           "        if (C[i] != 0) return 1;\n"
           "    }\n"
           "}\n",
           SIZE);
}

int main(void) {
    tircse_context *context = tircse_context_new();
    tircse_function *matmul = build_matmul(context);
    bool printed = tircse_function_optimize(matmul, NULL) && print_c(matmul);

    const tircse_diagnostic *error = tircse_error(context);
    if (printed)
        print_test();
    else
        fprintf(stderr, "embed: %s\n", error ? error->message : "cannot print this function");
    tircse_context_free(context);
    return printed ? 0 : 1;
}
