// Takes the Nose-Hoover chains through a step (Martyna, Tuckerman, Tobias and Klein, 1996). A block adds up
// the kinetic energy K of one chain's atoms, and its first thread moves the beads. With N degrees of freedom
// and the frequency f, they have the velocities u and the accelerations
//     G_0 = f^2 (2 K / (N k T) - 1),   G_1 = N u_0^2 - f^2,   G_j = u_(j-1)^2 - f^2
// Each bead damps the one before it, and the first damps the atoms.
//
// That is a long series of dependent operations, for which the whole step waits. So it is done in `real`, on
// the changes since the start of the step.
#include "step/arguments.h"
#include "step/mixed3.cl"

#define LAST_BEAD (CHAIN_LENGTH - 1)

// exp(x) - 1. The series is exact to a float's rounding.
FUNCTION real growth_of(real x, bool is_small) {
    return is_small ? fma(x * x, fma(x, fma(x, REAL(1.0) / 24, REAL(1.0) / 6), REAL(0.5)), x) : expm1(x);
}
#define SMALL_EXPONENT REAL(0.03)

typedef struct Changes {
    real positions[CHAIN_LENGTH], velocities[CHAIN_LENGTH];
    real log_scale;        // of the atoms' velocities
    real largest_exponent; // that growth_of has had
} Changes;

typedef struct Bath {
    real velocities[CHAIN_LENGTH];
    real freedoms, frequency_squared;
    real excess; // 2 K / (N k T) - 1
} Bath;

FUNCTION real noted_growth(Changes *changes, real x, bool is_small) {
    changes->largest_exponent = fmax(changes->largest_exponent, fabs(x));
    return growth_of(x, is_small);
}

FUNCTION real velocity_of(const Bath *bath, const Changes *changes, int bead) {
    return bath->velocities[bead] + changes->velocities[bead];
}

// `heating` is the relative change of K so far.
//     u = e (e u + t G),   e = 1 + growth
FUNCTION void push_bead(const Bath *bath, Changes *changes, int bead, real time, real growth, real heating) {
    const real before = velocity_of(bath, changes, bead > 0 ? bead - 1 : 0);
    const real acceleration =
        bead == 0 ? bath->frequency_squared * fma(heating, 1 + bath->excess, bath->excess)
                  : (bead == 1 ? bath->freedoms : 1) * before * before - bath->frequency_squared;
    changes->velocities[bead] +=
        fma(growth, (2 + growth) * velocity_of(bath, changes, bead), (time + time * growth) * acceleration);
}

// The splitting has a stage for each of the times, in each of its parts.
FUNCTION Changes propagate(const Bath *bath, LOCAL const real *stage_times, int stages, int parts,
                           bool is_small) {
    Changes changes = {{0}, {0}, 0, 0};
    real heating = 0, time = stage_times[0];
    NO_UNROLL for (int left = parts * stages, stage = 0; left > 0; left--) {
        stage = stage + 1 < stages ? stage + 1 : 0;
        const real next_time = stage_times[stage];
        real growths[CHAIN_LENGTH];
        UNROLL for (int bead = LAST_BEAD; bead >= 0; bead--) {
            const real damping = velocity_of(bath, &changes, bead < LAST_BEAD ? bead + 1 : bead);
            growths[bead] =
                bead < LAST_BEAD ? noted_growth(&changes, time * REAL(-0.25) * damping, is_small) : 0;
            push_bead(bath, &changes, bead, time * REAL(0.5), growths[bead], heating);
        }
        changes.log_scale -= time * velocity_of(bath, &changes, 0);
        heating = noted_growth(&changes, 2 * changes.log_scale, is_small);
        UNROLL for (int bead = 0; bead < CHAIN_LENGTH; bead++) {
            changes.positions[bead] += time * velocity_of(bath, &changes, bead);
            push_bead(bath, &changes, bead, time * REAL(0.5), growths[bead], heating);
        }
        time = next_time;
    }
    return changes;
}

SIZED_KERNEL(TOTAL_BLOCK, 1)
void move_chains(PARAMETERS(CHAIN_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed3 scratch[TOTAL_BLOCK];
    SHARED real stage_times[MOST_CHAIN_STAGES];
    GLOBAL const mixed *own = settings + BLOCK_ID * CHAIN_SETTINGS;
    GLOBAL mixed *bead_states = beads + BLOCK_ID * 2 * CHAIN_LENGTH;
    const mixed rate = own[CHAIN_ENERGY_RATE];
    const real frequency = (real)own[CHAIN_FREQUENCY];
    if (LOCAL_ID < stages)
        stage_times[LOCAL_ID] = (real)own[CHAIN_STAGE_TIMES + LOCAL_ID];
    Bath bath = {{0}, (real)own[CHAIN_FREEDOMS], frequency * frequency, 0};
    mixed states[2 * CHAIN_LENGTH];
    UNROLL for (int i = 0; i < 2 * CHAIN_LENGTH; i++) states[i] = LOCAL_ID == 0 ? bead_states[i] : 0;
    mixed sum = 0;
    for (int block = LOCAL_ID; block < block_count; block += TOTAL_BLOCK)
        sum += energies[BLOCK_ID * block_count + block];
    const mixed energy = block_total(scratch, TOTAL_BLOCK, make_mixed3(sum, 0, 0)).x;
    if (LOCAL_ID > 0)
        return;
    // Atoms at rest leave the chain alone, and so does a chain without atoms.
    if (energy < MIXED(1e-8)) {
        growths[BLOCK_ID] = 0;
        return;
    }
    bath.excess = (real)(energy * rate - 1);
    UNROLL for (int bead = 0; bead < CHAIN_LENGTH; bead++) bath.velocities[bead] = (real)states[2 * bead + 1];
    // The series needs no branch, and is seldom out of its range.
    Changes changes = propagate(&bath, stage_times, stages, parts, !DOUBLE_PRECISION);
    if (!DOUBLE_PRECISION && !(changes.largest_exponent < SMALL_EXPONENT))
        changes = propagate(&bath, stage_times, stages, parts, false);
    growths[BLOCK_ID] = expm1(changes.log_scale);
    UNROLL for (int bead = 0; bead < CHAIN_LENGTH; bead++) {
        bead_states[2 * bead] = states[2 * bead] + changes.positions[bead];
        bead_states[2 * bead + 1] = states[2 * bead + 1] + changes.velocities[bead];
    }
}
