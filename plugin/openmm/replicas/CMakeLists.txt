target_sources(fastnb PRIVATE batch.cpp integrator_copies.cpp stepping.cpp threads.cpp)
