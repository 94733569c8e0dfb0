// The constraints of the positions and the velocities. All threads of a block must call these functions
// together.
//
// An atom that owns a constraint finds what that lacks, in `mixed`. The solvers then need only `real` for the
// correction, which is a few percent of a bond at most. In floats, that leaves a relative error near 1e-9.
#include "step/atom.cl"
#include "step/coupled_solutions.cl"
#include "step/large_star.cl"
#include "step/small_group.cl"

// Below this tolerance a second round corrects the first, and leaves only the rounding of doubles.
#define TIGHT_TOLERANCE PRECISE(1e-6)

FUNCTION Constraint own_constraint(LOCAL const Exchange *exchange, const Atom *atom, bool of_shifts) {
    const int place = PLACE_OF(atom->shape), partner = group_start(atom) + PARTNER_OF(atom->shape, place);
    const Motion motion = exchange->posts[LOCAL_ID].motion, other = exchange->posts[partner].motion;
    const mixed3 bond = mixed3_minus(motion.start, other.start),
                 change = mixed3_minus(motion.vector, other.vector), now = mixed3_plus(bond, change);
    const real lack =
        of_shifts ? (real)(atom->square - mixed3_dot(now, now)) / 2 : -(real)mixed3_dot(bond, change);
    // A checkpoint brings its own masses, and may freeze atoms that the System has constraints for.
    const real own = exchange->inverse_masses[LOCAL_ID], both = own + exchange->inverse_masses[partner];
    const real scale = both != 0 ? 1 / both : 0;
    const Constraint constraint = {narrow(bond),
                                   own * scale,
                                   narrow(of_shifts ? now : bond),
                                   both != 0 ? lack : 0,
                                   exchange->inverse_masses[partner] * scale,
                                   both != 0 ? (real)atom->square : 0};
    return constraint;
}

// What is to be added to the vector in the atom's post.
FUNCTION real3 constraint_push(LOCAL Exchange *exchange, const Atom *atom, bool of_shifts) {
    const int count = CONSTRAINTS_OF(atom->shape);
    SYNC_GROUP();
    if (count > 0)
        exchange->constraints[LOCAL_ID] = own_constraint(exchange, atom, of_shifts);
    SYNC_GROUP();
    LOCAL const Constraint *constraints = exchange->constraints + group_start(atom);
    if (HAS_LARGE_STARS && count > FEW_CONSTRAINTS)
        return large_star_push(constraints, atom->shape, of_shifts);
    return count > 0 ? small_group_push(constraints, atom->shape, of_shifts) : make_real3(0, 0, 0);
}

// `vector` is the atom's shift or velocity. It and the position wait in the post, which leaves their
// registers to the solver. Returns the correction.
FUNCTION real3 constrain_in_group(Update update, Atom *atom, mixed3 *vector, bool of_shifts) {
    LOCAL Exchange *exchange = update.exchange;
    LOCAL Motion *post = &exchange->posts[LOCAL_ID].motion;
    const Motion motion = {atom->start, *vector};
    *post = motion;
    exchange->inverse_masses[LOCAL_ID] = (real)atom->inverse_mass;
    int rounds =
        sizeof(mixed) > sizeof(float) && update.values[CONSTRAINT_TOLERANCE] < TIGHT_TOLERANCE ? 2 : 1;
    real3 correction = make_real3(0, 0, 0);
    NO_UNROLL do {
        const real3 push = constraint_push(exchange, atom, of_shifts);
        *vector = mixed3_plus(post->vector, widen(push));
        if (rounds > 1)
            post->vector = *vector;
        correction = plus(correction, push);
    }
    while (--rounds > 0)
        ;
    atom->start = post->start;
    return correction;
}

// An atom with coupled constraints is alone in its constraint group.
FUNCTION mixed3 constrain(Update update, Atom *atom, mixed3 *vector, bool of_shifts) {
    mixed3 correction = make_mixed3(0, 0, 0);
#if HAS_COUPLED
    correction = coupled_correction(update, atom, *vector, of_shifts);
    *vector = mixed3_plus(*vector, correction);
#endif
#if !IS_REHEARSAL
    const mixed3 in_group = widen(constrain_in_group(update, atom, vector, of_shifts));
    correction = HAS_COUPLED ? mixed3_plus(correction, in_group) : in_group;
#endif
    return correction;
}

// bond . (v_i - v_j) = 0 for each constraint.
FUNCTION void constrain_velocities(Update update, Atom *atom) {
    constrain(update, atom, &atom->velocity, false);
}

// |bond + shift_i - shift_j|^2 = length^2 for each constraint. Returns what it has added to the shift.
FUNCTION mixed3 constrain_shifts(Update update, Atom *atom) {
    return constrain(update, atom, &atom->shift, true);
}
