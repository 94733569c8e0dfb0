// One exception, with the correction for its exclusion. Works on the host's positions: exceptions use raw
// differences unless they are periodic.

FUNCTION Vec exception_vector(int2 atoms, GLOBAL const Frame *RESTRICT frame,
                              GLOBAL const real4 *RESTRICT positions,
                              GLOBAL const float4 *RESTRICT corrections) {
    const WideVec from = host_position(positions, corrections, atoms.x);
    const WideVec to = host_position(positions, corrections, atoms.y);
    WideVec difference = {to.x - from.x, to.y - from.y, to.z - from.z};
#if PERIODIC_EXCEPTIONS
    GLOBAL const WideBox *box = &frame->box;
    const wide c = rint(difference.z * box->reciprocal[2][2]);
    difference.z -= c * box->vectors[2][2];
    difference.y -= c * box->vectors[2][1];
    const wide b = rint(difference.y * box->reciprocal[1][1]);
    difference.y -= b * box->vectors[1][1];
    difference.x -= c * box->vectors[2][0] + b * box->vectors[1][0];
    difference.x -= rint(difference.x * box->reciprocal[0][0]) * box->vectors[0][0];
#endif
    return narrow(difference);
}

FUNCTION Tally add_exception(int2 atoms, real4 exception, bool wants_forces, Tables tables,
                             GLOBAL const Frame *RESTRICT frame, GLOBAL const real4 *RESTRICT positions,
                             GLOBAL const float4 *RESTRICT corrections,
                             GLOBAL const real4 *RESTRICT parameters, GLOBAL const int *RESTRICT slots,
                             GLOBAL ForceSum *sums) {
    Tally tally = empty_tally();
    if (!EWALD_SUM && !FULL_REACTION_FIELD && exception.x == 0 && exception.z == 0)
        return tally;
    const Vec apart = exception_vector(atoms, frame, positions, corrections);
    const real4 first = parameters[atoms.x], second = parameters[atoms.y];
    const int first_slot = slots[atoms.x], second_slot = slots[atoms.y];
    const Interaction pair = exception_interaction(
        inner(apart, apart), exception, COULOMB_CONSTANT * first.x * second.x, first.w * second.w, tables);
    const real strength = tally_pair(&tally, pair, apart, true);
    if (wants_forces) {
        add_force(sums, first_slot, times(apart, -strength));
        add_force(sums, second_slot, times(apart, strength));
    }
    return tally;
}
