"""The interpreted backend: a stack of ordinary Python boards, and a table in a dict."""
