// The kernels of the biases. The first two find the variables, and the gradient of each by its members. The
// third turns those into forces. A block takes one task (see layout.h), and all sums have a fixed order.
//
// The code before this file defines compute_term and compute_bias.
#include "bias/arguments.h"
#include "bias/rotation.cl"
#include "bias/term.cl"
#include "bonded/outputs.cl"

FUNCTION real4 plus4(real4 a, real4 b) {
    return with_w(plus(xyz(a), xyz(b)), a.w + b.w);
}

#define SUMMING_THREADS 16

// Gives every thread the sum over its block of `size` threads. The scratch has SUMMING_THREADS more places.
FUNCTION real4 sum_over(int size, LOCAL real4 *scratch, real4 value) {
    scratch[LOCAL_ID] = value;
    SYNC_BLOCK();
    if (LOCAL_ID < SUMMING_THREADS) {
        for (int i = SUMMING_THREADS; i < size; i += SUMMING_THREADS)
            value = plus4(value, scratch[LOCAL_ID + i]);
        scratch[size + LOCAL_ID] = value;
    }
    SYNC_BLOCK();
    real4 total = scratch[size];
    for (int i = 1; i < SUMMING_THREADS; i++)
        total = plus4(total, scratch[size + i]);
    return total;
}

FUNCTION bool is_selected(int force_groups, int force_group) {
    return (uint)force_groups >> force_group & 1;
}

// A deviation this small, relative to the coordinates, is their rounding, and has no direction.
#define ROUNDING (DOUBLE_PRECISION ? REAL(1e-14) : REAL(1e-6))
#define LEAST_DEVIATION REAL(1e-10) // as in OpenMM

