"""Words and numbers as they are written, said and heard."""
