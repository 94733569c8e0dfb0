// The updates of OpenMM's built-in integrators. Their values are listed in update.h.
#include "step/constraints.cl"
#include "step/noise.cl"

// Few of these loops branch, so that a GPU can work on all of a constraint group's atoms at once.
FUNCTION void kick(ConstraintGroup *group, mixed time) {
    FOR_ATOMS(group, k) {
        group->velocity[k] =
            mixed3_plus_times(group->velocity[k], group->force[k], time * group->inverse_mass[k]);
    }
}

FUNCTION mixed langevin_middle(Update update, ConstraintGroup *group) {
    const mixed time = update.values[0], rate = update.values[1], kept = update.values[3],
                noise = update.values[4];
    mixed3 drawn[GROUP_ATOMS];
    if (update.flags & STOCK_NOISE) {
        FOR_ATOMS(group, k) {
            drawn[k] = stock_gaussian(update, group, k, 0);
        }
    } else {
        FOR_ATOMS(group, k) {
            drawn[k] = own_gaussian(update, group, k, 0);
        }
    }
    kick(group, time);
    constrain_velocities(group);
    FOR_ATOMS(group, k) {
        const bool moves = group->inverse_mass[k] != 0;
        const mixed3 before = group->velocity[k];
        const mixed3 after = mixed3_plus_times(mixed3_times(before, kept), drawn[k],
                                               noise * sqrt((real)group->inverse_mass[k]));
        group->shift[k] = mixed3_times(mixed3_plus(before, after), moves ? time / 2 : 0);
        group->velocity[k] = moves ? mixed3_times(mixed3_minus(after, before), MIXED(0.5)) : before;
    }
    constrain_shifts(group, update.values[2]);
    FOR_ATOMS(group, k) {
        group->velocity[k] = mixed3_plus_times(group->velocity[k], group->shift[k], rate);
    }
    store_positions(update, group);
    place_site(update, group);
    return 0;
}

FUNCTION mixed verlet(Update update, ConstraintGroup *group) {
    const mixed time = update.values[0], rate = update.values[1];
    kick(group, time);
    FOR_MASSIVE_ATOMS(group, k) {
        group->shift[k] = mixed3_times(group->velocity[k], time);
    }
    constrain_shifts(group, update.values[2]);
    FOR_MASSIVE_ATOMS(group, k) {
        group->velocity[k] = mixed3_times(group->shift[k], rate);
    }
    store_positions(update, group);
    place_site(update, group);
    return 0;
}

FUNCTION mixed kinetic_energy(Update update, ConstraintGroup *group) {
    mixed twice = 0;
    FOR_MASSIVE_ATOMS(group, k) {
        twice += mixed3_dot(group->velocity[k], group->velocity[k]) / group->inverse_mass[k];
    }
    return twice / 2;
}

FUNCTION mixed later_kinetic_energy(Update update, ConstraintGroup *group) {
    if (update.values[0] != 0) {
        kick(group, update.values[0]);
        constrain_velocities(group);
    }
    return kinetic_energy(update, group);
}
