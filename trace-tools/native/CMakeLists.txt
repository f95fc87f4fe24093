# The trace converter. It shares a few sources with the module, and links nothing of ns-3.
set(workload ${PROJECT_SOURCE_DIR}/contrib/photonic/model/workload)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB shared CONFIGURE_DEPENDS ${workload}/photonic-workload-*.cc ${workload}/photonic-collective-*.cc)
list(APPEND sources ${shared})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS dumpi/records.tsv)
file(READ dumpi/records.tsv records)
file(CONFIGURE OUTPUT records.inc CONTENT "R\"(${records})\"\n")

add_executable(photonic-convert ${sources})
add_executable(photonic-convert-sanitized EXCLUDE_FROM_ALL ${sources})
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(photonic-convert-sanitized PRIVATE -O0 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_options(photonic-convert-sanitized PRIVATE ${sanitizers})
set_target_properties(photonic-convert-sanitized PROPERTIES UNITY_BUILD ON)
set_target_properties(photonic-convert photonic-convert-sanitized PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
foreach(target photonic-convert photonic-convert-sanitized)
  target_include_directories(
    ${target} PRIVATE . ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/include
  )
endforeach()

install(TARGETS photonic-convert DESTINATION photonic_traces/bin)
