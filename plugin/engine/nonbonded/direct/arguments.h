// What the evaluator adds to the pair kernels' arguments; see kernel/arguments.h.
#pragma once

#define BUILT_IN_ARGUMENTS(X)                                                                                \
    X(READ, real2, lj, payload->carried)                                                                     \
    X(TABLE, real2, lj_table, direct->potential.lj_table)                                                    \
    X(TABLE, real2, coulomb_table, direct->potential.coulomb_table)                                          \
    X(READ, real4, positions, payload->atoms->positions)                                                     \
    X(READ, float4, corrections, payload->atoms->corrections)                                                \
    X(READ, real4, parameters, payload->rows)                                                                \
    X(READ, int2, exception_atoms, direct->exception_atoms)                                                  \
    X(READ, real4, exceptions, direct->exceptions)
