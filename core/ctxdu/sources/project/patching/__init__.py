"""Remedies as a patch, and what the client would load once it is applied."""
