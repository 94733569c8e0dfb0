# The generator's output for many random forces, compiled for the host.
add_library(fastnb_random_forces STATIC random_force.cpp)
target_link_libraries(fastnb_random_forces PUBLIC fastnb_custom_model)

add_executable(write_pair_code write_pair_code.cpp)
target_link_libraries(write_pair_code PRIVATE fastnb_random_forces)
add_custom_command(OUTPUT pair_code.cpp COMMAND write_pair_code pair_code.cpp DEPENDS write_pair_code)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/pair_code.cpp PROPERTIES COMPILE_OPTIONS "-O0;-w")

fastnb_add_test(pair_code test_pair_code.cpp ${CMAKE_CURRENT_BINARY_DIR}/pair_code.cpp
    LIBRARIES fastnb_random_forces)
target_include_directories(test_pair_code PRIVATE .)

fastnb_add_test(custom_model test_custom_model.cpp LIBRARIES fastnb_custom_model)
