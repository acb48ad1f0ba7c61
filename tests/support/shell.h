/* A fixture for tests of the command: a shell in an empty folder, with tircse on its PATH. */
#ifndef TIRCSE_TESTS_SUPPORT_SHELL_H
#define TIRCSE_TESTS_SUPPORT_SHELL_H

void shell_set_up(void);
void shell_tear_down(void);

void shell_write(const char *name, const char *text);
/* Asserts the exit status, and returns standard output and error, which last until the next call.
 * The script finds the project's tests under $TESTS. */
const char *shell_run(int status, const char *script);
/* Also asserts that the output holds this text. */
void shell_expect(int status, const char *script, const char *text);

#endif
