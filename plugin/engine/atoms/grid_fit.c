#include "atoms/grid_fit.h"

#include "base/memory.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { OCCUPANCY_BINS = 1024, ATOMS_PER_CELL = 4 };

int grid_max_columns(int atom_count) {
    return atom_count / 32 + 1;
}

int grid_max_cells(int atom_count) {
    return atom_count / 2 + 1;
}

typedef struct Window {
    double low, width;
} Window;

// The part of the period outside its longest empty stretch; all of it unless that stretch is long.
static Window occupied_window(const bool *occupied) {
    int longest = 0, longest_end = 0, run = 0;
    for (int bin = 0; bin < 2 * OCCUPANCY_BINS && run < OCCUPANCY_BINS - 1; bin++) {
        run = occupied[bin % OCCUPANCY_BINS] ? 0 : run + 1;
        if (run > longest) {
            longest = run;
            longest_end = bin + 1;
        }
    }
    if (longest < OCCUPANCY_BINS / 3)
        return (Window){-0.5, 1};
    const double low = (double)longest_end / OCCUPANCY_BINS, width = 1 - (double)longest / OCCUPANCY_BINS;
    return (Window){low - rint(low + width / 2), width};
}

typedef struct Census {
    double heights[3]; // nanometres for a unit of each coordinate
    double low[3], high[3];
    bool occupied[3][OCCUPANCY_BINS];
    double companions; // the pairs that share a cell of one cubic nanometre
} Census;

static Status take_census(const float *positions, int atom_count, const Box *box, Census *census) {
    const Box reciprocal = box ? box_reciprocal(box) : UNIT_BOX;
    for (int axis = 0; axis < 3; axis++) {
        census->heights[axis] = box ? box->vectors[axis][axis] : 1;
        census->low[axis] = MAX_COORDINATE;
        census->high[axis] = -MAX_COORDINATE;
    }
    const size_t buckets = 4 * (size_t)atom_count;
    int *counts = NULL;
    TRY(ALLOCATE(counts, buckets));
    for (const float *atom = positions; atom < positions + 4 * (size_t)atom_count; atom += 4) {
        if (!(fabsf(atom[0]) + fabsf(atom[1]) + fabsf(atom[2]) < MAX_COORDINATE))
            continue; // the device reports it
        uint64_t hash = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double *across = reciprocal.vectors[axis];
            double s = atom[0] * across[0] + atom[1] * across[1] + atom[2] * across[2];
            if (box) {
                s -= floor(s);
                census->occupied[axis][(int)(s * OCCUPANCY_BINS) % OCCUPANCY_BINS] = true;
            }
            census->low[axis] = s < census->low[axis] ? s : census->low[axis];
            census->high[axis] = s > census->high[axis] ? s : census->high[axis];
            hash = (hash + (uint64_t)(int64_t)floor(s * census->heights[axis])) * 0x9e3779b97f4a7c15U;
        }
        census->companions += counts[(hash >> 32) % buckets]++;
    }
    free(counts);
    return STATUS_OK;
}

static int cells_along(double length, double cell_length, int most) {
    return (int)fmin(fmax(rint(length / cell_length), 1), most);
}

Status grid_fit_atoms(const float *positions, int atom_count, const Box *box, GridFit *fit) {
    Census census = {0};
    TRY(take_census(positions, atom_count, box, &census));
    Window windows[3];
    double lengths[3], volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        windows[axis] = box ? occupied_window(census.occupied[axis])
                            : (Window){census.low[axis], fmax(census.high[axis] - census.low[axis], 1)};
        lengths[axis] = windows[axis].width * census.heights[axis];
        volume *= lengths[axis];
    }
    // Chance collisions in the hash table account for up to a quarter.
    fit->density = fmax(2 * census.companions / atom_count - 0.5, atom_count / volume);

    fit->volume = box ? box_volume(box) : INFINITY;

    // Columns are as wide as a cubic supercluster.
    const int most_columns = grid_max_columns(atom_count);
    const double width =
        fmax(cbrt(SUPERCLUSTER_SIZE / fit->density), sqrt(lengths[0] * lengths[1] / most_columns));
    Grid *grid = &fit->grid;
    grid->cells[0] = cells_along(lengths[0], width, most_columns);
    grid->cells[1] = cells_along(lengths[1], width, most_columns / grid->cells[0]);
    grid->cells[2] = cells_along(lengths[2], ATOMS_PER_CELL / (fit->density * width * width),
                                 grid_max_cells(atom_count) / (grid->cells[0] * grid->cells[1]));
    for (int axis = 0; axis < 3; axis++) {
        grid->centre[axis] = (float)(windows[axis].low + windows[axis].width / 2);
        grid->low[axis] = (float)windows[axis].low;
        grid->scale[axis] = (float)(grid->cells[axis] / windows[axis].width);
    }
    return STATUS_OK;
}
