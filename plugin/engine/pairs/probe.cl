// The squared distance from a point to a cluster's nearest atom, never overestimated. With p the point and a
// an atom, both from the cluster's first atom,
//
//     |p - a|^2 = |p|^2 + (-2 a . p + |a|^2)
//
// which costs four instructions an atom instead of seven. An atom's terms are -2 a and |a|^2. In halves, the
// same four instructions serve two points. The result only selects entries, and enters no force.
#include "pairs/lanes.cl"

#define PROBES_IN_HALVES (HAS_HALF_PAIRS && WARP_PRIMITIVES)

// Shrinks squares by more than their rounding in floats.
#define ROUNDING_MARGIN 0.999996f

typedef struct ProbeTerms {
    float4 floats[CLUSTER_SIZE];
#if PROBES_IN_HALVES
    uint4 halves[CLUSTER_SIZE]; // each term twice
#endif
} ProbeTerms;

FUNCTION float4 with_square(real3 offset) {
    const float x = (float)offset.x, y = (float)offset.y, z = (float)offset.z;
    return MAKE(float4, x, y, z, x * x + y * y + z * z);
}

// Distances past `radius` may be overestimated. Returns whether the atom suits halves: their range holds its
// terms, and their margin is small.
FUNCTION bool set_probe_terms(LOCAL ProbeTerms *terms, int atom, real3 offset, float radius) {
    const float4 a = with_square(offset);
    terms->floats[atom] = MAKE(float4, -2 * a.x, -2 * a.y, -2 * a.z, a.w * ROUNDING_MARGIN);
#if PROBES_IN_HALVES
    // Each rounding is within 2^-11. They add up to 4 |a|^2 + 10 |a| |p| times that, and |p| <= |a| + radius.
    const float last = a.w - 5e-4f * (14 * a.w + 10 * radius * sqrt(a.w)) - 2e-6f * (1 + radius);
    terms->halves[atom] = MAKE(uint4, halves_of(-2 * a.x, -2 * a.x), halves_of(-2 * a.y, -2 * a.y),
                               halves_of(-2 * a.z, -2 * a.z), halves_of(last, last));
#endif
    return PROBES_IN_HALVES && radius < 20 && a.w < 2 * radius * radius;
}

// What a lane keeps in its registers.
typedef struct Probe {
    LOCAL const ProbeTerms *terms;
    bool uses_halves;
#if PROBES_IN_HALVES
    uint4 halves[CLUSTER_SIZE];
#endif
} Probe;

FUNCTION Probe probe_of(LOCAL const ProbeTerms *terms, bool suits_halves) {
    Probe probe = {terms, suits_halves};
#if PROBES_IN_HALVES
    UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) {
        probe.halves[i] = terms->halves[i];
    }
#endif
    return probe;
}

// The least of the sums in brackets, for two points. That of the first atom is zero.
FUNCTION float2 least_brackets(const Probe *probe, float4 p, float4 q) {
#if PROBES_IN_HALVES
    if (probe->uses_halves) {
        const uint x = halves_of(p.x, q.x), y = halves_of(p.y, q.y), z = halves_of(p.z, q.z);
        uint lowest = 0;
        UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) {
            const uint4 a = probe->halves[i];
            const uint rest = multiply_add_halves(a.y, y, multiply_add_halves(a.z, z, a.w));
            lowest = least_halves(lowest, multiply_add_halves(a.x, x, rest));
        }
        // A point that overflows the halves has a far greater square than this.
        const uint most_negative = 0xfbfffbffu;
        return floats_of_halves(most_halves(lowest, most_negative));
    }
#endif
    float first = 0, second = 0;
    UNROLL for (int i = 1; i < CLUSTER_SIZE; i++) {
        const float4 a = probe->terms->floats[i];
        first = fmin(first, a.x * p.x + (a.y * p.y + (a.z * p.z + a.w)));
        second = fmin(second, a.x * q.x + (a.y * q.y + (a.z * q.z + a.w)));
    }
    return MAKE(float2, first, second);
}

// For two points at once, from the cluster's first atom.
FUNCTION void find_nearest_squares(const Probe *probe, const real3 *offsets, float *squares) {
    const float4 p = with_square(offsets[0]), q = with_square(offsets[1]);
    const float2 brackets = least_brackets(probe, p, q);
    squares[0] = p.w * ROUNDING_MARGIN + brackets.x;
    squares[1] = q.w * ROUNDING_MARGIN + brackets.y;
}