// A thread takes every GROUP_BLOCK-th atom of a group.
//
//     c = sum of w x,   e = x - c - R y,   deviation = sqrt(sum of w e^2),   its gradient = w e / deviation
//
// Squaring each e keeps the digits that the eigenvalue alone would lose in a close fit.
SIZED_KERNEL(GROUP_BLOCK, 1)
void measure_groups(PARAMETERS(GROUP_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED real4 scratch[GROUP_BLOCK + SUMMING_THREADS];
    const GroupTask task = tasks[BLOCK_ID];
    if (!is_selected(force_groups, task.force_group))
        return;
    const int to_weight = task.first_weight - task.first;
    const real3 origin = xyz(positions[sources[task.first]]), zero = make_real3(0, 0, 0);
    real3 centre = zero;
    Matrix products = {zero, zero, zero};
    for (int i = task.first + LOCAL_ID; i < task.end; i += GROUP_BLOCK) {
        const real4 weight = weights[i + to_weight];
        const real3 x = minus(xyz(positions[sources[i]]), origin);
        centre = plus_times(centre, x, weight.w);
        products.x = plus_times(products.x, x, weight.x);
        products.y = plus_times(products.y, x, weight.y);
        products.z = plus_times(products.z, x, weight.z);
    }
    centre = xyz(sum_over(GROUP_BLOCK, scratch, with_w(centre, 0)));
    if (LOCAL_ID == 0)
        centres[BLOCK_ID] = with_w(plus(origin, centre), 0);
    if (task.partial < 0)
        return;

    products.x = xyz(sum_over(GROUP_BLOCK, scratch, with_w(products.x, 0)));
    products.y = xyz(sum_over(GROUP_BLOCK, scratch, with_w(products.y, 0)));
    products.z = xyz(sum_over(GROUP_BLOCK, scratch, with_w(products.z, 0)));
    const Matrix rotation = best_rotation(products);
    real4 squares = with_w(zero, 0); // of the deviations, and of the coordinates
    for (int i = task.first + LOCAL_ID; i < task.end; i += GROUP_BLOCK) {
        const real4 weight = weights[i + to_weight];
        const real3 x = xyz(positions[sources[i]]);
        const real3 apart = minus(minus(minus(x, origin), centre), rotated(rotation, xyz(weight)));
        gradients[i] = with_w(times(apart, weight.w), 0);
        squares.x += weight.w * dot3(apart, apart);
        squares.y += weight.w * dot3(x, x);
    }
    squares = sum_over(GROUP_BLOCK, scratch, squares);
    const real deviation = sqrt(squares.x);
    const bool fits = deviation < fmax(ROUNDING * sqrt(squares.y), LEAST_DEVIATION);
    if (LOCAL_ID == 0)
        partials[task.partial] = fits ? 0 : deviation;
    for (int i = task.first + LOCAL_ID; i < task.end; i += GROUP_BLOCK)
        gradients[i] = times4(gradients[i], fits ? 0 : 1 / deviation);
}

// A thread takes every BIAS_BLOCK-th term of its task.
SIZED_KERNEL(BIAS_BLOCK, 1)
void sum_terms(PARAMETERS(TERM_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED real4 scratch[BIAS_BLOCK + SUMMING_THREADS];
    const TermTask task = tasks[BLOCK_ID];
    if (!is_selected(force_groups, task.force_group))
        return;
    real4 sum = with_w(make_real3(0, 0, 0), 0);
    NO_UNROLL for (int i = LOCAL_ID; i < task.term_count; i += BIAS_BLOCK) {
        const int member = task.first + i * task.corner_count;
        const Term term = {sources + member,
                           parameters + task.first_parameter + i * task.parameter_count,
                           gradients + member,
                           positions,
                           centres,
                           box_rows};
        sum.x += compute_term(term, task.formula.number, constants + task.formula.first_constant,
                              tables + task.formula.first_table);
    }
    sum = sum_over(BIAS_BLOCK, scratch, sum);
    if (LOCAL_ID == 0)
        partials[task.partial] = sum.x;
}

// The first thread evaluates the bias U. Each thread then takes every BIAS_BLOCK-th member of one variable v.
//
//     force = -dU/dv dv/dx,   and for an atom of a centroid c,   dv/dx = w dv/dc
SIZED_KERNEL(BIAS_BLOCK, 1)
void apply_biases(PARAMETERS(BIAS_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED real4 scratch[BIAS_BLOCK + SUMMING_THREADS];
    SHARED precise values[MOST_VARIABLES], slopes[MOST_VARIABLES];
    const BiasTask task = tasks[BLOCK_ID];
    const int own_outputs = task.energy_place >= 0 ? ADDS_ENERGY : ADDS_TO_OPENMM | ADDS_TO_SUMS;
    if (!is_selected(force_groups, task.force_group) || !(outputs & own_outputs))
        return;
    if (LOCAL_ID < task.variable_count) {
        GLOBAL const int *starts = partial_starts + task.first_variable + LOCAL_ID;
        precise value = 0;
        for (int i = starts[0]; i < starts[1]; i++)
            value += partials[i];
        values[LOCAL_ID] = value;
    }
    real4 by_centre = with_w(make_real3(0, 0, 0), 0);
    for (int i = task.first_use + LOCAL_ID; i < task.end_use; i += BIAS_BLOCK)
        by_centre = plus4(by_centre, gradients[uses[i]]);
    by_centre = sum_over(BIAS_BLOCK, scratch, by_centre);
    if (LOCAL_ID == 0) {
        const precise energy =
            compute_bias(values, slopes, task.formula.number, constants + task.formula.first_constant,
                         tables + task.formula.first_table);
        if (task.energy_place >= 0)
            energies[task.energy_place] += (mixed)energy;
    }
    SYNC_BLOCK();
    for (int i = task.first + LOCAL_ID; i < task.end; i += BIAS_BLOCK) {
        const real3 gradient = task.end_use > task.first_use
                                   ? times(xyz(by_centre), weights[task.first_weight + i - task.first].w)
                                   : xyz(gradients[i]);
        const real3 force = times(gradient, -(real)slopes[task.variable]);
        if (outputs & ADDS_TO_SUMS)
            add_unless_zero(sums, sources[i], force);
        else if (force.x != 0 || force.y != 0 || force.z != 0)
            for (int axis = 0; axis < 3; axis++)
                add_to_openmm(forces, plane, sources[i], axis, component(force, axis));
    }
}
