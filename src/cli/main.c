/* The command: it finds the subcommand, and sets up the process for it. */
#include <signal.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/cli.h"

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command;

static const command commands[] = {
    {"opt", cli_opt, "optimise TVMScript files"},
    {"run", cli_run, "interpret a function and count its work"},
    {"check", cli_check, "test that one program does what another does"},
    {"emit-c", cli_emit_c, "translate functions to C11"},
    {"analyze", cli_analyze, "show where the work goes, and what would remove it"},
    {"simplify", cli_simplify, "print the normal form of terms"},
    {"rules", cli_rules, "prove or refute rewrite rules, or list the built-in ones"},
    {0},
};

static void describe(FILE *out) {
    fputs("Usage: tircse COMMAND [options]\n\n"
          "Removes repeated and loop-invariant work from TIR loop nests.\n\n"
          "Commands:\n",
          out);
    for (const command *c = commands; c->name; c++)
        fprintf(out, "  %-10s%s\n", c->name, c->summary);
    fputs("\nOptions:\n"
          "  -h, --help  show this help; 'tircse COMMAND --help' has the command's own\n"
          "  --version   show the version\n\n"
          "Examples:\n"
          "  tircse opt kernel.py -o fast.py --verify\n"
          "  tircse analyze kernel.py\n"
          "  tircse simplify '(x * 4 + y) // 4 if 0 <= y and y < 4' --assume-no-overflow\n\n"
          "Exit status: 0 for success, 1 for a finding, 2 for bad input or usage.\n",
          out);
}

static int run_command(int argc, char **argv) {
    for (const command *c = commands; c->name; c++)
        if (strcmp(c->name, argv[0]) == 0) return c->run(argc, argv);
    return cli_usage_error(NULL, "unknown %s '%s'", argv[0][0] == '-' ? "option" : "command",
                           argv[0]);
}

static int dispatch(int argc, char **argv) {
    const char *first = argc > 1 ? argv[1] : NULL;
    if (!first) {
        describe(stderr);
        return CLI_BAD_INPUT;
    }
    bool help = strcmp(first, "help") == 0;
    if (help && argc > 2) return run_command(2, (char *[]){argv[2], (char[]){"--help"}, NULL});
    if (help || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        describe(stdout);
    else if (strcmp(first, "--version") == 0)
        printf("tircse %s\n", tircse_version());
    else
        return run_command(argc - 1, argv + 1);
    return CLI_OK;
}

/* By default glibc gives memory back after each file, and the next one faults it in again. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
#endif
}

int main(int argc, char **argv) {
    keep_freed_memory();
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error that we can clean up after */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    return cli_flush(dispatch(argc, argv));
}
