// Calls the generated code, which comes before this file in a program.
#include "formula/layout.h"
#include "pairs/term.cl"

#define PARAMETER_ROWS ROWS_FOR(PARAMETER_COUNT)
#define VALUE_ROWS ROWS_FOR(VALUE_COUNT)

typedef struct Particle {
    real values[4 * VALUE_ROWS];
} Particle;

FUNCTION void load_rows(GLOBAL const real4 *RESTRICT rows, int count, real *numbers) {
    _Pragma("unroll") for (int i = 0; i < count; i++) {
        const real4 row = rows[i];
        numbers[4 * i] = row.x;
        numbers[4 * i + 1] = row.y;
        numbers[4 * i + 2] = row.z;
        numbers[4 * i + 3] = row.w;
    }
}

FUNCTION Particle particle_at(GLOBAL const real4 *RESTRICT rows, int atom,
                              GLOBAL const real4 *RESTRICT globals, TABLE(real) tables) {
    real parameters[4 * PARAMETER_ROWS];
    load_rows(rows + (size_t)atom * PARAMETER_ROWS, PARAMETER_ROWS, parameters);
    Particle particle = {{0}};
    custom_particle(parameters, (GLOBAL const real *)globals, tables, particle.values);
    particle.values[VALUE_COUNT] = parameters[PARAMETER_COUNT];
    return particle;
}

FUNCTION bool has_flag(Particle particle, int flag) {
    return ((int)particle.values[VALUE_COUNT] & flag) != 0;
}

// The pass may reach further than the force's own cutoff.
FUNCTION void add_custom_pair(real r2, Particle first, Particle second, GLOBAL const real4 *RESTRICT globals,
                              TABLE(real) tables, Interaction *pair) {
    const CustomTerm own =
        custom_pair(r2, inverse_root(r2), first.values, second.values, (GLOBAL const real *)globals, tables);
    const bool counts = OWN_CUTOFF_SQUARED >= CUTOFF_SQUARED || r2 < OWN_CUTOFF_SQUARED;
    pair->total = plus_term(pair->total, term(counts ? own.energy : 0, counts ? own.force : 0), 1);
    pair->lj_energy += counts ? own.energy : 0;
#if TALLIED_DERIVATIVES
    UNROLL for (int i = 0; i < TALLIED_DERIVATIVES; i++) {
        pair->derivatives[i] = counts ? own.derivatives[i] : 0;
    }
#endif
}
