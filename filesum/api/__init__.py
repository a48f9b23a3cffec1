"""The functions that programs call, and that the commands are a skin on.

A setting that is left as None comes from ``[tool.filesum]``. Nothing here prints.
"""
