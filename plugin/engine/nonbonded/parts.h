// What a NonbondedForce is made of on one device.
#pragma once

#include "nonbonded/direct/exceptions.h"
#include "nonbonded/displaced/displaced.h"
#include "nonbonded/mesh/reciprocal.h"
#include "nonbonded/perturbed/perturbed.h"

typedef struct Parts {
    Particles particles;
    Direct direct;
    // On the first device alone.
    Exceptions exceptions;
    Displaced displaced;
    Reciprocal reciprocal; // under an Ewald sum
    Perturbed perturbed;   // ready once a coupling, a derivative or the energies of many states need it
} Parts;
