"""A call in real time, in which both sides can talk at once."""
