"""One dialogue: the turn loop, the seats of its two players, and whether it passed."""
