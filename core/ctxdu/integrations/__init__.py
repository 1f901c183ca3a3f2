"""`fit_messages` inside agent frameworks. Each framework has a module here, and an extra."""
