target_sources(fastnb PRIVATE
    accelerate.cpp
    pairs/absorb_pairs.cpp pairs/classes.cpp pairs/lennard_jones.cpp pairs/pair_energy.cpp pairs/reaction_field.cpp
    pairs/recognize_pairs.cpp
    symbolic/breakpoints.cpp symbolic/expression.cpp symbolic/fit.cpp symbolic/form.cpp symbolic/refusal.cpp)
target_link_libraries(fastnb PRIVATE fastnb_custom_model)
