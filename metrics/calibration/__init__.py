"""How far a judge can be trusted: people's labels, agreement, and the exam."""
