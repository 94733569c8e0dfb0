// The updates of the Drude and Nose-Hoover integrators, and of the Andersen thermostat. layout.h names their
// values, and w is 1 / m.
#include "step/integrators.cl"
#include "step/pairs.cl"

FUNCTION int role_of(Update update, const Atom *atom) {
    return atom->index >= 0 ? update.roles[atom->index] : NO_ROLE;
}

FUNCTION mixed move_within_wall(Update update, Atom *atom, Pair pair, real root_of_energy) {
    end_shift(update, atom);
    if (HAS_PAIRS)
        bounce_off_wall(update, atom, pair, root_of_energy);
    place_site(update, atom);
    return 0;
}

// Each free atom, each pair's centre of mass and each pair's relative motion has
//     v = a v + c w F + b sqrt(w) R,   d = dt v
// The first of a pair draws for the centre. A role is the place of the atom's numbers among OpenMM's.
FUNCTION mixed drude_langevin(Update update, Atom *atom) {
    GLOBAL const precise *values = update.values;
    const Pair pair = find_pair(update, atom, true);
    const real3 noise =
        update.flags & STOCK_NOISE ? stock_numbers(update, role_of(update, atom)) : atom->noise;
    const mixed3 acceleration = mixed3_times(atom->force, atom->inverse_mass);
    // The atom's terms of the centre's velocity and of the difference of the two.
    const mixed own_share = 1 - pair.partner_share;
    mixed3 centre =
        mixed3_plus_times(mixed3_times(atom->velocity, own_share * (mixed)values[VELOCITY_RETAINED]),
                          acceleration, own_share * (mixed)values[FORCE_TIME]);
    mixed3 relative = mixed3_plus_times(mixed3_times(atom->velocity, values[RELATIVE_RETAINED]), acceleration,
                                        values[RELATIVE_FORCE_TIME]);
    if (!pair.exists || pair.is_first)
        centre = mixed3_plus_times(centre, widen(noise),
                                   (mixed)values[NOISE_AT_UNIT_MASS] *
                                       sqrt((real)(own_share * atom->inverse_mass)));
    else
        relative = mixed3_plus_times(relative, widen(noise),
                                     (mixed)values[RELATIVE_NOISE] * sqrt((real)pair.inverse_masses));
    const Motion partner = partner_motion(update, atom, centre, relative);
    if (pair.exists)
        centre = mixed3_plus_times(mixed3_plus(centre, partner.start), mixed3_minus(relative, partner.vector),
                                   pair.partner_share);
    if (atom->inverse_mass != 0) {
        atom->velocity = centre;
        atom->shift = mixed3_times(centre, values[STEP_SIZE_VALUE]);
    }
    return move_within_wall(update, atom, pair, (real)values[WALL_ENERGY_ROOTS]);
}

// Gives each Nose-Hoover chain the block's part of its kinetic energy.
FUNCTION mixed nose_hoover_energies(Update update, Atom *atom) {
#if !IS_REHEARSAL
    const int role = role_of(update, atom);
    const mixed3 inner = inner_velocity(atom, find_pair(update, atom, IS_PAIRED(role)));
    const mixed3 centre = mixed3_minus(atom->velocity, inner);
    const mixed half_mass = atom->inverse_mass != 0 ? MIXED(0.5) / atom->inverse_mass : 0;
    const mixed3 energies =
        make_mixed3(half_mass * mixed3_dot(centre, centre), half_mass * mixed3_dot(inner, inner), 0);
    NO_UNROLL for (int chain = 0; chain < update.chain_count; chain += 2) {
        SYNC_BLOCK();
        const bool is_member = role != NO_ROLE && FIRST_CHAIN_OF(role) == chain;
        const mixed3 sum = block_total((LOCAL mixed3 *)update.exchange->posts, UPDATE_BLOCK,
                                       is_member ? energies : make_mixed3(0, 0, 0));
        if (LOCAL_ID < 2)
            update.chain_energies[(chain + LOCAL_ID) * BLOCK_COUNT + BLOCK_ID] =
                LOCAL_ID == 0 ? sum.x : sum.y;
    }
    SYNC_BLOCK();
#endif
    return 0;
}

// The first part of a step. chains.cl follows it.
//     v += dt w F, constrained
FUNCTION mixed nose_hoover_kick(Update update, Atom *atom) {
    kick(atom, update.values[STEP_SIZE_VALUE]);
    constrain_velocities(update, atom);
    return nose_hoover_energies(update, atom);
}

// The rest, with the growths g that the chains have given.
//     v' = v + g v_centre + g_inner v_inner
//     d = dt (v + v') / 2,   v = v'
FUNCTION mixed nose_hoover_move(Update update, Atom *atom) {
    const int role = role_of(update, atom), chain = role != NO_ROLE ? FIRST_CHAIN_OF(role) : 0;
    const Pair pair = find_pair(update, atom, IS_PAIRED(role));
    const mixed3 before = atom->velocity, inner = inner_velocity(atom, pair);
    if (role != NO_ROLE)
        atom->velocity = mixed3_plus_times(before, mixed3_minus(before, inner), update.chain_growths[chain]);
    if (pair.exists)
        atom->velocity = mixed3_plus_times(atom->velocity, inner, update.chain_growths[chain + 1]);
    if (atom->inverse_mass != 0)
        atom->shift =
            mixed3_times(mixed3_plus(before, atom->velocity), (mixed)update.values[STEP_SIZE_VALUE] / 2);
    return move_within_wall(update, atom, pair,
                            pair.exists ? (real)update.values[WALL_ENERGY_ROOTS + chain / 2] : 0);
}

// Atoms that constraints join have one role, and collide together if that role's normal number is small.
//     v = sqrt(k T w) R
FUNCTION mixed andersen(Update update, Atom *atom) {
    Atom cluster = *atom;
    cluster.particle = max(role_of(update, atom), 0);
    const real lot = update.flags & STOCK_NOISE ? update.stock_noise[update.noise_offset + cluster.particle].w
                                                : own_gaussian(update, &cluster, 1).x;
    if (fabs(lot) < (real)update.values[COLLISION_RANGE])
        atom->velocity =
            widen(times(atom->noise, sqrt((real)update.values[COLLISION_ENERGY] * (real)atom->inverse_mass)));
    return 0;
}
