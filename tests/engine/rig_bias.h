// A bias with each kind of variable, whose term calls each measure. It is the radius of gyration of atoms 0
// and 1, times the distance from their centre to atom 2.
#pragma once

#include "bias/biases.h"
#include "rig.h"

// Leaves it to the caller to destroy `*biases`, and to finish the evaluation.
static inline Status launch_sample_bias(Rig *rig, Box box, Biases **biases) {
    const char *term = "const real3 apart = minus(corner_of(term, 1), corner_of(term, 0));\n"
                       "const Measure m = term.parameters[0] == 0   ? measure_distance(apart)\n"
                       "                  : term.parameters[0] == 1 ? measure_angle(apart, apart)\n"
                       "                  : measure_dihedral(apart, wrapped(term.box_rows, apart), apart);\n"
                       "for (int i = 0; i < 2; i++)\n"
                       "    set_gradient(term, i, m.gradient[i].x, m.gradient[i].y, m.gradient[i].z);\n"
                       "return m.value;\n";
    const char *product = "slopes[0] = values[1];\nslopes[1] = values[0];\nreturn values[0] * values[1];\n";
    const BiasGroup groups[] = {{2, (int[]){0, 1}, (double[]){0, 0, 0, 0.5, 0, 0, 0, 0.5}},
                                {1, (int[]){2}, (double[]){0, 0, 0, 1}}};
    const BiasVariable variables[] = {{.group_count = 1, .groups = groups},
                                      {{.body = term}, 1, 2, 1, 2, (int[]){0, 1}, (double[]){0}, groups}};
    int order[64];
    for (int i = 0; i < 64; i++)
        order[i] = i;
    if (rig->count > 64)
        return status_fail(STATUS_LIMIT, "the sample bias is for small systems");
    TRY(runtime_open(rig->runtime, &rig->buffers, &(Evaluation){box, true, true}));
    TRY(biases_create(rig->runtime, &(DeviceBuffer){0}, biases));
    TRY(biases_set(*biases, &(Bias){{.body = product}, 0, 2, variables}, 1));
    TRY(biases_place(*biases, order));
    TRY(biases_set_constants(*biases, &(double){0}, 1));
    biases_select(*biases, 1);
    return runtime_launch(rig->runtime);
}
