/* The C API of fastnb. It works on the objects of OpenMM's C API, and never aborts or prints. */
#ifndef FASTNB_H
#define FASTNB_H

#include <OpenMMCWrapper.h>
#include <fastnb_status.h>
#include <stddef.h>

#ifdef __cplusplus
/* As in C, an enumeration may hold any int. One that has no name is refused by the function that gets it. */
#define FASTNB_ANY_INT : int
extern "C" {
#else
#define FASTNB_ANY_INT
#endif

/* The message of this thread's latest failure. Valid until its next one. */
const char *fastnb_error_message(void);

/* Of this library, such as "0.2.0". */
const char *fastnb_version(void);

/* Fails unless the loaded OpenMM is the minor version that this library was built for. */
fastnb_status fastnb_check_openmm_version(void);

/* The force. OpenMM_NonbondedForce_* and OpenMM_Force_* work on it, destruction included. */

typedef enum fastnb_mesh_method FASTNB_ANY_INT {
    FASTNB_MESH_AUTO = 0,
    FASTNB_MESH_BSPLINE = 1,
    FASTNB_MESH_PROLATE = 2
} fastnb_mesh_method;

typedef enum fastnb_mixing_rule FASTNB_ANY_INT {
    FASTNB_MIXING_LORENTZ_BERTHELOT = 0,
    FASTNB_MIXING_GEOMETRIC = 1,
    FASTNB_MIXING_PAIR_TABLE = 2
} fastnb_mixing_rule;

typedef enum fastnb_lj_modifier FASTNB_ANY_INT {
    FASTNB_LJ_NO_MODIFIER = 0,
    FASTNB_LJ_POTENTIAL_SHIFT = 1,
    FASTNB_LJ_POTENTIAL_SWITCH = 2,
    FASTNB_LJ_CHARMM_FORCE_SWITCH = 3,
    FASTNB_LJ_GROMACS_FORCE_SWITCH = 4
} fastnb_lj_modifier;

fastnb_status fastnb_force_create(OpenMM_NonbondedForce **force);
/* Turns a stock force into a FastNonbondedForce at the same address. */
fastnb_status fastnb_force_convert(OpenMM_NonbondedForce *force);
/* 1 for a FastNonbondedForce; 0 for any other force, and for NULL. */
int fastnb_force_is_fast(const OpenMM_Force *force);

/* The methods of the same names in FastNonbondedForce.h, in nm and kJ/mol. */
fastnb_status fastnb_force_get_mesh_method(const OpenMM_NonbondedForce *force, fastnb_mesh_method *method);
fastnb_status fastnb_force_set_mesh_method(OpenMM_NonbondedForce *force, fastnb_mesh_method method);
fastnb_status fastnb_force_get_mixing_rule(const OpenMM_NonbondedForce *force, fastnb_mixing_rule *rule);
fastnb_status fastnb_force_set_mixing_rule(OpenMM_NonbondedForce *force, fastnb_mixing_rule rule);
fastnb_status fastnb_force_get_num_types(const OpenMM_NonbondedForce *force, int *count);
fastnb_status fastnb_force_set_num_types(OpenMM_NonbondedForce *force, int count);
fastnb_status fastnb_force_get_particle_type(const OpenMM_NonbondedForce *force, int particle, int *type);
fastnb_status fastnb_force_set_particle_type(OpenMM_NonbondedForce *force, int particle, int type);
fastnb_status fastnb_force_get_type_pair_parameters(const OpenMM_NonbondedForce *force, int type1, int type2,
                                                    double *c12, double *c6, double *c4);
fastnb_status fastnb_force_set_type_pair_parameters(OpenMM_NonbondedForce *force, int type1, int type2,
                                                    double c12, double c6, double c4);
fastnb_status fastnb_force_get_lj_modifier(const OpenMM_NonbondedForce *force, fastnb_lj_modifier *modifier);
fastnb_status fastnb_force_set_lj_modifier(OpenMM_NonbondedForce *force, fastnb_lj_modifier modifier);
fastnb_status fastnb_force_get_lj_cutoff_distance(const OpenMM_NonbondedForce *force, double *distance);
fastnb_status fastnb_force_set_lj_cutoff_distance(OpenMM_NonbondedForce *force, double distance);
fastnb_status fastnb_force_get_relative_dielectric(const OpenMM_NonbondedForce *force, double *dielectric);
fastnb_status fastnb_force_set_relative_dielectric(OpenMM_NonbondedForce *force, double dielectric);
fastnb_status fastnb_force_get_use_full_reaction_field(const OpenMM_NonbondedForce *force, int *use);
fastnb_status fastnb_force_set_use_full_reaction_field(OpenMM_NonbondedForce *force, int use);
fastnb_status fastnb_force_get_energy_terms(const OpenMM_NonbondedForce *force, OpenMM_Context *context,
                                            double *coulomb, double *lennard_jones);
fastnb_status fastnb_force_get_virial(const OpenMM_NonbondedForce *force, OpenMM_Context *context,
                                      double virial[3][3]);

/* Free energies: more of the force's methods. A coupling's name that is NULL or empty stands for none. A name
 * that is returned is never NULL, and lives until the force is changed or destroyed. */

typedef enum fastnb_soft_core FASTNB_ANY_INT {
    FASTNB_SOFT_CORE_BEUTLER = 0,
    FASTNB_SOFT_CORE_GAPSYS = 1
} fastnb_soft_core;

fastnb_status fastnb_force_get_particle_subset(const OpenMM_NonbondedForce *force, int particle, int *subset);
fastnb_status fastnb_force_set_particle_subset(OpenMM_NonbondedForce *force, int particle, int subset);
fastnb_status fastnb_force_get_num_couplings(const OpenMM_NonbondedForce *force, int *count);
/* `index` may be NULL. */
fastnb_status fastnb_force_add_coupling(OpenMM_NonbondedForce *force, int subset1, int subset2,
                                        const char *scale, const char *interpolation, int reversed,
                                        int *index);
fastnb_status fastnb_force_get_coupling_parameters(const OpenMM_NonbondedForce *force, int index,
                                                   int *subset1, int *subset2, const char **scale,
                                                   const char **interpolation, int *reversed);
fastnb_status fastnb_force_set_coupling_parameters(OpenMM_NonbondedForce *force, int index, int subset1,
                                                   int subset2, const char *scale, const char *interpolation,
                                                   int reversed);
fastnb_status fastnb_force_get_soft_core(const OpenMM_NonbondedForce *force, int index,
                                         fastnb_soft_core *function, double *alpha, double *a, double *b,
                                         double *c);
fastnb_status fastnb_force_set_soft_core(OpenMM_NonbondedForce *force, int index, fastnb_soft_core function,
                                         double alpha, double a, double b, double c);
fastnb_status fastnb_force_get_soft_core_globals(const OpenMM_NonbondedForce *force, int index,
                                                 const char **alpha, const char **a, const char **b,
                                                 const char **c);
fastnb_status fastnb_force_set_soft_core_globals(OpenMM_NonbondedForce *force, int index, const char *alpha,
                                                 const char *a, const char *b, const char *c);
fastnb_status fastnb_force_get_coupling_force_group(const OpenMM_NonbondedForce *force, int index,
                                                    int *group);
fastnb_status fastnb_force_set_coupling_force_group(OpenMM_NonbondedForce *force, int index, int group);
fastnb_status fastnb_force_get_coupling_uses_dispersion_correction(const OpenMM_NonbondedForce *force,
                                                                   int index, int *use);
fastnb_status fastnb_force_set_coupling_uses_dispersion_correction(OpenMM_NonbondedForce *force, int index,
                                                                   int use);
fastnb_status fastnb_force_get_particle_end_state(const OpenMM_NonbondedForce *force, int particle,
                                                  double *sigma, double *epsilon);
fastnb_status fastnb_force_set_particle_end_state(OpenMM_NonbondedForce *force, int particle, double sigma,
                                                  double epsilon);
fastnb_status fastnb_force_get_exception_end_state(const OpenMM_NonbondedForce *force, int exception,
                                                   double *sigma, double *epsilon);
fastnb_status fastnb_force_set_exception_end_state(OpenMM_NonbondedForce *force, int exception, double sigma,
                                                   double epsilon);
fastnb_status fastnb_force_get_num_energy_parameter_derivatives(const OpenMM_NonbondedForce *force,
                                                                int *count);
fastnb_status fastnb_force_add_energy_parameter_derivative(OpenMM_NonbondedForce *force, const char *name);
fastnb_status fastnb_force_get_energy_parameter_derivative_name(const OpenMM_NonbondedForce *force, int index,
                                                                const char **name);

/* The Context's potential energy in kJ/mol at each of `state_count` states. `values` has a row for each, with
 * one value for each name; other parameters keep theirs. `groups` is a bit mask of force groups, or -1 for
 * all. The Context is left as it was. An array of no elements may be NULL. */
fastnb_status fastnb_state_energies(OpenMM_Context *context, int name_count, const char *const *names,
                                    int state_count, const double *values, int groups, double *energies);

/* Batches: Contexts that share a device, and run on this engine without fastnb_enable. */

typedef struct fastnb_batch fastnb_batch;

/* Member i gets systems[i], which must outlive the batch, and a copy of integrators[i] with a seed of its
 * own. `platform` may be NULL for OpenMM's choice. `properties` is NULL, or holds names and values in turn
 * and ends with NULL. */
fastnb_status fastnb_batch_create(int count, const OpenMM_System *const *systems,
                                  const OpenMM_Integrator *const *integrators, OpenMM_Platform *platform,
                                  const char *const *properties, fastnb_batch **batch);
/* Destroys the members' Contexts and integrators too. */
void fastnb_batch_destroy(fastnb_batch *batch);
/* The Context still belongs to `batch`. */
fastnb_status fastnb_batch_get(fastnb_batch *batch, int index, OpenMM_Context **context);
/* If some members fail, the others still take all their steps. `stopped` is NULL, or has an entry for each
 * member: one that is not 0 keeps that member still, and a member that fails gets a 1. */
fastnb_status fastnb_batch_step(fastnb_batch *batch, int steps, int *stopped);
/* Runs OpenMM's LocalEnergyMinimizer on each. `stopped` is as for a step. */
fastnb_status fastnb_batch_minimize(fastnb_batch *batch, double tolerance, int max_iterations, int *stopped);
/* As fastnb_state_energies. `energies` gets a row of `state_count` values for each member. */
fastnb_status fastnb_batch_energies(fastnb_batch *batch, int name_count, const char *const *names,
                                    int state_count, const double *values, int groups, double *energies);

/* Replicas: a batch of one System and one integrator. All functions of a batch take it. */

typedef fastnb_batch fastnb_replicas;

fastnb_status fastnb_replicas_create(const OpenMM_System *system, const OpenMM_Integrator *integrator,
                                     int count, OpenMM_Platform *platform, const char *const *properties,
                                     fastnb_replicas **replicas);
/* These do what their namesakes for a batch do. */
void fastnb_replicas_destroy(fastnb_replicas *replicas);
fastnb_status fastnb_replicas_get(fastnb_replicas *replicas, int index, OpenMM_Context **context);
fastnb_status fastnb_replicas_step(fastnb_replicas *replicas, int steps, int *stopped);
fastnb_status fastnb_replicas_energies(fastnb_replicas *replicas, int name_count, const char *const *names,
                                       int state_count, const double *values, int groups, double *energies);

/* Reports: records with named fields. */

typedef struct fastnb_report fastnb_report;

int fastnb_report_count(const fastnb_report *report);
/* NULL if there is no such record or field. The text lives as long as the report. */
const char *fastnb_report_text(const fastnb_report *report, int record, const char *field);
/* NaN if there is no such record or field. */
double fastnb_report_number(const fastnb_report *report, int record, const char *field);
void fastnb_report_destroy(fastnb_report *report);

/* Choosing the engine. */

/* Converts each stock NonbondedForce. The System's Custom pair forces stay as they are, and run on this
 * engine too. `report` may be NULL. */
fastnb_status fastnb_accelerate(OpenMM_System *system, fastnb_report **report);
/* Does nothing, since no force leaves a System. */
void fastnb_release_absorbed(const OpenMM_System *system);
/* Stock forces run on this engine in Contexts made from now on: where it is faster, or always. */
fastnb_status fastnb_enable(int always);
typedef enum fastnb_enable_option FASTNB_ANY_INT {
    FASTNB_ENABLE_ALWAYS = 1,
    FASTNB_ENABLE_NO_ABSORB = 2,    /* leaves each CustomNonbondedForce to OpenMM */
    FASTNB_ENABLE_NO_WHOLE_STEP = 4 /* leaves the integrator, the barostat and the bonded terms to OpenMM */
} fastnb_enable_option;
/* The same, with options that are combined with `|`. */
fastnb_status fastnb_enable_with(int options);
fastnb_status fastnb_disable(void);
/* For a platform that was not registered when the plugin libraries were loaded. */
fastnb_status fastnb_install(OpenMM_Platform *platform);

/* Inspecting a Context. */

/* One record for each nonbonded force. */
fastnb_status fastnb_describe(OpenMM_Context *context, fastnb_report **report);
/* One record for each force, and a last one for the integrator: who computes it, and why. */
fastnb_status fastnb_explain(OpenMM_Context *context, fastnb_report **report);
/* The wall time that this process has waited for fastnb's kernels to be compiled, or loaded from the cache.
 */
fastnb_status fastnb_compile_seconds(double *seconds);
/* While on, a GPU runs the stages in series and times them for fastnb_describe. */
fastnb_status fastnb_time_stages(OpenMM_Context *context, int on);
/* The molecular pressure tensor in bar, kinetic part included. Fails if a force that has no virial may act
 * between molecules. */
fastnb_status fastnb_pressure_tensor(OpenMM_Context *context, double pressure[3][3]);

/* Guarded twins of the OpenMM calls in which this plugin's errors surface. OpenMM's own C functions let
 * exceptions escape, which aborts a C program. */

/* `platform` may be NULL for OpenMM's choice; `properties` may be NULL, and must be without a platform. */
fastnb_status fastnb_context_create(const OpenMM_System *system, OpenMM_Integrator *integrator,
                                    OpenMM_Platform *platform, const OpenMM_PropertyArray *properties,
                                    OpenMM_Context **context);
fastnb_status fastnb_context_set_positions(OpenMM_Context *context, const OpenMM_Vec3Array *positions);
/* `groups` is a bit mask of force groups; -1 selects all. */
fastnb_status fastnb_context_get_state(const OpenMM_Context *context, int types, int enforce_periodic_box,
                                       int groups, OpenMM_State **state);
/* Gives the checkpoint's size, and writes as much of it as fits. `buffer` may be NULL if `capacity` is 0. */
fastnb_status fastnb_context_create_checkpoint(OpenMM_Context *context, char *buffer, size_t capacity,
                                               size_t *size);
fastnb_status fastnb_integrator_step(OpenMM_Integrator *integrator, int steps);
fastnb_status fastnb_force_update_parameters(OpenMM_NonbondedForce *force, OpenMM_Context *context);

#undef FASTNB_ANY_INT
#ifdef __cplusplus
}
#endif

#endif
