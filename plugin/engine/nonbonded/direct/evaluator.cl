// Lennard-Jones and Coulomb as the built-in evaluator of pairs/evaluators.cl.
#include "atoms/payload.cl"
#include "nonbonded/direct/arguments.h"
#include "nonbonded/direct/potential.cl"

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
    return HAS_LJ && is_marked(atom.depth);
}

FUNCTION Interaction built_in_pair(BuiltIn own, real r2, real weights, bool are_full, BuiltInAtom first,
                                   BuiltInAtom second) {
    return pair_interaction(r2, weights, HAS_LJ && are_full, first, second, tables_of(own));
}
