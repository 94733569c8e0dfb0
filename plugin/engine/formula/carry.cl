// Works out the values that each particle brings to its pairs, in sorted order. A block takes ATOM_BLOCK
// slots, and a thread one of them.
#include "atoms/layout.h"
#include "formula/arguments.h"
#include "formula/particle.cl"

SIZED_KERNEL(ATOM_BLOCK, 4)
void carry_values(PARAMETERS(CARRY_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int slot = GLOBAL_ID;
    if (state[STATE_NOT_FINITE] || slot >= (int)state[STATE_CLUSTERS] * CLUSTER_SIZE)
        return;
    const int atom = slot_atoms[slot];
    Particle particle = particle_at(rows, max(atom, 0), globals, tables);
    if (atom < 0)
        particle.values[VALUE_COUNT] = 0;
    _Pragma("unroll") for (int i = 0; i < VALUE_ROWS; i++) {
        const real *row = particle.values + 4 * i;
        values[(size_t)slot * VALUE_ROWS + i] = MAKE(real4, row[0], row[1], row[2], row[3]);
    }
}
