"""What clients' start-up rules have in common."""
