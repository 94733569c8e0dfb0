// The updates of OpenMM's built-in integrators. layout.h names their values, and w is 1 / m.
#include "step/constraints.cl"
#include "step/noise.cl"
#include "step/sites.cl"

FUNCTION void kick(Atom *atom, mixed time) {
    atom->velocity = mixed3_plus_times(atom->velocity, atom->force, time * atom->inverse_mass);
}

// Constrains the shift d, which the velocity v has caused, and ends the step with
//     x += d + c,   v += c / dt
// This is not the same as v = (d + c) / dt. In floats, dt times its inverse misses 1 by the same amount at
// each step, which would heat or cool the System.
FUNCTION void end_shift(Update update, Atom *atom) {
    const mixed3 correction = constrain_shifts(update, atom);
    if (atom->inverse_mass != 0)
        atom->velocity = mixed3_plus_times(atom->velocity, correction, update.values[STEP_RATE]);
    commit_shift(atom);
}

FUNCTION mixed move_by_shift(Update update, Atom *atom) {
    end_shift(update, atom);
    place_site(update, atom);
    return 0;
}

//     v += dt w F, constrained
//     v' = a v + b sqrt(w) R
//     d = dt (v + v') / 2,   v = v'
FUNCTION mixed langevin_middle(Update update, Atom *atom) {
    const mixed time = update.values[STEP_SIZE_VALUE], kept = update.values[VELOCITY_RETAINED],
                noise = update.values[NOISE_AT_UNIT_MASS];
    kick(atom, time);
    constrain_velocities(update, atom);
    if (atom->inverse_mass != 0) {
        const mixed3 before = atom->velocity;
        atom->velocity = mixed3_plus_times(mixed3_times(before, kept), widen(atom->noise),
                                           noise * sqrt((real)atom->inverse_mass));
        atom->shift = mixed3_times(mixed3_plus(before, atom->velocity), time / 2);
    }
    return move_by_shift(update, atom);
}

//     v += dt w F,   d = dt v
FUNCTION mixed verlet(Update update, Atom *atom) {
    const mixed time = update.values[STEP_SIZE_VALUE];
    kick(atom, time);
    if (atom->inverse_mass != 0)
        atom->shift = mixed3_times(atom->velocity, time);
    return move_by_shift(update, atom);
}

//     d = s w F + sqrt(2 k T s w) R,   s = dt / gamma,   v = d / dt
FUNCTION mixed brownian(Update update, Atom *atom) {
    const mixed scale = update.values[STEP_SIZE_VALUE] / update.values[FRICTION];
    const mixed variance = 2 * update.values[THERMAL_ENERGY] * scale, w = atom->inverse_mass;
    if (w != 0) {
        atom->shift =
            mixed3_plus_times(mixed3_times(atom->force, scale * w), widen(atom->noise), sqrt(variance * w));
        atom->velocity = mixed3_times(atom->shift, update.values[STEP_RATE]);
    }
    return move_by_shift(update, atom);
}

//     m u^2 / 2,   u = v + lag w F, constrained
FUNCTION mixed kinetic_energy(Update update, const Atom *atom) {
    mixed3 velocity = atom->velocity;
    if (READS_FORCES) {
        Atom later = *atom;
        kick(&later, update.values[VELOCITY_LAG]);
        constrain_velocities(update, &later);
        if (update.values[VELOCITY_LAG] != 0)
            velocity = later.velocity;
    }
    return atom->inverse_mass != 0 ? mixed3_dot(velocity, velocity) / (2 * atom->inverse_mass) : 0;
}
