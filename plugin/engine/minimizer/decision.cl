// What L-BFGS decides from the sums at a trial point. It needs only products of vectors, and none of them.
#include "kernel/prelude.cl"
#include "minimizer/layout.h"

// The strong Wolfe conditions, and how a step changes until it meets them. These are OpenMM's numbers.
#define LEAST_DECREASE PRECISE(1e-4)
#define MOST_SLOPE PRECISE(0.9)
#define SHRINKAGE PRECISE(0.5)
#define GROWTH PRECISE(2.1)
#define MOST_TRIALS 40
// How far, in nm, a clashing atom first moves along an axis.
#define CLASH_STEP PRECISE(0.02)

#define AT(matrix, row, column) search[(matrix) + (row)*HISTORY + (column)]

// A saturated gradient has only the right signs, so in a clash any decrease will do. Returns the factor for
// the next trial's step, or 1 to accept this one.
FUNCTION precise judge(LOCAL const precise *search, LOCAL const precise *sums, precise energy) {
    const precise change = energy - search[SEARCH_ENERGY], slope = search[SEARCH_SLOPE];
    if (!isfinite(energy) || !isfinite(sums[SUM_G_G]))
        return SHRINKAGE;
    if (search[SEARCH_CLASHES] > 0 || sums[SUM_CLASHES] > 0)
        return change < 0 ? 1 : SHRINKAGE;
    if (change > LEAST_DECREASE * search[SEARCH_STEP] * slope || sums[SUM_SLOPE] > -MOST_SLOPE * slope)
        return SHRINKAGE;
    return sums[SUM_SLOPE] < MOST_SLOPE * slope ? GROWTH : 1;
}

// An old vector's product with the new y is the change of its product with g.
FUNCTION void remember(LOCAL precise *search, LOCAL const precise *sums) {
    const int held = (int)search[SEARCH_HELD];
    const int slot = held < HISTORY ? held : ((int)search[SEARCH_NEWEST] + 1) % HISTORY;
    for (int i = 0; i < held; i++) {
        AT(SEARCH_S_Y, i, slot) = sums[SUM_G_OLD_S + i] - search[SEARCH_G_S + i];
        AT(SEARCH_Y_Y, i, slot) = AT(SEARCH_Y_Y, slot, i) = sums[SUM_G_OLD_Y + i] - search[SEARCH_G_Y + i];
        search[SEARCH_G_S + i] = sums[SUM_G_OLD_S + i];
        search[SEARCH_G_Y + i] = sums[SUM_G_OLD_Y + i];
    }
    AT(SEARCH_S_Y, slot, slot) = sums[SUM_S_Y];
    AT(SEARCH_Y_Y, slot, slot) = sums[SUM_Y_Y];
    search[SEARCH_G_S + slot] = sums[SUM_G_S];
    search[SEARCH_G_Y + slot] = sums[SUM_G_Y];
    search[SEARCH_HELD] = (precise)min(held + 1, HISTORY);
    search[SEARCH_NEWEST] = (precise)slot;
}

