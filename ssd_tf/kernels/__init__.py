"""The step-by-step loops of the LSTM and the CRF, compiled for the CPU, with their gradients.

TensorFlow spends more on scheduling such small steps than on computing them. Each module here
wraps a numba loop as one TensorFlow operation. The large products stay in TensorFlow.
"""
