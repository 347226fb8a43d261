# What C programs need beside libtfcore: the shims, which have TensorFlow's library names, and the
# files through which pkg-config and CMake find it all. Every path in them is relative.
set(lib_dir ${TFCORE_PACKAGE_DIR}/lib)

function(tfcore_add_shim name exports)
  if(APPLE)
    set(suffix .2.dylib)
    file(CONFIGURE OUTPUT ${TFCORE_GENERATED_DIR}/empty.c CONTENT "")
    add_library(${name} SHARED ${TFCORE_GENERATED_DIR}/empty.c)
    target_link_options(${name} PRIVATE LINKER:-reexport_library,$<TARGET_FILE:tfcore>)
    add_dependencies(${name} tfcore)
  else()
    set(suffix .so.2)
    set(map ${PROJECT_SOURCE_DIR}/cmake/exports/${exports}.map)
    add_library(${name} SHARED $<TARGET_OBJECTS:tfcore_shim>)
    set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS ${map})
    target_link_options(${name} PRIVATE -s LINKER:--version-script=${map} LINKER:--no-as-needed
                        LINKER:-z,noexecstack)
    target_link_libraries(${name} PRIVATE tfcore ${CMAKE_DL_LIBS})
  endif()
  set_target_properties(${name} PROPERTIES SUFFIX ${suffix} LINKER_LANGUAGE C
                        LIBRARY_OUTPUT_DIRECTORY ${lib_dir} INSTALL_RPATH ${TFCORE_ORIGIN})
  # The name that -l and dlopen look for. It is a copy, because a wheel cannot hold a link.
  set(plain ${lib_dir}/lib${name}${CMAKE_SHARED_LIBRARY_SUFFIX})
  add_custom_command(TARGET ${name} POST_BUILD BYPRODUCTS ${plain}
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${name}> ${plain})
  install(PROGRAMS $<TARGET_FILE:${name}> ${plain} DESTINATION tfcore/lib)
endfunction()

function(tfcore_add_pkg_config name version libraries)
  configure_file(cmake/templates/tfcore.pc.in ${lib_dir}/pkgconfig/${name}.pc @ONLY)
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(functions ${TFCORE_GENERATED_DIR}/shim_functions.inc)
  add_custom_command(
    OUTPUT ${functions}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:tfcore> -DOUTPUT=${functions}
            -P ${PROJECT_SOURCE_DIR}/cmake/list_shim_functions.cmake
    DEPENDS tfcore cmake/list_shim_functions.cmake)
  add_library(tfcore_shim OBJECT cmake/templates/shim.c ${functions})
  target_include_directories(tfcore_shim PRIVATE ${TFCORE_GENERATED_DIR})
endif()
# Phones have no programs that were linked against libtensorflow.
if(TARGET tfcore_shim OR CMAKE_SYSTEM_NAME STREQUAL "Darwin")
  tfcore_add_shim(tensorflow shim)
  tfcore_add_shim(tensorflow_cc shim)
  tfcore_add_shim(tensorflow_framework framework_shim)
  tfcore_add_pkg_config(tensorflow 2.21.0 "-ltensorflow -ltensorflow_framework")
endif()
tfcore_add_pkg_config(tfcore ${TFCORE_VERSION} -ltfcore)

include(CMakePackageConfigHelpers)
configure_file(cmake/templates/tfcoreConfig.cmake.in ${lib_dir}/cmake/tfcore/tfcoreConfig.cmake @ONLY)
write_basic_package_version_file(${lib_dir}/cmake/tfcore/tfcoreConfigVersion.cmake
                                 VERSION ${TFCORE_VERSION} COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${lib_dir}/pkgconfig ${lib_dir}/cmake DESTINATION tfcore/lib)
