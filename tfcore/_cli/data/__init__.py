"""Reading a model's inputs from files, and writing its outputs."""
