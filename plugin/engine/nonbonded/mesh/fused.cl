// The transform, solve and inverse transform of a small mesh, in three phases. In each, a block takes
// FUSED_LINES lines of the mesh, and a thread one value on one of those lines with its opposite.
//
// At this size latency counts most, so each axis is a plain sum, which also works for any number of points n:
//
//     F(k) = the sum over j of f(j) exp(-2 pi i j k / n)
//
// Symmetry saves three quarters of it: points j and n - j are folded into a sum and a difference, and
// frequencies k and n - k share their products.
#include "kernel/layout.h"
#include "kernel/phases.cl"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/mode.cl"

#define FOLDED_MAX (FUSED_MAX_SIZE / 2 + 1)

// `twiddles` has the cosine and sine of each angle, for x, y and z in turn.
typedef struct Fused {
    MEMBERS(FUSED_ARGUMENTS)
} Fused;

typedef struct Scratch {
    real4 plane[PLANE_CAPACITY];
    real4 lines[FUSED_LINES * FOLDED_MAX];
    real2 twiddles[2][FUSED_MAX_SIZE];
    int task;
} Scratch;

FUNCTION int opposite(int k, int size) {
    return k == 0 ? 0 : size - k;
}

// The sum and the difference of the values at j and at its opposite, which may be the same point.
FUNCTION real4 folded(real2 value, real2 other, int j, int size) {
    if (opposite(j, size) == j)
        return MAKE(real4, value.x, value.y, (real)0, (real)0);
    return MAKE(real4, value.x + other.x, value.y + other.y, value.x - other.x, value.y - other.y);
}

// The sums over a folded line of its x and y times cosines, and of its z and w times sines.
FUNCTION real4 project(LOCAL const real4 *line, int stride, LOCAL const real2 *twiddles, int size, int k) {
    real4 sums = MAKE(real4, (real)0, (real)0, (real)0, (real)0);
    uint angle = 0;
    _Pragma("unroll 4") for (int j = 0; j <= size / 2; j++) {
        const real4 value = line[j * stride];
        const real2 phase = twiddles[angle];
        sums = MAKE(real4, sums.x + value.x * phase.x, sums.y + value.y * phase.x, sums.z + value.z * phase.y,
                    sums.w + value.w * phase.y);
        angle = min(angle + k, angle + k - size);
    }
    return sums;
}

// The transform with exp(-i angle) and with exp(+i angle). Each is the other's value at the opposite point.
FUNCTION real2 forward_value(real4 sums) {
    return MAKE(real2, sums.x + sums.w, sums.y - sums.z);
}

FUNCTION real2 backward_value(real4 sums) {
    return MAKE(real2, sums.x - sums.w, sums.y + sums.z);
}

FUNCTION void load_twiddles(Fused fused, LOCAL Scratch *scratch) {
    if (LOCAL_ID < fused.size.y)
        scratch->twiddles[0][LOCAL_ID] = fused.twiddles[fused.size.x + LOCAL_ID];
    if (LOCAL_ID < fused.size.z)
        scratch->twiddles[1][LOCAL_ID] = fused.twiddles[fused.size.x + fused.size.y + LOCAL_ID];
}

// Along z and y, for one x and FUSED_LINES frequencies along z. Rows y and -y go through z together.
FUNCTION void transform_plane(Fused fused, LOCAL Scratch *scratch, int task) {
    const MeshSize size = fused.size;
    const int rows = size.y / 2 + 1, depth = size.z / 2 + 1, x = task % size.x;
    const int own = LOCAL_ID % FUSED_LINES, k = task / size.x * FUSED_LINES + own;
    load_twiddles(fused, scratch);
    _Pragma("unroll 2") for (int i = LOCAL_ID; i < rows * depth; i += MESH_BLOCK) {
        const int y = small_quotient(i, 1.0f / (float)depth), z = i - y * depth, other = opposite(z, size.z);
        GLOBAL const int64 *near = fused.sources + (x * size.y + y) * size.z;
        GLOBAL const int64 *far = fused.sources + (x * size.y + opposite(y, size.y)) * size.z;
        scratch->plane[y * (depth | 1) + z] =
            folded(MAKE(real2, (real)near[z], (real)far[z]), MAKE(real2, (real)near[other], (real)far[other]),
                   z, size.z);
    }
    SYNC_BLOCK();
    for (int y = LOCAL_ID / FUSED_LINES; y < rows && k < depth; y += MESH_BLOCK / FUSED_LINES) {
        const real4 sums = project(scratch->plane + y * (depth | 1), 1, scratch->twiddles[1], size.z, k);
        scratch->lines[y * FUSED_LINES + own] =
            folded(MAKE(real2, sums.x * fused.unit, -sums.z * fused.unit),
                   MAKE(real2, sums.y * fused.unit, -sums.w * fused.unit), y, size.y);
    }
    SYNC_BLOCK();
    for (int y = LOCAL_ID / FUSED_LINES; y < rows && k < depth; y += MESH_BLOCK / FUSED_LINES) {
        const real4 sums = project(scratch->lines + own, FUSED_LINES, scratch->twiddles[0], size.y, y);
        fused.spectrum[(x * size.y + opposite(y, size.y)) * depth + k] = backward_value(sums);
        fused.spectrum[(x * size.y + y) * depth + k] = forward_value(sums);
    }
}

