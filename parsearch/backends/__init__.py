"""The two ways to run the search: a board stack and a table each, interpreted or compiled."""
