"""The compiled board stack and table. This code never runs as Python: it is only translated."""
