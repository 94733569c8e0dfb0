// Checks of what a force has beyond stock's. Each failure names the cause.
#pragma once

#include "model/definition/spec.h"

// The settings, and how they combine with a method and a cutoff that have passed their own checks.
Status validate_added_settings(const ModelSpec *spec);

// The types and the table, once the spec's counts have passed.
Status validate_table(const ModelSpec *spec);
Status validate_table_offsets(const ModelSpec *spec);

// An update may change only the types and the table's entries.
Status validate_same_additions(const PairAdditions *current, const PairAdditions *next);

// Fails, in the words of an update, unless `is_same`.
Status validate_kept(const char *what, bool is_same);
