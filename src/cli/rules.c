/* `tircse rules`, and the loading of rules for the other subcommands. */
#include "cli/rules.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static void show_progress(void *user, size_t done, size_t count) {
    (void)user;
    fprintf(stderr, ERASE_LINE "checking rule %zu of %zu", done + 1, count);
}

tircse_prover_options cli_prover(void) {
    return (tircse_prover_options){.size = sizeof(tircse_prover_options),
                                   .z3 = getenv("TIRCSE_Z3"),
                                   .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
}

void cli_explain_missing_z3(void) {
    fputs("tircse: warning: z3 could not be run, so most claims can only be tested.\n"
          "Install it (apt install z3, brew install z3 or pip install z3-solver), or set "
          "TIRCSE_Z3.\n",
          stderr);
}

void cli_print_counterexample(const tircse_counterexample *example) {
    for (size_t i = 0; i < example->count; i++)
        printf("%s%s = %s", i ? ", " : "    ", example->names[i], example->values[i]);
    if (example->count) putchar('\n');
    printf("    left:  %s = %s\n", example->left_term, example->left_value);
    if (example->right_value)
        printf("    right: %s = %s\n", example->right_term, example->right_value);
    else
        printf("    right: %s: %s\n", example->right_term, example->right_fault);
}

static tircse_rules *read_and_check(tircse_context *context, cli_source *source, const char *path) {
    if (!cli_read_text(source, path)) return NULL;
    tircse_prover_options prover = cli_prover();
    tircse_rules *rules = tircse_rules_parse(context, source->bytes, source->length);
    bool checked = tircse_rules_check(rules, &prover);
    if (prover.progress) fputs(ERASE_LINE, stderr);
    if (!checked) cli_context_error(source, context);
    if (checked && tircse_rules_lacked_z3(rules)) cli_explain_missing_z3();
    return checked ? rules : NULL;
}

static void warn_of_unproved(const cli_source *source, const tircse_rules *rules) {
    tircse_rule_info info = {.size = sizeof info};
    for (size_t i = 0; i < tircse_rules_count(rules); i++) {
        if (!tircse_rules_describe(rules, i, TIRCSE_WORST_TYPE, &info) || info.never_differs)
            continue;
        cli_diagnose(
            source, "warning",
            &(tircse_diagnostic){TIRCSE_OK, info.line, info.column, "this rule is only tested"});
    }
}

tircse_rules *cli_load_rules(tircse_context *context, const char *path) {
    cli_source source = {0};
    tircse_rules *rules = read_and_check(context, &source, path);
    if (rules && !tircse_rules_accept(rules, NULL)) {
        cli_context_error(&source, context);
        rules = NULL;
    }
    if (rules && !tircse_rules_lacked_z3(rules)) warn_of_unproved(&source, rules);
    cli_source_free(&source);
    return rules;
}

/* `rules check` */

/* The types that have this verdict share a line, and the first gives the counterexample. */
static void print_verdict(tircse_context *context, const tircse_rules *rules, size_t rule,
                          size_t type_count, tircse_rule_verdict verdict) {
    tircse_rule_info info = {.size = sizeof info};
    tircse_rule_info first = {0};
    bool never_differs = true;
    for (size_t i = 0; i < type_count && tircse_rules_describe(rules, rule, i, &info); i++) {
        if (info.verdict != verdict) continue;
        if (!first.name) printf("%s: %s for", info.name, tircse_rule_verdict_name(verdict));
        printf("%s %s", first.name ? "," : "", tircse_type_print(context, info.type));
        if (!first.name) first = info;
        never_differs &= info.never_differs;
    }
    if (first.name) putchar('\n');
    if (first.counterexample) cli_print_counterexample(first.counterexample);
    if (verdict == TIRCSE_RULE_OVERFLOWS && !never_differs)
        puts("    that the two sides never differ is only tested");
}

static void print_summary(const size_t *counts, size_t total) {
    printf("%zu rule%s", total, total == 1 ? "" : "s");
    const char *separator = ":";
    for (tircse_rule_verdict verdict = TIRCSE_RULE_PROVED; verdict <= TIRCSE_RULE_REFUTED;
         verdict++) {
        if (counts[verdict] == 0) continue;
        printf("%s %zu %s", separator, counts[verdict], tircse_rule_verdict_name(verdict));
        separator = ",";
    }
    putchar('\n');
}

static int report(tircse_context *context, const cli_source *source, tircse_rules *rules,
                  bool as_json) {
    size_t counts[TIRCSE_RULE_REFUTED + 1] = {0};
    size_t total = tircse_rules_count(rules);
    tircse_rule_info worst = {.size = sizeof worst};
    for (size_t i = 0; tircse_rules_warning(rules, i); i++)
        cli_diagnose(source, "warning", tircse_rules_warning(rules, i));
    for (size_t i = 0; i < total && tircse_rules_describe(rules, i, TIRCSE_WORST_TYPE, &worst);
         i++) {
        counts[worst.verdict]++;
        for (int verdict = (int)worst.verdict; verdict >= TIRCSE_RULE_PROVED && !as_json; verdict--)
            print_verdict(context, rules, i, worst.type_count, (tircse_rule_verdict)verdict);
    }
    const char *json = as_json ? tircse_rules_print_json(rules, NULL) : NULL;
    if (tircse_error(context)) return cli_context_error(source, context);
    if (json)
        fputs(json, stdout);
    else
        print_summary(counts, total);
    return counts[TIRCSE_RULE_OVERFLOWS] + counts[TIRCSE_RULE_REFUTED] ? CLI_FINDING : CLI_OK;
}

static int check(tircse_context *context, const char *path, bool as_json) {
    cli_source source = {0};
    tircse_rules *rules = read_and_check(context, &source, path);
    int status = rules ? report(context, &source, rules, as_json) : CLI_BAD_INPUT;
    cli_source_free(&source);
    return status;
}

static int list(tircse_context *context) {
    size_t length = 0;
    const char *text = tircse_builtin_rules_print(context, &length);
    if (!text) return cli_context_error(NULL, context);
    return cli_write(NULL, text, length) ? CLI_OK : CLI_BAD_INPUT;
}

static const char about[] =
    "'check' gives each rule of a file a verdict for each of its types:\n"
    "  proved     the right side may always replace the left\n"
    "  tested     no counterexample was found, and no proof\n"
    "  overflows  the right side can overflow or fault where the left does not\n"
    "  refuted    for some values the two sides differ\n"
    "It exits with 1 if any rule overflows or is refuted. Proofs need z3: on PATH,\n"
    "or named by TIRCSE_Z3. 'list' prints the built-in rules as such a file.";

static const char examples[] =
    "  echo 'fuse: x // c0 // c1 => x // (c0 * c1) if c1 > 0' | tircse rules check -\n"
    "  tircse rules check mine.rules --json\n"
    "  tircse rules list\n";

int cli_rules(int argc, char **argv) {
    bool as_json = false;
    const cli_flag flags[] = {
        {"json", 0, NULL, cli_set_true, &as_json, "check: print the findings as JSON"}, {0}};
    int first =
        cli_parse(&(cli_syntax){"rules check FILE [--json] | rules list", about, examples, flags},
                  argc, argv);
    bool checks = argc - first == 2 && strcmp(argv[first], "check") == 0;
    if (!checks && (argc - first != 1 || strcmp(argv[first], "list") != 0 || as_json))
        return cli_usage_error("rules", "expected 'check FILE' or 'list'");
    tircse_context *context = tircse_context_new();
    int status = checks ? check(context, argv[first + 1], as_json) : list(context);
    tircse_context_free(context);
    return status;
}
