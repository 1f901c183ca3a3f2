"""Shorteners. Each keeps text verbatim, cuts on structure and leaves a marker."""
