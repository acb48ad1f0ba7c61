add_library(generator STATIC expressions.c generate.c memory.c statements.c term.c)
target_link_libraries(generator PUBLIC tircse_core)

add_library(properties STATIC fingerprint.c inputs.c properties.c shrink.c)
target_link_libraries(properties PUBLIC generator)

add_executable(hunt hunt.c)
target_compile_definitions(hunt PRIVATE _DEFAULT_SOURCE)
target_link_libraries(hunt PRIVATE properties)

tircse_add_test(property test_files.c test_generated.c)
target_compile_definitions(test_property PRIVATE _DEFAULT_SOURCE)
target_link_libraries(test_property PRIVATE properties)

add_test(NAME hazards COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/hazards.sh $<TARGET_FILE:tircse>
                              ${PROJECT_SOURCE_DIR}/tests/hazards)
