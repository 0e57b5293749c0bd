"""The measurements behind the docs' figures, with a module for each subject."""
