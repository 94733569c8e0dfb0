// What the host and the bonded kernel both know. Compiled as C and as kernel source.
#pragma once

// A quad is one thread's work: up to four atoms i, j, k and l, its corners, with the torsion ijkl, the angle
// ijk, the bond ij and the pairs of any two corners. Each of these may be missing.
#define CORNERS 4
#define BONDED_BLOCK 128

// A quad's rows say where the parameters of each kind are, and are negative for none. Of its pairs, only il
// may have parameters of its own.
typedef enum BondedKind { HARMONIC_BOND, HARMONIC_ANGLE, PERIODIC_TORSION, LISTED_PAIR } BondedKind;

// A quad's links are four words:
//
//     x, y   for each corner, its place among the block's shares of force
//     z      the force group of each kind of term, above those PERIODIC_QUAD, and then the torsion's terms
//     w      the PAIR_BIT of each pair, with the lower corner first
#define PLACE_BITS 16
#define FORCE_GROUP_BITS 5
#define PERIODIC_QUAD (1 << 3 * FORCE_GROUP_BITS)
#define TERM_COUNT_SHIFT (3 * FORCE_GROUP_BITS + 1)
#define MOST_TERMS 0x7fff
#define PAIR_BIT(first, second) (1 << ((first)*CORNERS + (second)))

// The rows of a box, as OpenMM's kernels take them.
enum { BOX_DIAGONAL, BOX_INVERSE_DIAGONAL, BOX_FIRST_VECTOR, BOX_ROWS = BOX_FIRST_VECTOR + 3 };

enum { ADDS_TO_OPENMM = 1, ADDS_TO_SUMS = 2, ADDS_ENERGY = 4 };
