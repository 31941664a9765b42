"""Tools for a game's author: a template, a checker, and measurements."""
