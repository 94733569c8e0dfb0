// The exceptions as the source of the bonded kernel's pairs; see bonded/listed_pairs.h.
#include "nonbonded/direct/exception_arguments.h"
#include "nonbonded/direct/exceptions.cl"
#include "nonbonded/direct/potential.cl"

typedef struct PairSource {
    MEMBERS(PAIR_SOURCE_ARGUMENTS)
} PairSource;

FUNCTION real3 compute_listed_pair(PairSource source, GLOBAL const real4 *positions, int2 atoms, int entry,
                                   Tally *tally) {
    const real3 zero = make_real3(0, 0, 0),
                apart = exception_vector(atoms, source.box, positions, source.corrections);
    const real4 first = source.parameters[atoms.x], second = source.parameters[atoms.y];
    const real4 exception = entry < 0 ? with_w(zero, 0) : source.exceptions[source.occupants[entry]];
    if (!EWALD_SUM && !FULL_REACTION_FIELD && exception.x == 0 && exception.z == 0)
        return zero;
    const Tables tables = {0, source.coulomb_table};
    const Interaction pair = exception_interaction(
        dot3(apart, apart), exception, COULOMB_CONSTANT * first.x * second.x, first.w * second.w, tables);
    return times(apart, tally_pair(tally, pair, apart, /*counts=*/true));
}
