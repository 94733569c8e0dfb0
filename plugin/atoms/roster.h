// Gives each of the host's atoms the parameters of the particle that it holds.
#pragma once

#include "atoms/atoms.h"

// The host swaps molecules that were identical when it grouped them, and may not be by now.
typedef struct Roster {
    Atoms *atoms;
    int *places; // each particle's atom
    bool
        *is_lj_filed; // the particle is listed among those with LJ, as it has had some or offsets can give it
    bool *type_has_lj;
} Roster;

// `roster` starts zeroed, and is released whether or not this succeeds.
Status roster_initialize(Roster *roster, Atoms *atoms);
void roster_release(Roster *roster);

// `order` has the particle of each atom.
void roster_set_order(Roster *roster, const int *order);
// After a new pair table; all particles are then to be written.
void roster_take_table(Roster *roster);

// Through the atoms' patcher. Sets `gained_lj` if the list may have filed the particle as without LJ, and it
// has some now.
Status roster_write(Roster *roster, int particle, bool *gained_lj);
// To the fourth component of the host's positions.
Status roster_write_host_charge(const Roster *roster, int particle);
