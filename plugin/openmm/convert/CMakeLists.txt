target_sources(fastnb PRIVATE
    absorption.cpp accelerate.cpp alchemical_forces.cpp fingerprint.cpp force_list.cpp provenance.cpp
    alchemy/absorb_soft_bonds.cpp alchemy/absorb_soft_pairs.cpp alchemy/recognize_soft_pairs.cpp
    alchemy/soft_core.cpp alchemy/soft_core_verifier.cpp alchemy/subsets.cpp
    check/force_subset.cpp check/reference_check.cpp
    pairs/absorb_bonds.cpp pairs/absorb_pairs.cpp pairs/bonds.cpp pairs/classes.cpp pairs/lennard_jones.cpp
    pairs/pair_energy.cpp pairs/reaction_field.cpp pairs/recognize_pairs.cpp
    symbolic/breakpoints.cpp symbolic/expression.cpp symbolic/fit.cpp symbolic/form.cpp symbolic/refusal.cpp)
