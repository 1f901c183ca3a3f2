"""What calls cost at list price, and which items and cache breaks the cost went to."""
