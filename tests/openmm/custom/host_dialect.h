// Enough of the kernel dialect for the host's compiler to take generated pair code, in double precision.
#pragma once

#include <cmath>

#define FUNCTION static
#define LARGE_FUNCTION static
#define GLOBAL
#define REAL(literal) literal

using real = double;

struct real4 {
    real x, y, z, w;
};

struct CustomTerm {
    real energy, force, derivatives[2];
};

inline real inverse_root(real value) {
    return 1 / std::sqrt(value);
}

struct CompiledCode {
    void (*particle)(const real *parameters, const real *globals, const real *tables, real *values);
    CustomTerm (*pair)(real r2, real inverse, const real *first, const real *second, const real *globals,
                       const real *tables);
};

// For each seed of randomForce.
extern const CompiledCode compiledCode[];
