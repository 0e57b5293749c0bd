"""For the learner's own tests: each review and each incident has a module that sets up cases."""
