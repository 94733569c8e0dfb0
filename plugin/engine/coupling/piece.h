// The part of a graph that one block solves: the atoms that it owns, and a halo of others around them.
#pragma once

#include "base/index_set.h"
#include "coupling/graph.h"

// A row of the matrix that couples the constraints, scaled so that its diagonal is 1.
typedef struct PieceRow {
    int count, columns[MOST_LINKS];
    double values[MOST_LINKS];
    double source, solution, product;
} PieceRow;

typedef struct Piece {
    const ConstraintGraph *graph;
    IndexSet atoms, constraints;          // nearest first
    int *atom_places, *constraint_places; // in those sets
    int own_atoms, own_constraints;       // the first of each. Those constraints have an own atom.
    PieceRow *rows;
} Piece;

// For pieces of up to `capacity` constraints.
Status piece_initialize(Piece *piece, Owner *owner, const ConstraintGraph *graph, int capacity);

// Takes these atoms, and all that `depth` constraints lead to. Says whether that makes at most `capacity`
// atoms and as many constraints; if not, the piece is of no use.
bool piece_gather(Piece *piece, const int *own, int own_count, int depth, int capacity);

// How much of a push on the halo's rim reaches the own atoms, at worst. It is 1 if that can't be told.
double piece_leak(Piece *piece);

// Of the matrix whose rows are each divided by the sum of their sizes, as the solver does.
double piece_least_eigenvalue(Piece *piece);
