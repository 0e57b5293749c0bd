"""A small feature under a recorded regression test. Copy this folder to start your own."""
