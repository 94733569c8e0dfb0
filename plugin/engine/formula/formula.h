// A generated force's code and numbers, and the module that takes changed numbers to the device.
#pragma once

#include "base/index_set.h"
#include "formula/spec.h"
#include "kernel/program.h"
#include "pairs/exclusions.h"
#include "runtime/module.h"

typedef struct Formula {
    Module module;
    char *source;
    int parameter_count, value_count, global_count, derivative_count;
    int *derivative_columns;
    double cutoff;
    bool has_members;
    int acting_count; // of the particles that are not inert
    Exclusions exclusions;

    double *parameters, *globals; // as in their rows; the former by particle
    IndexSet changed;
    bool globals_changed;
    long long order_version; // that the rows were placed for
    DeviceBuffer rows, device_globals;
    DeviceTable tables;
    Owner owner;
} Formula;

// `formula` starts zeroed, and is released whether or not this succeeds.
Status formula_initialize(Formula *formula, Runtime *runtime, const CustomSpec *spec);
void formula_release(Formula *formula);

// As in custom_pairs.h.
void formula_set_particle(Formula *formula, int particle, const double *parameters, bool is_inert);
void formula_set_globals(Formula *formula, const double *globals);
Status formula_set_tables(Formula *formula, const double *values, size_t count);

// Adds the generated code with its macros, apart from those of define_cutoff.
void formula_write(const Formula *formula, ProgramText *text);
