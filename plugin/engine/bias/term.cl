// What the formula of a term may use.
#include "bias/measures.cl"

typedef struct Term {
    GLOBAL const int *sources; // these three begin with the term's own
    GLOBAL const real *parameters;
    GLOBAL real4 *gradients;
    GLOBAL const real4 *positions, *centres, *box_rows;
} Term;

FUNCTION real3 corner_of(Term term, int corner) {
    const int source = term.sources[corner];
    return xyz(source >= 0 ? term.positions[source] : term.centres[~source]);
}

FUNCTION void set_gradient(Term term, int corner, real x, real y, real z) {
    term.gradients[corner] = with_w(make_real3(x, y, z), 0);
}
