# The wheel brings Boost's headers along, and a source tree does not.
if(NOT NS3_WHEEL)
  find_path(PHOTONIC_BOOST boost/graph/compressed_sparse_row_graph.hpp HINTS ${Boost_INCLUDE_DIRS})
  if(NOT PHOTONIC_BOOST)
    message(FATAL_ERROR "The photonic module needs the headers of Boost.Graph. Install them "
                        "(Debian, Ubuntu: apt install libboost-dev), and configure again."
    )
  endif()
  include_directories(SYSTEM ${PHOTONIC_BOOST})
endif()

# The headers of a folder are installed, and so promised to users. Those in its detail/ are not.
set(here RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS)
file(GLOB_RECURSE sources ${here} helper/*.cc model/*.cc)
file(GLOB headers ${here} helper/*.h model/*/*.h)
file(GLOB tests ${here} test/*.cc)

build_lib(
  LIBNAME photonic
  SOURCE_FILES ${sources}
  HEADER_FILES ${headers}
  # The model needs only the first two; its tests and the scratch programs use the others.
  LIBRARIES_TO_LINK
    ${CMAKE_DL_LIBS}
    ${libinternet}
    ${libapplications}
    ${libflow-monitor}
    ${libinternet-apps}
    ${libpoint-to-point}
  TEST_SOURCES ${tests}
)
