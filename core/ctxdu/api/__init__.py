"""What `import ctxdu` offers to programs."""
