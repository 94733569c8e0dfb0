// The transform, solve and inverse transform of a mesh, in three phases. A thread makes one pass at a time,
// and the block's threads trade their values through local memory between passes.
//
// A slab is the rows of the mesh at one x and one b of y. In the first phase a block takes a few slabs, along
// z and through the first pass of y. In the second it takes a group of lines across all slabs, through the
// second pass of y and along x, there and back. The third phase undoes the first. So no block needs a whole
// plane.
//
// Between the phases the spectrum has the order [a of x][b of x][b of y][line].
#include "kernel/phases.cl"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/mode.cl"
#include "nonbonded/mesh/passes.cl"

typedef struct Transform {
    MEMBERS(TRANSFORM_ARGUMENTS)
    int threads;
} Transform;

#define FOR_EACH(item, job, count) NO_UNROLL for (uint item = LOCAL_ID; item < (count); item += (job).threads)

#define COPY(count, to, to_stride, from, from_stride)                                                        \
    UNROLL for (int i = 0; i < (count); i++) {                                                               \
        (to)[i * (to_stride)] = (from)[i * (from_stride)];                                                   \
    }

// Odd strides keep neighbouring threads in different banks.
FUNCTION int row_stride(TransformShape shape) {
    return shape.row | 1;
}

FUNCTION int padded_lines(TransformShape shape) {
    return shape.groups * shape.group_lines;
}

// The mesh's index of the first point in a slab's row.
FUNCTION int row_start(TransformShape shape, uint slab, int a) {
    const uint plane = slab / shape.y.second;
    const int x = point_at(shape.x, plane / shape.x.second, plane % shape.x.second);
    return (x * points_of(shape.y) + point_at(shape.y, a, slab % shape.y.second)) * points_of(shape.z);
}

// Where a row keeps the real value at a point. Two values of a share the room of one frequency, so that a
// thread writes only where it has read.
FUNCTION int real_place(Axis z, uint point) {
    const uint b = point * z.inverse_step % z.second;
    const uint a = (uint)wrapped(point + points_of(z) - b * z.step, points_of(z)) / z.second;
    return 2 * (a / 2 * z.second + b) + a % 2;
}

// Also clears the sources for the next evaluation.
FUNCTION void load_sources(Transform job, LOCAL real2 *rows, int first_slab) {
    const TransformShape shape = job.shape;
    FOR_EACH(item, job, shape.slabs * points_of(shape.z)) {
        const uint own = item / points_of(shape.z), z = item % points_of(shape.z);
        LOCAL real *to =
            (LOCAL real *)(rows + own * shape.y.first * row_stride(shape)) + real_place(shape.z, z);
        SourceSum loaded[LARGEST_PASS];
        UNROLL for (int a = 0; a < shape.y.first; a++) {
            loaded[a] = job.sources[row_start(shape, first_slab + own, a) + z];
        }
        UNROLL for (int a = 0; a < shape.y.first; a++) {
            if (loaded[a] != 0) // as in take_force
                job.sources[row_start(shape, first_slab + own, a) + z] = 0;
            to[2 * a * row_stride(shape)] = (real)loaded[a] * job.unit;
        }
    }
}

FUNCTION void store_potential(Transform job, LOCAL const real2 *rows, int first_slab) {
    const TransformShape shape = job.shape;
    FOR_EACH(item, job, shape.slabs * points_of(shape.z)) {
        const uint own = item / points_of(shape.z), z = item % points_of(shape.z);
        LOCAL const real *from =
            (LOCAL const real *)(rows + own * shape.y.first * row_stride(shape)) + real_place(shape.z, z);
        UNROLL for (int a = 0; a < shape.y.first; a++) {
            job.potential[row_start(shape, first_slab + own, a) + z] = from[2 * a * row_stride(shape)];
        }
    }
}

FUNCTION void first_along_z(Transform job, LOCAL real2 *rows, int sign) {
    const Axis z = job.shape.z;
    const int row_count = job.shape.slabs * job.shape.y.first;
    FOR_EACH(item, job, row_count * z.second) {
        const int b = item / row_count;
        LOCAL real2 *modes = rows + item % row_count * row_stride(job.shape) + b;
        LOCAL real *reals = (LOCAL real *)modes;
        real2 from[LARGEST_PASS];
        if (sign == FORWARD) {
            real2 to[LARGEST_PASS];
            UNROLL for (int a = 0; a < z.first; a++) {
                from[a] = MAKE(real2, reals[a / 2 * 2 * z.second + a % 2], (real)0);
            }
            transform_reals(job.roots, z, b, from, to);
            COPY(z.first / 2 + 1, modes, z.second, to, 1)
        } else {
            real to[LARGEST_PASS];
            COPY(z.first / 2 + 1, from, 1, modes, z.second)
            restore_reals(job.roots, z, b, from, to);
            UNROLL for (int a = 0; a < z.first; a++) {
                reals[a / 2 * 2 * z.second + a % 2] = to[a];
            }
        }
    }
}

