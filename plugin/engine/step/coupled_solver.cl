// Solves the coupled constraints of a block, whose threads have an atom and a constraint each.
//
// A round measures the constraints' errors in `mixed`, finds multipliers that remove them in `real`, and
// pushes the atoms. Within it, only multipliers pass between threads, with one barrier an iteration. That is
// Jacobi's iteration with momentum (Polyak, 1964), which is best for eigenvalues between two given ones. Each
// equation is divided by the sum of its coefficients' sizes, so no eigenvalue passes 1, whatever the
// molecule's shape. One below the lower bound only takes longer, and later rounds lower that bound.
#include "coupling/layout.h"
#include "step/mixed3.cl"

#define GREATEST_EIGENVALUE REAL(1.03)
#define LEAST_EIGENVALUE REAL(1e-6)
#define QUICK_ROUNDS 3 // a round gains about six digits
#define MOST_ROUNDS 14
#define ITERATIONS_A_VOTE 4 // even, as two buffers take turns
#define GREATEST_SIZE 100   // in nm or nm/ps. Even such a vector is rounded finely enough in doubles.
#define MIXED_ROUNDING (sizeof(mixed) == sizeof(float) ? REAL(0x1p-22) : REAL(0x1p-50))

typedef struct SolverScratch {
    mixed3 vectors[COUPLED_BLOCK];
    real3 directions[COUPLED_BLOCK];
    real multipliers[2][COUPLED_BLOCK];
    int latest_vote;
} SolverScratch;

// A thread's constraint. Its equation and its multiplier are scaled so that the matrix has 1 on its diagonal.
typedef struct Equation {
    mixed3 bond;
    real length, scale, inverse_row_size;
    // What a multiplier of 1 adds to the difference of the two atoms' vectors, and how much of that is along
    // `direction`. The last is the thread's own.
    real3 direction, effects[COUPLED_LINKS + 1];
    real coefficients[COUPLED_LINKS];
    int linked[COUPLED_LINKS];
} Equation;

