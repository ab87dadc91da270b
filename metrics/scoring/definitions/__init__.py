"""The built-in metrics. A new one is a decorated function here, and a new file is listed in `catalogue.py`."""
