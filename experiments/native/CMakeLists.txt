# Each library that is loaded adds to the start of every run.
add_link_options(-Wl,--as-needed)

add_executable(photonic-sim photonic-sim.cc)
target_link_libraries(photonic-sim PRIVATE photonic)
add_executable(photonic-steer photonic-steer.cc)
target_link_libraries(photonic-steer PRIVATE photonic)

# Python validates scenarios and labels results by these files, without starting the simulator.
set(schema ${CMAKE_CURRENT_BINARY_DIR}/schema.json)
add_custom_command(OUTPUT ${schema} COMMAND photonic-sim --describe > ${schema} DEPENDS photonic-sim photonic)
set(figures ${CMAKE_CURRENT_BINARY_DIR}/figures.json)
add_custom_command(OUTPUT ${figures} COMMAND photonic-sim --describe-results > ${figures} DEPENDS photonic-sim photonic)
add_custom_target(schema ALL DEPENDS ${schema} ${figures})

install(TARGETS photonic-sim photonic-steer DESTINATION ${PHOTONIC_NATIVE}/bin)
install(FILES ${schema} ${figures} DESTINATION ${PHOTONIC_NATIVE})
