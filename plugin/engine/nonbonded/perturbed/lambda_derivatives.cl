// The chain rule of model/alchemy/lambda_derivatives.h: adds the gradient to OpenMM's derivatives, and
// clears it.
#include "kernel/sums.cl"
#include "nonbonded/perturbed/arguments.h"
#include "nonbonded/perturbed/layout.h"
#include "nonbonded/perturbed/soft_core.cl"

// A thread takes a slot of the gradient at a time, and adds to its own row of OpenMM's derivatives:
//
//     dE/d(global) += factors . gradient, for each of the slot's terms
//
// A term is three factors and its column. The first slots also get the potentials from reciprocal space.
SIZED_KERNEL(WALK_BLOCK, 1)
void export_derivatives(PARAMETERS(EXPORT_DERIVATIVES_ARGUMENTS)) {
    AWAIT_INPUTS();
    for (int slot = GLOBAL_ID; slot < slot_count && GLOBAL_ID < openmm_rows; slot += openmm_rows) {
        const real3 value = take_force(gradient, slot);
        const real first = value.x + (slot < potential_count ? potentials[slot] : 0);
        const int owner = slot < first_core ? slot : first_core + (slot - first_core) / CORE_COPIES;
        for (int index = term_starts[owner]; index < term_starts[owner + 1]; index++) {
            const real4 factors = rows[first_term + index];
            derivatives[GLOBAL_ID * columns + (int)factors.w] +=
                weighted(factors.x, first) + weighted(factors.y, value.y) + weighted(factors.z, value.z);
        }
    }
}
