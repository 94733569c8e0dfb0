// Gathers the force on an atom from wherever the evaluation has left it.
#include "step/sites.cl"

// What the memory has of the force on an atom. Loading is apart from using, so that the loads overlap.
typedef struct ForceParts {
    real3 sorted, unsorted;
    int64 openmm[3];
    uint blow_up;
} ForceParts;

FUNCTION int slot_of(Update update, int index) {
    return index >= 0 && (update.flags & (FROM_SORTED | IMPORTS_ATOMS)) ? update.slots[index] : 0;
}

FUNCTION ForceParts load_force_parts(Update update, int index, int slot) {
    ForceParts parts = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0};
    const int flags = index >= 0 ? update.flags : 0;
    if (flags & FROM_SORTED)
        parts.blow_up = update.state[STATE_NOT_FINITE];
    if ((flags & TAKES_FORCES) && index < update.unsorted_count)
        parts.unsorted = peek_force(update.unsorted_sums, index);
    UNROLL for (int axis = 0; axis < 3; axis++) {
        if (flags & FROM_OPENMM)
            parts.openmm[axis] = update.forces[index + axis * update.plane];
    }
    if (flags & FROM_SORTED)
        parts.sorted = peek_force(update.sums, slot);
    return parts;
}

FUNCTION mixed3 force_from(Update update, const Atom *atom, ForceParts parts) {
    if (IS_GENERATED && atom->index >= 0 && (update.flags & FROM_KEPT))
        return mixed3_of(update.kept[atom->index]);
    real3 sum = plus(parts.sorted, parts.unsorted);
    sum = make_real3(saturated_force(sum.x), saturated_force(sum.y), saturated_force(sum.z));
    // The pair forces are missing after a coordinate that is not finite, so no atom may go on as if all were
    // well.
    if (parts.blow_up && atom->inverse_mass != 0)
        sum = make_real3(QUIET_NAN, QUIET_NAN, QUIET_NAN);
    if (!(update.flags & FROM_OPENMM))
        return widen(sum);
    return mixed3_plus_times(
        widen(sum), make_mixed3((mixed)parts.openmm[0], (mixed)parts.openmm[1], (mixed)parts.openmm[2]),
        1 / (mixed)FIXED_POINT_SCALE);
}

// Without a virtual site's share. It changes nothing in memory.
FUNCTION mixed3 force_on(Update update, const Atom *atom, int slot) {
    return force_from(update, atom, load_force_parts(update, atom->index, slot));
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
FUNCTION void take_force_parts(Update update, Atom *atom, int slot, ForceParts parts) {
    atom->force = force_from(update, atom, parts);
    if (atom->index >= 0 && (update.flags & TAKES_FORCES))
        clear_sums_of(update, atom->index, slot);
    pass_site_force(update, atom, update.flags & TAKES_FORCES);
    if (IS_GENERATED && atom->index >= 0 && (update.flags & KEEPS_FORCES))
        update.kept[atom->index] = mixed3_with(atom->force, 0);
}
