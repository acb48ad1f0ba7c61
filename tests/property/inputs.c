#include "inputs.h"

#include "random.h"

enum { LAWFUL_INPUTS = 6 };

static int64_t any_value(dice *d, int64_t largest) {
    int offset = between(d, 0, chance(d, 60) ? 2 : 17);
    switch (below(d, 5)) {
    case 0: return largest - offset;
    case 1: return -largest - 1 + offset;
    case 2: return (int64_t)(roll(d) % (uint64_t)largest) / (offset % 2 ? 1 : -1);
    default: return between(d, -offset, offset);
    }
}

static int64_t lawful_value(dice *d, char name, int64_t largest) {
    switch (name) {
    case 'n':
    case 'm': return between(d, 0, 5);
    case 'd': return between(d, 1, 9);
    case 'p':
    case 'q': return largest - between(d, 200, 300);
    case 'r': return -largest + between(d, 200, 299);
    case 'f': return any_value(d, largest);
    default: return chance(d, 60) ? between(d, -2, 8) : between(d, -20, 20);
    }
}

static int64_t some_value(dice *d, char name, tc_type type, bool is_lawful) {
    int64_t largest = type == TC_INT64 ? INT64_MAX : INT32_MAX;
    if (is_lawful || chance(d, 60)) return lawful_value(d, name, largest);
    return name == 'n' || name == 'm' ? between(d, -2, 9) : any_value(d, largest);
}

void choose_inputs(const tc_function *function, uint64_t seed, bool only_small, inputs *chosen) {
    const tc_ir *ir = &function->ir;
    for (uint32_t i = 0; i < INPUT_COUNT; i++) {
        uint32_t count = 0;
        for (uint32_t p = 0; p < function->parameters.count && count < MOST_SCALARS; p++) {
            tc_expr parameter = function->parameters.items[p];
            tc_type type = tc_type_of(ir, parameter);
            if (tc_buffer_of(ir, parameter) || !tc_is_index_type(type)) continue;
            const char *name = tc_name_of(ir, parameter);
            dice d = {.seed = tc_mix(seed, tc_pair(i, (unsigned char)name[0]))};
            int64_t *value = &chosen->values[i][count];
            char rule = only_small && strchr("pqrf", name[0]) ? 'a' : name[0];
            *value = some_value(&d, rule, type, only_small || i < LAWFUL_INPUTS);
            chosen->givens[i][count++] =
                (tc_given){.name = name, .type = TC_INT64, .data = value, .count = 1};
        }
        chosen->cases[i] = (tc_case){chosen->givens[i], count};
    }
}
