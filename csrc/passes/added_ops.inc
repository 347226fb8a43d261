// Ops that lowering and rewriting bring in, so that a model-sized build can keep their kernels.
// TFC_REWRITE_ADDS(Trigger, Added): a model that has Trigger may also run Added.
TFC_REWRITE_ADDS(Variable, _Dereference)
TFC_REWRITE_ADDS(VariableV2, _Dereference)
TFC_REWRITE_ADDS(TemporaryVariable, _Dereference)
TFC_REWRITE_ADDS(HashTable, _Dereference)
TFC_REWRITE_ADDS(MatMul, _MatMulFused)
TFC_REWRITE_ADDS(BatchMatMulV2, _MatMulFused)
TFC_REWRITE_ADDS(Conv2D, _Conv2DFused)
TFC_REWRITE_ADDS(DepthwiseConv2dNative, _DepthwiseConv2DFused)
TFC_REWRITE_ADDS(DepthwiseConv2dNative, _ConvChain)
