build_lib_example(
  NAME photonic-circuit-switch
  SOURCE_FILES photonic-circuit-switch.cc
  LIBRARIES_TO_LINK ${libphotonic}
)

build_lib_example(
  NAME photonic-experiment
  SOURCE_FILES photonic-experiment.cc
  LIBRARIES_TO_LINK ${libphotonic}
)
