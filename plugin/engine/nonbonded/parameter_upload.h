// The module that takes the model's changes and OpenMM's order of atoms to the device, just before they are
// needed. A few changes cost a few rows, and don't wait for the device.
#pragma once

#include "nonbonded/parts.h"

// What fails to arrive stays here, so that no evaluation runs on stale parameters.
typedef struct ParameterUpload {
    Module module;
    Parts *parts;
    IndexSet particles, exceptions;
    bool everything, table, cores;
    bool may_differ;         // molecules that OpenMM swaps may have different parameters
    long long order_version; // that the rows were placed for
    Request request;         // the latest
    Request written;         // that the cores were written for
} ParameterUpload;

// `upload` starts zeroed.
Status parameter_upload_initialize(ParameterUpload *upload, Parts *parts, bool may_differ);

void parameter_upload_take_change(ParameterUpload *upload);

// Whether each atom's row on the device is that of the particle which it holds now.
bool parameter_upload_is_current(const ParameterUpload *upload);
// The runtime calls it before each evaluation.
Status parameter_upload_send(ParameterUpload *upload);
