# tfcore._core, the bindings.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS csrc/python/*.cc)
if(NOT sources)
  return()
endif()

# Only headers are needed, so a cross build names them and runs no Python of the target.
set(TFCORE_PYTHON_INCLUDE_DIR "" CACHE PATH "The target's Python headers, in a cross build")
set(TFCORE_PYTHON_SUFFIX "" CACHE STRING "The target's extension suffix, in a cross build")
if(NOT TFCORE_PYTHON_INCLUDE_DIR)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  list(GET Python_INCLUDE_DIRS 0 TFCORE_PYTHON_INCLUDE_DIR)
  set(TFCORE_PYTHON_SUFFIX .${Python_SOABI}${CMAKE_SHARED_MODULE_SUFFIX})
endif()
set(PYBIND11_NOPYTHON ON)
find_package(pybind11 CONFIG REQUIRED NO_CMAKE_FIND_ROOT_PATH)
tfcore_stable_include_dir(pybind11_headers pybind11 ${pybind11_INCLUDE_DIR})

add_library(_core MODULE ${sources})
target_include_directories(_core SYSTEM PRIVATE ${pybind11_headers} ${TFCORE_PYTHON_INCLUDE_DIR})
# Files that use pybind11 are large and slow to compile, and none of them is hot.
foreach(source IN LISTS sources)
  file(STRINGS ${source} uses_pybind11 REGEX "^#include .(python/bindings.h|pybind11/)")
  if(uses_pybind11)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
  endif()
endforeach()
if(TFCORE_SANITIZERS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Instrumented, pybind11's dispatcher draws a false alarm.
  target_compile_options(_core PRIVATE -Wno-maybe-uninitialized)
endif()
target_link_libraries(_core PRIVATE tfcore)
tfcore_link(_core python)
if(APPLE)
  target_link_options(_core PRIVATE LINKER:-undefined,dynamic_lookup)
endif()
set_target_properties(
  _core
  PROPERTIES PREFIX ""
             SUFFIX ${TFCORE_PYTHON_SUFFIX}
             CXX_VISIBILITY_PRESET hidden
             LIBRARY_OUTPUT_DIRECTORY ${TFCORE_PACKAGE_DIR}
             INSTALL_RPATH ${TFCORE_ORIGIN}/lib)
install(TARGETS _core LIBRARY DESTINATION tfcore)
include(cmake/plugin_examples.cmake)
