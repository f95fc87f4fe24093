# Finds the ns3 wheel, and stands in for ns-3's build_lib, since the wheel has no build system.

find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "from importlib.metadata import distribution; print(distribution('ns3').locate_file('ns3'))"
  OUTPUT_VARIABLE NS3_WHEEL
  OUTPUT_STRIP_TRAILING_WHITESPACE
  ERROR_QUIET
)
if(NOT EXISTS "${NS3_WHEEL}/lib64/libns3.44-core.so")
  message(FATAL_ERROR "ns-3 was not found. Install it with: pip install ns3==3.44.post0")
endif()

# The wheel's own CMake and pkg-config files name folders of the machine that built it.
function(import_ns3 module)
  add_library(ns3::${module} SHARED IMPORTED GLOBAL)
  set_target_properties(
    ns3::${module}
    PROPERTIES IMPORTED_LOCATION ${NS3_WHEEL}/lib64/libns3.44-${module}.so
               INTERFACE_INCLUDE_DIRECTORIES ${NS3_WHEEL}/include
               # The wheel was built with these, and some classes change layout without them.
               INTERFACE_COMPILE_DEFINITIONS "NS3_ASSERT_ENABLE;NS3_LOG_ENABLE"
  )
  list(TRANSFORM ARGN PREPEND ns3::)
  target_link_libraries(ns3::${module} INTERFACE ${ARGN})
  set(lib${module} ns3::${module} PARENT_SCOPE)
endfunction()

import_ns3(core)
import_ns3(network core)
import_ns3(traffic-control network)
import_ns3(internet traffic-control)
import_ns3(applications internet)
import_ns3(internet-apps internet)
import_ns3(flow-monitor internet)
import_ns3(point-to-point network)
import_ns3(bridge network)
import_ns3(nix-vector-routing internet)

add_library(ns3-for-programs INTERFACE)
target_link_libraries(
  ns3-for-programs INTERFACE ns3::applications ns3::internet-apps ns3::flow-monitor
                             ns3::point-to-point ns3::bridge ns3::nix-vector-routing
)

# Where the module goes inside the Python package, and the way from there to the wheel's libraries.
set(PHOTONIC_NATIVE ns3_photonic/native)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../../../ns3/lib64")

function(build_lib)
  cmake_parse_arguments(
    LIB "" LIBNAME "SOURCE_FILES;HEADER_FILES;LIBRARIES_TO_LINK;TEST_SOURCES" ${ARGN}
  )
  # As in ns-3, every header is reached as ns3/NAME.h.
  set(include ${PROJECT_BINARY_DIR}/include)
  set(module_header "")
  foreach(header ${LIB_HEADER_FILES})
    get_filename_component(name ${header} NAME)
    if(module_header MATCHES "ns3/${name}\"")
      message(FATAL_ERROR "Two headers are named ${name}, and both would be ns3/${name}.")
    endif()
    file(RELATIVE_PATH target ${include}/ns3 ${CMAKE_CURRENT_SOURCE_DIR}/${header})
    file(CONFIGURE OUTPUT ${include}/ns3/${name} CONTENT "#include \"${target}\"\n")
    string(APPEND module_header "#include \"ns3/${name}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${include}/ns3/${LIB_LIBNAME}-module.h CONTENT "${module_header}")

  add_library(${LIB_LIBNAME} SHARED ${LIB_SOURCE_FILES})
  target_include_directories(${LIB_LIBNAME} PUBLIC ${include})
  target_link_libraries(${LIB_LIBNAME} PUBLIC ${LIB_LIBRARIES_TO_LINK})
  target_compile_options(${LIB_LIBNAME} PRIVATE -fno-semantic-interposition -fno-plt)
  target_link_options(${LIB_LIBNAME} PRIVATE -Wl,-Bsymbolic-functions -Wl,--no-undefined -Wl,--as-needed)
  # With CMAKE_UNITY_BUILD a folder is compiled as one unit, since ns-3's headers take most of a
  # source's time. Each source has a log component under one and the same name.
  foreach(source ${LIB_SOURCE_FILES})
    string(REGEX REPLACE "^(model/)?([a-z]+)/.*" "\\2" folder ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(
    ${LIB_LIBNAME}
    PROPERTIES UNITY_BUILD_MODE GROUP
               UNITY_BUILD_UNIQUE_ID PHOTONIC_SOURCE
               UNITY_BUILD_CODE_BEFORE_INCLUDE "#define g_log PHOTONIC_SOURCE"
  )
  install(TARGETS ${LIB_LIBNAME} DESTINATION ${PHOTONIC_NATIVE}/lib)
  install(FILES ${LIB_HEADER_FILES} ${include}/ns3/${LIB_LIBNAME}-module.h
          DESTINATION ${PHOTONIC_NATIVE}/include/ns3
  )

  add_executable(
    photonic-tests EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/native/test-runner.cc
                                    ${LIB_TEST_SOURCES}
  )
  set_target_properties(photonic-tests PROPERTIES UNITY_BUILD OFF)
  target_compile_options(photonic-tests PRIVATE -O0)
  target_link_libraries(photonic-tests PRIVATE ${LIB_LIBNAME} ns3-for-programs)
endfunction()
