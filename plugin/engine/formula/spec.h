// What defines a pair force whose formula is generated kernel code.
#pragma once

// The source is in the kernel dialect, with `real`, REAL() and the rest of kernel/prelude.cl. It defines:
//
//   FUNCTION void custom_particle(const real *parameters, GLOBAL const real *globals,
//                                 GLOBAL const real *tables, real *values)
//   FUNCTION CustomTerm custom_pair(real r2, real inverse, const real *first, const real *second,
//                                   GLOBAL const real *globals, GLOBAL const real *tables)
//
// The first turns a particle's parameters into the values that the second gets for each of its two particles.
// `inverse` is 1 / r. A CustomTerm has `energy`, `force` (minus dE/dr over r) and `derivatives[i]`. The pair
// function may be called for pairs that don't count, at any distance; those results are dropped, NaN too, but
// it must never read outside its arrays. The compiler drops what an evaluation doesn't need. A long
// pair function is declared as a LARGE_FUNCTION.
typedef struct CustomSpec {
    const char *source;
    int parameter_count, value_count, global_count, derivative_count;
    const int *derivative_columns; // where each derivative is among OpenMM's
    double cutoff;                 // zero for none; the runtime says whether it is periodic
    // As a Model has them: both ways, and ascending. Molecules that OpenMM swaps have the same exclusions.
    const int *exclusion_starts, *exclusions;
    // With members, only the pairs that have at least one of them count, each once. They need no pair list,
    // and cost in proportion to the members. They run on domain 0 alone, and swapped molecules have the same
    // members.
    const int *members;
    int member_count;
} CustomSpec;
