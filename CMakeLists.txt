# Builds the module against the ns3 wheel. Inside an ns-3 tree only contrib/photonic is used.
cmake_minimum_required(VERSION 3.25)
project(ns3-photonic LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-unused-parameter)

include(waf-config/ns3-wheel.cmake)

add_subdirectory(contrib/photonic)
add_subdirectory(experiments/native)
add_subdirectory(trace-tools/native)

# An editable install finds the scenarios in the checkout.
if(SKBUILD_STATE STREQUAL "wheel")
  install(DIRECTORY experiments/scenarios DESTINATION ns3_photonic)
endif()

# Programs for developers are built on request: `make build TARGETS=name`.
file(GLOB programs CONFIGURE_DEPENDS scratch/*.cc contrib/photonic/examples/*.cc benchmarks/*.cc)
add_custom_target(programs)
foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${program})
  target_link_libraries(${name} PRIVATE photonic ns3-for-programs)
  add_dependencies(programs ${name})
endforeach()
