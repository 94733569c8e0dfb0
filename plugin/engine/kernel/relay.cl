// Atomics cost by the stretch of memory that they touch. So where a force takes three, threads pass their
// forces through local memory, and three neighbouring threads make those atomics at once.
#include "kernel/sums.cl"

// A force along one axis, on its way to its sum.
typedef struct ForceComponent {
    real value;
    int word; // negative for none
} __attribute__((aligned(2 * sizeof(real)))) ForceComponent;

// Each thread has room for three components. A barrier must follow this, and another add_staged_forces.
FUNCTION void stage_force(LOCAL ForceComponent *components, int thread, int slot, real3 force,
                          bool has_force) {
    const int word = has_force ? slot * SUM_WORDS : -3;
    const ForceComponent own[3] = {{force.x, word}, {force.y, word + 1}, {force.z, word + 2}};
    UNROLL for (int axis = 0; axis < 3; axis++) {
        components[3 * thread + axis] = own[axis];
    }
}

FUNCTION void add_staged_forces(LOCAL const ForceComponent *components, int thread, int threads,
                                GLOBAL ForceSum *sums) {
    UNROLL for (int turn = 0; turn < 3; turn++) {
        const ForceComponent entry = components[turn * threads + thread];
        if (entry.word >= 0)
            add_component(sums, entry.word, entry.value);
    }
}
