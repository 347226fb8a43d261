# How all of our C++ is compiled. A change here recompiles everything, and a flag that depends on
# the folder or on an unrelated option keeps ccache from sharing objects between builds.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-Og -g -D_GLIBCXX_ASSERTIONS")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(TFCORE_CCACHE ccache NO_CMAKE_FIND_ROOT_PATH)
if(TFCORE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # These let ccache keep objects that used a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1)
  if(NOT DEFINED ENV{CCACHE_BASEDIR})
    # With a base directory, ccache shares objects between checkouts.
    list(APPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  endif()
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER ${TFCORE_CCACHE})
endif()

# Parsing these is a third of a typical file's compile time. Our own headers stay out, so that a
# change to one recompiles only its users. Clang's precompiled headers cannot move between folders.
function(tfcore_precompile_standard_headers target)
  if(TFCORE_PRECOMPILE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(headers algorithm array atomic bit cmath cstring limits map optional span string string_view
                vector)
    # No two precompiled headers have the same bytes, so ccache hashes this in their place.
    file(CONFIGURE OUTPUT CMakeFiles/${target}.dir/cmake_pch.hxx.gch.sum
         CONTENT "${CMAKE_CXX_COMPILER_VERSION} ${headers}\n")
    list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
    target_precompile_headers(${target} PRIVATE ${headers})
  endif()
endfunction()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -fno-math-errno -fwrapv
                    -ffunction-sections -fdata-sections)
if(NOT APPLE)
  add_compile_options(-fno-semantic-interposition)
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  add_compile_options(-fsigned-char)
endif()
# Keeps the checkout's place out of the binaries. A debugger finds the sources from its root.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(TFCORE_WERROR OR "$ENV{TFCORE_WERROR}")
  add_compile_options(-Werror)
endif()
if(TFCORE_NATIVE AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_compile_options(-mcpu=native)
elseif(TFCORE_NATIVE)
  add_compile_options(-march=native)
endif()
if(TFCORE_SANITIZERS)
  add_compile_options(-fsanitize=${TFCORE_SANITIZERS} -g1 -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TFCORE_SANITIZERS})
endif()
include_directories(csrc csrc/include)

# The build tree mirrors the installed package, so that it can be put on PYTHONPATH.
set(TFCORE_PACKAGE_DIR ${PROJECT_BINARY_DIR}/tfcore)
set(TFCORE_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${TFCORE_PACKAGE_DIR})

# Sets `result` to a path in the build tree that leads to a dependency's headers. pip installs them
# in a new place for each build, which would otherwise defeat ccache.
function(tfcore_stable_include_dir result name directory)
  set(link ${PROJECT_BINARY_DIR}/deps/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/deps)
  file(CREATE_LINK ${directory} ${link} SYMBOLIC RESULT failure)
  if(failure)
    set(link ${directory})
  endif()
  set(${result} ${link} PARENT_SCOPE)
endfunction()
