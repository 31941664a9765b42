"""From text to boards: games by name, their options, and files of positions."""
