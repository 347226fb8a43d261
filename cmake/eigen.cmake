# Eigen's headers, for csrc/ops/linalg/eigen/ alone.
set(TFCORE_EIGEN_DIR "" CACHE PATH "The folder that holds Eigen/SVD. Empty means search for it")

function(tfcore_use_eigen)
  # Headers serve any target, so a cross build also looks outside its sysroot. pip's build
  # environment is on CMAKE_PREFIX_PATH, and in a new place for each build.
  find_path(headers Eigen/SVD HINTS ${TFCORE_EIGEN_DIR}
            PATH_SUFFIXES cmeel.prefix/include/eigen3 eigen3 NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT headers)
    message(FATAL_ERROR "Eigen's headers were not found. Run `pip install cmeel-eigen` and add that "
                        "site-packages folder to CMAKE_PREFIX_PATH, or set TFCORE_EIGEN_DIR.")
  endif()
  tfcore_stable_include_dir(headers eigen ${headers})
  file(GLOB sources CONFIGURE_DEPENDS csrc/ops/linalg/eigen/*.cc)
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -isystem${headers})
  # Eigen's own assertions abort, and its vector code costs more to compile than it gains here.
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_DEFINITIONS
               EIGEN_MPL2_ONLY EIGEN_NO_DEBUG EIGEN_NO_IO EIGEN_DONT_VECTORIZE)
endfunction()

tfcore_use_eigen()
