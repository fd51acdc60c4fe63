"""The maths of the CRF, the LSTM and MINE as functions of tensors.

TensorFlow spends more on scheduling the small steps of a CRF or an LSTM than on computing them.
So each `_kernel` module wraps a numba loop, with its gradient, as one operation for the CPU.
"""
