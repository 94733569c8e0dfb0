// The report of `python -m fastnb run`: a line on stderr for each distinct outcome of a job's Contexts.
#pragma once

#include <openmm/internal/ContextImpl.h>

namespace fastnb {

// Before any force is initialized. It does nothing unless that command has started this process or an
// ancestor.
void announceWhenComplete(OpenMM::ContextImpl &context);

} // namespace fastnb
