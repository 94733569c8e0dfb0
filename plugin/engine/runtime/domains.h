// Divides direct space among several devices: slabs of atoms, with shares that even out the devices' times.
#pragma once

#include "runtime/runtime.h"

enum { DOMAINS_MAX = 64 };

typedef struct Domains {
    int count;
    double shares[DOMAINS_MAX]; // of the atoms
    double rates[DOMAINS_MAX];  // microseconds that all pairs would take on each device; zero until timed
} Domains;

// Equal shares.
Status domains_initialize(Domains *domains, int count);

// Moves the shares halfway to those at which the timed devices would finish together. A device whose other
// work, such as the mesh, outlasts the others ends with none.
void domains_balance(Domains *domains, const EngineReport *reports);

// Gives each atom its domain. Four floats an atom; `box` is NULL without periodic boundaries.
void domains_assign(const Domains *domains, const float *positions, int atom_count, const Box *box,
                    int *assigned);
