target_sources(fastnb PRIVATE
    FastNonbondedForce.cpp absorbed_terms.cpp additions.cpp alchemy_methods.cpp later_edits.cpp)
