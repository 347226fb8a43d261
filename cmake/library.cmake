# libtfcore: every layer of csrc/ below the bindings.
set(patterns)
foreach(layer base proto fs core graph autodiff passes fusion formats runtime capi)
  list(APPEND patterns csrc/${layer}/*.cc)
endforeach()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

add_library(tfcore SHARED ${sources})
set_target_properties(tfcore PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TFCORE_PACKAGE_DIR}/lib)
target_link_libraries(tfcore PRIVATE ${CMAKE_DL_LIBS})
tfcore_link(tfcore library)
tfcore_precompile_standard_headers(tfcore)

include(cmake/simd.cmake)
include(cmake/ops.cmake)
include(cmake/eigen.cmake)

install(TARGETS tfcore LIBRARY DESTINATION tfcore/lib)
install(DIRECTORY csrc/include DESTINATION tfcore)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/csrc/include ${TFCORE_PACKAGE_DIR}/include SYMBOLIC
     RESULT ignored)
