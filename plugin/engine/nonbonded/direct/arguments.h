// What the evaluator adds to the pair kernels' arguments; see kernel/arguments.h.
#pragma once

#define BUILT_IN_ARGUMENTS(X)                                                                                \
    X(SHARE, real2, lj, *carried)                                                                            \
    X(TABLE, real2, lj_table, direct->potential.lj_table)                                                    \
    X(TABLE, real2, coulomb_table, direct->potential.coulomb_table)
