// How a warp finds its parts of the tiles. It has one in each round.
//
// Lane l stages row l and column l in local memory. It then keeps the rows l % 8 + 8 k in registers, and in
// turn t it pairs them with the column l / 8 + 4 t. In the end, it gets the sums of the atoms that it staged.
#include "all_pairs/geometry.cl"

#define TILE_BLOCK (TILE_WARPS * TILE_SIZE)
#define WARP_IN_BLOCK ((int)((uint)LOCAL_ID / TILE_SIZE))
#define ROW_LANES (TILE_SIZE / TURN_SIZE) // that share a column
#define STAGED_ATOMS (2 * TILE_SIZE)      // the rows, and then the columns

#define FOR_ROWS(k) UNROLL for (int k = 0; k < TURN_SIZE; k++)
#define FOR_SIDES(side) UNROLL for (int side = ROWS; side <= COLUMNS; side++)

typedef struct Tiles {
    MEMBERS(TILE_ARGUMENTS)
} Tiles;

#if WARP_PRIMITIVES
#define SYNC_TILE() SYNC_WARP()
#else
#define SYNC_TILE() SYNC_BLOCK()
#endif

// For a choice between two formulas, of which the one for `true` is always right.
FUNCTION bool in_any_lane(bool is_so) {
#if WARP_PRIMITIVES
    return warp_ballot(is_so) != 0;
#else
    return is_so;
#endif
}

typedef struct Part {
    int tile, lane;
    int first_turn, turns; // a warp without a part has no turns, and only keeps the others company
    int first_atoms[2];    // of each side
    bool is_diagonal;      // it meets each pair from both sides, and adds to its rows alone
} Part;

// Where tiles are culled, the blocks take those of the list in turn.
FUNCTION int count_rounds(Tiles tiles) {
    return CULLS_TILES
               ? divide_up(max(*tiles.near_count - BLOCK_ID * TILE_WARPS, 0), BLOCK_COUNT * TILE_WARPS)
               : BLOCK_ID >= tiles.spare_blocks;
}

FUNCTION Part find_part(Tiles tiles, int round) {
    const int block = CULLS_TILES ? round * BLOCK_COUNT + BLOCK_ID : BLOCK_ID - tiles.spare_blocks;
    const int number = block * TILE_WARPS + WARP_IN_BLOCK, past_whole = number - tiles.whole_count;
    const int part_bits = CULLS_TILES || past_whole < 0 ? 0 : tiles.part_bits;
    const int tile = tiles.whole_count + (past_whole >> part_bits);
    const bool exists = CULLS_TILES ? number < *tiles.near_count : tile < tiles.tile_count;
    Part part;
    part.tile = !exists ? 0 : CULLS_TILES ? tiles.near_tiles[number] : tile;
    part.lane = LOCAL_ID & (TILE_SIZE - 1);
    part.turns = exists ? TILE_TURNS >> part_bits : 0;
    part.first_turn = (past_whole & ((1 << part_bits) - 1)) * part.turns;
    part.first_atoms[ROWS] = group_of(tiles.group_count, part.tile, ROWS) * TILE_SIZE;
    part.first_atoms[COLUMNS] = group_of(tiles.group_count, part.tile, COLUMNS) * TILE_SIZE;
    part.is_diagonal = part.tile < tiles.group_count;
    return part;
}

// Its lowest bits are set for the rows that the lane's first column excludes, and so on for each turn.
FUNCTION uint mask_of(Tiles tiles, Part part) {
    return tiles.masks[tiles.mask_places[part.tile] + part.lane] >> (TURN_SIZE * part.first_turn);
}

FUNCTION bool is_cut_off(Tiles tiles, real r2) {
    return HAS_CUTOFF && r2 >= tiles.geometry.cutoff_squared;
}

// Whether a warp may skip these pairs. The vote pays only where most pairs are cut off.
FUNCTION bool are_all_cut_off(Tiles tiles, real r2) {
    return CULLS_TILES && !in_any_lane(!is_cut_off(tiles, r2));
}

FUNCTION int staged_atom(Part part, int side) {
    return part.first_atoms[side] + part.lane;
}

// One part of all has this for each atom, and does what is to be done once.
FUNCTION bool owns_rows(Part part) {
    return part.is_diagonal && part.first_turn == 0 && part.turns > 0;
}

FUNCTION int row_of_lane(Part part, int k) {
    return (part.lane & (ROW_LANES - 1)) + ROW_LANES * k;
}

FUNCTION int column_of_lane(Part part, int turn) {
    return part.lane / ROW_LANES + TURN_SIZE * turn;
}

FUNCTION bool has_column_of_lane(Part part) {
    return (uint)(part.lane - part.first_turn * TURN_SIZE) < (uint)(part.turns * TURN_SIZE);
}

// Whether the lane has a sum to add to the atom that it staged.
FUNCTION bool adds_to(Part part, int side, int atom_count) {
    const bool is_met = side == ROWS ? part.turns > 0 : !part.is_diagonal && has_column_of_lane(part);
    return is_met && staged_atom(part, side) < atom_count;
}

// The last group is filled up with atoms that lie far from all others, and have no charge and no size.
FUNCTION real3 position_of(Tiles tiles, int atom) {
    const real3 position = xyz(tiles.positions[min(atom, tiles.atom_count - 1)]);
    const real far = 4 * FILLER_DISTANCE * (real)(1 + (atom & (TILE_SIZE - 1)));
    return atom < tiles.atom_count ? position : make_real3(0, 0, far);
}
