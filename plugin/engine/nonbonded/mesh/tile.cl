// A tile is the box of mesh points under a supercluster's stencils, which a block keeps in local memory.
#include "nonbonded/mesh/stencil.cl"

typedef struct Tile {
    int first[3], start[3], size[3], area; // `start` is `first`, wrapped; `area` is of a plane at one x
    float per_row;
} Tile;

// The lowest points of a supercluster's stencils: their least, minus their greatest, and that of the middle
// atom.
typedef struct Limits {
    int low[3], minus_high[3], middle[3];
} Limits;

// Around the block's stencils. If they don't all fit, then around those near the supercluster's middle atom,
// which is the median along the supercluster's longest axis, so that one distant molecule does not pull the
// tile away from the others.
FUNCTION Tile place_tile(LOCAL Limits *limits, MeshSize size, Stencil stencil, int atoms) {
    const int sizes[3] = {size.x, size.y, size.z};
    if (LOCAL_ID == atoms / 2) {
        UNROLL for (int axis = 0; axis < 3; axis++) {
            limits->low[axis] = limits->middle[axis] = stencil.first[axis];
            limits->minus_high[axis] = -stencil.first[axis];
        }
    }
    SYNC_BLOCK();
    UNROLL for (int axis = 0; axis < 3; axis++) {
        ATOMIC_MIN(&limits->low[axis], stencil.first[axis]);
        ATOMIC_MIN(&limits->minus_high[axis], -stencil.first[axis]);
    }
    SYNC_BLOCK();
    Tile tile;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        tile.size[axis] = min(ORDER - limits->minus_high[axis] - limits->low[axis], min(sizes[axis] + 1, 64));
    }
    while (tile.size[0] * tile.size[1] * tile.size[2] > TILE_CAPACITY) {
        const int longest = max(tile.size[0], max(tile.size[1], tile.size[2]));
        UNROLL for (int axis = 0; axis < 3; axis++) {
            tile.size[axis] -= tile.size[axis] == longest;
        }
    }
    UNROLL for (int axis = 0; axis < 3; axis++) {
        const int slack = tile.size[axis] - ORDER, centred = limits->middle[axis] - (slack >> 1);
        tile.first[axis] = max(limits->low[axis], min(centred, -limits->minus_high[axis] - slack));
        tile.start[axis] = modulo(tile.first[axis], sizes[axis]);
    }
    tile.area = tile.size[1] * tile.size[2];
    tile.per_row = 1.0f / (float)tile.size[2];
    return tile;
}

// The tile's index of the stencil's lowest point, or -1 if the stencil sticks out.
FUNCTION int corner_in_tile(Tile tile, Stencil stencil) {
    const int x = stencil.first[0] - tile.first[0], y = stencil.first[1] - tile.first[1];
    const int z = stencil.first[2] - tile.first[2];
    const bool fits = (x | y | z) >= 0 && x + ORDER <= tile.size[0] && y + ORDER <= tile.size[1] &&
                      z + ORDER <= tile.size[2];
    return fits ? (x * tile.size[1] + y) * tile.size[2] + z : -1;
}

// A thread moves a line of the tile along x at a time. This is the mesh's index of a line's first point.
FUNCTION int line_start(MeshSize size, Tile tile, int line) {
    const int y = small_quotient(line, tile.per_row), z = line - y * tile.size[2];
    return (tile.start[0] * size.y + wrapped(tile.start[1] + y, size.y)) * size.z +
           wrapped(tile.start[2] + z, size.z);
}

FUNCTION int next_along_x(MeshSize size, int index) {
    return wrapped(index + size.y * size.z, size.x * size.y * size.z);
}

#define BANKS 32

// Which atoms the block's threads work on. Those in the tile are dealt to the warps in the order of their
// corners' banks. A warp's threads all take the same way through their stencils, so its worst bank then has
// two of them at each point, where it would have three or four by chance. Atoms without a source are left
// out.
//
// An atom is a stray if its stencil sticks out of the tile. That happens where a supercluster spans a gap or
// holds a molecule of vapour.
typedef struct Deal {
    uint banks[BANKS / 4]; // a byte for each, which counts its atoms
    int stray_count;
    uchar hands[SUPERCLUSTER_SIZE], strays[SUPERCLUSTER_SIZE];
} Deal;

// A barrier must follow.
FUNCTION void start_deal(LOCAL Deal *deal) {
    if (LOCAL_ID < BANKS / 4)
        deal->banks[LOCAL_ID] = 0;
    if (LOCAL_ID == 0)
        deal->stray_count = 0;
    deal->hands[LOCAL_ID] = SUPERCLUSTER_SIZE;
}

FUNCTION int sum_of_bytes(uint word) {
    return (int)(word * 0x01010101u >> 24);
}

// Each thread offers its own atom, and gets the place in the supercluster of the atom that it is to take, or
// SUPERCLUSTER_SIZE for none.
FUNCTION int deal_atoms(LOCAL Deal *deal, bool has_source, int corner) {
    const int word = (corner & (BANKS - 1)) / 4, shift = (corner & 3) * 8;
    int rank = 0;
    if (has_source && corner < 0)
        deal->strays[ATOMIC_ADD(&deal->stray_count, 1)] = (uchar)LOCAL_ID;
    else if (has_source)
        rank = (int)(ATOMIC_ADD(&deal->banks[word], 1u << shift) >> shift & 0xff);
    SYNC_BLOCK();
    uint before = 0, all = 0;
    UNROLL for (int i = 0; i < BANKS / 4; i++) {
        before = i == word ? all + (deal->banks[i] & ((1u << shift) - 1)) : before;
        all += deal->banks[i];
    }
    if (has_source && corner >= 0) {
        const int warps = divide_up(sum_of_bytes(all), BANKS), card = sum_of_bytes(before) + rank;
        const int lane = small_quotient(card, 1.0f / (float)warps);
        deal->hands[(card - lane * warps) * BANKS + lane] = (uchar)LOCAL_ID;
    }
    SYNC_BLOCK();
    return deal->hands[LOCAL_ID];
}
