# How our shared libraries are linked, on ELF systems and on Apple's.
find_package(Threads REQUIRED)

if(APPLE)
  set(TFCORE_ORIGIN "@loader_path")
else()
  set(TFCORE_ORIGIN "$ORIGIN")
endif()
# The build tree has the installed layout, so the installed search paths serve there too.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Drops unused code, and exports only what cmake/exports/<exports>.map lists.
function(tfcore_link target exports)
  set(map ${PROJECT_SOURCE_DIR}/cmake/exports/${exports}.map)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
  target_link_libraries(${target} PRIVATE Threads::Threads)
  if(APPLE)
    # Apple's linker takes a plain list of the same patterns, each behind an underscore.
    file(STRINGS ${map} patterns REGEX "^    [^ /]+;$")
    list(TRANSFORM patterns REPLACE "^ +([^;]+);?$" "LINKER:-exported_symbol,_\\1")
    target_link_options(${target} PRIVATE LINKER:-dead_strip ${patterns})
    return()
  endif()
  target_link_options(${target} PRIVATE LINKER:--gc-sections LINKER:-Bsymbolic-functions
                      LINKER:--version-script=${map} LINKER:-z,noexecstack LINKER:--as-needed)
  # The interpreter supplies Python's symbols, and the sanitizers' runtime theirs.
  if(NOT exports STREQUAL "python" AND NOT TFCORE_SANITIZERS)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  if(TFCORE_STATIC_CXX_RUNTIME)
    target_link_options(${target} PRIVATE -static-libstdc++)
  endif()
endfunction()
