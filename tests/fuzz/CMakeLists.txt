# libFuzzer comes with clang. Without it the target is only compiled, so that it cannot rot.
if(TIRCSE_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(fuzz_reader fuzz_reader.c)
    target_link_options(fuzz_reader PRIVATE -fsanitize=fuzzer)
else()
    add_library(fuzz_reader OBJECT fuzz_reader.c)
endif()
target_link_libraries(fuzz_reader PRIVATE tircse_core)
