"""The prefix language model in int8 on ONNX Runtime. Only `export` needs torch."""
