if(Python_FOUND AND NOT FASTNB_SANITIZE)
    fastnb_add_pytest(project ${CMAKE_CURRENT_SOURCE_DIR})
    # The quick run passes an option there that only the tests through OpenMM know.
    set_property(TEST project APPEND PROPERTY ENVIRONMENT_MODIFICATION PYTEST_ADDOPTS=unset:)
endif()
