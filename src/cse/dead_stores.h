/* Removing stores whose value nothing can see. */
#ifndef TIRCSE_CSE_DEAD_STORES_H
#define TIRCSE_CSE_DEAD_STORES_H

#include "cse/run.h"
#include "flow/accesses.h"

void tc_remove_dead_stores(const tc_pipeline *run, tc_memory *memory);

#endif
