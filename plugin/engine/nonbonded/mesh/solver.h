// From spread sources to the potential on the mesh: transform, influence function, inverse transform.
#pragma once

#include "kernel/owned.h"
#include "kernel/stages.h"
#include "nonbonded/mesh/transform_plan.h"
#include "runtime/fft_provider.h"

typedef struct Solver {
    const KernelConfig *config;
    MeshSize size;
    TransformPlan plan;
    DeviceBuffer sources; // left cleared
    DeviceBuffer influence, potential, energies;

    DeviceProgram *program;
    DeviceKernel *before, *solve, *after;
    DeviceBuffer spectrum;
    DeviceBuffer progress; // for our own transform
    DeviceTable roots;
    FftProvider fft; // otherwise
    FftPlan fft_plan;
} Solver;

Status solver_initialize(Solver *solver, Owner *owner, const KernelConfig *config, MeshSize size,
                         const FftProvider *fft);

// `unit` is the value of a source of 1.
Status solver_run(const Solver *solver, Chain *chain, float unit, bool energy);
