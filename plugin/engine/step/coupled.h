// The constraints that join more atoms than a constraint group has, on the device. A kernel ahead of an
// update solves them for it.
#pragma once

#include "coupling/partition.h"
#include "kernel/owned.h"

typedef struct Argument Argument;

// A zeroed one has no constraints.
typedef struct Coupled {
    int block_size, most_links, most_degree;
    bool has_halos;
    DeviceBuffer threads, lengths, places;
    DeviceBuffer solutions, variable_copies; // rows with an element for each thread
} Coupled;

// The most threads that a block of the solver can have.
int coupled_largest_block(const DeviceInfo *device, Precision precision);

Status coupled_upload(Coupled *coupled, Owner *owner, const KernelConfig *config, const Partition *partition);

// What an update asks of the solver.
typedef struct CoupledNeeds {
    int solves, variable_count;
    bool is_generated;
} CoupledNeeds;

bool coupled_has_room(const Coupled *coupled, CoupledNeeds needs);
// No launch may be using the rows that it replaces.
Status coupled_make_room(Coupled *coupled, Owner *owner, const KernelConfig *config, CoupledNeeds needs);

// The macros that coupled.cl needs beside those of an update.
void coupled_define(const Coupled *coupled, ProgramText *text);

// `kernel` is the update's own copy of coupled.cl.
Status coupled_add(const Coupled *coupled, DeviceKernel *kernel, CoupledNeeds needs,
                   const Argument *of_update, Chain *chain);
