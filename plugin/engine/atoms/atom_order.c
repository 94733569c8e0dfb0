#include "atoms/atom_order.h"

#include "base/memory.h"

#include <stdlib.h>

Status atom_order_initialize(AtomOrder *order, int count) {
    order->count = count;
    TRY(ALLOCATE(order->places, count));
    for (int particle = 0; particle < count; particle++)
        order->places[particle] = particle;
    return STATUS_OK;
}

void atom_order_release(AtomOrder *order) {
    free(order->places);
    *order = (AtomOrder){0};
}

void atom_order_set(AtomOrder *order, const int *particles) {
    for (int atom = 0; atom < order->count; atom++)
        order->places[particles[atom]] = atom;
    order->version++;
}
