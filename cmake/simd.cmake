# The microkernels, compiled once per instruction set.
