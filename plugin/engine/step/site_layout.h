// What the host and the kernels both know about virtual sites. Compiled as C and as kernel source.
#pragma once

#define SITE_BLOCK 64
// A thread loads this many parents at once. The last batch repeats a parent, with weights of zero.
#define PARENT_BATCH 4

// A site's place follows from three weighted sums of its parents' positions, o, x and y, and from its own
// numbers, a matrix R and a vector t.
typedef enum SiteKind {
    SITE_AVERAGE,        // o
    SITE_OUT_OF_PLANE,   // o + t.z cross(x, y)
    SITE_LOCAL,          // o + t, along axes of which the first is x, and the third is normal to x and y
    SITE_SYMMETRY,       // R o + t
    SITE_SYMMETRY_IN_BOX // the same, in fractions of the box vectors
} SiteKind;

// Sites that depend on each other form a family, whose rows follow one another, each after its parents'.
typedef struct SiteRow {
    int atom, kind, first_parent, parent_count;
    int family_size; // in a family's first row; zero in the others
} SiteRow;
