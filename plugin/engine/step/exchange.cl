// What the threads of an update tell each other, through local memory.
#include "step/mixed3.cl"

// A constraint group lies within a warp, so its threads need not wait for the rest of the block.
#if HAS_WARP_PRIMITIVES
#define SYNC_GROUP() SYNC_WARP()
#else
#define SYNC_GROUP() SYNC_BLOCK()
#endif

// NVRTC pads a struct to its alignment only if the attribute comes before the name.
//
// An atom's position, and its shift, its velocity or its force.
typedef struct __attribute__((aligned(16))) Motion {
    mixed3 start, vector;
} Motion;

// Three columns of momentum, which are summed, and the bits of a displacement, of which the largest is kept.
#define DISPLACEMENT_COLUMN 3
#define TOTAL_COLUMNS 4
typedef struct __attribute__((aligned(16))) Totals {
    int64 columns[TOTAL_COLUMNS];
} Totals;

// A thread writes its own. A barrier must part that from the reads of others, on both sides.
typedef union Post {
    Motion motion;
    Totals totals;
} Post;

// As the atom that owns it finds it. `bond` points from its partner to it. Their relative shift or velocity d
// is to change so that
//     now . d + d . d / 2 = lack   for shifts,        bond . d = lack   for velocities
// The shares are the two atoms' parts of that change. `square` is zero where there is nothing to solve.
typedef struct __attribute__((aligned(16))) Constraint {
    real3 bond;
    real own_share;
    real3 now;
    real lack, partner_share, square;
} Constraint;

typedef struct Exchange {
    Post posts[UPDATE_BLOCK];
    Constraint constraints[UPDATE_BLOCK];
    real inverse_masses[UPDATE_BLOCK];
    int64 partial_totals[GROUP_SPAN];
} Exchange;

FUNCTION int64 column_value(int64 sum, uint largest) {
    return LOCAL_ID % TOTAL_COLUMNS == DISPLACEMENT_COLUMN ? (int64)largest : sum;
}

// Gives each of the first four threads the total of one column over the block's `size` threads, if that is
// wanted. What a thread has read before this call, another may overwrite after it.
FUNCTION int64 column_total(LOCAL Post *posts, LOCAL int64 *partial, int size, Totals own, bool is_wanted) {
    const int parts = GROUP_SPAN / TOTAL_COLUMNS, column = LOCAL_ID % TOTAL_COLUMNS;
    posts[LOCAL_ID].totals = own;
    SYNC_BLOCK_GLOBAL();
    if (is_wanted && LOCAL_ID < GROUP_SPAN) {
        int64 sum = 0;
        uint largest = 0;
        UNROLL for (int first = 0; first < size; first += parts) {
            const int64 value = posts[first + LOCAL_ID / TOTAL_COLUMNS].totals.columns[column];
            sum += value;
            largest = max(largest, (uint)value);
        }
        partial[LOCAL_ID] = column_value(sum, largest);
    }
    SYNC_GROUP();
    int64 sum = 0;
    uint largest = 0;
    if (is_wanted && LOCAL_ID < TOTAL_COLUMNS) {
        UNROLL for (int part = 0; part < parts; part++) {
            const int64 value = partial[part * TOTAL_COLUMNS + column];
            sum += value;
            largest = max(largest, (uint)value);
        }
    }
    return column_value(sum, largest);
}
