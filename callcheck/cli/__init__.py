"""The commands behind verify.py. Nothing is imported here: `bootstrap` runs on a bare Python."""
