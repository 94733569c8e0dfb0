// Pairs of atoms, such as a Drude particle and its parent, whose relative motion has a thermostat of its own.
// Both have threads in one span. All threads of a block must call these functions together.
#include "step/atom.cl"

// An atom outside any pair is its own partner. So is each atom of a rehearsal, which has no pairs.
FUNCTION Motion partner_motion(Update update, const Atom *atom, mixed3 first, mixed3 second) {
    Motion motion = {first, second};
#if HAS_PAIRS
    LOCAL Post *posts = update.exchange->posts;
    posts[LOCAL_ID].motion = motion;
    SYNC_GROUP();
    if (RANK_IN_PAIR(atom->shape) > 0)
        motion = posts[LOCAL_ID - LOCAL_ID % GROUP_SPAN + MATE_OF(atom->shape)].motion;
    SYNC_GROUP();
#endif
    return motion;
}

typedef struct Pair {
    bool exists, is_first;
    mixed3 partner_velocity;
    mixed inverse_masses; // of both together, which is that of the reduced mass
    mixed partner_share;  // of the pair's mass; zero outside a pair
} Pair;

// Another part of a CompoundIntegrator may have pairs that this one does not want.
FUNCTION Pair find_pair(Update update, const Atom *atom, bool is_wanted) {
    const Motion partner =
        partner_motion(update, atom, make_mixed3(atom->inverse_mass, 0, 0), atom->velocity);
    Pair pair;
    pair.inverse_masses = atom->inverse_mass + partner.start.x;
    // A checkpoint brings its own masses, and may freeze both.
    pair.exists = HAS_PAIRS && is_wanted && RANK_IN_PAIR(atom->shape) > 0 && pair.inverse_masses != 0;
    pair.is_first = RANK_IN_PAIR(atom->shape) == 1;
    pair.partner_velocity = partner.vector;
    pair.partner_share = pair.exists ? atom->inverse_mass / pair.inverse_masses : 0;
    return pair;
}

// The atom's velocity less that of its pair's centre of mass.
FUNCTION mixed3 inner_velocity(const Atom *atom, Pair pair) {
    return pair.exists ? mixed3_times(mixed3_minus(atom->velocity, pair.partner_velocity), pair.partner_share)
                       : make_mixed3(0, 0, 0);
}

// The hard wall, after a step. A pair that is longer than the wall's distance D turns round, at the thermal
// speed u = sqrt(k T / m_first). It goes back to D, and on for as long as it was outside, at most dt. Its
// centre of mass stays as it is.
FUNCTION void bounce_off_wall(Update update, Atom *atom, Pair pair, real root_of_energy) {
    const Motion partner = partner_motion(update, atom, atom->start, atom->velocity);
    const real wall = (real)update.values[WALL_DISTANCE];
    const real3 bond = narrow(mixed3_minus(atom->start, partner.start));
    const real square = dot3(bond, bond);
    if (!(pair.exists && wall > 0 && square > wall * wall))
        return;
    const real length = sqrt(square), excess = length - wall, share = (real)pair.partner_share;
    const real3 outward = times(bond, 1 / length);
    const real rate = dot3(outward, narrow(mixed3_minus(atom->velocity, partner.vector)));
    const real first_inverse_mass =
        (real)(pair.is_first ? atom->inverse_mass : pair.inverse_masses - atom->inverse_mass);
    const real new_rate = -copysign(root_of_energy * sqrt(first_inverse_mass), rate);
    const real time = fmin(excess / fabs(rate), (real)update.values[STEP_SIZE_VALUE]);
    atom->start = mixed3_plus(atom->start, widen(times(outward, share * (time * new_rate - excess))));
    atom->velocity = mixed3_plus(atom->velocity, widen(times(outward, share * (new_rate - rate))));
}
