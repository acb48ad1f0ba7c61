#include "properties.h"

#include <stdarg.h>
#include <stdio.h>

#include "fingerprint.h"
#include "inputs.h"
#include "script/script.h"
#include "shrink.h"

enum { MOST_STEPS = 400000 };

tc_options setting_options(unsigned setting) {
    static const tc_options fixed[FIXED_SETTINGS] = {
        {.level = 2},
        {.level = 1},
        {.level = 0},
        {.level = 2, .assume_no_overflow = true},
        {.level = 2, .barriers_placed = true},
        {.level = 2, .goal = TC_GOAL_MACHINE_CODE},
        {.level = 2, .goal = TC_GOAL_MACHINE_CODE, .barriers_placed = true},
    };
    if (setting < FIXED_SETTINGS) return fixed[setting];
    unsigned turn = setting - FIXED_SETTINGS;
    uint32_t pass = 1U << turn % TC_PASS_COUNT, all = (1U << TC_PASS_COUNT) - 1;
    return (tc_options){.level = 2,
                        .barriers_placed = true,
                        .goal = turn < TC_PASS_COUNT ? TC_GOAL_WORK : TC_GOAL_MACHINE_CODE,
                        .disabled = turn < TC_PASS_COUNT ? pass : all & ~pass};
}

trial trial_of(const char *program, uint64_t seed) {
    /* A third go to the default, and a third to the fixed settings, which are the ones in use. */
    static const uint64_t choices[] = {1, FIXED_SETTINGS, SETTING_COUNT};
    unsigned setting =
        (unsigned)(seed / TC_COUNT_OF(choices) % choices[seed % TC_COUNT_OF(choices)]);
    /* Nobody could promise that a program with constants near the limits never overflows. */
    bool nears_limits = strstr(program, "214748") || strstr(program, "922337");
    if (nears_limits && setting_options(setting).assume_no_overflow) setting = 0;
    return (trial){.program = program, .setting = setting, .seed = seed};
}

/* One trial under way. */
typedef struct hearing {
    const trial *trial;
    tc_context ctx;
    tc_script *before, *optimized, *again, *reread;
    tc_text printed, reprinted;
    finding finding;
} hearing;

TC_PRINTF(3, 4)
static bool find(hearing *h, breach kind, const char *pattern, ...) {
    va_list details;
    va_start(details, pattern);
    h->finding.breach = kind;
    (void)vsnprintf(h->finding.message, sizeof h->finding.message, pattern, details);
    va_end(details);
    return false;
}

static bool has_not_failed(hearing *h, breach kind, const char *doing) {
    const tc_error *error = &h->ctx.error;
    return !tc_failed(&h->ctx) ||
           find(h, kind, "%s: line %u: %s", doing, error->place.line, error->message);
}

static tc_script *read_text(hearing *h, const char *text) {
    return tc_read_script(&h->ctx, text, strlen(text), TC_DIALECT_DETECT);
}

static bool reads(hearing *h) {
    h->before = read_text(h, h->trial->program);
    return has_not_failed(h, BREACH_UNREADABLE_INPUT, "reading");
}

static bool optimizes(hearing *h, tc_script **script, tc_text *out, tc_statistics *statistics) {
    tc_options options = setting_options(h->trial->setting);
    options.verify_each = statistics != NULL;
    *script = read_text(h, h->trial->program);
    for (uint32_t i = 0; *script && i < (*script)->functions.count; i++)
        tc_optimize((*script)->functions.items[i], &options, statistics);
    if (!has_not_failed(h, BREACH_ERROR, "optimising")) return false;
    tc_print_script(*script, TC_DIALECT_DETECT, out);
    return has_not_failed(h, BREACH_ERROR, "printing");
}

static bool printed_alike(hearing *h) {
    return strcmp(tc_text_string(&h->printed), tc_text_string(&h->reprinted)) == 0;
}

static bool is_steady(hearing *h) {
    return optimizes(h, &h->again, &h->reprinted, NULL) &&
           (printed_alike(h) || find(h, BREACH_UNSTEADY, "a second run gives other bytes"));
}

static bool round_trips(hearing *h) {
    h->reread = read_text(h, tc_text_string(&h->printed));
    if (!has_not_failed(h, BREACH_ROUND_TRIP, "reading the output")) return false;
    if (h->reread->functions.count != h->before->functions.count)
        return find(h, BREACH_ROUND_TRIP, "the output has another number of functions");
    for (uint32_t i = 0; i < h->reread->functions.count; i++)
        if (fingerprint(h->reread->functions.items[i]) !=
            fingerprint(h->optimized->functions.items[i]))
            return find(h, BREACH_ROUND_TRIP, "the output is read as another tree");
    h->reprinted.count = 0;
    tc_print_script(h->reread, TC_DIALECT_DETECT, &h->reprinted);
    return printed_alike(h) || find(h, BREACH_ROUND_TRIP, "the output is reprinted differently");
}

