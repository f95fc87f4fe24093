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

foreach(name wdm-ring tunable-lasers ring-testbed benes-racks)
  build_lib_example(
    NAME photonic-${name}
    SOURCE_FILES photonic-${name}.cc
    LIBRARIES_TO_LINK ${libphotonic} ${libapplications} ${libflow-monitor} ${libpoint-to-point}
  )
endforeach()
