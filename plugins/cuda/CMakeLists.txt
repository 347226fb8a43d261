# The CUDA backend. `nox -s build -- --config=cuda` finds the toolkit and runs this; see docs/cuda.md.
cmake_minimum_required(VERSION 3.24)
project(tfcore_cuda LANGUAGES CXX)

set(TFCORE_NVCC "" CACHE FILEPATH "NVIDIA's compiler")
set(TFCORE_CUDART "" CACHE FILEPATH "libcudart_static.a")
set(TFCORE_CUDA_INCLUDES "" CACHE STRING "The folders of CUDA's, cuBLAS's, cuDNN's and NCCL's headers")
set(TFCORE_CUDA_ARCHS "" CACHE STRING "Such as 80;90, ascending. The last also gets PTX")
option(TFCORE_NCCL "Build the collective kernels" ON)
option(TFCORE_STATIC_CXX_RUNTIME "Link libstdc++ in, for systems that have an older one" OFF)

get_filename_component(root ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_program(TFCORE_CCACHE ccache)
if(TFCORE_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${TFCORE_CCACHE})
endif()

# Only the public C headers and csrc/scalar are used, and nothing of csrc is compiled.
set(includes ${PROJECT_SOURCE_DIR}/src ${root}/csrc ${root}/csrc/include)
set(flags -fPIC -fwrapv -Wall -Wextra -Wno-missing-field-initializers -ffile-prefix-map=${root}/=)
if("$ENV{TFCORE_WERROR}")
  list(APPEND flags -Werror)
  set(nvcc_warnings --Werror=all-warnings)
endif()

# CMake's own support for CUDA does not cope with the layout of NVIDIA's PyPI packages, so nvcc is
# called directly. It compiles src/kernels; the rest is ordinary C++.
list(GET TFCORE_CUDA_ARCHS -1 newest)
list(TRANSFORM TFCORE_CUDA_ARCHS REPLACE ".+" "-gencode=arch=compute_\\0,code=sm_\\0"
     OUTPUT_VARIABLE targets)
list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE include_flags)
list(JOIN flags , host_flags)
# The kernels are one unit: most of nvcc's time goes on headers, read for each architecture.
file(GLOB kernels RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/kernels/*.cc)
list(TRANSFORM kernels REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" unit ${kernels})
file(CONFIGURE OUTPUT kernels.cu CONTENT "${unit}")
# Without a seed, the names inside the object differ from build to build.
add_custom_command(OUTPUT kernels.o DEPENDS kernels.cu DEPFILE kernels.d COMMENT "nvcc" VERBATIM
  COMMAND ${TFCORE_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 -O2 --extended-lambda
          --Werror=cross-execution-space-call ${nvcc_warnings} -Xcompiler=${host_flags}
          ${include_flags} ${targets} -gencode=arch=compute_${newest},code=compute_${newest}
          --threads=0 --compress-mode=size --frandom-seed=tfcore -MD -MF kernels.d
          -c kernels.cu -o kernels.o)

file(GLOB sources CONFIGURE_DEPENDS src/base/*.cc src/device/*.cc src/nvidia/*.cc)
if(TFCORE_NCCL)
  set_source_files_properties(src/base/registry.cc PROPERTIES COMPILE_DEFINITIONS TFC_WITH_NCCL)
else()
  list(FILTER sources EXCLUDE REGEX "/collectives\\.cc$")
endif()
list(JOIN TFCORE_CUDA_ARCHS , architectures)
set_source_files_properties(src/device/survey.cc PROPERTIES
                            COMPILE_DEFINITIONS TFC_ARCHITECTURES=${architectures})

# An empty library of libtfcore's name makes the plugin name its runtime, without a build of that.
file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_library(tfcore SHARED ${PROJECT_BINARY_DIR}/empty.cc)

add_library(tfcore_cuda MODULE ${sources} ${PROJECT_BINARY_DIR}/kernels.o)
target_include_directories(tfcore_cuda PRIVATE ${includes})
target_include_directories(tfcore_cuda SYSTEM PRIVATE ${TFCORE_CUDA_INCLUDES})
target_compile_options(tfcore_cuda PRIVATE ${flags})
target_link_libraries(tfcore_cuda PRIVATE -Wl,--push-state,--no-as-needed tfcore -Wl,--pop-state
                                          ${TFCORE_CUDART} dl pthread rt)
target_link_options(tfcore_cuda PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/exports.map)
if(TFCORE_STATIC_CXX_RUNTIME)
  target_link_options(tfcore_cuda PRIVATE -static-libstdc++)
endif()
set_target_properties(tfcore_cuda PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                             INSTALL_RPATH "$ORIGIN/../tfcore/lib")
install(TARGETS tfcore_cuda DESTINATION tfcore-plugins)
