#include "step/fusion.h"

#include <stddef.h>

static const char *obstacle_to(const FusionFacts *facts) {
    if (facts->foreign_force)
        return " launches work of its own";
    if (facts->has_stock_pairs)
        return "a pair force stays with OpenMM";
    if (facts->has_two_runtimes)
        return "only some of the pair forces are periodic";
    if (facts->is_deterministic)
        return "DeterministicForces is set";
    // OpenMM's kernel reads the forces from OpenMM's buffer, also those that the step before has left.
    return facts->has_stock_integrator ? "OpenMM runs another part of the CompoundIntegrator" : NULL;
}

Fusion fusion_decide(const FusionFacts *facts) {
    const bool knows_all_forces = !facts->foreign_force && !facts->has_stock_pairs;
    const bool knows_all_work = knows_all_forces && !facts->has_two_runtimes;
    const char *obstacle = obstacle_to(facts);
    return (Fusion){
        .knows_all_work = knows_all_work,
        .fuses_energy = knows_all_work && !facts->is_deterministic && !facts->has_derivatives,
        .fuses_forces = !obstacle,
        .queues_steps = !obstacle && !facts->others_change_velocities,
        .owns_velocities = !facts->has_stock_integrator && !facts->others_change_velocities,
        // Whoever else draws from OpenMM's buffer would overwrite the state that ours leaves there.
        .draws_own_noise = !facts->wants_stock_noise && !facts->has_several_integrators &&
                           !facts->others_change_velocities &&
                           !(facts->has_collisions && facts->has_stock_integrator),
        // Code that we don't know may not be safe in threads, and DeterministicForces wants the draws in
        // order.
        .allows_threads = knows_all_forces && !facts->has_stock_integrator && !facts->is_deterministic,
        .subject = facts->foreign_force ? facts->foreign_force : "",
        .obstacle = obstacle ? obstacle : "",
    };
}
