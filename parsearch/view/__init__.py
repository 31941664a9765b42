"""`parsearch view`: the server and its page, and the recorded tree of a small search."""
