"""Where a period's money and quota went."""
