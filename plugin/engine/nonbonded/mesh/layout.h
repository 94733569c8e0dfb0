// What the host and the kernels both know about a mesh. Compiled as C and as kernel source.
#pragma once

#define MESH_BLOCK 256
#define FUSED_LINES 8 // that a block transforms side by side

// Asks for the weights that sum to a component of the virial rather than to the energy.
typedef struct Strain {
    int is_set, row, column;
} Strain;

// A real mesh has z fastest. Of its spectrum, z / 2 + 1 frequencies along z are stored.
typedef struct MeshSize {
    int x, y, z;
} MeshSize;

// Of the fused transform's three phases.
typedef struct FusedTasks {
    int planes, lines, restored_planes;
} FusedTasks;
