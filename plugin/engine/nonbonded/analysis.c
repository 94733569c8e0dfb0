#include "nonbonded/analysis.h"

#include "pairs/layout.h"
#include "runtime/apart.h"

enum { STRAIN_COUNT = 6, FIRST_STRAIN = TALLY_PARTS - STRAIN_COUNT };

// In the order of a tally.
static const Strain STRAINS[STRAIN_COUNT] = {{1, 0, 0}, {1, 1, 1}, {1, 2, 2},
                                             {1, 0, 1}, {1, 1, 2}, {1, 2, 0}};

void analysis_add_tally(Analysis *analysis, const double *tally) {
    analysis->coulomb += tally[0];
    analysis->lennard_jones += tally[1];
    for (int i = 0; i < STRAIN_COUNT; i++) {
        const Strain strain = STRAINS[i];
        analysis->virial[strain.row][strain.column] += tally[FIRST_STRAIN + i];
        if (strain.row != strain.column)
            analysis->virial[strain.column][strain.row] += tally[FIRST_STRAIN + i];
    }
}

// Reciprocal space gives one number a pass: its energy along with the forces, or one component of its virial.
static Status add_reciprocal(Reciprocal *reciprocal, SourceKind kind, Chain *now, double *tally) {
    for (int i = -1; i < STRAIN_COUNT; i++) {
        TRY(reciprocal_analyze(reciprocal, kind, now, i < 0 ? (Strain){0} : STRAINS[i]));
        TRY(apart_collect(reciprocal->module.runtime, now, reciprocal_energies(reciprocal, kind),
                          tally + (i < 0 ? (int)kind : FIRST_STRAIN + i), 1));
    }
    return STATUS_OK;
}

Status analysis_run(Parts *parts, const Request *request, double *forces, Analysis *analysis) {
    Runtime *runtime = parts->particles.runtime;
    double tally[TALLY_PARTS] = {0};
    Chain now;
    TRY(apart_launch(runtime, &now));
    TRY(apart_collect(runtime, &now, &parts->direct.pass.tallies, tally, TALLY_PARTS));
    TRY(apart_collect(runtime, &now, &parts->exceptions.listed.analysis.energies, tally, TALLY_PARTS));
    TRY(apart_collect(runtime, &now, &parts->perturbed.analysis.energies, tally, TALLY_PARTS));
    for (int kind = 0; kind < model_source_kinds(parts->particles.model, request); kind++)
        TRY(add_reciprocal(&parts->reciprocal, (SourceKind)kind, &now, tally));
    analysis_add_tally(analysis, tally);
    return apart_finish(runtime, &now, forces);
}
