"""Outputs render a `Fit` and its facts. They decide nothing."""
