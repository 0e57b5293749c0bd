"""Reading the three answers of a reflection from a file, for `--attest --answers`."""
