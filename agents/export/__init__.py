"""Networks as ONNX pilot files."""

from alight.agents.export.trained_elsewhere import save_pilot

__all__ = ["save_pilot"]
