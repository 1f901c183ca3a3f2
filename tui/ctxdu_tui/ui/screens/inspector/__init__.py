"""The inspector. `screen` puts it together, and each other module owns a group of keys."""
