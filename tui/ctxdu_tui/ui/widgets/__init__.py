"""The parts of the screen. Each draws what it is given and decides nothing."""
