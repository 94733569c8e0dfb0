#include "reference/cells.h"

#include <stdlib.h>

enum { MAX_CELLS_AN_AXIS = 1 << 20, SPAN = 2 * CELL_REACH + 1 };

Status cells_create(Owner *owner, int count, Cells *cells) {
    *cells = (Cells){.count = count};
    return OWN_ARRAY(owner, cells->atoms, count);
}

// Open space is folded into a vast periodic grid: atoms that share a cell by folding fail the distance test.
static Box grid_box(const Sum *sum) {
    const ModelSpec *spec = &sum->model->spec;
    if (method_is_periodic(spec->method))
        return sum->box;
    const double edge = spec->method == METHOD_NO_CUTOFF
                            ? 1
                            : fmin(fmax(spec->cutoff, 1e-6), 1e12) * MAX_CELLS_AN_AXIS / CELL_REACH;
    return (Box){{{edge, 0, 0}, {0, edge, 0}, {0, 0, edge}}};
}

static int64_t cell_key(const Cells *cells, int x, int y, int z) {
    return ((int64_t)x * cells->shape[1] + y) * cells->shape[2] + z;
}

static int compare_atoms(const void *left, const void *right) {
    const CellAtom *a = left, *b = right;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    return a->index - b->index;
}

void cells_fill(Cells *cells, const Sum *sum) {
    const ModelSpec *spec = &sum->model->spec;
    const Box box = grid_box(sum), reciprocal = box_reciprocal(&box);
    // The margin keeps a pair at just the cutoff in reach when its coordinates round apart.
    const double least_width =
        spec->method == METHOD_NO_CUTOFF ? INFINITY : 1.0001 * spec->cutoff / CELL_REACH;
    for (int axis = 0; axis < 3; axis++) {
        const double width = 1 / box_edge_length(&reciprocal, axis);
        cells->shape[axis] = (int)fmin(fmax(width / least_width, 1), MAX_CELLS_AN_AXIS);
    }
    for (int i = 0; i < cells->count; i++) {
        CellAtom *atom = &cells->atoms[i];
        int cell[3];
        for (int axis = 0; axis < 3; axis++) {
            const int shape = cells->shape[axis];
            cell[axis] = (int)(wrapped_fraction(&reciprocal, axis, sum->positions[i]) * shape) % shape;
            atom->position[axis] = sum->positions[i][axis];
        }
        atom->cell = cell_key(cells, cell[0], cell[1], cell[2]);
        atom->index = i;
    }
    qsort(cells->atoms, (size_t)cells->count, sizeof *cells->atoms, compare_atoms);
}

static Range find_cell(const Cells *cells, int from, int64_t key) {
    int begin = from;
    for (int limit = cells->count; begin < limit;) {
        const int middle = begin + (limit - begin) / 2;
        if (cells->atoms[middle].cell < key)
            begin = middle + 1;
        else
            limit = middle;
    }
    int end = begin;
    while (end < cells->count && cells->atoms[end].cell == key)
        end++;
    return (Range){begin, end};
}

int cells_neighbourhood(const Cells *cells, int first, Range ranges[CELL_MAX_NEIGHBOURS]) {
    const int64_t own = cells->atoms[first].cell;
    int near[3][SPAN], near_count[3];
    int64_t rest = own;
    for (int axis = 2; axis >= 0; axis--) {
        const int shape = cells->shape[axis], centre = (int)(rest % shape);
        rest /= shape;
        near_count[axis] = shape < SPAN ? shape : SPAN;
        for (int i = 0; i < near_count[axis]; i++)
            near[axis][i] = shape < SPAN ? i : (centre + i - CELL_REACH + shape) % shape;
    }
    int count = 0;
    ranges[count++] = find_cell(cells, first, own);
    for (int x = 0; x < near_count[0]; x++)
        for (int y = 0; y < near_count[1]; y++)
            for (int z = 0; z < near_count[2]; z++) {
                const int64_t key = cell_key(cells, near[0][x], near[1][y], near[2][z]);
                if (key > own)
                    ranges[count++] = find_cell(cells, first, key);
            }
    return count;
}
