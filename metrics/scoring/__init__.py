"""From records and labels to figures with intervals."""
