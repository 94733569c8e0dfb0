// How a warp adds up what its lanes have found for the atoms of a tile.
#include "all_pairs/tile.cl"

// An odd stride spreads the columns over the banks of local memory.
#define SHARE_STRIDE (ROW_LANES + 1)
#define SHARE_COUNT (TILE_SIZE * SHARE_STRIDE)

// A share is one lane's sum for one atom.
#if SHARES_ARE_SCALARS
typedef real Share;
#define NO_SHARE 0
#else
typedef real4 Share;
#define NO_SHARE MAKE(real4, 0, 0, 0, 0)
#endif

FUNCTION Share both_shares(Share a, Share b) {
#if SHARES_ARE_SCALARS
    return a + b;
#else
    return MAKE(real4, a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
#endif
}

FUNCTION void leave_column_share(Part part, LOCAL Share *shares, int turn, Share share) {
    shares[column_of_lane(part, turn) * SHARE_STRIDE + part.lane % ROW_LANES] = share;
}

// All threads of a block call this, after their last turn. It gives the sum for each side.
FUNCTION void add_up_shares(Part part, LOCAL Share *shares, const Share *row_shares, Share *totals) {
    SYNC_TILE();
    totals[COLUMNS] = NO_SHARE;
    if (has_column_of_lane(part)) {
        totals[COLUMNS] = shares[part.lane * SHARE_STRIDE];
        UNROLL for (int other = 1; other < ROW_LANES; other++) {
            totals[COLUMNS] = both_shares(totals[COLUMNS], shares[part.lane * SHARE_STRIDE + other]);
        }
    }
    SYNC_TILE();
    const int stride = TILE_SIZE + ROW_LANES;
    FOR_ROWS(k) {
        shares[part.lane / ROW_LANES * stride + row_of_lane(part, k)] = row_shares[k];
    }
    SYNC_TILE();
    totals[ROWS] = shares[part.lane];
    UNROLL for (int other = 1; other < TURN_SIZE; other++) {
        totals[ROWS] = both_shares(totals[ROWS], shares[other * stride + part.lane]);
    }
}

// `slope` is the energy's derivative by the distance, over the distance.
FUNCTION void add_pull(real4 *row, real4 *column, real3 apart, real slope) {
    *row = with_w(plus_times(xyz(*row), apart, slope), row->w);
    *column = with_w(plus_times(xyz(*column), apart, -slope), column->w);
}

// All threads of a block call this. The first gets the sum.
FUNCTION mixed add_up_block(LOCAL mixed *partial, mixed value) {
    partial[LOCAL_ID] = value;
    for (int count = TILE_BLOCK; count > 1; count /= 2) {
        SYNC_BLOCK();
        if (LOCAL_ID < count / 2)
            partial[LOCAL_ID] += partial[LOCAL_ID + count / 2];
    }
    return partial[LOCAL_ID];
}
