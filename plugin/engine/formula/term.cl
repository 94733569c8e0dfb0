// What the generated code needs before it; see spec.h.
#include "kernel/prelude.cl"

// The kernels of a list would have dozens of copies of an inlined function, and a walk of members has one.
#if HAS_MEMBERS
#define LARGE_FUNCTION FUNCTION
#else
#define LARGE_FUNCTION CALLED_FUNCTION
#endif

typedef struct CustomTerm {
    real energy, force;
    real derivatives[DERIVATIVE_COUNT + 1];
} CustomTerm;
