add_library(fastnb_device STATIC
    buffer.c build.c cache.c compile_clock.c context.c copy.c event.c graph.c joint.c pinned.c
    program.c program_text.c shared_code.c stream.c table.c)
target_link_libraries(fastnb_device PUBLIC fastnb_base PRIVATE Threads::Threads)
