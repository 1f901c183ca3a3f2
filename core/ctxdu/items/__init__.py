"""The kinds of item that sources share, each with its ladder of shorter renditions."""
