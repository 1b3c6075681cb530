"""Arguments and presentation, over the Python API."""
