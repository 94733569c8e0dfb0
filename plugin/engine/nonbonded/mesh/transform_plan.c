#include "nonbonded/mesh/transform_plan.h"

#include <limits.h>

enum {
    MOST_LOCAL_BYTES = (48 << 10) - 64, // CUDA's limit for a kernel's own variables, less a few words
    SECTOR_BYTES = 32,                  // the least that memory moves
    TWIDDLE_COST = 4,                   // for each point, where a pass costs its size
    CPU_THREADS = 32,
};

static bool has_common_factor(int a, int b) {
    for (int factor = 2; factor <= a && factor <= b; factor++)
        if (a % factor == 0 && b % factor == 0)
            return true;
    return false;
}

static Axis axis_of(int index, int first, int second) {
    Axis axis = {first, second, has_common_factor(first, second) ? 1 : first, 0, index};
    while (axis.step * axis.inverse_step % second != 1 % second)
        axis.inverse_step++;
    return axis;
}

int axis_place(Axis axis, int frequency) {
    return frequency % axis.first * axis.second +
           (axis.step == axis.first ? frequency % axis.second : frequency / axis.first);
}

static int row_of(Axis z) {
    return (z.first / 2 + 1) * z.second;
}

// The cheapest two passes, or none if the first is zero. Of two orders, z takes that with the shorter rows.
static Axis split(int index, int size, int largest_second) {
    Axis best = {0};
    int least = INT_MAX;
    for (int second = 1; second <= LARGEST_PASS && second <= largest_second; second++) {
        if (size % second != 0 || size / second > LARGEST_PASS)
            continue;
        const Axis axis = axis_of(index, size / second, second);
        const int work = axis.first + second + (axis.step == axis.first ? 0 : TWIDDLE_COST);
        const int cost = work * (index == 2 ? row_of(axis) : 1);
        if (cost < least) {
            least = cost;
            best = axis;
        }
    }
    return best;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

// For so many passes side by side.
static int threads_for(const KernelConfig *config, int items) {
    const int width = larger(device_info(config->context)->subgroup_width, 32);
    const int rounds = (int)blocks_for((size_t)items, MESH_BLOCK);
    return (int)blocks_for((size_t)items, rounds * width) * width;
}

static void plan_phases(const KernelConfig *config, TransformPlan *plan) {
    TransformShape *shape = &plan->shape;
    const Axis x = shape->x, y = shape->y, z = shape->z;
    const int units = device_info(config->context)->compute_units, slabs = x.first * x.second * y.second;
    const int group_items =
        shape->group_lines * larger(x.first * x.second, larger(x.first, x.second) * y.second);
    plan->groups = (Phase){shape->groups, threads_for(config, group_items),
                           x.first * x.second * (y.second | 1) * shape->group_lines};

    // Its blocks wait for each other, which pays only while they are few.
    plan->is_one_launch = config->tuning.fused_phases > 1 && shape->groups <= 2 * units;
    const int slab_items = larger(z.first * z.second, y.first * larger(z.second, z.first / 2 + 1));
    for (int count = 2; plan->is_one_launch && count * slab_items <= plan->groups.threads; count++)
        if (slabs % count == 0)
            shape->slabs = count;
    plan->slabs =
        (Phase){slabs / shape->slabs,
                plan->is_one_launch ? plan->groups.threads : threads_for(config, slab_items * shape->slabs),
                shape->slabs * y.first * (shape->row | 1)};
}

static TransformShape shape_of(Axis x, Axis y, Axis z, int group_lines) {
    const int row = row_of(z);
    return (TransformShape){
        x, y, z, row, (int)blocks_for((size_t)y.first * (size_t)row, group_lines), group_lines, 1};
}

TransformPlan transform_plan(const KernelConfig *config, MeshSize size) {
    const size_t local_bytes = device_info(config->context)->local_bytes - 64;
    const int bytes = (int)device_type_bytes(config_real(config, 2));
    const int capacity = (local_bytes < MOST_LOCAL_BYTES ? (int)local_bytes : MOST_LOCAL_BYTES) / bytes;
    const Axis x = split(0, size.x, INT_MAX), z = split(2, size.z, INT_MAX);
    for (int lines = SECTOR_BYTES / bytes; lines > 0 && config->tuning.transform != TRANSFORM_LIBRARY;
         lines /= 2) {
        const int room = capacity / (size.x * lines); // for the second pass of y, padded to an odd size
        const Axis y = split(1, size.y, (room - 1) | 1);
        if (!x.first || !y.first || !z.first)
            continue;
        TransformPlan plan = {.shape = shape_of(x, y, z, lines)};
        plan_phases(config, &plan);
        if (plan.slabs.capacity > capacity)
            continue;
        if (config->tuning.transform == TRANSFORM_ANY_SHAPE) {
            plan.slabs.threads = plan.groups.threads = CPU_THREADS;
            plan.slabs.capacity = plan.groups.capacity = capacity;
        }
        return plan;
    }
    const Axis whole_z = axis_of(2, size.z, 1);
    return (TransformPlan){
        .shape = shape_of(axis_of(0, size.x, 1), axis_of(1, size.y, 1), whole_z, size.y * row_of(whole_z)),
        .is_library = true};
}
