"""What a command reads and writes: its arguments, its text, and its JSON."""
