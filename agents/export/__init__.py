"""Networks as ONNX pilot files."""
