"""All that goes with a compaction: the gate, command, forecast, receipt and handoff."""
