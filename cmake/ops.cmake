# Op families. csrc/ops/FAMILY/TOPIC_ops.cc declares ops and TOPIC_kernels.cc implements them. Each
# defines one registration function named after its path, and the calls to those are generated here.
#
# Resident files (*_ops.cc, *_rules.cc and common/) are always part of libtfcore. A family's other
# files may move to a library of their own, or be left out of a model-sized build.
# TOPIC_gradients.cc is resident too, but a model-sized build has none.
include(cmake/kernel_selection.cmake)

file(GLOB_RECURSE op_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} csrc/ops/*.cc)
if(TFCORE_SELECTED_OPS)
  list(FILTER op_sources EXCLUDE REGEX "_gradients\\.cc$")
endif()
set(resident_pattern "(_ops\\.cc|_rules\\.cc|_gradients\\.cc|/ops/common/.*)$")
set(resident_sources ${op_sources})
list(FILTER resident_sources INCLUDE REGEX ${resident_pattern})
list(FILTER op_sources EXCLUDE REGEX ${resident_pattern})
set(families ${op_sources})
list(TRANSFORM families REPLACE "^csrc/ops/([^/]+)/.*" "\\1")
list(REMOVE_DUPLICATES families)

add_library(tfcore_ops OBJECT ${resident_sources})
set_property(SOURCE ${op_sources} APPEND PROPERTY COMPILE_OPTIONS -fvisibility=hidden)
# Datasets only pass tensors along, so more optimisation would cost build time and gain little.
file(GLOB data_sources csrc/ops/data/*.cc)
set_property(SOURCE ${data_sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
# A recent GCC refuses a header that was precompiled at another level.
set_property(SOURCE ${data_sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
# The optimizers' loops are vectorised only with checks for overlap, which -O2 does not add.
set_property(SOURCE csrc/ops/training/apply_kernels.cc APPEND PROPERTY COMPILE_OPTIONS
             $<$<CONFIG:Release>:-O3>)
# Scalar code rounds alike on every CPU. csrc/simd fuses multiplies and adds where it means to.
target_compile_options(tfcore_ops PRIVATE -ffp-contract=off)
tfcore_precompile_standard_headers(tfcore_ops)

# Appends to `declarations` and `calls` the C++ that calls the registration function of a file.
macro(tfcore_add_call source prefix registry argument)
  string(REGEX REPLACE "^csrc/ops/([^/]+)/(.+)_[a-z]+\\.cc$" "${prefix}_\\1_\\2" name ${source})
  string(APPEND declarations "void ${name}(${registry}&);\n")
  string(APPEND calls "  ${name}(${argument});\n")
endmacro()

function(tfcore_generate target template output)
  configure_file(cmake/templates/${template} ${TFCORE_GENERATED_DIR}/${output} @ONLY)
  target_sources(${target} PRIVATE ${TFCORE_GENERATED_DIR}/${output})
endfunction()

function(tfcore_declare_ops)
  foreach(source IN LISTS resident_sources)
    if(source MATCHES "^csrc/ops/([^/]+)/.+_ops\\.cc$")
      string(APPEND calls "  ops.BeginFamily(\"${CMAKE_MATCH_1}\");\n")
      tfcore_add_call(${source} DeclareOps OpRegistry ops)
    endif()
  endforeach()
  tfcore_generate(tfcore_ops builtin_ops.cc.in builtin_ops.cc)
endfunction()

function(tfcore_register_gradients)
  list(FILTER resident_sources INCLUDE REGEX "_gradients\\.cc$")
  foreach(source IN LISTS resident_sources)
    tfcore_add_call(${source} RegisterGradients GradientRegistry rules)
  endforeach()
  tfcore_generate(tfcore builtin_gradients.cc.in builtin_gradients.cc)
endfunction()

# Sets `file_name` to that of the library, which is made of the family's objects in tfcore_ops.
function(tfcore_add_kernel_library family sources)
  set(target tfcore_${family}_kernels)
  set(objects "$<FILTER:$<TARGET_OBJECTS:tfcore_ops>,INCLUDE,/csrc/ops/${family}/>")
  add_library(${target} MODULE "$<FILTER:${objects},EXCLUDE,_(ops|rules|gradients)[.]cc[.]>")
  set(declarations "")
  set(calls "")
  list(FILTER sources INCLUDE REGEX "_kernels\\.cc$")
  foreach(source IN LISTS sources)
    tfcore_add_call(${source} RegisterKernels KernelRegistry kernels)
  endforeach()
  tfcore_generate(${target} kernel_library.cc.in ${family}_library.cc)
  target_link_libraries(${target} PRIVATE tfcore ${CMAKE_DL_LIBS})
  tfcore_link(${target} kernels)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TFCORE_PACKAGE_DIR}/lib
                                             INSTALL_RPATH ${TFCORE_ORIGIN})
  install(TARGETS ${target} LIBRARY DESTINATION tfcore/lib)
  set(file_name ${CMAKE_SHARED_MODULE_PREFIX}${target}${CMAKE_SHARED_MODULE_SUFFIX} PARENT_SCOPE)
endfunction()

function(tfcore_add_kernels)
  foreach(family IN LISTS families)
    set(sources ${op_sources})
    list(FILTER sources INCLUDE REGEX "^csrc/ops/${family}/")
    tfcore_select_kernels(sources left_out)
    foreach(op IN LISTS left_out)
      string(APPEND calls "  ExplainLeftOut(kernels, \"${op}\");\n")
    endforeach()
    target_sources(tfcore_ops PRIVATE ${sources})
    if(sources AND TFCORE_DYNAMIC_KERNELS)
      tfcore_add_kernel_library(${family} "${sources}")
      string(APPEND calls "  LoadKernelLibrary(kernels, \"${family}\", \"${file_name}\");\n")
      continue()
    endif()
    list(FILTER sources INCLUDE REGEX "_kernels\\.cc$")
    foreach(source IN LISTS sources)
      tfcore_add_call(${source} RegisterKernels KernelRegistry kernels)
    endforeach()
  endforeach()
  tfcore_generate(tfcore builtin_kernels.cc.in builtin_kernels.cc)
endfunction()

tfcore_declare_ops()
tfcore_register_gradients()
tfcore_add_kernels()
set(objects "$<TARGET_OBJECTS:tfcore_ops>")
if(TFCORE_DYNAMIC_KERNELS)
  set(objects "$<FILTER:${objects},INCLUDE,_(ops|rules|gradients)[.]cc[.]|/csrc/ops/common/>")
endif()
target_sources(tfcore PRIVATE "${objects}")