// The two loops of L-BFGS, on the weights. With k counting back from the newest pair:
//
//     a_k = s_k q / s_k y_k,  q -= a_k y_k,  from q = g;   then r = (s_0 y_0 / y_0 y_0) q;
//     b_k = y_k r / s_k y_k,  r += (a_k - b_k) s_k,  from the oldest on;   the direction is -r
//
// Returns the energy's slope along it.
FUNCTION precise choose_direction(LOCAL precise *search, precise g_g) {
    const int held = (int)search[SEARCH_HELD], newest = (int)search[SEARCH_NEWEST];
    int slots[HISTORY];
    precise a[HISTORY], c[HISTORY], inverses[HISTORY];
    UNROLL for (int k = 0; k < HISTORY; k++) {
        slots[k] = k < held ? (newest + HISTORY - k) % HISTORY : newest;
        inverses[k] = k < held ? 1 / AT(SEARCH_S_Y, slots[k], slots[k]) : 0;
    }
    const precise scale = AT(SEARCH_S_Y, newest, newest) / AT(SEARCH_Y_Y, newest, newest);
    UNROLL for (int k = 0; k < HISTORY; k++) {
        precise s_q = search[SEARCH_G_S + slots[k]];
        UNROLL for (int j = 0; j < k; j++) s_q -= a[j] * AT(SEARCH_S_Y, slots[k], slots[j]);
        a[k] = k < held ? s_q * inverses[k] : 0;
    }
    precise slope = -scale * g_g;
    UNROLL for (int k = HISTORY - 1; k >= 0; k--) {
        precise y_r = search[SEARCH_G_Y + slots[k]];
        UNROLL for (int j = 0; j < HISTORY; j++) y_r -= a[j] * AT(SEARCH_Y_Y, slots[k], slots[j]);
        y_r *= scale;
        UNROLL for (int j = HISTORY - 1; j > k; j--) y_r += c[j] * AT(SEARCH_S_Y, slots[j], slots[k]);
        c[k] = k < held ? a[k] - y_r * inverses[k] : 0;
        slope += scale * a[k] * search[SEARCH_G_Y + slots[k]] - c[k] * search[SEARCH_G_S + slots[k]];
        if (k < held) {
            search[SEARCH_WEIGHTS_S + slots[k]] = -c[k];
            search[SEARCH_WEIGHTS_Y + slots[k]] = scale * a[k];
        }
    }
    search[SEARCH_WEIGHT_G] = -scale;
    return slope;
}

// The trial point becomes the base. Without a history that can be trusted, the search goes down the gradient.
FUNCTION void accept(LOCAL precise *search, LOCAL const precise *sums, precise energy) {
    const bool has_curvature = search[SEARCH_PHASE] == PHASE_SEARCHING && search[SEARCH_CLASHES] == 0 &&
                               sums[SUM_CLASHES] == 0 && sums[SUM_S_Y] > 0;
    precise slope = 0;
    if (has_curvature) {
        remember(search, sums);
        slope = choose_direction(search, sums[SUM_G_G]);
    }
    if (!(slope < 0)) {
        const precise length = sums[SUM_CLASHES] > 0 ? CLASH_STEP * sqrt(sums[SUM_CLASHES]) : 1;
        search[SEARCH_HELD] = 0;
        search[SEARCH_WEIGHT_G] = -length / sqrt(sums[SUM_G_G]);
        slope = search[SEARCH_WEIGHT_G] * sums[SUM_G_G];
    }
    search[SEARCH_SLOPE] = slope;
    search[SEARCH_ENERGY] = energy;
    search[SEARCH_CLASHES] = sums[SUM_CLASHES];
    search[SEARCH_STEP] = 1;
    search[SEARCH_TRIALS] = 0;
    search[SEARCH_IS_ACCEPTED] = 1;
}

FUNCTION void advance(LOCAL precise *search, LOCAL const precise *sums, precise energy) {
    const precise most_iterations = search[SEARCH_MOST_ITERATIONS];
    const bool is_start = search[SEARCH_PHASE] == PHASE_STARTING;
    search[SEARCH_IS_ACCEPTED] = 0;
    if (search[SEARCH_PHASE] > PHASE_SEARCHING)
        return;
    if (is_start && !(isfinite(energy) && isfinite(sums[SUM_G_G]))) {
        search[SEARCH_PHASE] = PHASE_STUCK;
        return;
    }
    const precise factor = is_start ? 1 : judge(search, sums, energy);
    if (factor != 1) {
        search[SEARCH_STEP] *= factor;
        if (++search[SEARCH_TRIALS] >= MOST_TRIALS)
            search[SEARCH_PHASE] = search[SEARCH_CLASHES] > 0 ? PHASE_STUCK : PHASE_DONE;
        return;
    }
    accept(search, sums, energy);
    search[SEARCH_ITERATIONS] += !is_start;
    const bool is_last = !is_start && most_iterations != 0 && search[SEARCH_ITERATIONS] >= most_iterations;
    const bool is_flat = sums[SUM_G_G] <= search[SEARCH_TOLERANCE_SQUARED] || sums[SUM_G_G] == 0;
    search[SEARCH_PHASE] = is_last || is_flat ? PHASE_DONE : PHASE_SEARCHING;
}
