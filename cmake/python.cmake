# tfcore._core, the bindings.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS csrc/python/*.cc)
if(NOT sources)
  return()
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE tfcore)
target_link_options(_core PRIVATE LINKER:--gc-sections)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TFCORE_PACKAGE_DIR}
                                       INSTALL_RPATH "$ORIGIN/lib")
install(TARGETS _core LIBRARY DESTINATION tfcore)
