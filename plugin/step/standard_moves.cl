// The moves of OpenMM's built-in integrators. Their values are listed in move.h.
#include "step/constraints.cl"
#include "step/noise.cl"

FUNCTION void kick(Bundle *bundle, mixed time) {
    FOR_MASSIVE_ATOMS(bundle, k) {
        bundle->velocity[k] =
            wide_plus_times(bundle->velocity[k], bundle->force[k], time * bundle->inverse_mass[k]);
    }
}

FUNCTION mixed langevin_middle(Move move, Bundle *bundle) {
    const mixed time = move.values[0], rate = 1 / time, kept = move.values[2], noise = move.values[3];
    kick(bundle, time);
    constrain_velocities(bundle);
    FOR_MASSIVE_ATOMS(bundle, k) {
        const Wide before = bundle->velocity[k];
        const Wide after = wide_plus_times(wide_times(before, kept), gaussian(move, bundle, k, 0),
                                           noise * sqrt(bundle->inverse_mass[k]));
        bundle->shift[k] = wide_times(wide_plus(before, after), time / 2);
        bundle->velocity[k] = wide_times(wide_minus(after, before), MIXED(0.5));
    }
    constrain_shifts(bundle, move.values[1]);
    FOR_MASSIVE_ATOMS(bundle, k) {
        bundle->velocity[k] = wide_plus_times(bundle->velocity[k], bundle->shift[k], rate);
    }
    store_positions(move, bundle);
    place_site(move, bundle);
    return 0;
}

FUNCTION mixed verlet(Move move, Bundle *bundle) {
    const mixed time = move.values[0], rate = 1 / time;
    kick(bundle, time);
    FOR_MASSIVE_ATOMS(bundle, k) {
        bundle->shift[k] = wide_times(bundle->velocity[k], time);
    }
    constrain_shifts(bundle, move.values[1]);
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
