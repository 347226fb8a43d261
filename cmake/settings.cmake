# Options, and the flags that all of our C++ shares.
option(TFCORE_PYTHON "Build the Python extension" ON)
option(TFCORE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(TFCORE_CCACHE ccache)
if(TFCORE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${TFCORE_CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -fno-math-errno -fwrapv
                    -ffunction-sections -fdata-sections -fno-semantic-interposition)
if(TFCORE_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(csrc csrc/include)

# The build tree mirrors the installed package, so that it can be put on PYTHONPATH.
set(TFCORE_PACKAGE_DIR ${PROJECT_BINARY_DIR}/tfcore)
