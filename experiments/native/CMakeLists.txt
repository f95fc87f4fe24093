# Each library that is loaded adds to the start of every run.
add_link_options(-Wl,--as-needed)

add_executable(photonic-sim photonic-sim.cc)
target_link_libraries(photonic-sim PRIVATE photonic)
add_executable(photonic-steer photonic-steer.cc)
target_link_libraries(photonic-steer PRIVATE photonic)

# Python validates scenarios against this file, so it need not start the simulator to do so.
set(schema ${CMAKE_CURRENT_BINARY_DIR}/schema.json)
add_custom_command(OUTPUT ${schema} COMMAND photonic-sim --describe > ${schema} DEPENDS photonic-sim photonic)
add_custom_target(schema ALL DEPENDS ${schema})

install(TARGETS photonic-sim photonic-steer DESTINATION ${PHOTONIC_NATIVE}/bin)
install(FILES ${schema} DESTINATION ${PHOTONIC_NATIVE})
