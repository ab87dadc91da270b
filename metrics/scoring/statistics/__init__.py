"""Intervals, agreement and corrections. Nothing here knows what a dialogue is."""