static tc_callable callable(const tc_script *script, uint32_t index) {
    return (tc_callable){script->functions.items[index], script->functions.items,
                         script->functions.count};
}

static bool refines(hearing *h, uint32_t index) {
    const trial *t = h->trial;
    bool may_overflow = setting_options(t->setting).assume_no_overflow;
    inputs chosen;
    choose_inputs(h->before->functions.items[index], t->seed, may_overflow, &chosen);
    /* The checker's first kinds of data are ordinary, special, and overlapping. */
    uint32_t kinds_of_data = h->before->functions.items[index]->noalias ? 2 : 3;
    tc_check_options options = {.budget = {.max_steps = MOST_STEPS},
                                .seed = t->seed,
                                .max_inputs = t->cases ? 0 : INPUT_COUNT * kinds_of_data,
                                .allow_overflow = may_overflow,
                                .cases = t->cases ? t->cases : chosen.cases,
                                .case_count = t->cases ? t->case_count : INPUT_COUNT};
    tc_comparison result = {0};
    tc_callable before = callable(h->before, index), after = callable(h->reread, index);
    tc_compare(before, after, &options, &result);
    if (result.verdict == TC_DIFFERS && options.allow_overflow) {
        /* The user has promised that regrouping overflows nothing; here that may be untrue. */
        options.allow_overflow = false;
        tc_compare(before, after, &options, &result);
        if (strstr(result.message, "overflow")) return true;
    }
    h->finding.compared += result.compared;
    h->finding.dropped += result.dropped;
    if (!has_not_failed(h, BREACH_ERROR, "checking")) return false;
    if (result.verdict == TC_NOT_RUN) find(h, BREACH_NONE, "%s", result.message);
    return result.verdict != TC_DIFFERS ||
           find(h, BREACH_MEANING, "%s, on %s", result.message, result.input);
}

finding try_properties(const trial *t, tc_text *output) {
    hearing h = {.trial = t, .printed = {.ctx = &h.ctx}, .reprinted = {.ctx = &h.ctx}};
    tc_context_init(&h.ctx, NULL);
    bool holds = reads(&h) && optimizes(&h, &h.optimized, &h.printed, &h.finding.statistics) &&
                 is_steady(&h) && round_trips(&h);
    for (uint32_t i = 0; holds && i < h.before->functions.count; i++) holds = refines(&h, i);
    if (output) tc_write_bytes(output, h.printed.items, h.printed.count);
    tc_script *scripts[] = {h.before, h.optimized, h.again, h.reread};
    for (size_t i = 0; i < TC_COUNT_OF(scripts); i++) tc_script_free(scripts[i]);
    tc_text_free(&h.printed);
    tc_text_free(&h.reprinted);
    return h.finding;
}

typedef struct pursuit {
    trial trial;
    finding (*judge)(const trial *, tc_text *);
    finding first;
} pursuit;

/* Any text is unreadable in some way, so there the complaint has to stay the same as well. */
static bool breaches_alike(void *user, const char *candidate) {
    pursuit *p = user;
    p->trial.program = candidate;
    finding found = p->judge(&p->trial, NULL);
    if (found.breach != p->first.breach) return false;
    return found.breach != BREACH_UNREADABLE_INPUT ||
           strcmp(strrchr(found.message, ':'), strrchr(p->first.message, ':')) == 0;
}

static void write_setting(tc_text *out, unsigned setting) {
    tc_options options = setting_options(setting);
    tc_write_format(out, "setting %u: level %u%s%s%s", setting, options.level,
                    options.assume_no_overflow ? ", assuming no overflow" : "",
                    options.barriers_placed ? ", barriers placed" : "",
                    options.goal == TC_GOAL_MACHINE_CODE ? ", for machine code" : "");
    if (setting < FIXED_SETTINGS) return;
    unsigned turn = setting - FIXED_SETTINGS;
    tc_write_format(out, ", %s %s", turn < TC_PASS_COUNT ? "without" : "only",
                    tc_passes[turn % TC_PASS_COUNT].name);
}

void report_breach(trial t, finding (*judge)(const trial *, tc_text *), tc_text *out) {
    tc_text program = {.ctx = out->ctx}, output = {.ctx = out->ctx};
    pursuit p = {t, judge, judge(&t, NULL)};
    tc_write(&program, t.program);
    shrink(&program, breaches_alike, &p);
    t.program = tc_text_string(&program);
    finding found = judge(&t, &output);
    tc_write_format(out, "# seed %llu, ", (unsigned long long)t.seed);
    write_setting(out, t.setting);
    tc_write_format(out, "\n# %s\n%s# It becomes:\n%s\n", found.message, t.program,
                    tc_text_string(&output));
    tc_text_free(&program);
    tc_text_free(&output);
}
