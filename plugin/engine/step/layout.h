// What the host and the kernels both know about an update. Compiled as C and as kernel source.
#pragma once

#define UPDATE_BLOCK 128
#define TOTAL_BLOCK 128 // of the kernels that sum over atoms
#define TOTAL_ITEMS 4   // for each of their threads
#define SCALED_ATOMS 5  // the most that a thread moves for a barostat, which is any model of water

// The atoms of a constraint group have neighbouring threads, within one span of this many.
#define GROUP_SPAN 32
#define MOST_GROUP_ATOMS 8
#define FEW_CONSTRAINTS 3 // a group with more is a large star
#define NO_ATOM (-1)

// A shape tells a thread its place in its group, the number of constraints, and the place of the virtual site
// or zero. A star's leaves come first, then its centre, then the site, whose own shape has no constraints.
#define SHAPE(place, constraints, site, is_triangle)                                                         \
    ((place) | (constraints) << 3 | (site) << 6 | (is_triangle) << 9)
#define PLACE_OF(shape) ((shape)&7)
#define CONSTRAINTS_OF(shape) ((shape) >> 3 & 7)
#define SITE_OF(shape) ((shape) >> 6 & 7)
#define IS_TRIANGLE(shape) ((shape) >> 9 & 1)
// The atom at a place owns the constraint to this other place. A star's centre is its own partner.
#define PARTNER_OF(shape, place)                                                                             \
    (IS_TRIANGLE(shape) ? ((place) < 2 ? (place) + 1 : 0) : CONSTRAINTS_OF(shape))

// Further bits are for an atom of a pair: its mate's thread within the span, and whether it is first or
// second.
#define PAIRING(mate, rank) ((mate) << 10 | (rank) << 15)
#define MATE_OF(shape) ((shape) >> 10 & 31)
#define RANK_IN_PAIR(shape) ((shape) >> 15 & 3)

// A role is what one integrator or thermostat knows of an atom. That of a Nose-Hoover integrator names the
// atom's thermostat, and says whether it is in one of its pairs.
#define NO_ROLE (-1)
#define THERMOSTAT_ROLE(thermostat, is_paired) (2 * (thermostat) + (is_paired))
#define FIRST_CHAIN_OF(role) ((role) / 2 * 2)
#define IS_PAIRED(role) ((role) % 2 == 1)

// A row of a Nose-Hoover chain's settings.
#define MOST_CHAIN_STAGES 7
enum {
    CHAIN_FREEDOMS,    // N
    CHAIN_ENERGY_RATE, // 2 / (N k T)
    CHAIN_FREQUENCY,
    CHAIN_STAGE_TIMES,
    CHAIN_SETTINGS = CHAIN_STAGE_TIMES + MOST_CHAIN_STAGES
};

// See momentum.cl.
#define MOMENTUM_SCALE 0x1p40f
#define MOMENTUM_TURNS 3

// A NaN's bits, so none of OpenMM's random numbers.
#define NOISE_TAG 0x7fc0fa57u

// Sums that stay on the device, where an update reads them as `update.scalars`.
enum {
    SCALAR_POTENTIAL_ENERGY,
    SCALAR_OF_UPDATE,
    SCALAR_ORIGIN_OF_ENERGY,
    SCALAR_OF_GROUPS_APART,
    SCALAR_PHASE_OF_SEARCH, // of a minimizer
    FIRST_SCALAR_OF_PARTS = 6,
    SCALAR_COUNT = 32
};

// A launch carries up to this many of an update's values.
#define CARRIED_VALUES 32

// What follow_orders can do to a global variable: set it, run a routine, or add the first scalar or a later
// one.
enum { ORDER_SET, ORDER_RUN, FIRST_ORDER_TO_ADD };
#define MOST_ORDERS 56 // in a launch, whose arguments may take a kilobyte

// What a built-in integrator's update finds in `update.values`. A generated one has only the first.
enum {
    CONSTRAINT_TOLERANCE,
    STEP_SIZE_VALUE,    // dt
    STEP_RATE,          // 1 / dt
    VELOCITY_LAG,       // the time by which the velocities are behind the positions
    FRICTION,           // gamma
    THERMAL_ENERGY,     // k T
    VELOCITY_RETAINED,  // a = exp(-gamma dt)
    NOISE_AT_UNIT_MASS, // b = sqrt(k T (1 - a^2))
    INTEGRATOR_VALUES
};

// What follows those for an integrator with pairs. A Nose-Hoover integrator reads only the wall's.
enum {
    FORCE_TIME = INTEGRATOR_VALUES, // c = (1 - a) / gamma
    RELATIVE_RETAINED,              // a, b and c of the pairs' relative motion
    RELATIVE_NOISE,
    RELATIVE_FORCE_TIME,
    WALL_DISTANCE,     // zero for no wall
    WALL_ENERGY_ROOTS, // sqrt(k T) of the relative motion, for each thermostat
    DRUDE_VALUES
};

// The Andersen thermostat's.
enum { COLLISION_RANGE, COLLISION_ENERGY, COLLISION_VALUES };

// What one launch of an update does beside its own code.
enum {
    // The force is the sum of these.
    FROM_OPENMM = 1,
    FROM_SORTED = 2, // the runtime's sums by slot; it also ends the evaluation
    FROM_KEPT = 4,
    // It has the evaluation in its own plan. So it takes the unsorted sums too, passes the sites' forces on,
    // and clears all that it has read.
    TAKES_FORCES = 8,

    // A kernel of that evaluation lies between it and whatever has last moved or sorted the atoms.
    READS_AHEAD = 2048,

    // Launched by itself, it comes straight after a kernel that only computes global variables.
    FOLLOWS_ORDERS = 4096,

    KEEPS_FORCES = 16,
    REMOVES_CM_MOTION = 32, // before anything else
    STOCK_NOISE = 64,
    PLACES_SITES = 1024, // those that no constraint group carries, afterwards

    // For what follows it in its plan, which then needs no launch for that.
    IMPORTS_ATOMS = 128,
    SUMS_MOMENTUM = 256,
};
