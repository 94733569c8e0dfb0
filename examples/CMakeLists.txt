add_executable(salt_crystal salt_crystal.c)
target_link_libraries(salt_crystal PRIVATE fastnb)
add_dependencies(salt_crystal fastnb_python)

add_test(NAME c_example COMMAND salt_crystal ${FASTNB_LIBRARY_DIR}/plugins)
# This force field puts the lattice energy a little below the measured -790 kJ/mol.
set_tests_properties(c_example PROPERTIES PASS_REGULAR_EXPRESSION "step 50: -80[0-9].*ran on fastnb")
