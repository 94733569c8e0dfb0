# Reads OpenMM's private members. The public library, the plugins and the canary tests each link it.
add_library(fastnb_private_lists STATIC
    bonded_sources.cpp changed_range.cpp drude.cpp nonbonded_lists.cpp registered_factory.cpp tabulated_functions.cpp)
target_link_libraries(fastnb_private_lists PUBLIC OpenMM::OpenMM fastnb_base)
