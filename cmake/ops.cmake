# Op families. csrc/ops/FAMILY/TOPIC_ops.cc declares ops and TOPIC_kernels.cc implements them. Each
# defines one registration function named after its path, and the calls to those are generated here.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB_RECURSE op_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} csrc/ops/*.cc)

set(declarations "")
set(op_calls "")
set(kernel_calls "")
foreach(source IN LISTS op_sources)
  if(source MATCHES "^csrc/ops/([a-z0-9_]+)/([a-z0-9_]+)_ops\\.cc$")
    set(name DeclareOps_${CMAKE_MATCH_1}_${CMAKE_MATCH_2})
    string(APPEND declarations "void ${name}(OpRegistry&);\n")
    string(APPEND op_calls "  ops.BeginFamily(\"${CMAKE_MATCH_1}\");\n  ${name}(ops);\n")
  elseif(source MATCHES "^csrc/ops/([a-z0-9_]+)/([a-z0-9_]+)_kernels\\.cc$")
    set(name RegisterKernels_${CMAKE_MATCH_1}_${CMAKE_MATCH_2})
    string(APPEND declarations "void ${name}(KernelRegistry&);\n")
    string(APPEND kernel_calls "  ${name}(kernels);\n")
  endif()
endforeach()
configure_file(cmake/builtins.cc.in ${generated}/builtins.cc @ONLY)

add_library(tfcore_ops OBJECT ${op_sources} ${generated}/builtins.cc)
set_target_properties(tfcore_ops PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(tfcore PRIVATE tfcore_ops)
