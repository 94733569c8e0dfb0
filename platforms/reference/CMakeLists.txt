add_library(fastnb_reference STATIC cells.c direct.c ewald_sum.c fft.c mesh_sum.c perturbed.c potential.c reference.c)
target_include_directories(fastnb_reference PUBLIC ${PROJECT_SOURCE_DIR}/platforms)
target_link_libraries(fastnb_reference PUBLIC fastnb_model)

include(plugin.cmake)
