// A bound on how much one conversion simulates, so that a very large scene gets fewer clips or events, and no long
// wait.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Work is counted in evaluations: one for each driver, signal, placement or recorded value at each step.
#define SB_SIMULATION_BUDGET 1e8

typedef struct sb_budget {
    double spent;
    uint32_t refusals;
} sb_budget;

// Returns false, and counts a refusal, if the work no longer fits.
static inline bool sb_budget_spend(sb_budget *budget, double work) {
    bool fits = budget->spent + work <= SB_SIMULATION_BUDGET;
    budget->spent += fits ? work : 0;
    budget->refusals += !fits;
    return fits;
}
