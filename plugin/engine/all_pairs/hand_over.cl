// Adds the forces and the energy to OpenMM's, unless an update takes the forces. A thread takes one atom, and
// some of the blocks' energies.
#include "all_pairs/arguments.h"
#include "all_pairs/solvent.cl"

SIZED_KERNEL(HAND_OVER_BLOCK, 1)
void hand_over(PARAMETERS(HAND_OVER_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int atom = GLOBAL_ID;
    if (atom < atom_count && wants_forces) {
        const real3 force = take_force(sums, atom);
        UNROLL for (int axis = 0; axis < 3; axis++) {
            const real saturated = saturated_force(component(force, axis));
            ATOMIC_ADD_64(forces + atom + axis * plane, (int64)(saturated * FIXED_POINT_SCALE));
        }
    } else if (atom < atom_count) {
        integrals[atom] = 0; // as the kernel for their forces would have done
    }
    if (GLOBAL_ID >= energy_rows)
        return;
    mixed energy = 0;
    for (int i = GLOBAL_ID; i < energy_count; i += energy_rows)
        energy += energies[i];
    // The cutoff would hide an atom that is infinitely far away.
    for (int i = GLOBAL_ID; i < atom_count; i += energy_rows)
        if (!isfinite(positions[i].x + positions[i].y + positions[i].z))
            energy = QUIET_NAN;
    openmm_energies[GLOBAL_ID] += energy;
}
