"""Python to machine code. It knows boards, and nothing of searching."""
