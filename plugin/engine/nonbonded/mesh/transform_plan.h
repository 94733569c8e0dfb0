// How a mesh's transform is cut into passes and laid on the device; see transform.cl.
#pragma once

#include "kernel/config.h"
#include "model/ewald/mesh_size.h"
#include "nonbonded/mesh/layout.h"

// A phase's blocks, their threads, and the complex numbers that each keeps in local memory.
typedef struct Phase {
    int blocks, threads, capacity;
} Phase;

typedef struct TransformPlan {
    TransformShape shape;
    bool is_library; // our kernels can't take this mesh, and only the shape is set
    bool is_one_launch;
    Phase slabs, groups;
} TransformPlan;

TransformPlan transform_plan(const KernelConfig *config, MeshSize size);

// Where the spectrum has a frequency from 0 to below the axis's size, as a * second + b.
int axis_place(Axis axis, int frequency);
