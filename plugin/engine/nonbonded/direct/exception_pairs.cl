// The exceptions as the source of the bonded kernel's pairs; see bonded/listed_pairs.h.
#include "nonbonded/direct/exception_arguments.h"
#include "nonbonded/direct/exceptions.cl"
#include "nonbonded/direct/potential.cl"

typedef struct PairSource {
    MEMBERS(PAIR_SOURCE_ARGUMENTS)
} PairSource;

typedef struct ListedAtom {
    SplitPosition position;
    real charge, root_c6;
} ListedAtom;

FUNCTION ListedAtom listed_atom(PairSource source, GLOBAL const real4 *positions, int atom) {
    const ListedAtom listed = {split_position(positions, source.corrections, atom), source.parameters[atom].x,
                               source.parameters[atom].w};
    return listed;
}

FUNCTION real4 listed_term(PairSource source, int entry) {
    return source.exceptions[source.occupants[entry]];
}

FUNCTION real3 compute_listed_pair(PairSource source, ListedAtom first, ListedAtom second, real4 exception,
                                   Tally *tally) {
    if (!EWALD_SUM && !FULL_REACTION_FIELD && exception.x == 0 && exception.z == 0)
        return make_real3(0, 0, 0);
    const real3 apart = exception_vector(source.box, first.position, second.position);
    const Tables tables = {0, source.coulomb_table};
    const Interaction pair =
        exception_interaction(dot3(apart, apart), exception, COULOMB_CONSTANT * first.charge * second.charge,
                              first.root_c6 * second.root_c6, tables);
    return times(apart, tally_pair(tally, pair, apart, /*counts=*/true));
}
