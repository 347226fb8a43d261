# Writes the C functions that LIBRARY exports to OUTPUT, in the form that templates/shim.c reads.
execute_process(COMMAND ${NM} -D -P --defined-only ${LIBRARY} OUTPUT_VARIABLE table
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n(TFE?_|TFCORE_|_ZN10tensorflow)[A-Za-z0-9_]+[^ \n]* T" names "\n${table}")
list(TRANSFORM names REPLACE "\n([A-Za-z0-9_]+).*" "\\1")
list(SORT names)

set(text "")
set(slot 0)
macro(add_function name target)
  string(APPEND text "FUNCTION(${slot}, ${name}, ${target})\n")
  math(EXPR slot "${slot} + 1")
endmacro()
foreach(name IN LISTS names)
  add_function(${name} ${name})
endforeach()
# TensorFlow's library has the functions of tf_status.h under a second name.
foreach(name NewStatus DeleteStatus SetStatus SetStatusFromIOError SetPayload ForEachPayload GetCode
             Message)
  add_function(TSL_${name} TF_${name})
endforeach()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define NUM_FUNCTIONS ${slot}\n${text}")
