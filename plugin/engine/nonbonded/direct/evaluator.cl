// Lennard-Jones and Coulomb as the built-in evaluator of pairs/evaluators.cl. Its listed terms are the
// exceptions.
#include "atoms/payload.cl"
#include "nonbonded/direct/arguments.h"
#include "nonbonded/direct/exceptions.cl"
#include "nonbonded/direct/potential.cl"
#include "pairs/domains.cl"

#define WEIGHT_SCALE COULOMB_CONSTANT

typedef struct BuiltIn {
    MEMBERS(BUILT_IN_ARGUMENTS)
} BuiltIn;

typedef real2 BuiltInPayload;
typedef LjAtom BuiltInAtom;

FUNCTION Tables tables_of(BuiltIn own) {
    const Tables tables = {own.lj_table, own.coulomb_table};
    return tables;
}

FUNCTION BuiltInPayload built_in_payload(BuiltIn own, int slot) {
    return own.lj[slot];
}

FUNCTION BuiltInAtom built_in_atom(BuiltInPayload payload) {
    return lj_atom(payload);
}

FUNCTION bool built_in_is_full(BuiltInAtom atom) {
    return HAS_LJ && is_marked(atom.stored.y);
}

FUNCTION Interaction built_in_pair(BuiltIn own, real r2, real weights, bool are_full, BuiltInAtom first,
                                   BuiltInAtom second) {
    return pair_interaction(r2, weights, HAS_LJ && are_full, first, second, tables_of(own));
}

FUNCTION ListedPair listed_pair(BuiltIn own, int index, GLOBAL const DeviceBox *RESTRICT box,
                                GLOBAL const int *RESTRICT slots, GLOBAL const int *RESTRICT domains) {
    ListedPair listed = no_listed_pair();
    const int2 atoms = own.exception_atoms[index];
    const real4 exception = own.exceptions[index];
    if (!is_own_pair(atoms, domains) ||
        (!EWALD_SUM && !FULL_REACTION_FIELD && exception.x == 0 && exception.z == 0))
        return listed;
    const real3 apart = exception_vector(atoms, box, own.positions, own.corrections);
    const real4 first = own.parameters[atoms.x], second = own.parameters[atoms.y];
    listed.slots[0] = slots[atoms.x];
    listed.slots[1] = slots[atoms.y];
    const Interaction pair =
        exception_interaction(dot3(apart, apart), exception, COULOMB_CONSTANT * first.x * second.x,
                              first.w * second.w, tables_of(own));
    listed.force = times(apart, tally_pair(&listed.tally, pair, apart, /*counts=*/true));
    return listed;
}
