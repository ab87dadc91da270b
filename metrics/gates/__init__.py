"""Deciding from figures: requirements, regression, and readiness for voice."""
