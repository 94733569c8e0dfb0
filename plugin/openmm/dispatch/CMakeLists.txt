target_sources(fastnb PRIVATE
    compile_time.cpp
    context_engine.cpp context_record.cpp custom_dispatch.cpp derivative_names.cpp dispatch.cpp force_impl.cpp
    pair_forces.cpp reach.cpp replica_mark.cpp)
