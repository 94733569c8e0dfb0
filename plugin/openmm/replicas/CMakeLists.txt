target_sources(fastnb PRIVATE integrator_copies.cpp replicas.cpp stepping.cpp threads.cpp)