FUNCTION void second_along_z(Transform job, LOCAL real2 *rows, int sign) {
    const Axis z = job.shape.z;
    const int row_count = job.shape.slabs * job.shape.y.first;
    FOR_EACH(item, job, row_count * (z.first / 2 + 1)) {
        LOCAL real2 *modes = rows + item % row_count * row_stride(job.shape) + item / row_count * z.second;
        real2 from[LARGEST_PASS], to[LARGEST_PASS];
        COPY(z.second, from, 1, modes, 1)
        transform(second_pass(job.roots, z), sign, from, to);
        COPY(z.second, modes, 1, to, 1)
    }
}

// Forward it ends in the spectrum, and back it starts there.
FUNCTION void first_along_y(Transform job, LOCAL real2 *rows, int first_slab, int sign) {
    const TransformShape shape = job.shape;
    FOR_EACH(item, job, shape.slabs * shape.row) {
        const uint own = item / shape.row, place = item % shape.row, slab = first_slab + own;
        LOCAL real2 *near = rows + own * shape.y.first * row_stride(shape) + place;
        GLOBAL real2 *far = job.spectrum + slab * padded_lines(shape) + place;
        real2 from[LARGEST_PASS], to[LARGEST_PASS];
        UNROLL for (int a = 0; a < shape.y.first; a++) {
            from[a] = sign == FORWARD ? near[a * row_stride(shape)] : far[a * shape.row];
        }
        transform_first(job.roots, shape.y, sign, slab % shape.y.second, from, to);
        UNROLL for (int a = 0; a < shape.y.first; a++) {
            if (sign == FORWARD)
                far[a * shape.row] = to[a];
            else
                near[a * row_stride(shape)] = to[a];
        }
    }
}

FUNCTION void transform_slabs(Transform job, LOCAL real2 *rows, int part) {
    load_sources(job, rows, part * job.shape.slabs);
    SYNC_BLOCK();
    first_along_z(job, rows, FORWARD);
    SYNC_BLOCK();
    second_along_z(job, rows, FORWARD);
    SYNC_BLOCK();
    first_along_y(job, rows, part * job.shape.slabs, FORWARD);
}

FUNCTION void restore_slabs(Transform job, LOCAL real2 *rows, int part) {
    first_along_y(job, rows, part * job.shape.slabs, BACK);
    SYNC_BLOCK();
    second_along_z(job, rows, BACK);
    SYNC_BLOCK();
    first_along_z(job, rows, BACK);
    SYNC_BLOCK();
    store_potential(job, rows, part * job.shape.slabs);
}

// In local memory a group has the order [a of x][b of x][b of y][line]. These are its values at one x, and
// the room that they take.
FUNCTION int group_width(TransformShape shape) {
    return shape.y.second * shape.group_lines;
}

FUNCTION int group_stride(TransformShape shape) {
    return (shape.y.second | 1) * shape.group_lines;
}

// Forward it starts in the spectrum, and back it ends there.
FUNCTION void second_along_y(Transform job, LOCAL real2 *lines, int group, int sign) {
    const TransformShape shape = job.shape;
    FOR_EACH(item, job, points_of(shape.x) * shape.group_lines) {
        const int plane = item / shape.group_lines, own = item % shape.group_lines;
        LOCAL real2 *near = lines + plane * group_stride(shape) + own;
        GLOBAL real2 *far =
            job.spectrum + plane * shape.y.second * padded_lines(shape) + group * shape.group_lines + own;
        real2 from[LARGEST_PASS], to[LARGEST_PASS];
        UNROLL for (int b = 0; b < shape.y.second; b++) {
            from[b] = sign == FORWARD ? far[b * padded_lines(shape)] : near[b * shape.group_lines];
        }
        transform(second_pass(job.roots, shape.y), sign, from, to);
        UNROLL for (int b = 0; b < shape.y.second; b++) {
            if (sign == FORWARD)
                near[b * shape.group_lines] = to[b];
            else
                far[b * padded_lines(shape)] = to[b];
        }
    }
}

FUNCTION void first_along_x(Transform job, LOCAL real2 *lines, int sign) {
    const Axis x = job.shape.x;
    const int width = group_width(job.shape), stride = group_stride(job.shape);
    FOR_EACH(item, job, x.second * width) {
        LOCAL real2 *modes = lines + item / width * stride + item % width;
        real2 from[LARGEST_PASS], to[LARGEST_PASS];
        COPY(x.first, from, 1, modes, x.second * stride)
        transform_first(job.roots, x, sign, item / width, from, to);
        COPY(x.first, modes, x.second * stride, to, 1)
    }
}

