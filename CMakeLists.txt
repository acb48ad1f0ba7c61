cmake_minimum_required(VERSION 3.21)
project(tircse VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Common-subexpression elimination for TIR loop nests")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Werror -ffp-contract=off)

find_library(GMP_LIBRARY gmp REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/")
add_library(tircse_core STATIC ${core_sources})
target_include_directories(tircse_core PUBLIC src include)
target_link_libraries(tircse_core PUBLIC ${GMP_LIBRARY} m)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
if(cli_sources)
    add_executable(tircse ${cli_sources})
    target_link_libraries(tircse PRIVATE tircse_core)
endif()

include(CTest)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
