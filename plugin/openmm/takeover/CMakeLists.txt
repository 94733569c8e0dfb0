target_sources(fastnb PRIVATE
    accelerated_twin.cpp announcement.cpp choice.cpp custom_copy.cpp edits.cpp install.cpp
    pair_terms.cpp planner.cpp settings.cpp step_choice.cpp tuned_force.cpp)

# Each plugin library has its own copy.
add_library(fastnb_entry_points OBJECT entry_points.cpp)
target_link_libraries(fastnb_entry_points PUBLIC fastnb)
