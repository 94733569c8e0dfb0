// Solves the coupled constraints ahead of an update. A block has some molecules, or a piece of one with a
// halo (see coupling/partition.h). For each of the update's calls for constraints, a thread rehearses UPDATE
// for its atom up to that call, and the block solves it. Nothing but the solutions is stored, so a halo finds
// the atoms as their own block does.
#include "step/coupled_solver.cl"
#include "step/forces.cl"
#include "step/momentum.cl"
#include "step/noise.cl"

// Blocks agree far more closely than the tolerance, unless rounding or the halo sets the limit.
#define GAP_IN_TOLERANCES 30

FUNCTION real allowed_gap(const CoupledThread *thread, mixed3 solution, bool of_shifts, real tolerance) {
    const real scale = of_shifts ? thread->shift_scale : thread->velocity_scale;
    // A velocity is rounded like those of its neighbours, which may be about 1 nm/ps.
    const real size = size_of(narrow(solution)) + (of_shifts ? scale : 1);
    return GAP_IN_TOLERANCES * (fmax(tolerance, (real)LEAST_TOLERANCE) * scale + 4 * MIXED_ROUNDING * size);
}

SIZED_KERNEL(COUPLED_BLOCK, 1)
void solve_coupled(PARAMETERS(UPDATE_ARGUMENTS), PARAMETERS(COUPLED_ARGUMENTS)) {
    READ_AHEAD_IF(flags & READS_AHEAD);
    RELEASE_NEXT_LAUNCH();
    SHARED SolverScratch scratch;
    Coupling coupling;
    const Update update = {NAMES(UPDATE_ARGUMENTS) 0, &coupling};
    const CoupledThread thread = threads[GLOBAL_ID];
    const mixed length = lengths[GLOBAL_ID];
    const real tolerance = (real)values[CONSTRAINT_TOLERANCE];
    const int turn = momentum_turns[0];
    Atom loaded = load_atom(update, thread.atom);
    const int slot = slot_of(update, thread.atom);
    coupling.owner = thread.atom >= 0 ? coupled_places[thread.atom].x : GLOBAL_ID;
    coupling.first_call = first_call;
    coupling.variable_copies = variable_copies;
    coupling.latest = coupling.start = coupling.vector = make_mixed3(0, 0, 0);
    coupling.of_shifts = false;
    load_noise_state(update, &loaded);
    draw_noise(update, &loaded);
    AWAIT_INPUTS();
    const Momentum drift = load_momentum(momentum, turn);
    if (READS_FORCES)
        loaded.force = force_on(update, &loaded, slot);
    if (flags & REMOVES_CM_MOTION)
        loaded.velocity = without_cm_motion(loaded.velocity, drift);

    int call = first_call;
    NO_UNROLL do {
        Atom atom = loaded;
        for (int variable = 0; IS_GENERATED && atom.index >= 0 && variable < variable_count; variable++)
            *variable_of(update, &atom, variable) = *stored_variable(update, &atom, variable);
        coupling.calls = 0;
        coupling.open_call = call;
        UPDATE(update, &atom);
        coupling.latest = solve_block(&scratch, &thread, length, coupling.start, coupling.vector,
                                      (real)atom.inverse_mass, coupling.of_shifts, tolerance);
        *solution_of(update, call, GLOBAL_ID) = mixed3_with(
            coupling.latest, allowed_gap(&thread, coupling.latest, coupling.of_shifts, tolerance));
    }
    while (++call < end_call)
        ;
}