// Along x, there and back, for FUSED_LINES lines. Also clears its share of the sources for the next
// evaluation.
FUNCTION void solve_lines(Fused fused, LOCAL Scratch *scratch, int task) {
    const MeshSize size = fused.size;
    const int depth = size.z / 2 + 1, plane = size.y * depth, own = LOCAL_ID % FUSED_LINES;
    const int line = task * FUSED_LINES + own, end = line < plane ? size.x / 2 + 1 : 0;
    const int first = LOCAL_ID / FUSED_LINES, step = MESH_BLOCK / FUSED_LINES;
    GLOBAL real2 *spectrum = fused.spectrum + line;
    if (LOCAL_ID < size.x)
        scratch->twiddles[0][LOCAL_ID] = fused.twiddles[LOCAL_ID];
    for (int x = first; x < end; x += step)
        scratch->lines[x * FUSED_LINES + own] =
            folded(spectrum[x * plane], spectrum[opposite(x, size.x) * plane], x, size.x);
    const int share = 2 * FUSED_LINES * size.x;
    for (int i = task * share + LOCAL_ID; i < min((task + 1) * share, size.x * size.y * size.z);
         i += MESH_BLOCK)
        fused.sources[i] = 0;
    SYNC_BLOCK();
    real energy = 0;
    for (int k = first; k < end; k += step) {
        const int other = opposite(k, size.x);
        const real at_k = fused.influence[k * plane + line], at_other = fused.influence[other * plane + line];
        const real4 sums = project(scratch->lines + own, FUSED_LINES, scratch->twiddles[0], size.x, k);
        const real2 mode = solve_mode(forward_value(sums), at_k, line % depth, size, &energy);
        const real2 other_mode =
            solve_mode(backward_value(sums), other == k ? 0 : at_other, line % depth, size, &energy);
        scratch->plane[k * FUSED_LINES + own] = folded(mode, other_mode, k, size.x);
    }
    if (fused.wants_energy)
        fused.energies[task * MESH_BLOCK + LOCAL_ID] += energy;
    SYNC_BLOCK();
    for (int x = first; x < end; x += step) {
        const real4 sums = project(scratch->plane + own, FUSED_LINES, scratch->twiddles[0], size.x, x);
        spectrum[opposite(x, size.x) * plane] = forward_value(sums);
        spectrum[x * plane] = backward_value(sums);
    }
}

// Back along y and z, for one x and FUSED_LINES values of y with their opposites.
FUNCTION void restore_plane(Fused fused, LOCAL Scratch *scratch, int task) {
    const MeshSize size = fused.size;
    const int rows = size.y / 2 + 1, depth = size.z / 2 + 1, x = task % size.x;
    const int own = LOCAL_ID % FUSED_LINES, y = task / size.x * FUSED_LINES + own;
    GLOBAL const real2 *spectrum = fused.spectrum + x * size.y * depth;
    load_twiddles(fused, scratch);
    _Pragma("unroll 2") for (int i = LOCAL_ID; i < rows * depth; i += MESH_BLOCK) {
        const int k = small_quotient(i, 1.0f / (float)depth);
        scratch->plane[i] = folded(spectrum[i], spectrum[i + (opposite(k, size.y) - k) * depth], k, size.y);
    }
    SYNC_BLOCK();
    for (int k = LOCAL_ID / FUSED_LINES; k < depth && y < rows; k += MESH_BLOCK / FUSED_LINES) {
        const real4 sums = project(scratch->plane + k, depth, scratch->twiddles[0], size.y, y);
        const real2 near = backward_value(sums), far = forward_value(sums);
        const real copies = opposite(k, size.z) == k ? 1 : 2;
        scratch->lines[k * FUSED_LINES + own] =
            MAKE(real4, near.x * copies, far.x * copies, near.y * copies, far.y * copies);
    }
    SYNC_BLOCK();
    for (int z = LOCAL_ID / FUSED_LINES; z < depth && y < rows; z += MESH_BLOCK / FUSED_LINES) {
        const real4 sums = project(scratch->lines + own, FUSED_LINES, scratch->twiddles[1], size.z, z);
        GLOBAL real *near = fused.potential + (x * size.y + y) * size.z;
        GLOBAL real *far = fused.potential + (x * size.y + opposite(y, size.y)) * size.z;
        far[opposite(z, size.z)] = sums.y + sums.w;
        far[z] = sums.y - sums.w;
        near[opposite(z, size.z)] = sums.x + sums.z;
        near[z] = sums.x - sums.z;
    }
}

#define FUSED_KERNEL(name, work)                                                                             \
    SIZED_KERNEL(MESH_BLOCK, 4)                                                                              \
    void name(PARAMETERS(FUSED_ARGUMENTS)) {                                                                 \
        SHARED Scratch scratch;                                                                              \
        const Fused fused = {NAMES(FUSED_ARGUMENTS)};                                                        \
        work;                                                                                                \
    }

#if FUSED_PHASES > 1

FUNCTION void all_phases(Fused fused, LOCAL Scratch *scratch, FusedTasks tasks, GLOBAL uint *progress) {
    for (int task; (task = start_task(progress, &scratch->task, 3)) < 3 * BLOCK_COUNT;
         finish_task(progress)) {
        const int phase = task / BLOCK_COUNT, part = task % BLOCK_COUNT;
        if (phase == 0 && part < tasks.planes)
            transform_plane(fused, scratch, part);
        else if (phase == 1 && part < tasks.lines)
            solve_lines(fused, scratch, part);
        else if (phase == 2 && part < tasks.restored_planes)
            restore_plane(fused, scratch, part);
    }
    leave_tasks(progress);
}

FUSED_KERNEL(transform_mesh, all_phases(fused, &scratch, tasks, progress))

#else

FUSED_KERNEL(transform_mesh, transform_plane(fused, &scratch, BLOCK_ID))
FUSED_KERNEL(solve_mesh, solve_lines(fused, &scratch, BLOCK_ID))
FUSED_KERNEL(restore_mesh, restore_plane(fused, &scratch, BLOCK_ID))

#endif
