"""Your agent library, one module a lesson. It needs only the standard library and `openai`."""
