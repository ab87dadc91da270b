"""Agents that take live calls. Each protocol is one file, behind `calls.endpoint`."""
