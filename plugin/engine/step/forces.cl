// Gathers the forces on a constraint group from wherever the evaluation has left them.
#include "atoms/evaluation_end.cl"
#include "step/constraint_group.cl"

#define MAX_FORCE REAL(2e9) // as when the runtime hands its forces to OpenMM

FUNCTION mixed3 openmm_force(Update update, int atom) {
    GLOBAL const int64 *force = update.forces + atom;
    return mixed3_times(
        make_mixed3((mixed)force[0], (mixed)force[update.plane], (mixed)force[2 * update.plane]),
        1 / (mixed)FIXED_POINT_SCALE);
}

// Reading and clearing are apart, so that all of a constraint group's loads are under way at once.
FUNCTION mixed3 summed_force(Update update, int atom, int slot) {
    real3 force = update.flags & FROM_SORTED ? peek_force(update.sums, slot) : make_real3(0, 0, 0);
    if (atom < update.unsorted_count)
        force = plus(force, peek_force(update.unsorted_sums, atom));
    return make_mixed3(clamped(force.x, -MAX_FORCE, MAX_FORCE), clamped(force.y, -MAX_FORCE, MAX_FORCE),
                       clamped(force.z, -MAX_FORCE, MAX_FORCE));
}

FUNCTION void clear_sums_of(Update update, int atom, int slot) {
    if (update.flags & FROM_SORTED)
        clear_force(update.sums, slot);
    if (atom < update.unsorted_count)
        clear_force(update.unsorted_sums, atom);
    if (update.flags & FROM_OPENMM)
        update.forces[atom] = update.forces[atom + update.plane] = update.forces[atom + 2 * update.plane] = 0;
}

FUNCTION int slot_of(Update update, int atom) {
    return update.flags & FROM_SORTED ? update.slots[atom] : 0;
}

FUNCTION void take_forces(Update update, ConstraintGroup *group) {
    // The pair forces are missing after a coordinate that is not finite, so no atom may go on as if all were
    // well.
    const bool is_blown_up = (update.flags & FROM_SORTED) && update.state[STATE_NOT_FINITE];
    int slot[GROUP_ATOMS];
    FOR_ATOMS(group, k) {
        slot[k] = slot_of(update, max(group->atom[k], 0));
    }
    FOR_ATOMS(group, k) {
        if (group->atom[k] >= 0)
            group->force[k] = mixed3_plus(group->force[k], summed_force(update, group->atom[k], slot[k]));
    }
#if HAS_SITES
    if (group->site >= 0) {
        const int site_slot = slot_of(update, group->site);
        mixed3 force = summed_force(update, group->site, site_slot);
        if (update.flags & FROM_OPENMM)
            force = mixed3_plus(force, openmm_force(update, group->site));
        FOR_ATOMS(group, k) {
            group->force[k] = mixed3_plus_times(group->force[k], force, weight_of(group, k));
        }
        clear_sums_of(update, group->site, site_slot);
    }
#endif
    FOR_ATOMS(group, k) {
        if (group->atom[k] >= 0)
            clear_sums_of(update, group->atom[k], slot[k]);
        if (is_blown_up && group->inverse_mass[k] != 0)
            group->force[k] = make_mixed3(QUIET_NAN, QUIET_NAN, QUIET_NAN);
    }
    if (GLOBAL_ID == 0 && (update.flags & FROM_SORTED))
        end_evaluation(update.state);
}

FUNCTION void load_forces(Update update, ConstraintGroup *group) {
    if (update.flags & FROM_OPENMM) {
        FOR_ATOMS(group, k) {
            if (group->atom[k] >= 0)
                group->force[k] = openmm_force(update, group->atom[k]);
        }
    }
    if (update.flags & TAKES_FORCES)
        take_forces(update, group);
#if IS_GENERATED
    FOR_ATOMS(group, k) {
        if (group->atom[k] >= 0 && (update.flags & FROM_KEPT))
            group->force[k] = mixed3_of(update.kept[group->atom[k]]);
    }
    FOR_ATOMS(group, k) {
        if (group->atom[k] >= 0 && (update.flags & KEEPS_FORCES))
            update.kept[group->atom[k]] = mixed3_with(group->force[k], 0);
    }
#endif
}
