// What two atoms contribute, and how it is added up.
#include "kernel/prelude.cl"
#include "pairs/layout.h"

// NVIDIA's compiler makes an address in one instruction only from an index of which it knows nothing.
FUNCTION uint as_index(uint index) {
#if HAS_PREDICATION
    return concealed(index);
#else
    return index;
#endif
}

// `force` is -(dE/dr) / r: the force on the second atom is that times the vector from the first to it.
typedef struct Term {
    real energy, force;
} Term;

FUNCTION Term term(real energy, real force) {
    const Term result = {energy, force};
    return result;
}

FUNCTION Term plus_term(Term a, Term b, real factor) {
    return term(b.energy * factor + a.energy, b.force * factor + a.force);
}

// The energy's part that is not Coulomb's is kept apart for an analysis.
typedef struct Interaction {
    Term total;
    real lj_energy;
#if TALLIED_DERIVATIVES
    real derivatives[TALLIED_DERIVATIVES];
#endif
} Interaction;

// A thread's sums. `lj_energy` and the virial are dropped by the compiler unless ANALYSIS is set.
typedef struct Tally {
    real energy, lj_energy;
    real3 diagonal, across; // of the virial: xx, yy, zz; then xy, yz, zx
#if TALLIED_DERIVATIVES
    real derivatives[TALLIED_DERIVATIVES];
#endif
} Tally;

FUNCTION Tally empty_tally() {
    const Tally tally = {0, 0, make_real3(0, 0, 0), make_real3(0, 0, 0)};
    return tally;
}

// Returns the force's factor, or zero if the pair doesn't count.
FUNCTION real tally_pair(Tally *tally, Interaction pair, real3 apart, bool counts) {
    const real strength = counts ? pair.total.force : 0;
    const real3 force = times(apart, strength);
    tally->energy += counts ? pair.total.energy : 0;
    tally->lj_energy += counts ? pair.lj_energy : 0;
    tally->diagonal =
        plus(tally->diagonal, make_real3(force.x * apart.x, force.y * apart.y, force.z * apart.z));
    tally->across = plus(tally->across, make_real3(force.x * apart.y, force.y * apart.z, force.z * apart.x));
#if TALLIED_DERIVATIVES
    UNROLL for (int i = 0; i < TALLIED_DERIVATIVES; i++) {
        tally->derivatives[i] += counts ? pair.derivatives[i] : 0;
    }
#endif
    return strength;
}

FUNCTION void store_tally_in_row(GLOBAL mixed *RESTRICT energies, int row, Tally tally) {
#if ANALYSIS
    const real parts[TALLY_PARTS] = {tally.energy - tally.lj_energy,
                                     tally.lj_energy,
                                     tally.diagonal.x,
                                     tally.diagonal.y,
                                     tally.diagonal.z,
                                     tally.across.x,
                                     tally.across.y,
                                     tally.across.z};
    UNROLL for (int part = 0; part < TALLY_PARTS; part++) {
        energies[(size_t)row * TALLY_PARTS + part] += parts[part];
    }
#else
    energies[row] += tally.energy;
#endif
}

FUNCTION void store_derivatives_in_row(GLOBAL mixed *RESTRICT derivatives, int row, Tally tally) {
#if TALLIED_DERIVATIVES
    UNROLL for (int i = 0; i < TALLIED_DERIVATIVES; i++) {
        derivatives[(size_t)row * TALLIED_DERIVATIVES + i] += tally.derivatives[i];
    }
#endif
}

// In the thread's own rows.
FUNCTION void store_tally(GLOBAL mixed *RESTRICT energies, Tally tally) {
    store_tally_in_row(energies, GLOBAL_ID, tally);
}

FUNCTION void store_derivatives(GLOBAL mixed *RESTRICT derivatives, Tally tally) {
    store_derivatives_in_row(derivatives, GLOBAL_ID, tally);
}
