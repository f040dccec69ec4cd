"""Pilots as files: cards, the store, inference and evaluation."""

import os

# onnxruntime reads this when it is imported, and reports usage over the network without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
