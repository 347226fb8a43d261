# Fails if the OBJECTS compiled for ISA hold code that a CPU without it could reach: a weak function
# outside the instruction set's namespace, or a static constructor. See csrc/simd/isa.h.
string(LENGTH ${ISA} length)
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND ${NM} -P ${object} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "_Z[^ \n]+ W|_GLOBAL__sub_I[^ \n]+" symbols "${table}")
  list(FILTER symbols EXCLUDE REGEX "${length}${ISA}")
  if(symbols)
    message(FATAL_ERROR "${object} defines ${symbols}, which could run on a CPU without ${ISA}. "
                        "Move that code out of csrc/simd/isa/, or into its namespace.")
  endif()
endforeach()
