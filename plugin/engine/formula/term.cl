// What the generated code needs before it; see spec.h.
#include "kernel/prelude.cl"

typedef struct CustomTerm {
    real energy, force;
    real derivatives[DERIVATIVE_COUNT + 1];
} CustomTerm;
