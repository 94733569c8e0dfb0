// What is computed: a validated copy of a force's definition, and what follows from it without positions.
//
// Each subfolder uses only those before it: definition; validation, ewald and lennard_jones; state; alchemy;
// and this folder.
#pragma once

#include "model/alchemy/perturbation.h"
#include "model/constant_terms.h"
#include "model/parameters.h"

Status model_create(const ModelSpec *spec, Model **model);
void model_destroy(Model *model);

// Checks the box against the cutoff, and resizes a prolate mesh that no longer suits it; the split stays.
Status model_set_box(Model *model, const Box *box, bool *mesh_changed);

bool model_has_terms(const Model *model, const Request *request);
