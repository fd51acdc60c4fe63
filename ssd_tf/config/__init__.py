"""The neural methods and their settings. Nothing here uses TensorFlow."""
