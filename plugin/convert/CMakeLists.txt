target_sources(fastnb PRIVATE
    absorb_bonds.cpp absorb_pairs.cpp absorb_soft_bonds.cpp absorb_soft_pairs.cpp absorption.cpp accelerate.cpp
    alchemical_forces.cpp bonds.cpp classes.cpp excerpt.cpp expression.cpp fit.cpp force_list.cpp form.cpp
    landmarks.cpp lennard_jones.cpp pair_energy.cpp reaction_field.cpp recognize_pairs.cpp recognize_soft_pairs.cpp
    refusal.cpp rehearsal.cpp soft_core.cpp soft_core_verifier.cpp subsets.cpp)
