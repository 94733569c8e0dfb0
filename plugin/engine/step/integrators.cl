// The updates of OpenMM's built-in integrators. layout.h names their values, and w is 1 / m.
#include "step/constraints.cl"
#include "step/noise.cl"

// Few of these loops branch, so that a GPU can work on all of a constraint group's atoms at once.
FUNCTION void kick(ConstraintGroup *group, mixed time) {
    FOR_ATOMS(group, k) {
        group->velocity[k] =
            mixed3_plus_times(group->velocity[k], group->force[k], time * group->inverse_mass[k]);
    }
}

FUNCTION void draw_gaussians(Update update, const ConstraintGroup *group, mixed3 *drawn) {
    if (update.flags & STOCK_NOISE) {
        FOR_ATOMS(group, k) {
            drawn[k] = stock_gaussian(update, group, k, 0);
        }
    } else {
        FOR_ATOMS(group, k) {
            drawn[k] = own_gaussian(update, group, k, 0);
        }
    }
}

// Constrains the shifts d, and ends the step with
//     x += d,   v = d / dt
FUNCTION mixed move_by_shifts(Update update, ConstraintGroup *group) {
    constrain_shifts(group, update.values[CONSTRAINT_THRESHOLD]);
    FOR_MASSIVE_ATOMS(group, k) {
        group->velocity[k] = mixed3_times(group->shift[k], update.values[STEP_RATE]);
    }
    store_positions(update, group);
    place_site(update, group);
    return 0;
}

//     v += dt w F, constrained
//     v' = a v + b sqrt(w) R
//     d = dt (v + v') / 2, constrained
//     x += d,   v = (v' - v) / 2 + d / dt
FUNCTION mixed langevin_middle(Update update, ConstraintGroup *group) {
    const mixed time = update.values[STEP_SIZE_VALUE], rate = update.values[STEP_RATE],
                kept = update.values[VELOCITY_RETAINED], noise = update.values[NOISE_AT_UNIT_MASS];
    mixed3 drawn[GROUP_ATOMS];
    draw_gaussians(update, group, drawn);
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
    constrain_shifts(group, update.values[CONSTRAINT_THRESHOLD]);
    FOR_ATOMS(group, k) {
        group->velocity[k] = mixed3_plus_times(group->velocity[k], group->shift[k], rate);
    }
    store_positions(update, group);
    place_site(update, group);
    return 0;
}

//     d = dt (v + dt w F)
FUNCTION mixed verlet(Update update, ConstraintGroup *group) {
    const mixed time = update.values[STEP_SIZE_VALUE];
    kick(group, time);
    FOR_MASSIVE_ATOMS(group, k) {
        group->shift[k] = mixed3_times(group->velocity[k], time);
    }
    return move_by_shifts(update, group);
}

//     d = s w F + sqrt(2 k T s w) R,   s = dt / gamma
FUNCTION mixed brownian(Update update, ConstraintGroup *group) {
    const mixed scale = update.values[STEP_SIZE_VALUE] / update.values[FRICTION];
    const mixed variance = 2 * update.values[THERMAL_ENERGY] * scale;
    mixed3 drawn[GROUP_ATOMS];
    draw_gaussians(update, group, drawn);
    FOR_MASSIVE_ATOMS(group, k) {
        const mixed w = group->inverse_mass[k];
        group->shift[k] =
            mixed3_plus_times(mixed3_times(group->force[k], scale * w), drawn[k], sqrt(variance * w));
    }
    return move_by_shifts(update, group);
}

//     sum(m u^2) / 2,   u = v + lag w F, constrained
FUNCTION mixed kinetic_energy(Update update, ConstraintGroup *group) {
    if (READS_FORCES && update.values[VELOCITY_LAG] != 0) {
        kick(group, update.values[VELOCITY_LAG]);
        constrain_velocities(group);
    }
    mixed twice = 0;
    FOR_MASSIVE_ATOMS(group, k) {
        twice += mixed3_dot(group->velocity[k], group->velocity[k]) / group->inverse_mass[k];
    }
    return twice / 2;
}
