// Gathers the force on an atom from wherever the evaluation has left it.
#include "step/sites.cl"

#define MAX_FORCE REAL(2e9) // as when the runtime hands its forces to OpenMM

FUNCTION mixed3 openmm_force(Update update, int index) {
    GLOBAL const int64 *force = update.forces + index;
    return mixed3_times(
        make_mixed3((mixed)force[0], (mixed)force[update.plane], (mixed)force[2 * update.plane]),
        1 / (mixed)FIXED_POINT_SCALE);
}

FUNCTION mixed3 summed_force(Update update, int index, int slot) {
    real3 force = update.flags & FROM_SORTED ? peek_force(update.sums, slot) : make_real3(0, 0, 0);
    if (index < update.unsorted_count)
        force = plus(force, peek_force(update.unsorted_sums, index));
    return make_mixed3(clamped(force.x, -MAX_FORCE, MAX_FORCE), clamped(force.y, -MAX_FORCE, MAX_FORCE),
                       clamped(force.z, -MAX_FORCE, MAX_FORCE));
}

FUNCTION int slot_of(Update update, int index) {
    return index >= 0 && (update.flags & (FROM_SORTED | IMPORTS_ATOMS)) ? update.slots[index] : 0;
}

// Without a virtual site's share. It changes nothing in memory.
FUNCTION mixed3 force_on(Update update, const Atom *atom, int slot) {
    if (atom->index < 0)
        return make_mixed3(0, 0, 0);
    if (IS_GENERATED && (update.flags & FROM_KEPT))
        return mixed3_of(update.kept[atom->index]);
    // The pair forces are missing after a coordinate that is not finite, so no atom may go on as if all were
    // well.
    const bool is_blown_up = (update.flags & FROM_SORTED) && update.state[STATE_NOT_FINITE];
    mixed3 force =
        update.flags & TAKES_FORCES ? summed_force(update, atom->index, slot) : make_mixed3(0, 0, 0);
    if (update.flags & FROM_OPENMM)
        force = mixed3_plus(force, openmm_force(update, atom->index));
    return is_blown_up && atom->inverse_mass != 0 ? make_mixed3(QUIET_NAN, QUIET_NAN, QUIET_NAN) : force;
}

FUNCTION void clear_sums_of(Update update, int index, int slot) {
    if (update.flags & FROM_SORTED)
        clear_force(update.sums, slot);
    if (index < update.unsorted_count)
        clear_force(update.unsorted_sums, index);
    if (update.flags & FROM_OPENMM)
        update.forces[index] = update.forces[index + update.plane] = update.forces[index + 2 * update.plane] =
            0;
}

// All threads of a block must call this together.
FUNCTION void load_force(Update update, Atom *atom, int slot) {
    atom->force = force_on(update, atom, slot);
    if (atom->index >= 0 && (update.flags & TAKES_FORCES))
        clear_sums_of(update, atom->index, slot);
    pass_site_force(update, atom, update.flags & TAKES_FORCES);
    if (IS_GENERATED && atom->index >= 0 && (update.flags & KEEPS_FORCES))
        update.kept[atom->index] = mixed3_with(atom->force, 0);
}
