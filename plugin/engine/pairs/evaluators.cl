// Makes one evaluator, for the traversal, of those that come before this file in the program.
//
// An atom is "full" or "light". Between two that are not both full, only the weights in their sorted
// positions may interact, and the traversal runs cheaper rounds for those. An evaluator of either kind
// defines, with BuiltIn or Generated in place of Own:
//
//     OWN_ARGUMENTS             its list of arguments, and
//     Own                       a struct of them
//     OwnPayload own_payload(Own, int slot)          what is loaded for an atom, well before it is used
//     OwnAtom own_atom(OwnPayload)                   what is worked out from that, once for eight pairs
//     bool own_is_full(OwnAtom)
//
// A built-in evaluator also has WEIGHT_SCALE, LEAST_R2, and
//
//     Interaction built_in_pair(BuiltIn, r2, weights, bool is_full, BuiltInAtom, BuiltInAtom)
//
// and a generated one
//
//     void add_generated_pair(Generated, r2, GeneratedAtom, GeneratedAtom, Interaction *)
#include "pairs/term.cl"

#if HAS_BUILT_IN
#define IF_BUILT_IN(...) __VA_ARGS__
#else
#define IF_BUILT_IN(...)
#define WEIGHT_SCALE 0
#define LEAST_R2 0
#endif

#if HAS_GENERATED
#define IF_GENERATED(...) __VA_ARGS__
#else
#define IF_GENERATED(...)
#endif

// clang-format off
#define EVALUATOR_PARAMETERS                                                                                 \
    IF_BUILT_IN(BUILT_IN_ARGUMENTS(AS_PARAMETER)) IF_GENERATED(GENERATED_ARGUMENTS(AS_PARAMETER))
#define EVALUATOR_NAMES                                                                                      \
    {IF_BUILT_IN({NAMES(BUILT_IN_ARGUMENTS)},) IF_GENERATED({NAMES(GENERATED_ARGUMENTS)})}
// clang-format on

typedef struct Evaluator {
    IF_BUILT_IN(BuiltIn built_in;)
    IF_GENERATED(Generated generated;)
} Evaluator;

typedef struct Payload {
    IF_BUILT_IN(BuiltInPayload built_in;)
    IF_GENERATED(GeneratedPayload generated;)
} Payload;

typedef struct PreparedAtom {
    IF_BUILT_IN(BuiltInAtom built_in;)
    IF_GENERATED(GeneratedAtom generated;)
} PreparedAtom;

FUNCTION Payload payload_at(Evaluator evaluator, int slot) {
    Payload payload;
    IF_BUILT_IN(payload.built_in = built_in_payload(evaluator.built_in, slot);)
    IF_GENERATED(payload.generated = generated_payload(evaluator.generated, slot);)
    return payload;
}

FUNCTION PreparedAtom prepare_atom(Payload payload) {
    PreparedAtom atom;
    IF_BUILT_IN(atom.built_in = built_in_atom(payload.built_in);)
    IF_GENERATED(atom.generated = generated_atom(payload.generated);)
    return atom;
}

// For any evaluator, even one that this evaluation leaves out, since they share the list.
FUNCTION bool is_full(PreparedAtom atom) {
    bool result = false;
    IF_BUILT_IN(result |= built_in_is_full(atom.built_in);)
    IF_GENERATED(result |= generated_is_full(atom.generated);)
    return result;
}

FUNCTION Interaction evaluate_pair(Evaluator evaluator, real r2, real weights, bool are_full,
                                   PreparedAtom first, PreparedAtom second) {
#if EVALUATES_BUILT_IN
    Interaction pair =
        built_in_pair(evaluator.built_in, r2, weights, are_full, first.built_in, second.built_in);
#else
    Interaction pair = {{0, 0}, 0};
#endif
#if EVALUATES_GENERATED
    if (are_full)
        add_generated_pair(evaluator.generated, r2, first.generated, second.generated, &pair);
#endif
    return pair;
}
