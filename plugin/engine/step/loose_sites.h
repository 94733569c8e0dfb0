// The virtual sites that no constraint group carries, on the device. A kernel before an update passes their
// forces on, and one after it places them.
#pragma once

#include "base/box.h"
#include "kernel/owned.h"
#include "step/site_table.h"

typedef struct Argument Argument;

// A zeroed one has no sites.
typedef struct LooseSites {
    DeviceBuffer rows, numbers, parents, weights;
    DeviceBuffer passed; // the forces from other sites; zero between launches
    DeviceBuffer box;    // only if a site needs it
    Box sent_box;
    DeviceProgram *program;
    DeviceKernel *pass_forces, *place;
} LooseSites;

// `text` has been started with the macros of an update, and is used up.
Status loose_sites_compile(LooseSites *sites, Owner *owner, ProgramText *text);
Status loose_sites_upload(LooseSites *sites, Owner *owner, const KernelConfig *config,
                          const SiteTable *table);

// Waits for the device if a site needs the box, and that has changed.
Status loose_sites_set_box(LooseSites *sites, const KernelConfig *config, const Box *box);

// Launches one of its two kernels, with the arguments of the update.
Status loose_sites_add(const LooseSites *sites, DeviceKernel *kernel, const Argument *of_update,
                       Chain *chain);
