"""Agents that run somewhere else: behind HTTP, on an MQTT broker, or at the end of a phone call."""
