"""The parts of the screen. Each owns its keys and its state, and none decides what is kept."""
