if(Python_FOUND AND NOT FASTNB_SANITIZE)
    fastnb_add_pytest(project ${CMAKE_CURRENT_SOURCE_DIR})
endif()
