// Lists the tiles whose groups of atoms may have a pair within the cutoff.
#include "all_pairs/geometry.cl"

// A thread finds the box around one group, with each atom's image that is nearest to the first.
SIZED_KERNEL(BOUNDS_BLOCK, 1)
void bound_groups(PARAMETERS(BOUNDS_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int first = GLOBAL_ID * TILE_SIZE;
    if (first >= atom_count)
        return;
    const real3 origin = xyz(positions[first]);
    real3 low = make_real3(0, 0, 0), high = low;
    UNROLL for (int i = 1; i < TILE_SIZE; i++) {
        const real3 apart = separation(geometry, origin, xyz(positions[min(first + i, atom_count - 1)]));
        low = least(low, apart);
        high = most(high, apart);
    }
    bounds[2 * GLOBAL_ID] = with_w(plus_times(origin, plus(low, high), REAL(0.5)), 0);
    bounds[2 * GLOBAL_ID + 1] = with_w(times(minus(high, low), REAL(0.5)), 0);
}

#define SCAN_SPAN 8

// A block has a run of tiles. A thread has so many words, with a bit for each of its tiles.
FUNCTION int tile_of_thread(int words_each, int word, int bit) {
    return ((BLOCK_ID * words_each + word) * TILES_IN_WORD + bit) * CULL_BLOCK + LOCAL_ID;
}

// All threads of a block call this. It gives the sum of the earlier threads' values.
FUNCTION int sum_before(LOCAL int *scratch, int value) {
    scratch[LOCAL_ID] = value;
    SYNC_BLOCK();
    int sum = 0;
    for (int other = LOCAL_ID - LOCAL_ID % SCAN_SPAN; other < LOCAL_ID; other++)
        sum += scratch[other];
    if (LOCAL_ID % SCAN_SPAN == SCAN_SPAN - 1)
        scratch[CULL_BLOCK + LOCAL_ID / SCAN_SPAN] = sum + value;
    SYNC_BLOCK();
    for (int span = 0; span < LOCAL_ID / SCAN_SPAN; span++)
        sum += scratch[CULL_BLOCK + span];
    return sum;
}

// Each thread also learns where its tiles start among its block's.
SIZED_KERNEL(CULL_BLOCK, 1)
void mark_tiles(PARAMETERS(CULL_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED int scratch[CULL_BLOCK + CULL_BLOCK / SCAN_SPAN];
    int count = 0;
    NO_UNROLL for (int word = 0; word < words_each; word++) {
        uint bits = 0;
        UNROLL for (int bit = 0; bit < TILES_IN_WORD; bit++) {
            const int number = tile_of_thread(words_each, word, bit), tile = min(number, tile_count - 1);
            const bool is_near = are_near(geometry, bounds + 2 * group_of(group_count, tile, ROWS),
                                          bounds + 2 * group_of(group_count, tile, COLUMNS));
            bits |= (uint)(is_near && number < tile_count) << bit;
        }
        marks[word * GLOBAL_SIZE + GLOBAL_ID] = bits;
        count += COUNT_BITS(bits);
    }
    const int start = sum_before(scratch, count);
    starts[GLOBAL_ID] = start;
    if (LOCAL_ID == CULL_BLOCK - 1)
        counts[BLOCK_ID] = start + count;
}

// Their order is always the same, so that sums can be repeated.
SIZED_KERNEL(CULL_BLOCK, 1)
void list_tiles(PARAMETERS(CULL_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED int start_of_block;
    int earlier = 0, place = starts[GLOBAL_ID];
    UNROLL for (int i = 0; i < MOST_CULL_BLOCKS / CULL_BLOCK; i++) {
        earlier += i * CULL_BLOCK + LOCAL_ID < BLOCK_ID ? counts[i * CULL_BLOCK + LOCAL_ID] : 0;
    }
    if (LOCAL_ID == 0)
        start_of_block = 0;
    SYNC_BLOCK();
    ATOMIC_ADD(&start_of_block, earlier);
    SYNC_BLOCK();
    place += start_of_block;
    NO_UNROLL for (int word = 0; word < words_each; word++) {
        const uint bits = marks[word * GLOBAL_SIZE + GLOBAL_ID];
        UNROLL for (int bit = 0; bit < TILES_IN_WORD; bit++) {
            if (bits >> bit & 1)
                near_tiles[place++] = tile_of_thread(words_each, word, bit);
        }
    }
    if (GLOBAL_ID == GLOBAL_SIZE - 1)
        *near_count = place;
}
