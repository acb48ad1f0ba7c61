/* Messages in the form that editors know: the place, the line, and a caret under the column. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

/* A long line is cut to this many characters on each side of the caret. */
enum { MARGIN = 80 };

/* Reads a source one character at a time, in the encoding that its byte-order mark gives. */
typedef struct cursor {
    const unsigned char *at, *end;
    size_t unit, low_byte;
} cursor;

static cursor start_of(const cli_source *source) {
    const unsigned char *bytes = (const unsigned char *)source->bytes;
    const unsigned char *end = bytes + source->length;
    if (strncmp(source->bytes, "\xef\xbb\xbf", 3) == 0) return (cursor){bytes + 3, end, 1, 0};
    if (strncmp(source->bytes, "\xff\xfe", 2) == 0) return (cursor){bytes + 2, end, 2, 0};
    if (strncmp(source->bytes, "\xfe\xff", 2) == 0) return (cursor){bytes + 2, end, 2, 1};
    return (cursor){bytes, end, 1, 0};
}

/* The next byte or UTF-16 unit. The end of the text reads as a line break. */
static unsigned peek(const cursor *c) {
    if ((size_t)(c->end - c->at) < c->unit) return '\n';
    return c->unit == 1 ? c->at[0] : (unsigned)(c->at[c->low_byte] | c->at[1 - c->low_byte] << 8);
}

static bool at_line_end(const cursor *c) {
    return peek(c) == '\n' || peek(c) == '\r';
}

static bool skip_line(cursor *c) {
    while (!at_line_end(c)) c->at += c->unit;
    if ((size_t)(c->end - c->at) < c->unit) return false;
    bool carriage_return = peek(c) == '\r';
    c->at += c->unit;
    if (carriage_return && (size_t)(c->end - c->at) >= c->unit && peek(c) == '\n') c->at += c->unit;
    return true;
}

/* Steps over a character, and shows it if there is an `out`. No control reaches the terminal. */
static void take_character(cursor *c, FILE *out) {
    const unsigned char *first = c->at;
    unsigned lead = peek(c);
    c->at += c->unit;
    while (c->unit == 1 ? (peek(c) & 0xc0) == 0x80 : (peek(c) & 0xfc00) == 0xdc00) c->at += c->unit;
    if (!out) return;
    size_t length = (size_t)(c->at - first);
    size_t expected = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (c->unit == 1 && length == expected && (lead != 0xc2 || first[1] >= 0xa0))
        fwrite(first, 1, length, out);
    else
        fputc(lead == '\t' ? ' ' : lead >= ' ' && lead < 0x7f ? (int)lead : '?', out);
}

/* A column counts bytes of UTF-8, whatever the file's encoding. */
static uint32_t characters_before(cursor c, uint32_t column) {
    uint32_t characters = 0;
    for (size_t bytes = 1; bytes < column && !at_line_end(&c); characters++) {
        const unsigned char *first = c.at;
        unsigned lead = peek(&c);
        take_character(&c, NULL);
        size_t length = (size_t)(c.at - first);
        bytes += c.unit == 1 || length > 2 ? length : lead < 0x80 ? 1 : lead < 0x800 ? 2 : 3;
    }
    return characters;
}

static void show_line(const cli_source *source, uint32_t line, uint32_t column, FILE *out) {
    cursor c = start_of(source);
    for (uint32_t i = 1; i < line; i++)
        if (!skip_line(&c)) return;
    uint32_t before = characters_before(c, column);
    uint32_t hidden = before > MARGIN ? before - MARGIN : 0;
    int indent = fprintf(out, "%5u", line);
    fputs(hidden ? " | ..." : " | ", out);
    for (uint32_t i = 0; i < before + MARGIN && !at_line_end(&c); i++)
        take_character(&c, i < hidden ? NULL : out);
    fprintf(out, "%s\n%*s | %*s^\n", at_line_end(&c) ? "" : "...", indent, "",
            (int)(before - hidden) + (hidden ? 3 : 0), "");
}

/* A message may quote the input. */
static void show_text(const char *text, FILE *out) {
    const unsigned char *bytes = (const unsigned char *)text;
    for (cursor c = {bytes, bytes + strlen(text), 1, 0}; c.at < c.end;) take_character(&c, out);
}

void cli_diagnose(const cli_source *source, const char *severity,
                  const tircse_diagnostic *diagnostic) {
    FILE *out = cli_messages(source);
    bool has_place = source && diagnostic->line;
    show_text(source ? source->name : "tircse", out);
    if (has_place) fprintf(out, ":%u:%u", diagnostic->line, diagnostic->column);
    fprintf(out, ": %s: ", severity);
    show_text(diagnostic->message, out);
    fputc('\n', out);
    if (has_place && source->bytes) show_line(source, diagnostic->line, diagnostic->column, out);
}

CLI_PRINTF(2, 0)
static void report(const cli_source *source, const char *format, va_list details) {
    char message[2048];
    vsnprintf(message, sizeof message, format, details);
    cli_diagnose(source, "error", &(tircse_diagnostic){.message = message});
}

int cli_error(const cli_source *source, const char *format, ...) {
    va_list details;
    va_start(details, format);
    report(source, format, details);
    va_end(details);
    return CLI_BAD_INPUT;
}

int cli_usage_error(const char *command, const char *format, ...) {
    va_list details;
    va_start(details, format);
    report(NULL, format, details);
    va_end(details);
    fprintf(stderr, "Try 'tircse %s%s--help'.\n", command ? command : "", command ? " " : "");
    return CLI_BAD_INPUT;
}

int cli_context_error(const cli_source *source, tircse_context *context) {
    const tircse_diagnostic *error = tircse_error(context);
    if (error) cli_diagnose(source, "error", error);
    tircse_clear_error(context);
    return CLI_BAD_INPUT;
}

void *cli_need_memory(void *block) {
    if (!block) exit(cli_error(NULL, "out of memory"));
    return block;
}
