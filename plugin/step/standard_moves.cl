// The moves of OpenMM's built-in integrators. Their values are listed in move.h.
#include "step/constraints.cl"
#include "step/noise.cl"

// Few of these loops branch, so that a GPU can work on all of a bundle's atoms at once.
FUNCTION void kick(Bundle *bundle, mixed time) {
    FOR_ATOMS(bundle, k) {
        bundle->velocity[k] =
            wide_plus_times(bundle->velocity[k], bundle->force[k], time * bundle->inverse_mass[k]);
    }
}

FUNCTION mixed langevin_middle(Move move, Bundle *bundle) {
    const mixed time = move.values[0], rate = move.values[1], kept = move.values[3], noise = move.values[4];
    Wide drawn[BUNDLE_ATOMS];
    if (move.flags & HOST_NOISE) {
        FOR_ATOMS(bundle, k) {
            drawn[k] = host_gaussian(move, bundle, k, 0);
        }
    } else {
        FOR_ATOMS(bundle, k) {
            drawn[k] = own_gaussian(move, bundle, k, 0);
        }
    }
    kick(bundle, time);
    constrain_velocities(bundle);
    FOR_ATOMS(bundle, k) {
        const bool moves = bundle->inverse_mass[k] != 0;
        const Wide before = bundle->velocity[k];
        const Wide after =
            wide_plus_times(wide_times(before, kept), drawn[k], noise * sqrt((real)bundle->inverse_mass[k]));
        bundle->shift[k] = wide_times(wide_plus(before, after), moves ? time / 2 : 0);
        bundle->velocity[k] = moves ? wide_times(wide_minus(after, before), MIXED(0.5)) : before;
    }
    constrain_shifts(bundle, move.values[2]);
    FOR_ATOMS(bundle, k) {
        bundle->velocity[k] = wide_plus_times(bundle->velocity[k], bundle->shift[k], rate);
    }
    store_positions(move, bundle);
    place_site(move, bundle);
    return 0;
}

FUNCTION mixed verlet(Move move, Bundle *bundle) {
    const mixed time = move.values[0], rate = move.values[1];
    kick(bundle, time);
    FOR_MASSIVE_ATOMS(bundle, k) {
        bundle->shift[k] = wide_times(bundle->velocity[k], time);
    }
    constrain_shifts(bundle, move.values[2]);
    FOR_MASSIVE_ATOMS(bundle, k) {
        bundle->velocity[k] = wide_times(bundle->shift[k], rate);
    }
    store_positions(move, bundle);
    place_site(move, bundle);
    return 0;
}

FUNCTION mixed kinetic_energy(Move move, Bundle *bundle) {
    mixed twice = 0;
    FOR_MASSIVE_ATOMS(bundle, k) {
        twice += wide_inner(bundle->velocity[k], bundle->velocity[k]) / bundle->inverse_mass[k];
    }
    return twice / 2;
}

FUNCTION mixed later_kinetic_energy(Move move, Bundle *bundle) {
    if (move.values[0] != 0) {
        kick(bundle, move.values[0]);
        constrain_velocities(bundle);
    }
    return kinetic_energy(move, bundle);
}
