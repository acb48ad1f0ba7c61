#include "support/shell.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/tircse-test-XXXXXX";

void shell_set_up(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("TIRCSE", TIRCSE_COMMAND, 1);
    setenv("TESTS", TESTS_DIR, 1);
    setenv("FOLDER", folder, 1);
}

void shell_tear_down(void) {
    shell_run(0, "rm -rf \"$FOLDER\"");
}

void shell_write(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", name);
}

const char *shell_run(int status, const char *script) {
    static char output[1 << 20];
    setenv("SCRIPT", script, 1);
    FILE *shell = popen("PATH=${TIRCSE%/*}:$PATH; eval \"$SCRIPT\" 2>&1 < /dev/null", "r");
    cr_assert_not_null(shell);
    output[fread(output, 1, sizeof output - 1, shell)] = '\0';
    int result = pclose(shell);
    cr_assert(WIFEXITED(result) && WEXITSTATUS(result) == status, "`%s` gave %d, not %d:\n%s",
              script, WEXITSTATUS(result), status, output);
    return output;
}

void shell_expect(int status, const char *script, const char *text) {
    const char *output = shell_run(status, script);
    cr_assert(strstr(output, text), "`%s` did not print `%s`, but:\n%s", script, text, output);
}
