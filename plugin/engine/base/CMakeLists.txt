add_library(fastnb_base STATIC box.c index_set.c memory.c owner.c spline.c status.c)
target_link_libraries(fastnb_base PUBLIC m)
