// How an update gets the solutions of coupled constraints, which coupled.cl has found before it. They lie in
// a row for each of its calls for constraints, with an element for each thread of that kernel. The fourth
// component says how far another block's solution may be from it.
#include "step/atom.cl"

FUNCTION GLOBAL mixed4 *solution_of(Update update, int call, int thread) {
    return update.solutions + (int64)call * update.coupled_threads + thread;
}

#if IS_REHEARSAL

// Calls before the one that is to be solved have their solutions, and what follows it does not matter.
FUNCTION mixed3 coupled_correction(Update update, const Atom *atom, mixed3 vector, bool of_shifts) {
    Coupling *coupling = update.coupling;
    const int call = coupling->calls++;
    if (call == coupling->open_call) {
        coupling->start = atom->start;
        coupling->vector = vector;
        coupling->of_shifts = of_shifts;
    }
    if (call >= coupling->open_call)
        return make_mixed3(0, 0, 0);
    if (call == coupling->open_call - 1 && call >= coupling->first_call)
        return mixed3_minus(coupling->latest, vector);
    const int thread = call < coupling->first_call ? coupling->owner : GLOBAL_ID;
    return mixed3_minus(mixed3_of(*solution_of(update, call, thread)), vector);
}

#else

FUNCTION Coupling load_coupling(Update update, int index) {
    const int2 places = index >= 0 ? update.coupled_places[index] : MAKE(int2, -1, -1);
    const Coupling coupling = {0, places.x, places.y};
    return coupling;
}

// Two blocks only disagree if a halo is too narrow, as when a chain is far straighter than its angles should
// let it be. The constraint between their atoms is then not met, so the result is NaN.
FUNCTION mixed3 coupled_correction(Update update, const Atom *atom, mixed3 vector, bool of_shifts) {
    const Coupling *coupling = update.coupling;
    const int call = update.coupling->calls++;
    if (coupling->owner < 0)
        return make_mixed3(0, 0, 0);
    if (call >= SOLVES) // its UpdateCode has counted too few
        return make_mixed3(QUIET_NAN, QUIET_NAN, QUIET_NAN);
    const mixed4 solution = *solution_of(update, call, coupling->owner);
    const mixed4 other =
        *solution_of(update, call, coupling->witness < 0 ? coupling->owner : coupling->witness);
    const real3 gap = absolute(narrow(mixed3_minus(mixed3_of(solution), mixed3_of(other))));
    return gap.x + gap.y + gap.z <= (real)solution.w ? mixed3_minus(mixed3_of(solution), vector)
                                                     : make_mixed3(QUIET_NAN, QUIET_NAN, QUIET_NAN);
}

#endif
