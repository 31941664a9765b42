"""The selective search: what it reduces and prunes."""