FUNCTION real size_of(real3 a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

// Leaves the atoms' vectors in `scratch`. A missing constraint, or one whose atoms a checkpoint has frozen,
// has a scale of 0.
FUNCTION Equation write_equation(LOCAL SolverScratch *scratch, const CoupledThread *thread, mixed length,
                                 mixed3 start, mixed3 vector, real inverse_mass) {
    Equation equation;
    SYNC_BLOCK();
    scratch->vectors[LOCAL_ID] = start;
    scratch->multipliers[0][LOCAL_ID] = inverse_mass;
    scratch->latest_vote = 0;
    SYNC_BLOCK();
    const real first_weight = scratch->multipliers[0][thread->ends[0]],
               second_weight = scratch->multipliers[0][thread->ends[1]];
    const bool is_there = length != 0 && first_weight + second_weight != 0;
    equation.bond = mixed3_minus(scratch->vectors[thread->ends[0]], scratch->vectors[thread->ends[1]]);
    equation.length = (real)length;
    equation.scale = is_there ? inverse_root(first_weight + second_weight) : 0;
    const real3 bond = narrow(equation.bond);
    equation.direction =
        is_there ? times(bond, equation.scale * inverse_root(dot3(bond, bond))) : make_real3(0, 0, 0);
    scratch->directions[LOCAL_ID] = equation.direction;
    SYNC_BLOCK();
    scratch->vectors[LOCAL_ID] = vector;
    real row_size = 1;
    UNROLL for (int n = 0; n < COUPLED_LINKS; n++) {
        const int link = thread->links[n], code = link < 0 ? -link : link;
        const real weight = link == 0 ? 0 : code & 1 ? second_weight : first_weight;
        equation.linked[n] = link == 0 ? LOCAL_ID : code / 2 - 1;
        equation.effects[n] = times(scratch->directions[equation.linked[n]], link < 0 ? -weight : weight);
        equation.coefficients[n] = dot3(equation.effects[n], equation.direction);
        row_size += fabs(equation.coefficients[n]);
    }
    equation.effects[COUPLED_LINKS] = times(equation.direction, first_weight + second_weight);
    equation.inverse_row_size = is_there ? 1 / row_size : 0;
    return equation;
}

// What a constraint lacks at the start of a round. OpenMM's tolerance bounds |r / d - 1| for the shifts, and
// |mu v . r / r^2| for the velocities, where mu is the reduced mass.
typedef struct Lack {
    real3 bond;      // with the shifts
    real per_square; // the residual for each unit of d^2 - r^2
    real residual;   // scaled, like the next two
    real tolerated;  // by the user
    real rounding;   // of the atoms' vectors
} Lack;

FUNCTION Lack measure(LOCAL const SolverScratch *scratch, const CoupledThread *thread,
                      const Equation *equation, mixed length, bool of_shifts, real tolerance) {
    const mixed3 first = scratch->vectors[thread->ends[0]], second = scratch->vectors[thread->ends[1]];
    const mixed3 difference = mixed3_minus(first, second), shifted = mixed3_plus(equation->bond, difference);
    const real3 bond = narrow(equation->bond);
    const real inverse_length = inverse_root(dot3(bond, bond)), scale = equation->scale;
    const real sizes =
        sizeof(mixed) == sizeof(float) ? size_of(narrow(first)) + size_of(narrow(second)) : GREATEST_SIZE;
    const real lacking = (real)(of_shifts ? length * length - mixed3_dot(shifted, shifted)
                                          : -mixed3_dot(equation->bond, difference));
    Lack lack;
    lack.bond = narrow(shifted);
    // Over the longer of r and d, so that a bond which is far too long does not make the iteration overshoot.
    lack.per_square =
        scale != 0 ? scale / 2 * inverse_root(equation->length * equation->length - fmin(lacking, (real)0))
                   : 0;
    lack.residual = scale != 0 ? lacking * (of_shifts ? lack.per_square : scale * inverse_length) : 0;
    lack.tolerated =
        scale != 0 ? tolerance * (of_shifts ? scale * equation->length : 1 / (scale * inverse_length)) : 0;
    lack.rounding = MIXED_ROUNDING * scale * (of_shifts ? sizes + equation->length : sizes);
    return lack;
}

FUNCTION real residual_at(const Equation *equation, const Lack *lack, bool of_shifts, real multiplier,
                          LOCAL const real *multipliers) {
    if (!of_shifts) {
        real residual = lack->residual - multiplier;
        UNROLL for (int n = 0; n < COUPLED_LINKS; n++) {
            residual -= equation->coefficients[n] * multipliers[equation->linked[n]];
        }
        return residual;
    }
    real3 change = times(equation->effects[COUPLED_LINKS], multiplier);
    UNROLL for (int n = 0; n < COUPLED_LINKS; n++) {
        change = plus_times(change, equation->effects[n], multipliers[equation->linked[n]]);
    }
    return lack->residual - lack->per_square * dot3(change, plus_times(change, lack->bond, 2));
}

// Says whether any thread of the block has voted for going on. Another barrier must come before the next
// vote.
FUNCTION bool any_votes(LOCAL SolverScratch *scratch, int *ballot, bool vote) {
    ++*ballot;
    if (vote)
        scratch->latest_vote = *ballot;
    SYNC_BLOCK();
    return scratch->latest_vote == *ballot;
}

// With l and h as the roots of the least and the greatest eigenvalue:
//     step' = 4 / (h + l)^2 residual + ((h - l) / (h + l))^2 step
// It starts from the first buffer of multipliers, and ends there.
FUNCTION void iterate(LOCAL SolverScratch *scratch, int *ballot, const Equation *equation, const Lack *lack,
                      bool of_shifts, real multiplier, real least, real accepted) {
    const real inverse_low = inverse_root(least), low = least * inverse_low, high = sqrt(GREATEST_EIGENVALUE),
               inverse_sum = 1 / (low + high);
    const real gain = 4 * inverse_sum * inverse_sum * equation->inverse_row_size;
    const real momentum = (high - low) * inverse_sum * (high - low) * inverse_sum;
    int iterations_left = (int)(8 * inverse_low);
    real step = multiplier, residual;
    NO_UNROLL do {
        UNROLL for (int turn = 0; turn < ITERATIONS_A_VOTE; turn++) {
            if (turn > 0)
                SYNC_BLOCK();
            residual = residual_at(equation, lack, of_shifts, multiplier, scratch->multipliers[turn % 2]);
            step = gain * residual + momentum * step;
            multiplier += step;
            scratch->multipliers[1 - turn % 2][LOCAL_ID] = multiplier;
        }
        iterations_left -= ITERATIONS_A_VOTE;
    }
    while (any_votes(scratch, ballot, iterations_left > 0 && fabs(residual) > accepted))
        ;
}

// In `mixed`, since no later round removes an error across the bonds, and blocks would differ in that.
FUNCTION mixed3 pushed(LOCAL const SolverScratch *scratch, const CoupledThread *thread, mixed3 vector,
                       real inverse_mass) {
    mixed3 push = make_mixed3(0, 0, 0);
    UNROLL for (int n = 0; n < COUPLED_DEGREE; n++) {
        const int code = thread->pushes[n], constraint = max(code / 2, 1) - 1;
        const real sign = code == 0 ? 0 : code % 2 ? -1 : 1;
        push = mixed3_plus_times(push, widen(scratch->directions[constraint]),
                                 sign * scratch->multipliers[0][constraint]);
    }
    return mixed3_plus_times(vector, push, inverse_mass);
}

// Gives the atom's shift or velocity once all constraints of the block are met, or else NaN.
FUNCTION mixed3 solve_block(LOCAL SolverScratch *scratch, const CoupledThread *thread, mixed length,
                            mixed3 start, mixed3 vector, real inverse_mass, bool of_shifts, real tolerance) {
    const Equation equation = write_equation(scratch, thread, length, start, vector, inverse_mass);
    real least = thread->least_eigenvalue;
    // Atoms from two blocks must meet the tolerance together, and each may be off by residual / sqrt(least).
    const real accepted_share = sqrt(least) / 2;
    int ballot = 0;
    bool is_far;
    NO_UNROLL for (int round = 0;; round++) {
        SYNC_BLOCK();
        const Lack lack = measure(scratch, thread, &equation, length, of_shifts, tolerance);
        const real accepted = (round < MOST_ROUNDS ? accepted_share : 1) * lack.tolerated + lack.rounding;
        const real multiplier = 2 / (least + GREATEST_EIGENVALUE) * equation.inverse_row_size * lack.residual;
        scratch->multipliers[0][LOCAL_ID] = multiplier;
        is_far = any_votes(scratch, &ballot, !(fabs(lack.residual) <= accepted));
        if (!is_far || round == MOST_ROUNDS)
            break;
        if (of_shifts) // so that neither loop has a branch
            iterate(scratch, &ballot, &equation, &lack, true, multiplier, least, accepted);
        else
            iterate(scratch, &ballot, &equation, &lack, false, multiplier, least, accepted);
        vector = pushed(scratch, thread, vector, inverse_mass);
        scratch->vectors[LOCAL_ID] = vector;
        least = round + 1 < QUICK_ROUNDS ? least : fmax(least / 3, LEAST_EIGENVALUE);
    }
    return is_far ? make_mixed3(QUIET_NAN, QUIET_NAN, QUIET_NAN) : vector;
}
