# A user's project, which scripts/check-install builds against the installed library.
cmake_minimum_required(VERSION 3.25)
project(simulate C)

find_package(fastnb 0.1 REQUIRED) # the first release, which each later one must satisfy
add_executable(simulate simulate.c)
target_link_libraries(simulate PRIVATE fastnb::fastnb)

enable_testing()
add_test(NAME simulate COMMAND simulate ${fastnb_PLUGIN_DIR})
