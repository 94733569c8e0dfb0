KERNEL void add(GLOBAL int *values, int count, int amount) {
    if (GLOBAL_ID < count)
        values[GLOBAL_ID] += amount;
}

// Slow on any device, so that work which fails to wait for it runs first.
KERNEL void iterate(GLOBAL int *values, int steps) {
    uint state = (uint)values[0];
    for (int i = 0; i < steps; i++)
        state = (state ^ (state >> 7)) * 1664525u + 1013904223u;
    values[0] = (int)(state >> 2);
}

KERNEL void report_null(GLOBAL int *result, GLOBAL int *pointer) {
    result[0] = pointer == 0;
}

KERNEL void look_up(GLOBAL float *result, TABLE(float2) table, int last) {
    const float2 entry = table[last - GLOBAL_ID];
    result[GLOBAL_ID] = entry.x + entry.y;
}

SIZED_KERNEL(32, 1) void sum_ids(GLOBAL int64 *total) {
    SHARED int ids[32];
    ids[LOCAL_ID] = GLOBAL_ID;
    SYNC_BLOCK();
    ATOMIC_ADD_64(total, (int64)ids[31 - LOCAL_ID] << 32);
}

KERNEL void classify(GLOBAL int *result, float value) {
    result[0] = (value != value) + 2 * (isinf(value) != 0);
}
