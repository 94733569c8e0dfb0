// The generated code as an evaluator of pairs/evaluators.cl.
#include "formula/arguments.h"
#include "formula/particle.cl"

typedef struct Generated {
    MEMBERS(GENERATED_ARGUMENTS)
} Generated;

typedef Particle GeneratedPayload;
typedef Particle GeneratedAtom;

FUNCTION GeneratedPayload generated_payload(Generated own, int slot) {
    Particle particle;
    load_rows(own.values + (size_t)slot * VALUE_ROWS, VALUE_ROWS, particle.values);
    return particle;
}

FUNCTION GeneratedAtom generated_atom(GeneratedPayload payload) {
    return payload;
}

FUNCTION bool generated_is_full(GeneratedAtom atom) {
    return atom.values[VALUE_COUNT] != 0; // FLAG_ACTS, as a force on a list has no members
}

FUNCTION void add_generated_pair(Generated own, real r2, GeneratedAtom first, GeneratedAtom second,
                                 Interaction *pair) {
    add_custom_pair(r2, first, second, own.globals, own.tables, pair);
}
