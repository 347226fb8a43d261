# libtfcore: every layer of csrc/ below the bindings.
set(patterns)
foreach(layer base proto fs core graph passes formats runtime capi)
  list(APPEND patterns csrc/${layer}/*.cc)
endforeach()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

add_library(tfcore SHARED ${sources})
set_target_properties(tfcore PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TFCORE_PACKAGE_DIR}/lib
                                        LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
find_package(Threads REQUIRED)
target_link_libraries(tfcore PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tfcore PRIVATE LINKER:--gc-sections LINKER:--no-undefined
                    LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

include(cmake/simd.cmake)
include(cmake/ops.cmake)

install(TARGETS tfcore LIBRARY DESTINATION tfcore/lib)
install(DIRECTORY csrc/include DESTINATION tfcore)
