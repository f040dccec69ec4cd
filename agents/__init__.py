"""Learning: networks, algorithms, the training loop and the ONNX export."""
