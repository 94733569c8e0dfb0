// An evaluation of some force groups can compute others beside them, if those have only bonded terms, and
// keep their results apart. So a boost of the torsions needs no evaluation of its own.
#pragma once

#include "bonded/bonded.h"
#include "step/stepper.h"

typedef struct GroupsApart GroupsApart;

// Both must outlive it.
Status groups_apart_create(Stepper *stepper, Bonded *bonded, GroupsApart **apart);
void groups_apart_destroy(GroupsApart *apart);

// For the open evaluation, which is of the forces and the energy. The energy of this mask goes to
// SCALAR_OF_GROUPS_APART, and its forces to `kept`.
void groups_apart_select(GroupsApart *apart, unsigned force_groups, const DeviceBuffer *kept);
