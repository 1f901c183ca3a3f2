"""All that is known about each agent client."""