FUNCTION void load_influence(Transform job, int group, int item, real *weights) {
    const int items = job.shape.x.first * group_width(job.shape);
    if (item < items)
        COPY(job.shape.x.second, weights, 1, job.influence + group * job.shape.x.second * items + item, items)
}

// The second pass along x, the influence function and the way back. `weights` are those of the first item.
FUNCTION real solve_along_x(Transform job, LOCAL real2 *lines, int group, real *weights) {
    const TransformShape shape = job.shape;
    const int width = group_width(shape), stride = group_stride(shape);
    const Pass pass = second_pass(job.roots, shape.x);
    real energy = 0;
    FOR_EACH(item, job, shape.x.first * width) {
        LOCAL real2 *modes = lines + item / width * pass.size * stride + item % width;
        const int a_of_z =
            (group * shape.group_lines + item % shape.group_lines) % shape.row / shape.z.second;
        real2 values[LARGEST_PASS], spectrum[LARGEST_PASS];
        COPY(pass.size, values, 1, modes, stride)
        transform(pass, FORWARD, values, spectrum);
        UNROLL for (int b = 0; b < pass.size; b++) {
            spectrum[b] = solve_mode(spectrum[b], weights[b], a_of_z, shape.z.first, &energy);
        }
        load_influence(job, group, item + job.threads, weights);
        transform(pass, BACK, spectrum, values);
        COPY(pass.size, modes, stride, values, 1)
    }
    return energy;
}

FUNCTION void solve_group(Transform job, LOCAL real2 *lines, int group) {
    real weights[LARGEST_PASS];
    load_influence(job, group, LOCAL_ID, weights); // early, to hide the wait
    second_along_y(job, lines, group, FORWARD);
    SYNC_BLOCK();
    first_along_x(job, lines, FORWARD);
    SYNC_BLOCK();
    const real energy = solve_along_x(job, lines, group, weights);
    SYNC_BLOCK();
    first_along_x(job, lines, BACK);
    SYNC_BLOCK();
    second_along_y(job, lines, group, BACK);
    if (job.wants_energy)
        job.energies[group * job.threads + LOCAL_ID] += energy;
}

// In place: NVIDIA's OpenCL compiler loses the constants if the job is returned.
FUNCTION void set_known_shape(Transform *job) {
#if KNOWN_SHAPE
    const TransformShape known = {SHAPE};
    job->shape = known;
#endif
}

#define TRANSFORM_KERNEL(name, threads, capacity, work)                                                      \
    SIZED_KERNEL(threads, 1)                                                                                 \
    void name(PARAMETERS(TRANSFORM_ARGUMENTS)) {                                                             \
        AWAIT_INPUTS();                                                                                      \
        SHARED real2 scratch[capacity];                                                                      \
        Transform job = {NAMES(TRANSFORM_ARGUMENTS) threads};                                                \
        set_known_shape(&job);                                                                               \
        work;                                                                                                \
    }

#if ONE_LAUNCH

FUNCTION void all_phases(Transform job, LOCAL real2 *scratch, LOCAL int *broadcast) {
    const int slab_parts = points_of(job.shape.x) * job.shape.y.second / job.shape.slabs;
    for (int task = NO_TASK; (task = next_task(job.progress, broadcast, 3, task)) < 3 * BLOCK_COUNT;) {
        const int phase = task / BLOCK_COUNT, part = task % BLOCK_COUNT;
        if (phase == 0 && part < slab_parts)
            transform_slabs(job, scratch, part);
        else if (phase == 1 && part < job.shape.groups)
            solve_group(job, scratch, part);
        else if (phase == 2 && part < slab_parts)
            restore_slabs(job, scratch, part);
    }
    leave_tasks(job.progress);
}

TRANSFORM_KERNEL(transform_mesh, GROUP_BLOCK, SLAB_CAPACITY > GROUP_CAPACITY ? SLAB_CAPACITY : GROUP_CAPACITY,
                 SHARED int task;
                 all_phases(job, scratch, &task))

#else

TRANSFORM_KERNEL(transform_mesh, SLAB_BLOCK, SLAB_CAPACITY, transform_slabs(job, scratch, BLOCK_ID))
TRANSFORM_KERNEL(solve_mesh, GROUP_BLOCK, GROUP_CAPACITY, solve_group(job, scratch, BLOCK_ID))
TRANSFORM_KERNEL(restore_mesh, SLAB_BLOCK, SLAB_CAPACITY, restore_slabs(job, scratch, BLOCK_ID))

#endif
