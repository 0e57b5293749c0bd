"""The library's safety tests: what it must never do twice, leak or lose."""
