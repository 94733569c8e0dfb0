// Atomics cost by the stretch of memory that they touch. So where a force takes three, threads pass their
// forces through local memory, and three neighbouring threads make those atomics at once.
#include "kernel/sums.cl"

// A force along one axis, on its way to its sum.
typedef struct Parcel {
    real value;
    int word; // negative for none
} __attribute__((aligned(2 * sizeof(real)))) Parcel;

// Each thread has room for three parcels. A barrier must follow this, and another the delivery.
FUNCTION void post_force(LOCAL Parcel *parcels, int thread, int slot, Vec force, bool has_force) {
    const int word = has_force ? slot * SUM_WORDS : -3;
    const Parcel own[3] = {{force.x, word}, {force.y, word + 1}, {force.z, word + 2}};
    UNROLL for (int axis = 0; axis < 3; axis++) parcels[3 * thread + axis] = own[axis];
}

FUNCTION void deliver_forces(LOCAL const Parcel *parcels, int thread, int threads, GLOBAL ForceSum *sums) {
    UNROLL for (int turn = 0; turn < 3; turn++) {
        const Parcel parcel = parcels[turn * threads + thread];
        if (parcel.word >= 0)
            add_component(sums, parcel.word, parcel.value);
    }
}
