"""Writing a trained model as ONNX graphs."""
