cmake_minimum_required(VERSION 3.24)

# pyproject.toml holds the version.
file(STRINGS pyproject.toml TFCORE_VERSION REGEX "^version = " LIMIT_COUNT 1)
string(REGEX REPLACE "^version = \"(.*)\"$" "\\1" TFCORE_VERSION "${TFCORE_VERSION}")
project(tfcore LANGUAGES C CXX)

include(cmake/options.cmake)
include(cmake/settings.cmake)
include(cmake/linking.cmake)
include(cmake/library.cmake)
include(cmake/c_package.cmake)
if(TFCORE_PYTHON)
  include(cmake/python.cmake)
  include(cmake/build_info.cmake)
endif()
if(TFCORE_LIBFUZZER)
  include(cmake/fuzz.cmake)
endif()
