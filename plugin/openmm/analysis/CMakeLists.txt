target_sources(fastnb PRIVATE
    describe.cpp explain.cpp force_methods.cpp inner_contexts.cpp pressure.cpp state_energies.cpp)
