# Prints the size that LIBRARY has once STRIP has run on it. Run with cmake -P.
execute_process(COMMAND ${STRIP} -o ${LIBRARY}.stripped ${LIBRARY} RESULT_VARIABLE failed)
if(NOT failed)
  file(SIZE ${LIBRARY}.stripped bytes)
  file(REMOVE ${LIBRARY}.stripped)
  message(STATUS "Built for these models, the stripped library has ${bytes} bytes")
endif()
