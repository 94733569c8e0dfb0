// The pair lists, the meshes and the update's tables are allocated at the first step. Whoever fills a device
// with simulations holds their place until then.
#pragma once

#include "runtime/runtime.h"

typedef struct Reserve Reserve;

// Their size depends on positions that nobody knows yet, so this takes a generous estimate. `volume` is that
// of the periodic box, and `meshes` is how many reciprocal sums span it.
Status reserve_create(const Runtime *runtime, double volume, int meshes, Reserve **reserve);
void reserve_destroy(Reserve *reserve);
