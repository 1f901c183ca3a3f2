"""The passages of the planning documents that bear on a task, though it does not refer to them."""
