// TF_Function.
#include "capi/handles.h"

TF_Function* tfcore::capi::NewFunction(std::string_view function_def) {
  RequireMessage("FunctionDef", function_def);
  return new TF_Function{
      {DecodeFunctionDef(function_def).signature.name, std::string(function_def)}};
}
