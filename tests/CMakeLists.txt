# One Criterion program for each folder of tests; tests/support is linked into all of them.
find_library(CRITERION_LIBRARY criterion REQUIRED)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)

foreach(folder base expr stmt arith flow cse script exec report prove api cli property)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    if(NOT sources)
        continue()
    endif()
    add_executable(test_${folder} ${sources} ${support_sources})
    target_include_directories(test_${folder} PRIVATE .)
    target_compile_definitions(test_${folder} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(test_${folder} PRIVATE tircse_core ${CRITERION_LIBRARY})
    add_test(NAME ${folder} COMMAND test_${folder} -j1)
    set_tests_properties(${folder} PROPERTIES TIMEOUT 300
        ENVIRONMENT ASAN_OPTIONS=abort_on_error=1
        FAIL_REGULAR_EXPRESSION "Tested: 0 ;Sanitizer;runtime error")
endforeach()
