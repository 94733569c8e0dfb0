// The molecular pressure tensor: a strain moves each molecule as a rigid body, so forces inside one drop out.
#pragma once

#include "base/box.h"

#include <stdbool.h>

// Vectors are three doubles an atom.
typedef struct MolecularState {
    Box box;
    int atom_count, molecule_count;
    const int *molecules; // of each atom
    const double *masses, *positions, *velocities;
} MolecularState;

// Fails unless such a strain leaves a bonded term of these atoms alone. A periodic term takes nearest images.
Status pressure_check_term(const MolecularState *state, const int *atoms, int count, bool periodic);

// In bar, from the atomic virial and the forces of everything that acts between molecules. Entry [a][b] pairs
// the forces' component a with the positions' component b. As in OpenMM's barostats, a molecule moves with
// the unweighted mean of its positions, and has the velocity of its centre of mass.
Status pressure_tensor(const MolecularState *state, const double virial[3][3], const double *forces,
                       double pressure[3][3]);
