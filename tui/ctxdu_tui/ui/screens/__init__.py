"""The inspector and the dialogs over it."""
