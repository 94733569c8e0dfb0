// Gives each of OpenMM's atoms the parameters of the particle that it holds.
#pragma once

#include "atoms/payload.h"
#include "kernel/owned.h"
#include "model/model.h"
#include "runtime/module.h"

// Why a particle is marked as having Lennard-Jones terms. A mark stays when they become zero, so that the
// list needs no rebuild.
typedef enum Mark { MARK_NONE, MARK_HAS, MARK_HAD, MARK_BY_OFFSETS, MARK_KINDS } Mark;

typedef struct Particles {
    Owner *owner; // of what all parts of the force hold, but for the payload, the pair pass and the meshes
    Runtime *runtime;
    Model *model;
    Payload payload;
    unsigned char *marks; // a Mark each
    int mark_counts[MARK_KINDS];
    bool *type_has_lj;
} Particles;

// `particles` starts zeroed. The rows are yet to be written.
Status particles_initialize(Particles *particles, Owner *owner, Runtime *runtime, Model *model);

// The macros of particles.cl, and Coulomb's constant.
void particles_define(const Particles *particles, ProgramText *text);

static inline int particles_place(const Particles *particles, int particle) {
    return particles->runtime->order.places[particle];
}

static inline bool particles_have_lj(const Particles *particles) {
    return particles->mark_counts[MARK_NONE] < particles->model->spec.particle_count;
}

// After a new pair table; all particles are then to be written.
void particles_take_table(Particles *particles);

// These go through the runtime's row scatter. A new mark asks for a sort.
Status particles_write(Particles *particles, int particle);
// Once enough particles have lost their Lennard-Jones terms to matter for speed, takes their marks away.
Status particles_drop_old_marks(Particles *particles);
// To the fourth component of OpenMM's positions.
Status particles_write_openmm_charge(const Particles *particles, int particle);
