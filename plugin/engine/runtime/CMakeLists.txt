add_library(fastnb_runtime STATIC apart.c domains.c reserve.c runtime.c schedule.c state_readback.c)
target_link_libraries(fastnb_runtime PUBLIC fastnb_atoms)
