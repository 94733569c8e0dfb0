// What the exceptions add to the bonded kernel's arguments; see kernel/arguments.h.
#pragma once

#define PAIR_SOURCE_ARGUMENTS(X)                                                                             \
    X(READ, DeviceBox, box, payload->atoms->box)                                                             \
    X(READ, float4, corrections, payload->atoms->corrections)                                                \
    X(READ, real4, parameters, payload->rows)                                                                \
    X(READ, int, occupants, exceptions->occupants)                                                           \
    X(READ, real4, exceptions, exceptions->rows)                                                             \
    X(TABLE, real2, coulomb_table, exceptions->potential->coulomb_table)
