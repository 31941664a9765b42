"""What a frozen application runs before its own script."""
