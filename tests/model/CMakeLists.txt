# Include "model/systems.h" and "model/brute_force.h".
add_library(fastnb_test_systems STATIC alchemical.c brute_force.c systems.c)
target_link_libraries(fastnb_test_systems PUBLIC fastnb_reference fastnb_test_support)

foreach(name alchemy direct ewald fft force_fields history mesh_choice parameters split validation virial)
    fastnb_add_test(model_${name} test_${name}.c LIBRARIES fastnb_test_systems)
endforeach()
