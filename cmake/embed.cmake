# Puts kernel source into libraries, behind #line directives, so that a compiler's log names the real files.

function(fastnb_embed_as target symbol files is_kernel_file)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_script.cmake)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${target}/${symbol}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} "-DFILES=${files}" -DROOT=${PROJECT_SOURCE_DIR}
                -DIS_KERNEL_FILE=${is_kernel_file} -DOUTPUT=${output} -P ${script}
        DEPENDS ${files} ${script}
        COMMENT "Embedding ${symbol}"
        VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()

# fastnb_embed(<target> <symbol> <file>...)
#
# Adds `const char <symbol>[]` to the target, with the files in order.
function(fastnb_embed target symbol)
    set(files)
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        list(APPEND files ${file})
    endforeach()
    fastnb_embed_as(${target} ${symbol} "${files}" FALSE)
endfunction()

# fastnb_embed_kernel_files(<target> <file>...)
#
# Adds a KernelFile for each, named after its path below plugin/engine: pairs/forces.cl becomes pairs_forces_cl. It
# refers to the files that it includes, so a missing one fails to link.
function(fastnb_embed_kernel_files target)
    foreach(file IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/plugin/engine OUTPUT_VARIABLE name)
        string(MAKE_C_IDENTIFIER ${name} symbol)
        fastnb_embed_as(${target} ${symbol} ${file} TRUE)
    endforeach()
endfunction()
