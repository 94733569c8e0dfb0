add_library(fastnb_engine STATIC analyzer.c courier.c domains.c engine.c state_evaluator.c schedule.c watch.c)
target_link_libraries(fastnb_engine PUBLIC fastnb_pairs fastnb_mesh)
