"""From a bare Python to one with the locked packages. It needs only the standard library."""
