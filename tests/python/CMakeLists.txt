if(NOT GANNET_PYTHON_MODULE)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)

# gannet_pytest(NAME PATH)
function(gannet_pytest name path)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/${path})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GANNET_BUILD=${PROJECT_BINARY_DIR};OMP_WAIT_POLICY=passive")
endfunction()

gannet_pytest(Python.Client client)
if(GANNET_ARROW)
  gannet_pytest(Python.ParquetArrowAndS3 columnar)
endif()
if(GANNET_NN)
  gannet_pytest(Installed.ProgramsAndExamples installed)
  # It is the longest, so it starts first.
  set_tests_properties(Installed.ProgramsAndExamples PROPERTIES COST 1000)
endif()
