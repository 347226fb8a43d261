cmake_minimum_required(VERSION 3.24)
project(tfcore LANGUAGES C CXX)

include(cmake/settings.cmake)
include(cmake/library.cmake)
if(TFCORE_PYTHON)
  include(cmake/python.cmake)
endif()
