target_sources(fastnb PRIVATE
    FastNonbondedForce.cpp accelerated_system.cpp additions.cpp alchemy_methods.cpp custom_terms.cpp)
