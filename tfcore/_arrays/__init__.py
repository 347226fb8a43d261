"""Functions that make tensors and rearrange them. They are exported at the top level."""
