"""What a game author writes against: the protocol, field types and `@compiled`."""
